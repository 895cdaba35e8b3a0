/// Writes the agent's output as an asciicast v2 file, on a thread of its own. It records no keys.
#pragma once

#include <condition_variable>
#include <thread>

#include "base/os/fd.hpp"
#include "base/os/instant.hpp"
#include "tools/term/screen/grid.hpp"

namespace tabq::agents {

class Recorder {
 public:
  /// Opens the file for a Recorder, before anything is started. Throws a Failure.
  static Fd create(const std::string& path);
  Recorder(Fd file, term::Size size);

  /// These wait only if the disk is megabytes behind.
  void output(std::string_view bytes, Instant now);
  void resize(term::Size size, Instant now);

  /// Writes what is left, and returns why the file is incomplete, if it is.
  std::string finish();

 private:
  struct Event {
    char code;
    Instant time;
    std::string data;
  };

  void add(Event event);
  void write(std::string_view text);
  void work(const std::stop_token& stop);

  Fd file_;
  const Instant start_ = Instant::clock::now();
  std::string partial_;
  int error_ = 0;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Event> events_;
  std::jthread thread_;
};

}  // namespace tabq::agents
