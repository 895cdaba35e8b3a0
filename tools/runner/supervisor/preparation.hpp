/// What `tabq work` checks and tidies before any worker starts.
#pragma once

#include "tabq/tabq.hpp"
#include "tools/runner/git/repository.hpp"

namespace tabq::runner {

/// Throws if the tab has a runner, has no room for `jobs` more workers, or cannot land its items in
/// `repository`, which is null with --in-place. Otherwise recovers from earlier kills, deletes what has
/// expired, and returns warnings for the user.
std::vector<std::string> prepare_tab(Tab& tab, const git::Repository* repository, std::size_t jobs);

/// Why the program cannot be started, as a sentence, if that is plain without trying.
std::optional<std::string> missing_program(const std::string& program);

}  // namespace tabq::runner
