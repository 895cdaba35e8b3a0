#include "awaited_commits.hpp"

namespace tabq::runner {

DependencyTracker track_on_branch(Tab& tab, const git::Repository& /*repository*/) {
  return DependencyTracker(tab);
}

DependencyTracker track_in_place(Tab& tab, const std::string& /*directory*/) {
  return DependencyTracker(tab);
}

}  // namespace tabq::runner
