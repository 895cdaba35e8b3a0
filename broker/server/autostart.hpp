/// Starts an agent for a tab that has the setting `autostart`, something to send, and no owner.
///
/// It only decides. `tabq up --autostart` does the rest: the back-off, the login shell and the replay.
/// A tab is looked at when it has changed or an item falls due, so an idle one costs no lock.
#pragma once

#include <map>

#include "tab.hpp"

namespace tabq::broker {

/// For one thread.
class Autostart {
 public:
  explicit Autostart(const StateDir& state) : state_(state) {}

  void reap();
  void consider(const std::shared_ptr<ServedTab>& tab);

 private:
  struct Starter {
    pid_t pid;
    std::weak_ptr<ServedTab> tab;
  };

  const StateDir& state_;
  std::map<std::string, Starter> starters_;  ///< By stem.
};

}  // namespace tabq::broker
