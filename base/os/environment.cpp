#include "environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace tabq {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<std::string> environment_without(const std::vector<std::string_view>& names) {
  std::vector<std::string> env;
  // `environ` is null after clearenv().
  for (char** each = environ; each != nullptr && *each != nullptr; ++each) {
    const std::string_view variable = *each;
    if (std::ranges::count(names, variable.substr(0, variable.find('='))) == 0) env.emplace_back(variable);
  }
  return env;
}

}  // namespace tabq
