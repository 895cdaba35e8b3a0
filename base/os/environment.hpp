/// Reads this process's environment.
#pragma once

#include <cstdlib>
#include <string>

namespace tabq {

/// A variable's value, or empty when it is unset.
inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace tabq
