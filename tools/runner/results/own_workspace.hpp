/// Runs an item's commands in a workspace where no agent works. Every function may throw a Failure.
#pragma once

#include "tools/runner/git/workspace/workspace.hpp"
#include "tools/runner/scheduler/item_commands.hpp"
#include "tools/runner/scheduler/workspace_settings.hpp"
#include "tools/term/signal_pipe.hpp"

namespace tabq::runner {

/// A wait that throws once `signals` has caught one. The commands run in sessions of their own, so Ctrl-C
/// reaches only this process, which must end them.
inline Wait wait_until_signal(term::SignalPipe& signals) {
  return [&signals](Poller& poller, Instant deadline) {
    poller.add(signals.fd());
    poller.wait(deadline);
    if (signals.next()) throw Failure(Code::system, "it was interrupted");
  };
}

/// Runs `script` for the item in `directory`, with the repository's environment and its way to wait.
inline Command::Ending run_in(const std::string& directory, const git::Repository& repository, Tab& tab,
                              const Item& item, std::string_view script) {
  Command::Spec spec = item_command(tab, item, script);
  spec.directory = directory;
  spec.env = repository.env;
  spec.env.push_back("PWD=" + directory);
  return run_to_end(spec, repository.wait);
}

}  // namespace tabq::runner
