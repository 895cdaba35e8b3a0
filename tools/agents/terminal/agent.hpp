/// The agent's process, on a PTY of its own.
///
/// The kernel discards Ctrl-Z for a process whose parent is outside its terminal. So a small keeper process
/// leads the PTY, as a shell would, starts the agent in its foreground, and passes on how the agent fares.
/// When the runner dies the PTY hangs up, and both get SIGHUP.
#pragma once

#include <termios.h>

#include <deque>
#include <optional>
#include <string>

#include "base/os/fd.hpp"
#include "paste.hpp"
#include "tools/term/screen/emulator.hpp"

namespace tabq::agents {

struct Launch {
  Strings command;
  Strings env;  ///< NAME=VALUE, over the runner's own environment.
  term::Size size;
  std::optional<termios> settings;
};

class Agent {
 public:
  struct Change {
    enum class Kind : std::uint8_t { stopped, continued, ended };
    Kind kind;
    int status = 0;  ///< Of `ended`, as a shell gives it.
  };

  /// Call it before any thread is started. Throws a Failure if the program cannot be run.
  explicit Agent(const Launch& launch);
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  ~Agent();

  [[nodiscard]] int terminal_fd() const { return master_.get(); }
  /// Readable when next_change() will not block.
  [[nodiscard]] int changes_fd() const { return changes_.get(); }
  Change next_change();

  /// Output that is ready now, if any. It lasts until the next call.
  std::string_view read();
  /// Writes `bytes` after all earlier ones and apart from them, keeping what the agent will not take yet.
  void write(std::string bytes);
  /// Call it when the terminal is writable.
  void flush();
  [[nodiscard]] std::size_t unwritten() const { return unwritten_; }

  /// All the bytes that write() has been given.
  [[nodiscard]] std::uint64_t written() const { return written_; }

  [[nodiscard]] bool edits_lines() const;
  /// Whether the agent itself has the terminal, and no job of its own.
  [[nodiscard]] bool in_foreground() const;
  /// All that the agent has started descends from this process.
  [[nodiscard]] pid_t keeper() const { return keeper_; }
  void resize(term::Size size);
  void signal(int number) const;

 private:
  Fd master_;
  Fd changes_;
  pid_t keeper_ = 0;
  pid_t pid_ = 0;  ///< 0 once it has ended.
  std::string buffer_ = std::string(std::size_t{16} << 10, '\0');
  std::deque<std::string> outbox_;
  std::size_t unwritten_ = 0;
  std::uint64_t written_ = 0;
};

}  // namespace tabq::agents
