// top and compose: the verbs that take the terminal.
#include "tools/cli/command.hpp"
#include "tools/top/views.hpp"

namespace tabq::cli {

Commands view_commands() {
  return {
      {.name = "top",
       .summary = "Show all tabs live, with those that need you first",
       .options = {{tab_option.name, tab_option.value, "Start on this tab", tab_option.letter}},
       .details = "It has keys to change the queues, steer the tabs and attach. ? lists them, and q quits.",
       .examples = {"tabq top"},
       .run = top::top},
      {.name = "compose",
       .summary = "Write one prompt above the tab's queue",
       .options = {tab_option},
       .details = "Enter queues it and leaves, Alt+Enter or Ctrl+J starts a new line, and Esc leaves.\n"
                  "The tab holds as `editing` meanwhile. In tabq run, the setting compose_key opens it.",
       .examples = {"tabq compose", "tmux display-popup -E -h 12 'tabq compose -t web'"},
       .run = top::compose},
  };
}

}  // namespace tabq::cli
