/// The two views that run in a terminal. Each returns when the person leaves it.
#pragma once

#include "tools/cli_common/args.hpp"

namespace tabq::cli::top {

Exit top(const Args& args);
Exit compose(const Args& args);

}  // namespace tabq::cli::top
