/// Where the user's settings are. Their profiles are in a folder beside that file.
#pragma once

#include <filesystem>

#include "base/os/environment.hpp"

namespace tabq::agents {

/// It may not exist.
inline std::filesystem::path config_file() {
  const auto variable = [](const char* name) { return std::filesystem::path(environment(name)); };
  if (auto named = variable("TABQ_CONFIG"); !named.empty()) return named;
  const auto base = variable("XDG_CONFIG_HOME");
  return (base.empty() ? variable("HOME") / ".config" : base) / "tabq/config.toml";
}

}  // namespace tabq::agents
