/// Finds the items that landed although their hosts never said so.
#pragma once

#include "tools/hub/backlog/backlog.hpp"
#include "tools/runner/git/history.hpp"

namespace tabq::hub {

/// The change that logs those items as ok: the ones that are set aside, or were skipped or rejected, and have
/// a commit among `commits`. The branch must have been fetched after the backlog was read.
Change log_landed(const Backlog& backlog, const std::vector<git::LoggedCommit>& commits);

}  // namespace tabq::hub
