/// Registers this process with RouDi, iceoryx's daemon, and watches for a reason to stop.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>
#include <thread>

namespace tabq::bridge {

/// Prints a line on stderr.
void log(std::string_view message);

/// Make only one, before starting any thread: it takes over SIGINT, SIGTERM and SIGHUP.
class RoudiConnection {
 public:
  /// Throws if no RouDi runs.
  RoudiConnection();
  ~RoudiConnection();

  /// Whether a signal has arrived, or RouDi has ended.
  [[nodiscard]] bool stopping() const { return stopping_; }
  [[nodiscard]] bool gone() const { return gone_; }
  /// Whether two seconds have passed since stopping(), after which a blocked publish is aborted undelivered.
  [[nodiscard]] bool publish_aborted() const { return publish_aborted_; }

 private:
  void watch();

  std::optional<std::int64_t> start_time_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> gone_ = false;
  std::atomic<bool> publish_aborted_ = false;
  std::atomic<bool> ended_ = false;
  std::thread watcher_;
};

inline constexpr std::string_view gone_message = "RouDi has gone; start iox-roudi, and then the bridge again";

}  // namespace tabq::bridge
