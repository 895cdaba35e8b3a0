# shellcheck shell=bash
# Making and using an environment from environment.yml. Set `root` to the checkout, then source this.

# tools/deps links this to the environment, if the checkout is to be built with it.
conda_link=${root:?}/build-conda

# Prints the path of micromamba, mamba or conda. Their shell functions do not reach a script, but their
# variables do.
conda_program() {
  local program
  for program in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    if command -v "$program"; then return; fi
  done
  return 1
}

# make_conda_environment PREFIX FILE makes it, or brings it up to date with a changed FILE.
make_conda_environment() {
  local prefix=$1 file=$2 program verb=create
  cmp -s "$file" "$prefix/environment.yml" && return
  if ! program=$(conda_program); then
    echo "There is no micromamba or conda to install from conda-forge with." >&2
    return 1
  fi
  echo "Installing the compiler and libraries from conda-forge, in $prefix" >&2
  # Never removed and made anew, as an installed tabq runs on its libraries.
  [[ ! -d $prefix/conda-meta ]] || verb=update
  # Strict, so that no other channel of the user's mixes its packages in.
  CONDA_CHANNELS=conda-forge CONDA_CHANNEL_PRIORITY=strict CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$program" env "$verb" --quiet --prefix "$prefix" --file "$file" >&2 || return
  cp "$file" "$prefix/environment.yml"
}

# enter_conda_environment PREFIX makes CMake take its compiler and libraries from there.
enter_conda_environment() {
  export PATH=$1/bin:$PATH CMAKE_PREFIX_PATH=$1 CC=$1/bin/gcc CXX=$1/bin/g++
}

# Enters this checkout's environment. Fails if it has none.
enter_linked_conda_environment() { [[ -d $conda_link ]] && enter_conda_environment "$(realpath "$conda_link")"; }
