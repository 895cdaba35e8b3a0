/// The broker's rounds: adopting segments, reaping dead clients, giving memory back, queueing repeats,
/// starting agents, and mending what was deleted or damaged under it.
#pragma once

#include <thread>

#include "autostart.hpp"
#include "tabs.hpp"

namespace tabq::broker {

class Keeper {
 public:
  /// It calls `on_unwritten` when it has taken up or changed a tab whose journal is behind.
  explicit Keeper(Tabs& tabs, std::function<void()> on_unwritten = [] {});

 private:
  /// Serves the tabs that have a segment from an earlier broker, or that act by themselves.
  void take_up_tabs(const std::stop_token& stop);
  [[nodiscard]] std::set<std::string> run_ids();
  void round();
  void serve(const std::string& stem);

  Tabs& tabs_;
  const std::function<void()> on_unwritten_;
  Autostart autostart_;
  std::set<std::string> dormant_run_ids_;  ///< Of the tabs that it did not take up.
  Time swept_at_;
  std::set<std::string> unserved_;  ///< Tabs to try again.
  std::map<std::string, std::string> last_errors_;
  std::array<timespec, 2> folder_times_{};
  unsigned rounds_ = 0;
  int rounds_to_check_ = 0;
  std::jthread thread_;
};

}  // namespace tabq::broker
