/// A child process whose three standard streams are pipes, served by an event loop without blocking it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/os/fd.hpp"
#include "base/os/poller.hpp"
#include "tools/agents/agent_spec.hpp"

namespace tabq::agents {

struct ProcessExit {
  std::optional<int> code;  ///< Empty if a signal ended the process, or its status was lost.
  std::string how;          ///< For messages, such as "exit status 2" or "killed by SIGSEGV".
};

/// `status` is from waitpid().
ProcessExit describe_exit(int status);

enum class Stream : std::uint8_t { output, errors };

class PipedProcess {
 public:
  using Reader = std::function<void(Stream, std::string_view)>;

  /// Starts the process in a session of its own, or throws a Failure.
  explicit PipedProcess(const AgentSpec& spec);
  PipedProcess(const PipedProcess&) = delete;
  PipedProcess& operator=(const PipedProcess&) = delete;
  /// Ends the process, but not what it has started.
  ~PipedProcess();

  /// Queues bytes for its standard input. A process need not read them.
  void write(std::string_view bytes);
  /// Closes its standard input, once all that is queued has been written.
  void close_input();

  /// The bytes that wait for room in the pipe.
  [[nodiscard]] std::size_t queued() const { return queued_.size() - written_; }
  /// Those, and the bytes in the pipe.
  [[nodiscard]] std::size_t unread() const;
  /// The bytes that it has read.
  [[nodiscard]] std::uint64_t consumed() const { return given_ - unread(); }

  void watch(Poller& poller) const;
  /// Passes on what the process has printed. Returns its exit once, after all that it printed itself: the
  /// pipes may never close, as a process that it left in the background has them too.
  std::optional<ProcessExit> handle_ready(const Poller& poller, const Reader& reader);

  [[nodiscard]] pid_t pid() const { return pid_; }

 private:
  void flush_input();
  ProcessExit reap();

  /// The read end stays open here too, so that a write can never raise SIGPIPE.
  Pipe input_;
  std::string queued_;
  std::size_t written_ = 0;  ///< Of `queued_`.
  std::uint64_t given_ = 0;  ///< All that write() has got.
  bool closing_ = false;
  Fd output_;
  Fd errors_;
  pid_t pid_ = 0;
  Fd exit_;  ///< A pidfd. Empty once the process has been reaped.
};

}  // namespace tabq::agents
