/// This process's tie to RouDi, iceoryx's daemon, and the reasons to stop.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>
#include <thread>

namespace tabq::bridge {

/// A line on standard error.
void say(std::string_view message);

/// Make one, before any other thread. It takes SIGINT, SIGTERM and SIGHUP.
class Daemon {
 public:
  /// Throws if no RouDi runs.
  Daemon();
  ~Daemon();

  /// A signal came, or RouDi has gone.
  [[nodiscard]] bool stopping() const { return stopping_; }
  [[nodiscard]] bool gone() const { return gone_; }
  /// A publish that was still waiting for a subscriber, well after the stop, was made to return undelivered.
  [[nodiscard]] bool cut_short() const { return cut_short_; }

 private:
  void watch();

  std::optional<std::int64_t> identity_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> gone_ = false;
  std::atomic<bool> cut_short_ = false;
  std::atomic<bool> ended_ = false;
  std::thread watcher_;
};

inline constexpr std::string_view gone_message = "RouDi has gone; start iox-roudi, and then the bridge again";

}  // namespace tabq::bridge
