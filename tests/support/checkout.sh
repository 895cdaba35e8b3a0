# shellcheck shell=bash

# copy_checkout CHECKOUT FOLDER makes a git repository of one commit, which has the uncommitted changes too.
copy_checkout() {
  mkdir -p "$2"
  git -C "$1" ls-files -z --cached --others --exclude-standard |
    tar -C "$1" --null --files-from - --ignore-failed-read -c | tar -C "$2" --no-same-owner -x
  git -C "$2" init --quiet --initial-branch main
  git -C "$2" add --all
  git -C "$2" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit --quiet -m Copy
}
