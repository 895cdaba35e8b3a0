/// Finding and running tabqd.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tabq/types.hpp"

namespace tabq::client {

/// The constructor copies the environment, because the library's threads use it while the host may change it.
class BrokerProgram {
 public:
  /// An empty path means TABQ_BROKER, or the tabqd that came with this code, or the one on PATH.
  explicit BrokerProgram(std::string path);

  /// Runs `tabqd OPTION`, and returns the line that it writes on `stream`. A negative `timeout` is infinite.
  [[nodiscard]] std::optional<std::string> run(const char* option, const std::string& state_dir, int stream,
                                               Millis timeout) const;
  /// Starts the broker in the background. Returns when it is ready, or has found another one running.
  void start(const std::string& state_dir, Millis timeout) const;

 private:
  std::string path_;
  std::vector<std::string> environment_;
};

}  // namespace tabq::client
