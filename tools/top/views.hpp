/// The full-screen verbs, `tabq top` and `tabq compose`. Each returns when the user leaves it.
#pragma once

#include "tools/cli_common/args.hpp"

namespace tabq::top {

void top(const cli::Args& args);
void compose(const cli::Args& args);

}  // namespace tabq::top
