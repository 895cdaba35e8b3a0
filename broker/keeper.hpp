/// The broker's rounds: adopting segments, reaping dead clients, giving memory back, starting agents, and
/// mending what was deleted or damaged under it.
#pragma once

#include <thread>

#include "autostart.hpp"
#include "tabs.hpp"

namespace tabq::broker {

class Keeper {
 public:
  explicit Keeper(Tabs& tabs);

 private:
  void round();
  void serve(const std::string& stem);

  Tabs& tabs_;
  Autostart autostart_;
  Time swept_at_;
  std::set<std::string> unserved_;  ///< Tabs to try again.
  std::map<std::string, std::string> last_errors_;
  std::array<timespec, 2> folder_times_{};
  unsigned rounds_ = 0;
  int rounds_to_check_ = 0;
  std::jthread thread_;
};

}  // namespace tabq::broker
