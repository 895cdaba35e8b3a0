/// A user's shell command, which runs beside the runner and never makes it wait.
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
  /// Short of the 64 KiB that an item's detail holds.
  static constexpr std::size_t output_bytes = std::size_t{60} << 10;

  struct Spec {
    std::string script;
    std::string input;
    std::vector<std::string> env;  ///< NAME=VALUE, over the runner's own.
    Millis limit;                  ///< On the clock of tabq/clock.hpp.
    /// Its output is discarded, and it goes on to its end or its limit when this object has gone. It also
    /// runs if the directory is gone.
    bool independent = false;
  };

  struct Ending {
    std::optional<int> status;  ///< Empty if it could not start, or ran out of time.
    std::string how;            ///< Such as "exit status 2".
    std::string output;         ///< The end of its standard output and error.
    /// False if the command could not start, or its directory is gone. It then says nothing of the work.
    bool ran = true;
  };

  /// A command that cannot start has ended at once.
  Command(const Spec& spec, const Wake& wake);
  /// Ends the command, unless it is independent.
  ~Command();

  /// Empty while it runs.
  [[nodiscard]] std::optional<Ending> ending() const;

 private:
  Fd stop_;
  std::shared_future<Ending> ending_;
  std::thread watcher_;
};

}  // namespace tabq::runner
