# shellcheck shell=bash
# Makes and enters the conda environment of environment.yml. Set `root` to the checkout, then source this.

# A symlink to the environment. tools/deps makes it if the checkout is to be built with conda.
conda_link=${root:?}/build-conda

# Prints the path of micromamba, mamba or conda. They may be shell functions, which a script does not inherit,
# so MAMBA_EXE and CONDA_EXE are tried too.
conda_program() {
  local program
  for program in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    if command -v "$program"; then return; fi
  done
  return 1
}

# make_conda_environment PREFIX FILE creates the environment, or updates it if FILE has changed.
make_conda_environment() {
  local prefix=$1 file=$2 program verb=create
  cmp -s "$file" "$prefix/environment.yml" && return
  if ! program=$(conda_program); then
    echo "There is no micromamba or conda to install from conda-forge with." >&2
    return 1
  fi
  echo "Installing packages from conda-forge, in $prefix" >&2
  # Update in place, since an installed tabq loads this environment's libraries.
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

# Enters this checkout's conda environment. Fails if there is none.
enter_linked_conda_environment() { [[ -d $conda_link ]] && enter_conda_environment "$(realpath "$conda_link")"; }
