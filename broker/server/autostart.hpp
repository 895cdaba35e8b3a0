/// Starts an agent for a tab that has the setting `autostart`, something to send, and no runner.
///
/// This class only decides when. `tabq up --autostart` does the rest: the delay between restarts, the login
/// shell and the setting `replay`. A tab is locked and checked only when it has changed or an item is due.
#pragma once

#include <map>

#include "broker/tabs/served_tab.hpp"

namespace tabq::broker {

/// Not thread-safe.
class Autostart {
 public:
  explicit Autostart(const StateDir& state) : state_(state) {}

  /// Reaps the `tabq up` processes that have ended, and pauses the tab of any that failed.
  void reap();
  void check(const TabPtr& tab);

 private:
  struct Starter {
    pid_t pid;
    std::weak_ptr<ServedTab> tab;
  };

  const StateDir& state_;
  std::map<std::string, Starter> starters_;  ///< By file_stem() of the tab.
};

}  // namespace tabq::broker
