// tabq run: starts an agent in a PTY, and sends it the tab's items.
#include <filesystem>
#include <utility>

#include "tools/agents/terminal/terminal_session.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/detach.hpp"
#include "tools/runner/runner.hpp"

namespace tabq::cli::run_verb {

constexpr Option detach_option{"detach", "", "Run it in the background; tabq attach shows it"};
constexpr Option record_option{"record", "FILE",
                               "Save the agent's output as an asciicast (keys show only as echoed)"};
constexpr Option resume_option{"resume", "", "With no command: go on with the last conversation, if it can"};

/// Tells the user what a start in the background has come to.
void note_start(const Tab& tab, agents::Start start) {
  if (start == agents::Start::resumed) note("the agent has resumed its conversation");
  if (start == agents::Start::resuming)
    note("the agent has not loaded its conversation yet; see it with " + hint("attach", tab.name()));
  if (on_terminal())
    note("the agent runs in tab " + in_quotes(tab.name()) + "; see it with " + hint("attach", tab.name()));
}

/// Runs the agent, and if it exits instead of resuming its conversation, runs it once more without.
Exit run_until_exit(Tab& tab, const Args& args, LeaveForeground leave_foreground) {
  bool resume_failed = false;
  const auto on_started = [&](agents::Start start) {
    resume_failed = start == agents::Start::resume_failed;
    if (resume_failed || !leave_foreground) return;
    note_start(tab, start);
    std::exchange(leave_foreground, {})();
  };
  agents::TerminalOptions options{.command = args.operands,
                                  .profile = args.text(profile_option).value_or(""),
                                  .record = args.text(record_option).value_or(""),
                                  .detached = args.has(detach_option),
                                  .resume = args.has(resume_option),
                                  .on_started = on_started};
  for (;;) {
    const auto [status, warning] = runner::run(tab, *agents::make_terminal_session(tab, options));
    if (!warning.empty()) note(warning);
    if (!std::exchange(resume_failed, false)) return static_cast<Exit>(status);
    options.resume = false;
    options.notice = "the agent could not resume its conversation, so it starts a new one";
    note(options.notice);
  }
}

/// Runs the agent in this process. With --detach, `leave_foreground` is called once the agent has started.
Exit run_here(const Args& args, const LeaveForeground& leave_foreground) {
  // Looking for a tab would create the state directory, which a rejected command must not do.
  const bool has_state = std::filesystem::exists(state_dir().value());
  const bool restarts = args.operands.empty();
  if (restarts && !(has_state && find_tab(args))) {
    refuse("run needs -- COMMAND... the first time, as in: tabq run -- claude");
  }
  if (has_state && !restarts) refuse_other_checkouts_tab(args);
  if (args.has(resume_option) && !restarts)
    refuse("--resume goes on with the tab's last command, so give none");
  Exit exit = Exit::done;
  const auto run_agent = [&](Tab& tab) { exit = run_until_exit(tab, args, leave_foreground); };
  // A restart may come from the broker, whose environment may name another config file.
  with_tab(args, run_agent, restarts ? OtherFile::keep : OtherFile::replace);
  return exit;
}

Exit run(const Args& args) {
  if (args.text(record_option) == "") refuse("--record needs the name of a file");
  if (!args.has(detach_option)) return run_here(args, {});
  return detach([&](const LeaveForeground& leave_foreground) { return run_here(args, leave_foreground); });
}

const Registration verb(
    "run", {Group::basics, 10}, run,
    {.summary = "Start an agent, and send it the queued prompts one by one",
     .synonyms = {"start", "launch", "exec"},
     .operands = {.usage = "[-- COMMAND...]", .max = Operands::many, .command_line = true},
     .options = {tab_option, profile_option, detach_option, record_option, resume_option},
     .details = "Use the agent as usual: whenever it has finished a turn, tabq types the next item. Ctrl-Q\n"
                "(the setting compose_key) opens an editor over the agent, to queue a prompt.\n"
                "The profile is guessed from the command. With no command, the tab's last one runs again in\n"
                "its directory. With no terminal, the agent runs unseen. A tab has one agent at a time.\n"
                "The exit status is the agent's; with --detach, it is 0 once the agent has started.",
     .examples = {"tabq run -- claude", "tabq run --detach -t review -- codex",
                  "tabq run --profile generic --record run.cast -- ./my-agent"}});

}  // namespace tabq::cli::run_verb
