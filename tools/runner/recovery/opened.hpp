/// Keeps what a person leaves in a workspace of `tabq open`. Every function may throw a Failure.
///
/// The lease of such a workspace is not locked while it is in use. Its note keeps workers out, until the last
/// process that the person started there has ended.
#pragma once

#include "lease.hpp"

namespace tabq::runner {

/// Lock this before you take or make an opened lease, so that no verb misses work that another is keeping.
[[nodiscard]] Fd lock_opened(const WorkDir& work);

/// Keeps the workspace's work if that has changed, and frees the lease if nobody is there any more.
void keep_opened(const std::string& tab, const WorkDir& work, int number);

}  // namespace tabq::runner
