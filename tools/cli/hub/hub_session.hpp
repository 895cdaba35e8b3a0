/// Runs a verb on a hub's tabs. The verb sees a scratch instance that mirrors them, and what it changes there
/// is sent to the hub when it syncs.
#pragma once

#include "chosen_hub.hpp"
#include "tools/cli/command_line/verb.hpp"

namespace tabq::cli {

Exit run_on_hub(const VerbSpec& verb, const Args& args, const ChosenHub& chosen);

}  // namespace tabq::cli
