/// `tabq mcp`: lets an agent add to one tab's backlog and read its results, and do nothing else.
#pragma once

#include "tools/cli_common/args.hpp"

namespace tabq::mcp {

/// What the user has fixed on the command line.
struct Backlog {
  cli::Args args;        ///< Chooses the tab, which is opened anew for each call.
  PushOptions defaults;  ///< For every item.
};

/// Answers requests from standard input, until it ends or nobody reads standard output.
void serve(const Backlog& backlog);

}  // namespace tabq::mcp
