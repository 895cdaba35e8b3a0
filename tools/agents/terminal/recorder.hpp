/// Writes the agent's output as an asciicast v2 file, on a thread of its own. No keys are recorded.
#pragma once

#include <condition_variable>
#include <thread>

#include "base/os/fd.hpp"
#include "base/os/instant.hpp"
#include "tools/term/screen/grid.hpp"

namespace tabq::agents {

class Recorder {
 public:
  /// Opens the file without truncating it, so that a bad path fails before the agent starts. Throws a
  /// Failure.
  static Fd open_file(const std::string& path);
  Recorder(Fd file, term::Size size);

  /// These two block only when megabytes are waiting to be written.
  void output(std::string_view bytes, Instant now);
  void resize(term::Size size, Instant now);

  /// Writes the remaining events. Returns the text of the first write error, or "" if there was none.
  std::string finish();

 private:
  struct Event {
    char code;  ///< 'o' for output, or 'r' for a resize.
    Instant time;
    std::string data;
  };

  void add(Event event);
  void write(std::string_view text);
  void write_events(const std::stop_token& stop);

  Fd file_;
  const Instant start_ = Instant::clock::now();
  std::string partial_;  ///< A UTF-8 character that the last output ended in the middle of.
  int error_ = 0;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Event> events_;
  std::jthread thread_;
};

}  // namespace tabq::agents
