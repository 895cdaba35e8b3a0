/// Runs a user's shell command in the background, watched by a thread of its own.
///
/// It has the runner's directory and environment, default signals, and a session of its own: it cannot reach
/// the user's terminal, and all that it starts ends with it at the time limit.
#pragma once

#include <functional>
#include <future>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/os/fd.hpp"
#include "tabq/types.hpp"

namespace tabq::runner {

/// Called on any thread, when a command has ended.
using Wake = std::function<void()>;

class Command {
 public:
  /// How much of the end of the output is kept. With a short prefix, it fits in an item's 64 KiB of detail.
  static constexpr std::size_t output_bytes = std::size_t{60} << 10;

  struct Spec {
    std::string script;
    std::string input;
    std::vector<std::string> env;  ///< NAME=VALUE, over the runner's own.
    Millis limit;                  ///< On the clock of tabq/clock.hpp.
    /// For notifications. The output is discarded, the command keeps running after this object is destroyed,
    /// and it starts even if the working directory was deleted.
    bool independent = false;
  };

  struct Ending {
    std::optional<int> status;  ///< Empty if it could not start, or ran out of time.
    std::string how;            ///< Such as "exit status 2".
    std::string output;         ///< The end of its standard output and error.
    /// False if the command could not start, or its directory is gone. It then says nothing of the work.
    bool ran = true;
  };

  /// Starts the command. If that fails, ending() says so at once.
  Command(const Spec& spec, const Wake& wake);
  /// Kills the command, unless it is independent.
  ~Command();

  /// Empty while it runs.
  [[nodiscard]] std::optional<Ending> ending() const;

 private:
  Fd stop_;
  std::shared_future<Ending> ending_;
  std::thread watcher_;
};

}  // namespace tabq::runner
