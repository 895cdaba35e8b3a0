/// What a tab's workers have left for the user: records in the state directory, and commits in a repository.
/// Every function of this folder may throw a Failure.
#pragma once

#include <functional>

#include "tabq/tabq.hpp"
#include "tabq/work.hpp"
#include "tools/runner/git/branch/results_branch.hpp"
#include "tools/runner/records/work_dir.hpp"

namespace tabq::runner {

/// Shows the user a sentence, which is safe to print.
using Tell = std::function<void(std::string_view)>;

struct TabResults {
  /// First finishes what a killed worker or `tabq reject` left undone. `of` must outlive this.
  TabResults(Tab& of, Tell teller);
  TabResults(const TabResults&) = delete;
  TabResults& operator=(const TabResults&) = delete;

  /// Throws, saying why, if there is no repository.
  void need_repository() const;
  /// WorkDir::lock_branch(), telling the user if that takes a while.
  [[nodiscard]] Fd lock_branch() const;
  /// ResultsBranch::survey(), or nothing without a repository.
  git::Results survey();

  Tab& tab;
  const Tell tell;
  const WorkDir work;
  /// When workers first served the tab. Older refs are those of a dropped tab of the same name.
  Time since;
  bool recovered = true;  ///< No killed worker has left work that could not be kept.
  /// Both are empty if the workers have only run in place, or the repository has gone.
  std::optional<git::Repository> repository;
  std::optional<git::ResultsBranch> branch;
};

}  // namespace tabq::runner
