/// Lets several `tabq work` commands on one tab send each notification once between them.
#pragma once

#include "tools/runner/records/work_dir.hpp"
#include "tools/runner/scheduler/alerts.hpp"

namespace tabq::runner {

/// Returns false if any process has claimed the same event for the same item after `since`, a time before its
/// cause arose. Otherwise records this claim. If the record cannot be used, the answer is true.
bool claim_alert(const WorkDir& work, const Alert& alert, Time since);

}  // namespace tabq::runner
