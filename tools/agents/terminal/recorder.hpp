/// Writes the agent's output as an asciicast v2 file, on a thread of its own. No keys are recorded.
#pragma once

#include <condition_variable>
#include <thread>
#include <tuple>

#include "base/os/fd.hpp"
#include "base/os/instant.hpp"
#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "tools/agents/terminal/screen_rules/asciicast.hpp"
#include "tools/term/geometry.hpp"

namespace tabq::agents {

class Recorder {
 public:
  /// Truncates `file`, unless it is a pipe.
  Recorder(Fd file, term::Size size) : file_(std::move(file)) {
    [[maybe_unused]] const int emptied = ftruncate(file_.get(), 0);
    write(fmt::format("{{\"version\": 2, \"width\": {}, \"height\": {}, \"timestamp\": {}}}\n", size.columns,
                      size.rows, time(nullptr)));
    thread_ = std::jthread([this](const std::stop_token& stop) { write_events(stop); });
  }

  void output(std::string_view bytes, Instant now) {
    // A JSON string cannot contain half of a character.
    auto data = std::exchange(partial_, {}).append(bytes);
    partial_ = data.substr(complete_utf8_size(data));
    data.resize(data.size() - partial_.size());
    if (!data.empty()) add('o', now, std::move(data));
  }

  void resize(term::Size size, Instant now) { add('r', now, fmt::format("{}x{}", size.columns, size.rows)); }

  /// Writes the remaining events. Returns a warning if any write has failed, or else "".
  std::string finish() {
    thread_ = {};
    return error_ != 0 ? "the recording is incomplete: " + errno_text(error_) : "";
  }

 private:
  /// add() blocks while this many events, which may be megabytes, are waiting to be written.
  static constexpr std::size_t max_events = 2048;

  void add(char code, Instant now, std::string data) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return events_.size() < max_events; });
    events_.emplace_back(std::chrono::duration<double>(now - start_).count(), code, std::move(data));
    changed_.notify_all();
  }

  void write(std::string_view text) {
    if (error_ == 0 && !write_all(file_.get(), text)) error_ = errno;
  }

  void write_events(const std::stop_token& stop) {
    for (std::unique_lock lock(mutex_); changed_.wait(lock, stop, [&] { return !events_.empty(); });
         lock.lock()) {
      const auto events = std::exchange(events_, {});
      changed_.notify_all();
      lock.unlock();
      for (const auto& event : events) write(std::apply(asciicast_event, event));
    }
  }

  Fd file_;
  const Instant start_ = Instant::clock::now();
  std::string partial_;  ///< A UTF-8 character that the last output ended in the middle of.
  int error_ = 0;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<std::tuple<double, char, std::string>> events_;  ///< The arguments of asciicast_event().
  std::jthread thread_;
};

}  // namespace tabq::agents
