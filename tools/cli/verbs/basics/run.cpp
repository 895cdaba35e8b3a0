// tabq run: starts an agent in a PTY, and sends it the tab's items.
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "base/os/fd.hpp"
#include "base/os/process.hpp"
#include "base/text/fail.hpp"
#include "tools/agents/terminal/terminal_session.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/runner/runner.hpp"

namespace tabq::cli::run_verb {

constexpr Option detach_option{"detach", "", "Run it in the background; tabq attach shows it"};
constexpr Option record_option{"record", "FILE",
                               "Save the agent's output as an asciicast (keys show only as echoed)"};

/// Runs the agent in this process. With --detach, `leave_foreground` is called once the agent has started.
Exit run_here(const Args& args, const std::function<void()>& leave_foreground) {
  // Looking for a tab would create the state directory, which a rejected command must not do.
  const bool has_state = std::filesystem::exists(state_dir().value());
  const bool restarts = args.operands.empty();
  if (restarts && !(has_state && find_tab(args))) {
    refuse("run needs -- COMMAND... the first time, as in: tabq run -- claude");
  }
  if (has_state && !restarts) refuse_other_checkouts_tab(args);
  Exit exit = Exit::done;
  const auto run_agent = [&](Tab& tab) {
    const auto session =
        agents::make_terminal_session(tab, {.command = args.operands,
                                            .profile = args.text(profile_option).value_or(""),
                                            .record = args.text(record_option).value_or(""),
                                            .detached = args.has(detach_option)});
    const auto [status, warning] = runner::run(tab, *session, [&] {
      if (!leave_foreground) return;
      if (on_terminal())
        note("the agent runs in tab " + in_quotes(tab.name()) + "; see it with " +
             hint("attach", tab.name()));
      leave_foreground();
    });
    if (!warning.empty()) note(warning);
    exit = static_cast<Exit>(status);
  };
  // A restart may come from the broker, whose environment may name another config file.
  with_tab(args, run_agent, restarts ? OtherFile::keep : OtherFile::replace);
  return exit;
}

/// Forks, and returns in both processes. The parent returns 0 once the agent has started, or else the exit
/// status of the child, which has printed the error.
Exit run_detached(const Args& args) {
  // Close inherited pipes, or a caller that reads one to its end would have to wait for the agent.
  closefrom(STDERR_FILENO + 1);
  Pipe started;
  const pid_t child = tabq::checked(fork(), "start a background process");
  if (child == 0) {
    setsid();
    return run_here(args, [&] {
      const Fd null = Fd::try_open("/dev/null", O_RDWR);
      for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(null.get(), fd);
      tabq::checked(write(started.write_end.get(), "", 1), "leave the foreground");
    });
  }
  started.write_end = Fd();
  char byte = 0;
  const bool running = TEMP_FAILURE_RETRY(read(started.read_end.get(), &byte, 1)) == 1;
  return static_cast<Exit>(running ? 0 : wait_exit(child).value_or(0));
}

Exit run(const Args& args) {
  if (args.text(record_option) == "") refuse("--record needs the name of a file");
  return args.has(detach_option) ? run_detached(args) : run_here(args, {});
}

const Registration verb(
    "run", {Group::basics, 10}, run,
    {.summary = "Start an agent, and send it the queued prompts one by one",
     .synonyms = {"start", "launch", "exec"},
     .operands = {.usage = "[-- COMMAND...]", .max = Operands::many, .command_line = true},
     .options = {tab_option, profile_option, detach_option, record_option},
     .details = "Use the agent as usual: whenever it has finished a turn, tabq types the next item. Ctrl-Q\n"
                "(the setting compose_key) opens an editor over the agent, to queue a prompt.\n"
                "The profile is guessed from the command. With no command, the tab's last one runs again in\n"
                "its directory. With no terminal, the agent runs unseen. A tab has one agent at a time.\n"
                "The exit status is the agent's; with --detach, it is 0 once the agent has started.",
     .examples = {"tabq run -- claude", "tabq run --detach -t review -- codex",
                  "tabq run --profile generic --record run.cast -- ./my-agent"}});

}  // namespace tabq::cli::run_verb
