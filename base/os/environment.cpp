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

std::vector<std::string> environment_with(const std::vector<std::string>& overrides) {
  std::vector<std::string_view> names;
  names.reserve(overrides.size());
  for (const std::string_view variable : overrides) names.push_back(variable.substr(0, variable.find('=')));
  auto env = environment_without(names);
  env.insert(env.end(), overrides.begin(), overrides.end());
  return env;
}

}  // namespace tabq
