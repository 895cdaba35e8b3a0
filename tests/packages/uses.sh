# shellcheck shell=bash
# What a person does with an installed tabq. For tests/packages/run.

fail() {
  echo "$*" >&2
  exit 1
}

# own_instance SEGMENTS gives this subshell an instance, and ends with it all that it starts.
own_instance() {
  mkdir -m 700 "$1" home
  export TABQ_STATE_DIR=$PWD/state TABQ_RUNTIME_DIR=$1 TABQ_CONFIG=$PWD/config.toml TABQ_TAB=packaged
  export TABQ_HUB=off
  touch "$TABQ_CONFIG"
  trap 'jobs -p | xargs -r kill; stop_broker' EXIT
}

# Set `tabq` to the installed program first.
stop_broker() { [[ ! -x ${tabq:-} ]] || "$tabq" broker stop; }

# prints TEXT COMMAND... The command has to start the broker itself.
prints() {
  stop_broker
  [[ $("${@:2}") == "$1" ]] || fail "${*:2} did not print $1"
}

# complains STATUS WORDS COMMAND...
complains() {
  local said status=0
  said=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $said == *"$2"* ]] || fail "${*:3} exited $status, and said: $said"
}

use_cli() {
  "$tabq" add hello
  prints hello "$tabq" pop
}

use_python() {
  prints hello "$1" -c 'import tabq; tab = tabq.open("packaged"); tab.push("hello"); print(tab.pop().text)'
}

use_node() {
  prints hello node -p 'const tab = require("tabq").open("packaged"); tab.push("hello"); tab.pop().text'
}

use_import() {
  prints hello node --input-type=module -e 'import { cleanPrompt } from "tabq"; console.log(cleanPrompt(" hello"))'
}

use_main_job() {
  local word
  for word in first second third; do "$tabq" add "echo $word >> notes.txt"; done
  HOME=$PWD/home "$tabq" run -- bash >screen.txt &
  "$tabq" wait --timeout 120s
  kill $!
  wait $! || true
  prints $'first\nsecond\nthird' cat notes.txt
  [[ $("$tabq" log --json | grep -o '"outcome": *"ok"' | wc -l) == 3 ]] || fail "the log lacks three ok turns"
}

# With no display it gets as far as opening its window.
use_popup() { complains 1 "cannot open a window" env -u DISPLAY -u WAYLAND_DISPLAY QT_QPA_PLATFORM=xcb "$tabq" popup; }

use_panel() {
  local link
  mkfifo said
  "$tabq" web --port 0 >said &
  exec 3<said
  link=$(timeout 60 grep -m 1 -o 'http://[^ ]*' <&3)
  node -e 'fetch(process.argv[1]).then((reply) => reply.text()).then(console.log)' "$link" | grep -i '<script'
  kill $!
  wait $! || true
}

needs_only_the_system() {
  local needed
  needed=$(readelf --dynamic "$@" | grep NEEDED)
  if grep -Ev '\[(libc|libm|libgcc_s|libstdc\+\+|ld-linux[^.]*)\.so' <<<"$needed"; then fail "these are not linked in"; fi
}
