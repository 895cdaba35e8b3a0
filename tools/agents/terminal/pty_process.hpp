/// Runs the agent's process on a PTY of its own, and ends it.
///
/// The kernel discards Ctrl-Z for a process whose parent is outside its session. So a small leader process
/// leads the PTY's session as a shell would, starts the agent in the foreground, and passes on the agent's
/// wait statuses. If the runner dies, the PTY hangs up, and the leader and the agent get SIGHUP.
#pragma once

#include <termios.h>

#include <csignal>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/os/fd.hpp"
#include "base/os/instant.hpp"
#include "tools/term/geometry.hpp"

namespace tabq::agents {

struct PtyCommand {
  std::vector<std::string> argv;
  std::vector<std::string> env;  ///< NAME=VALUE, added to this process's environment.
  term::Size size;
  std::optional<termios> settings;
  std::string directory;  ///< If empty, this process's.
};

class PtyProcess {
 public:
  struct Change {
    enum Kind : std::uint8_t { stopped, continued, exited } kind;  ///< `stopped`: suspended, as by Ctrl-Z.
    int status = 0;       ///< For `exited`: the exit code, or 128 plus the signal.
    int wait_status = 0;  ///< The same, as waitpid() gives it.
  };

  /// Enough reads to empty a PTY. The bound is for a process that outlives the agent and keeps writing.
  static constexpr std::size_t reads_to_drain = 256;

  /// Forks, so no other thread may be changing the environment. Throws a Failure if the program cannot be
  /// run.
  explicit PtyProcess(const PtyCommand& command);
  PtyProcess(const PtyProcess&) = delete;
  PtyProcess& operator=(const PtyProcess&) = delete;
  ~PtyProcess();

  [[nodiscard]] int pty_fd() const { return master_.get(); }
  /// Readable when next_change() will not block.
  [[nodiscard]] int changes_fd() const { return changes_.get(); }
  Change next_change();

  [[nodiscard]] bool has_output() const;
  /// Returns the output that is ready, which may be none. The view is valid until the next call.
  std::string_view read();
  /// Writes `bytes` in a system call of their own, after all earlier bytes. Buffers what does not fit.
  void write(std::string bytes);
  /// Writes buffered bytes. Call when pty_fd() is writable.
  void flush();
  [[nodiscard]] std::size_t unwritten() const { return unwritten_; }
  /// The number of bytes passed to write() so far, including those still buffered.
  [[nodiscard]] std::uint64_t input_bytes() const { return input_bytes_; }

  /// Whether the PTY is in canonical mode, where the kernel buffers input by lines.
  [[nodiscard]] bool canonical() const;
  /// Whether the agent is the PTY's foreground process group, and not a job that it started.
  [[nodiscard]] bool in_foreground() const;
  /// The process of which the agent and all that it starts are descendants.
  [[nodiscard]] pid_t leader() const { return leader_; }
  /// The innermost process that has the PTY as its input: the agent itself, behind any launcher.
  [[nodiscard]] pid_t reader() const;
  void resize(term::Size size);

  /// Signals the agent's process group.
  void signal(int number) const;
  /// Sends signal `number`. If the agent does not exit, escalate() sends SIGHUP and then SIGKILL.
  void terminate(int number, Instant now);
  /// Sends SIGTERM and SIGHUP to the agent and its descendants. escalate() later sends them SIGKILL.
  void kill_tree(Instant now);
  /// As kill_tree(), but returns once all of them have ended, and sends SIGKILL after `grace`.
  void end_tree(std::chrono::milliseconds grace);
  [[nodiscard]] bool killing() const { return killing_; }
  /// Sends the next signal, if deadline() has passed.
  void escalate(Instant now);
  [[nodiscard]] Instant deadline() const { return escalate_at_; }
  /// After kill_tree() and the agent's exit, gives its descendants until deadline() to end, and then kills
  /// them. Calls `drain` meanwhile, so that none of them blocks on a full PTY.
  void await_tree(const std::function<void()>& drain) const;

 private:
  Fd master_;
  Fd changes_;
  pid_t leader_ = 0;
  pid_t pid_ = 0;  ///< The agent's, or 0 once it has exited.
  std::string read_buffer_ = std::string(std::size_t{16} << 10, '\0');
  std::deque<std::string> write_queue_;
  std::size_t unwritten_ = 0;
  std::uint64_t input_bytes_ = 0;
  Instant escalate_at_ = no_deadline;
  int next_signal_ = SIGHUP;
  bool killing_ = false;
};

}  // namespace tabq::agents
