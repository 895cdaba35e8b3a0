/// A client's way to the broker of one instance. No queue operation goes through it.
#pragma once

#include "base/state_dir.hpp"
#include "tabq/tabq.hpp"

namespace tabq::client {

class Link {
 public:
  explicit Link(const Instance& instance);

  struct Located {
    std::string segment;
    std::string beacon;
  };
  [[nodiscard]] Located open(std::string_view name, bool create, Millis patience = forever) const;
  void drop(std::string_view name, bool force) const;
  [[nodiscard]] std::vector<std::string> list() const;
  [[nodiscard]] BrokerInfo status(bool start) const;
  void stop() const;

  /// Asks the journal thread to look at a segment. Returns false if no broker listens.
  [[nodiscard]] bool ring(std::uint64_t segment) const noexcept;

 private:
  struct Reply;
  [[nodiscard]] Reply ask(const std::string& request, bool start, Millis patience = forever) const;
  [[nodiscard]] Fd connect(bool start) const;
  [[nodiscard]] int broker_pid() const;

  StateDir state_;
  std::string broker_program_;
  Fd bell_;
  sockaddr_un bell_address_;
};

/// Runs `tabqd OPTION`, and returns the line that it writes on `stream`, if any. A negative `timeout` is
/// none.
std::optional<std::string> run_broker(const std::string& program, const char* option,
                                      const std::string& state_dir, int stream, Millis timeout);
/// Runs the broker in the background, and returns when it is ready or has lost to another.
void spawn_broker(const std::string& program, const std::string& state_dir);

}  // namespace tabq::client
