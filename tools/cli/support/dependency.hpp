/// Validates --after when an item is added or edited. From then on the runner follows the dependency.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "tabq/dependency_tracker.hpp"
#include "tabq/item_rules.hpp"

namespace tabq::cli {

/// Checks the --after of many items, reading each tab's log only once.
class Dependencies {
 public:
  /// `find_tab` finds the tab that gets the items, and is called only for an --after that names no tab.
  explicit Dependencies(std::function<std::optional<Tab>()> find_tab) : find_tab_(std::move(find_tab)) {}

  /// Throws for an `after` that can never be met, and marks what is met of it already.
  void check(Attributes& attributes);

 private:
  struct OpenTab {
    explicit OpenTab(Tab opened) : tab(std::move(opened)) {}
    Tab tab;
    DependencyTracker items{tab};
  };
  struct Checked {
    std::string line;  ///< With the tab's own spelling of its name.
    bool met = false;
  };
  OpenTab& open(const std::string& name);
  Checked check_range(const AfterRange& range);

  std::function<std::optional<Tab>()> find_tab_;
  std::map<std::string, OpenTab> tabs_;                  ///< By name; "" is the tab that gets the items.
  std::map<std::string, Checked, std::less<>> checked_;  ///< By the line as it was given.
};

}  // namespace tabq::cli
