// run.
#include <filesystem>

#include "tools/cli/command.hpp"
#include "tools/cli/terminals.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/tabs.hpp"
#include "tools/runner/runner.hpp"

namespace tabq::cli {
namespace {

constexpr Option detach_option{"detach", "", "Run it in the background, for tabq attach"};
constexpr Option record_option{"record", "FILE", "Write the agent's output as an asciicast"};

Exit run_here(const Args& args, const std::function<void()>& ready) {
  // Bad usage must not be what makes the state directory.
  const bool has_state = std::filesystem::exists(state_dir().value());
  const bool restarts = args.operands.empty();
  if (restarts && !(has_state && find_tab(args))) {
    refuse("run needs -- COMMAND..., as the tab remembers no command");
  }
  if (has_state && !restarts) refuse_other_checkouts_tab(args);
  const auto run_agent = [&](Tab& tab) {
    runner::RunOptions options{.command = args.operands,
                               .profile = args.text(profile_option).value_or(""),
                               .record = args.text(record_option).value_or("")};
    if (ready) {
      options.on_detached = [&] {
        if (on_terminal())
          note("the agent runs in tab " + in_quotes(tab.name()) + "; see it with " +
               hint("attach", tab.name()));
        ready();
      };
    }
    const auto [status, trouble] = runner::run(tab, options);
    if (!trouble.empty()) note(trouble);
    return static_cast<Exit>(status);
  };
  // A restart may come from the broker, whose environment is that of whichever verb started it.
  return try_on_tab(args, run_agent, restarts ? OtherFile::keep : OtherFile::replace);
}

Exit run(const Args& args) {
  if (args.text(record_option) == "") refuse("--record needs the name of a file");
  if (!args.has(detach_option)) return run_here(args, {});
  return static_cast<Exit>(runner::detach(
      [&](const std::function<void()>& ready) { return static_cast<int>(run_here(args, ready)); }));
}

}  // namespace

Commands run_commands() {
  Commands commands{
      {.name = "run",
       .summary = "Run an agent and feed it this tab's items",
       .operands = {.usage = "[-- COMMAND...]", .max = Operands::many, .command_line = true},
       .options = {tab_option, profile_option, detach_option, record_option},
       .details =
           "The profile is guessed from the command. With no command, the tab's last one runs again in\n"
           "its directory. With no terminal the agent runs headless. A tab has one runner at a time.\n"
           "Ctrl-Q (the setting compose_key) opens a composer over the agent, to queue a prompt.\n"
           "The exit status is the agent's, or with --detach 0 once it has started.",
       .examples = {"tabq run -- claude", "tabq run --detach -t review -- codex",
                    "tabq run --profile generic --record run.cast -- ./my-agent"},
       .run = run},
  };
  for (auto& command : terminal_commands()) commands.push_back(std::move(command));
  return commands;
}

}  // namespace tabq::cli
