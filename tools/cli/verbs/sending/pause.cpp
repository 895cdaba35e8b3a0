// tabq pause: stops sending.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/changes.hpp"

namespace tabq::cli::pause_verb {

Exit run(const Args& args) {
  if (hub_tabs() != nullptr) hub_tabs()->pause = true;
  return change_tabs(args, open_or_create_tab_without_config, [](Tab& tab) { tab.pause().value(); });
}

const Registration verb("pause", {Group::sending, 20}, run,
                        {.summary = "Send nothing more until resume",
                         .synonyms = {"stop", "hold", "suspend"},
                         .options = {tab_option, all_option},
                         .details = "A turn that is already running is not interrupted.",
                         .examples = {"tabq pause", "tabq pause --all"},
                         .hub = OnHub::acts});

}  // namespace tabq::cli::pause_verb
