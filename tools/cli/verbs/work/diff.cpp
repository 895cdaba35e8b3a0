// tabq diff: shows an item's patch.
#include <unistd.h>

#include "base/os/process.hpp"
#include "base/text/fail.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/review_json.hpp"
#include "tools/runner/results/review.hpp"

namespace tabq::cli::diff_verb {

constexpr Option landed_option{"landed", "", "Show the commit that accept would merge, and not newer work"};

std::optional<git::Commit> chosen_work(const Args& args, runner::TabResults& results) {
  if (args.has(landed_option)) return runner::find_landed(results, args.id());
  return runner::find_work(results, args.id());
}

/// Returns git's command line, or nothing if the item changed nothing.
std::optional<std::vector<std::string>> git_command(const Args& args) {
  const Id id = args.id();
  auto tab = open_tab_with_results(args, HubTabs::Results::required);
  runner::TabResults results(tab, note);
  const auto commit = chosen_work(args, results);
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

void print_json(const Args& args) {
  auto tab = open_tab_with_results(args, HubTabs::Results::required);
  std::vector<std::string> notes;
  runner::TabResults results(tab, [&](std::string_view sentence) { notes.emplace_back(sentence); });
  const auto files = review::read_patch(results, chosen_work(args, results));
  print_patch_json(files, notes);
}

void run(const Args& args) {
  if (args.has(json_option)) return print_json(args);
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
     .options = {tab_option, landed_option, json_option},
     .details =
         "On a terminal it goes through git's pager. On a pipe it is a patch for git apply.\n"
         "A running item shows its work so far. Work that was set aside, skipped, removed or rejected\n"
         "is kept for 30 days.\n"
         "The JSON has files, each with its hunks, whatever git's settings and attributes say. A file\n"
         "is only named if it is binary or over 16 MiB, if its patch is over 8 MiB, or if all would be\n"
         "over 24 MiB.",
     .examples = {"tabq diff 4", "tabq diff 4 | git apply"},
     .hub = OnHub::acts});

}  // namespace tabq::cli::diff_verb
