/// The thread that does the broker's periodic work: taking over old segments, cleaning up after dead clients,
/// freeing memory, queueing repeats, starting agents, and rebuilding files that were deleted or damaged.
#pragma once

#include <thread>

#include "autostart.hpp"
#include "broker/tabs/tabs.hpp"

namespace tabq::broker {

class Maintenance {
 public:
  /// The thread calls `on_unjournaled` after it serves or changes a tab that may need a capture.
  explicit Maintenance(Tabs& tabs, std::function<void()> on_unjournaled = [] {});

 private:
  /// Serves each tab that has a repeat, the setting `autostart`, or a segment left by an earlier broker.
  void serve_existing_tabs(const std::stop_token& stop);
  /// Returns every tab's attribute `run.id`, after which its runner's files are named.
  [[nodiscard]] std::set<std::string> run_ids();
  void run_pass();
  void serve(const std::string& stem);

  Tabs& tabs_;
  const std::function<void()> on_unjournaled_;
  Autostart autostart_;
  std::set<std::string> unserved_run_ids_;  ///< Of the tabs that serve_existing_tabs() skipped.
  Time swept_at_;
  std::set<std::string> to_retry_;  ///< The file_stem() of each tab that could not be served.
  std::map<std::string, std::string> last_errors_;
  std::array<timespec, 2> folder_times_{};
  unsigned passes_ = 0;
  int file_checks_left_ = 0;
  std::jthread thread_;
};

}  // namespace tabq::broker
