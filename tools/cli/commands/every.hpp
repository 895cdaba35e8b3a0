#pragma once

#include "cli/command.hpp"

namespace tabq::cli {

Command every_command();

}  // namespace tabq::cli
