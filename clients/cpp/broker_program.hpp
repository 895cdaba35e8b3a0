/// Running tabqd.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tabq/types.hpp"

namespace tabq::client {

/// Copies what it needs of the environment when it is made, as a thread of the library may use it while the
/// host changes that.
class BrokerProgram {
 public:
  /// An empty path means TABQ_BROKER, or the tabqd that came with this code, or the one on PATH.
  explicit BrokerProgram(std::string path);

  /// Runs `tabqd OPTION`, and returns the line that it writes on `stream`, if any. A negative `timeout` is
  /// none.
  [[nodiscard]] std::optional<std::string> run(const char* option, const std::string& state_dir, int stream,
                                               Millis timeout) const;
  /// Runs the broker in the background, and returns when it is ready or has lost to another.
  void start(const std::string& state_dir, Millis timeout) const;

 private:
  std::string path_;
  std::vector<std::string> environment_;
};

}  // namespace tabq::client
