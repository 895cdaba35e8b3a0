/// The check of --after when an item is added. From then on the runner watches the dependency.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "tabq/tabq.hpp"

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
    Tab tab;
    std::map<Id, Outcome> ended;
  };
  Known& known(const std::string& name);

  std::function<std::optional<Tab>()> own_;
  std::map<std::string, Known> tabs_;  ///< The items' own tab has the empty name.
};

}  // namespace tabq::cli
