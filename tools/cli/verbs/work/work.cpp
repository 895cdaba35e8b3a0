// tabq work: starts workers, which turn each item into a commit or set it aside.
#include <filesystem>

#include "base/text/fail.hpp"
#include "tools/agents/drivers/drivers.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/hub/hub_work.hpp"
#include "tools/cli/support/detach.hpp"
#include "tools/cli/support/inside_worker.hpp"
#include "tools/review/text.hpp"
#include "tools/runner/supervisor/supervisor.hpp"

namespace tabq::cli::work_verb {

constexpr Option jobs_option{"jobs", "N", "How many workers to start (default: 1)", 'j'};
constexpr Option driver_option{"driver", "DRIVER",
                               "command, claude, codex, acp, pi or terminal (default: guessed)"};
constexpr Option detach_option{"detach", "", "Run in the background"};
constexpr Option follow_option{"follow", "", "Wait for more items instead of ending"};
constexpr Option in_place_option{"in-place", "", "Run the items in this directory, and make no commits"};

/// The agent runs in a workspace, which lacks a script that is not committed. Links are not followed, since a
/// program may act on the name that it is called by.
std::string from_anywhere(std::string program) {
  if (program.find('/') == std::string::npos) return program;
  if (program.starts_with("./")) program.erase(0, program.find_first_not_of('/', 1));
  return std::filesystem::absolute(program.empty() ? "." : program);
}

runner::SupervisorOptions read_options(const Args& args) {
  const auto jobs = args.number(jobs_option).value_or(1);
  if (jobs == 0 || jobs > runner::most_workers)
    refuse(fmt::format("--jobs must be from 1 to {}", runner::most_workers));
  runner::WorkOptions work{.command = args.operands,
                           .directory = std::filesystem::current_path(),
                           .in_place = args.has(in_place_option)};
  work.command[0] = from_anywhere(work.command[0]);
  work.driver = args.text(driver_option).value_or(std::string(agents::guess_driver(work.command)));
  work.profile = args.text(profile_option).value_or("");
  if (args.has(profile_option) && work.driver != "terminal") refuse("--profile needs --driver terminal");
  // This starts nothing, but refuses a command that the driver cannot use.
  agents::make_session(work.driver,
                       {.command = work.command, .directory = work.directory, .profile = work.profile});
  return {.work = std::move(work), .jobs = jobs, .follow = args.has(follow_option)};
}

Exit work_here(const Args& args, const LeaveForeground& leave_foreground) {
  auto options = read_options(args);
  options.leave_foreground = leave_foreground;
  const auto repository =
      options.work.in_place ? std::nullopt : git::Repository::find(options.work.directory);
  if (!repository && !options.work.in_place) {
    refuse(printable(options.work.directory) +
           " is not in a git repository; with --in-place the items run in this directory, with no commits");
  }
  if (const auto hub = chosen_hub(args))
    return work_for_hub(args, *hub, repository ? &*repository : nullptr, options) ? Exit::done : Exit::failed;
  refuse_other_checkouts_tab(args);
  bool well = false;
  const auto supervise = [&](Tab& tab) {
    well = runner::supervise(tab, repository ? &*repository : nullptr, options);
    if (const auto proposals = attempt([&] { return review::proposals_text(tab); });
        proposals.ok() && !proposals.value().empty())
      note(proposals.value());
  };
  with_tab(args, supervise, OtherFile::replace);
  return well ? Exit::done : Exit::failed;
}

Exit run(const Args& args) {
  if (!args.has(detach_option)) return work_here(args, {});
  return detach([&](const LeaveForeground& leave_foreground) { return work_here(args, leave_foreground); });
}

const Registration verb(
    "work", {Group::work, 10}, run,
    {.summary = "Turn each queued item into one commit, or set it aside",
     .synonyms = {"worker", "workers", "batch"},
     .operands = {.usage = "-- COMMAND...", .min = 1, .max = Operands::many, .command_line = true},
     .options = {tab_option, jobs_option, driver_option, profile_option, detach_option, follow_option,
                 in_place_option},
     .details =
         "Each item gets a fresh conversation in a clean checkout. Its commit lands on the branch\n"
         "tabq/TAB, and your own files and branch stay as they are until tabq accept. An item that\n"
         "fails is set aside, and the rest go on. COMMAND's flags reach the agent unchanged. With the\n"
         "driver command, the item's text is its standard input. Ctrl-C and tabq kill set the running\n"
         "items aside.\n"
         "It ends when nothing is left that can run. The exit status is 1 if it set an item aside, if\n"
         "one can never run, or if tabq paused the tab; with --detach, it is 0 once the workers run.\n"
         "Several of these commands may serve one tab, but not together with tabq run.",
     .examples = {"tabq work -j 3 --detach -- claude --permission-mode acceptEdits",
                  "tabq work --follow -- ./my-agent", "tabq work --in-place -- sh"},
     .hub = OnHub::connects});

}  // namespace tabq::cli::work_verb
