// tabq resume: undoes pause.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/changes.hpp"

namespace tabq::cli::resume_verb {

constexpr Option keep_pause_option{"keep-pause", "", "End only the hold after a failed turn or a question"};

Exit run(const Args& args) {
  if (hub_tabs() != nullptr) {
    if (args.has(keep_pause_option)) refuse("--keep-pause is not for a hub");
    hub_tabs()->pause = false;
  }
  return change_tabs(args, open_tab, [&args](Tab& tab) {
    if (!args.has(keep_pause_option)) return tab.resume().value();
    auto done = tab.act({Verb::go_on});
    // A conflict means that there was no such hold, which is not an error.
    if (!done.ok() && done.error().code != Code::conflict) done.value();
  });
}

const Registration verb(
    "resume", {Group::sending, 30}, run,
    {.summary = "Go on sending after a pause",
     .synonyms = {"unpause", "continue"},
     .options = {tab_option, all_option, keep_pause_option},
     .details = "It also ends the hold that follows a failed turn which you typed yourself (bad-turn), or a\n"
                "question from the agent (question).",
     .examples = {"tabq resume", "tabq resume --all"},
     .hub = OnHub::acts});

}  // namespace tabq::cli::resume_verb
