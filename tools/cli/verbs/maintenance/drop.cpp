// tabq drop: deletes a tab.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/dependency.hpp"

namespace tabq::cli::drop_verb {

constexpr Option force_option{"force", "", "Drop it even if it has items"};

Exit run(const Args& args) {
  // A named tab is not opened, so that a damaged one can be dropped too.
  const auto named = named_tab(args);
  const std::string name = named ? *named : open_tab(args).name();
  check_name(name).value();
  record_dependencies(name);
  drop_tab(name, args.has(force_option)).value();
  record_dependencies(name);
  return Exit::done;
}

const Registration verb(
    "drop", {Group::maintenance, 20}, run,
    {.summary = "Delete a tab, with its items, log and settings",
     .options = {tab_option, force_option},
     .details = "Refused while an agent runs in the tab, or if it has items and --force is not given.",
     .examples = {"tabq drop -t scratch --force"}});

}  // namespace tabq::cli::drop_verb
