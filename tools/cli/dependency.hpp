/// The check of --after when an item is added. From then on the runner watches the dependency.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "tabq/dependency_tracker.hpp"

namespace tabq::cli {

/// Reads each tab's log once, however many items it is asked about.
class Dependencies {
 public:
  /// `own` finds the tab that gets the items, and is called only if one of them waits for its like.
  explicit Dependencies(std::function<std::optional<Tab>()> own) : own_(std::move(own)) {}

  /// Refuses an `after` that can never be met, and marks one that is met already.
  void check(Attributes& attributes);

 private:
  struct Known {
    explicit Known(Tab opened) : tab(std::move(opened)) {}
    Tab tab;
    DependencyTracker items{tab};
  };
  Known& known(const std::string& name);

  std::function<std::optional<Tab>()> own_;
  std::map<std::string, Known> tabs_;  ///< The items' own tab has the empty name.
};

/// Has every other tab note what it now knows of the items that it waits for. Call it before and after a tab
/// is dropped: the tab's log goes with it, and a new tab of its name uses the same ids.
void record_dependencies(std::string_view except);

}  // namespace tabq::cli
