#!/bin/sh
# Usage: same_git_loop.sh REPOSITORY WORKSPACE BASE <PLAN
#
# Lands each line of PLAN with the git commands that `tabq work` runs for an item, and does nothing else.
# work.py traces both, and fails if an argument differs.
set -eu
repository=$1 workspace=$2 base=$3

in_repository() {
  git -C "$repository" -c gc.auto=0 -c maintenance.auto=false \
    -c core.fsync=objects,reference,index -c core.fsyncMethod=fsync "$@"
}

in_workspace() {
  git -C "$workspace" -c gc.auto=0 -c maintenance.auto=false \
    -c core.hooksPath=/dev/null -c submodule.recurse=false "$@"
}

# A here-document starts no process, as a pipe from echo would.
cd "$workspace"
while read -r item; do
  in_repository config --list --show-scope -z >/dev/null
  in_repository for-each-ref --format='%(objectname) %(refname)' refs/heads refs/remotes refs/tags >/dev/null
  in_workspace read-tree --reset -u "$base"
  in_workspace ls-files --others --directory -z >/dev/null
  in_workspace ls-files --stage -z >/dev/null
  sh <<END
$item
END
  in_workspace add --all --no-ignore-errors --no-warn-embedded-repo
  in_workspace diff-index --raw -z --no-renames --ignore-submodules=none --cached "$base" -- >/dev/null
  tree=$(in_workspace write-tree --missing-ok)
  commit=$(
    in_workspace commit-tree --no-gpg-sign -p "$base" "$tree" <<END
$item
END
  )
  in_workspace pack-objects --revs --stdout --quiet --window=0 --sparse --no-use-bitmap-index >.git/pack <<END
$commit^!
END
  in_repository unpack-objects -q <.git/pack
  in_repository update-ref --no-deref -m 'tabq: land' --stdin <<END
update refs/heads/tabq/bench $commit $base
update refs/tabq/landed/bench $commit $base
END
  base=$commit
  echo "$commit"
done
