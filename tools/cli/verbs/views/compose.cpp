// tabq compose: the editor for one prompt, which is in tools/top.
#include "tools/cli/command_line/verb.hpp"
#include "tools/top/views.hpp"

namespace tabq::cli::compose_verb {

const Registration verb(
    "compose", {Group::views, 30}, top::compose,
    {.summary = "Write a prompt in a small editor, with the queue below it",
     .options = {tab_option},
     .details =
         "Enter queues the prompt and exits, Alt+Enter or Ctrl+J starts a new line, and Esc exits. The\n"
         "tab sends nothing meanwhile. Inside tabq run, Ctrl-Q (the setting compose_key) opens it.",
     .examples = {"tabq compose", "tmux display-popup -E -h 12 'tabq compose -t web'"}});

}  // namespace tabq::cli::compose_verb
