/// `tabq work --hub`, and the verbs that reach its workers on the same machine.
#pragma once

#include "chosen_hub.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/runner/supervisor/supervisor.hpp"

namespace tabq::cli {

/// runner::supervise() for a tab of the hub. `repository` is null with --in-place.
bool work_for_hub(const Args& args, const ChosenHub& chosen, const git::Repository* repository,
                  runner::SupervisorOptions options);

/// Runs a verb of OnHub::own_workers: on the workers that serve a hub here, if it can only mean those, and
/// otherwise on the local tab.
Exit run_on_own_workers(const VerbSpec& verb, const Args& args);

}  // namespace tabq::cli
