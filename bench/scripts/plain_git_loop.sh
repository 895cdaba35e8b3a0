#!/bin/sh
# Usage: plain_git_loop.sh REPOSITORY WORKTREE <PLAN
#
# Lands each line of PLAN as a person's own script would. With git's default settings, it syncs nothing.
set -eu
git -C "$1" branch tabq/bench
git -C "$1" worktree add --quiet --detach "$2" tabq/bench
cd "$2"
while read -r item; do
  git reset --quiet --hard tabq/bench
  git clean --quiet -fd
  sh <<END
$item
END
  git add -A
  git commit --quiet -m "$item"
  git update-ref refs/heads/tabq/bench HEAD
  echo landed
done
