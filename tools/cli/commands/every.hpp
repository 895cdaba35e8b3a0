#pragma once

#include "tools/cli/command.hpp"

namespace tabq::cli {

Command every_command();

}  // namespace tabq::cli
