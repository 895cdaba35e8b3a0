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

/// What a session needs of its process. The fuzzer has one of its own, which starts nothing.
class AgentProcess {
 public:
  using Reader = std::function<void(Stream, std::string_view)>;

  /// Ends the process, but not what it has started.
  virtual ~AgentProcess() = default;

  /// Queues bytes for its standard input. A process need not read them.
  virtual void write(std::string_view bytes) = 0;
  /// Closes its standard input, once all that is queued has been written.
  virtual void close_input() = 0;
  /// The bytes of its input that it has not read yet.
  [[nodiscard]] virtual std::size_t unread() const = 0;

  virtual void watch(Poller& poller) const = 0;
  /// Passes on what the process has printed. Returns its exit once, after all that it printed itself: the
  /// pipes may never close, as a process that it left in the background has them too.
  virtual std::optional<ProcessExit> handle_ready(const Poller& poller, const Reader& reader) = 0;

  [[nodiscard]] virtual pid_t pid() const = 0;
};

class PipedProcess final : public AgentProcess {
 public:
  /// Starts the process in a session of its own, or throws a Failure.
  explicit PipedProcess(const AgentSpec& spec);
  PipedProcess(const PipedProcess&) = delete;
  PipedProcess& operator=(const PipedProcess&) = delete;
  ~PipedProcess() override;

  void write(std::string_view bytes) override;
  void close_input() override;
  [[nodiscard]] std::size_t unread() const override;
  void watch(Poller& poller) const override;
  std::optional<ProcessExit> handle_ready(const Poller& poller, const Reader& reader) override;
  [[nodiscard]] pid_t pid() const override { return pid_; }

 private:
  void flush_input();
  ProcessExit reap();

  /// The read end stays open here too, so that a write can never raise SIGPIPE.
  Pipe input_;
  std::string queued_;
  std::size_t written_ = 0;  ///< Of `queued_`.
  bool closing_ = false;
  Fd output_;
  Fd errors_;
  pid_t pid_ = 0;
  Fd exit_;  ///< A pidfd. Empty once the process has been reaped.
};

}  // namespace tabq::agents
