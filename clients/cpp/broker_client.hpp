/// Starts a state directory's broker, and sends it requests. No queue operation goes through here.
///
/// A request waits for a slow broker. Code::busy is thrown once the broker has been suspended for a second.
#pragma once

#include "shm/tab/state_dir.hpp"
#include "tabq/tabq.hpp"

namespace tabq::client {

/// Finds and runs tabqd. Keeps a copy of the environment, which the application may change at any time.
class BrokerProgram {
 public:
  /// An empty path means TABQ_BROKER, or the tabqd that came with this code, or the one on PATH.
  explicit BrokerProgram(std::string path);

  /// Runs `tabqd OPTION`, and returns its line on `stream`, less the LF. A negative `timeout` is infinite.
  [[nodiscard]] std::optional<std::string> run(const char* option, const std::string& state_dir, int stream,
                                               Millis timeout) const;
  /// Starts the broker in the background. Returns when it is ready, or has found another one running.
  void start(const std::string& state_dir, Millis timeout) const;

 private:
  std::string path_;
  std::vector<std::string> environment_;
};

class BrokerClient {
 public:
  explicit BrokerClient(const Instance& instance);

  struct Located {
    std::string segment;
    std::string lock_file;
  };
  [[nodiscard]] Located open(std::string_view name, bool create, Millis max_wait = forever) const;
  void drop(std::string_view name, bool force) const;
  [[nodiscard]] std::vector<std::string> list() const;
  [[nodiscard]] BrokerInfo status(bool start) const;
  /// Returns false if no broker ran. Throws Code::disk, and leaves it running, if changes are unwritten.
  [[nodiscard]] bool stop() const;
  /// Starts a broker unless one runs, and waits only briefly for it.
  void start() const;
  /// Stops the broker if no client has a tab open, and returns whether it did.
  [[nodiscard]] bool stop_if_unused() const;
  [[nodiscard]] int broker_pid() const;

  /// Asks the journal thread to look at a segment. Returns false if no broker listens.
  [[nodiscard]] bool notify_journal(std::uint64_t segment) const noexcept;

 private:
  struct Reply;
  [[nodiscard]] Reply ask(const std::string& request, bool start, Millis max_wait = forever) const;
  [[nodiscard]] Fd connect(bool start, Millis max_wait) const;
  /// Reads a reply. Returns nothing if the broker closes the connection.
  [[nodiscard]] std::optional<std::string> receive(const Fd& connection, Millis max_wait) const;
  void fail_if_suspended() const;

  StateDir state_;
  BrokerProgram program_;
  Fd journal_socket_;
  sockaddr_un journal_address_;
};

/// Whether a signal or a debugger has suspended the process.
bool is_suspended_or_traced(int pid);

}  // namespace tabq::client
