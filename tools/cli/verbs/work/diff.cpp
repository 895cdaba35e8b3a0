// tabq diff: shows an item's patch.
#include <unistd.h>

#include "base/os/process.hpp"
#include "base/text/fail.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/runner/results/review.hpp"

namespace tabq::cli::diff_verb {

/// Returns git's command line, or nothing if the item changed nothing.
std::optional<std::vector<std::string>> git_command(const Args& args) {
  const Id id = args.id();
  auto tab = open_tab(args);
  runner::TabResults results(tab, note);
  const auto commit = runner::find_work(results, id);
  if (!commit) {
    note(fmt::format("item {} changed nothing", id));
    return {};
  }
  std::vector<std::string> command{"git", "-C", results.repository.value().root()};
  // diff-tree ignores the settings that would make a patch that `git apply` cannot read.
  if (on_terminal()) {
    command.emplace_back("diff");
  } else {
    command.insert(command.end(), {"diff-tree", "--patch", "--binary", "--find-renames"});
  }
  command.insert(command.end(), {*commit + "^", *commit, "--"});
  return command;
}

void run(const Args& args) {
  const auto command = git_command(args);
  if (!command) return;
  const auto env = environment_without(git::repository_variables());
  ::execvpe("git", exec_array(*command).data(), exec_array(env).data());
  fail_errno("run git");
}

const Registration verb(
    "diff", {Group::work, 30}, run,
    {.summary = "Show an item's patch",
     .synonyms = {"patch"},
     .operands = {"ID", 1, 1},
     .options = {tab_option},
     .details =
         "On a terminal it goes through git's pager. On a pipe it is a patch for git apply.\n"
         "A running item shows its work so far. Work that was set aside, skipped, removed or rejected\n"
         "is kept for 30 days.",
     .examples = {"tabq diff 4", "tabq diff 4 | git apply"}});

}  // namespace tabq::cli::diff_verb
