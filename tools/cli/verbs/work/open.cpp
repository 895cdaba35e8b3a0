// tabq open: runs the item's agent, or a shell, in a workspace with the item's work.
#include "tools/runner/results/open.hpp"

#include <fcntl.h>

#include <csignal>

#include "base/os/process.hpp"
#include "base/text/fail.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/inside_worker.hpp"
#include "tools/runner/recovery/recovery.hpp"
#include "tools/runner/results/earlier_work.hpp"
#include "tools/term/signal_pipe.hpp"

namespace tabq::cli::open_verb {

constexpr Option shell_option{"shell", "", "Open $SHELL, and not the conversation"};

/// Runs the command on this terminal, and returns its exit status. This process outlives a closed terminal,
/// so that it can keep the work.
int run_for_person(const std::vector<std::string>& command, const runner::Opened& opened) {
  // Out of the way of the descriptors that shells and scripts use.
  constexpr int lowest_descriptor = 100;
  const Fd inherited(opened.visit ? fcntl(opened.visit.get(), F_DUPFD, lowest_descriptor) : -1);
  term::SignalPipe signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
  const pid_t child = spawn({.path = command.at(0),
                             .argv = command,
                             .env = environment_with(opened.env),
                             .directory = opened.directory,
                             .input = STDIN_FILENO,
                             .output = STDOUT_FILENO,
                             .errors = STDERR_FILENO,
                             .isolation = Isolation::signal_mask});
  const Fd exit = open_pidfd(child);
  for (Poller poller; exit; poller.clear()) {
    for (const int fd : {exit.get(), signals.fd()}) poller.add(fd);
    poller.wait(no_deadline);
    if (poller.readable(exit.get())) break;
    // The keys' signals reach the child by themselves. An interactive shell ignores SIGTERM, but not SIGHUP.
    while (const auto signal = signals.next()) {
      if (*signal == SIGHUP || *signal == SIGTERM) ::kill(child, SIGHUP);
    }
  }
  return wait_exit(child).value_or(0);
}

void run(const Args& args) {
  refuse_inside_worker("open");
  const Id id = args.id();
  const std::string number = std::to_string(id);
  auto tab = open_tab(args);
  runner::TabResults results(tab, note);
  auto opened = runner::open_item(results, id);
  const bool in_place = !opened.visit;
  const bool in_shell = args.has(shell_option) || opened.conversation.empty();
  const std::string shell = environment("SHELL");
  note(fmt::format("item {} is in {}; leave the {} when you are done", id, printable(opened.directory),
                   in_shell ? "shell" : "agent"));
  const auto status = attempt([&] {
    return run_for_person(in_shell ? std::vector{shell.empty() ? "/bin/sh" : shell} : opened.conversation,
                          opened);
  });
  opened.visit = Fd();
  for (const auto& problem : runner::recover(tab)) note(problem);
  if (!in_shell && (!status.ok() || status.value() != 0))
    note(fmt::format("the agent failed; {} opens a shell", hint("open", tab.name(), number + " --shell")));
  if (!status.ok()) throw Failure(status.error());

  const auto left = attempt([&] { return runner::continued_item(results, id); });
  if (!left.ok() || (!left.value().has_new_work && !(in_place && left.value().set_aside))) return;
  note(fmt::format(
      "{} checks {}", hint("retry", tab.name(), number + " --check-only"),
      in_place ? "the work" : "and lands the work, and " + hint("diff", tab.name(), number) + " shows it"));
}

const Registration verb(
    "open", {Group::work, 44}, run,
    {.summary = "Work on an item yourself, in its conversation or a shell",
     .synonyms = {"enter", "takeover"},
     .operands = {"ID", 1, 1},
     .options = {tab_option, shell_option},
     .details =
         "You get a workspace with the item's work, which no worker uses while you are there. The agent\n"
         "resumes the item's conversation if it can, and otherwise $SHELL runs. What you leave is kept as\n"
         "the item's work for 30 days, also if the terminal is closed: tabq diff shows it, and tabq open\n"
         "and tabq revise go on from it. Nothing lands until tabq retry ID --check-only. The exit status\n"
         "is 4 if the item is accepted, queued or running. It is refused inside a worker.",
     .examples = {"tabq open 4", "tabq open 4 --shell"}});

}  // namespace tabq::cli::open_verb
