#pragma once

#include "command.hpp"

namespace tabq::cli {

/// The verbs of commands/hook.cpp, which profile_commands() includes.
Commands hook_commands();

}  // namespace tabq::cli
