/// Locates the user's config file. The user's profiles are in a folder beside it.
#pragma once

#include <filesystem>

#include "environment.hpp"

namespace tabq {

/// The path of config.toml, which need not exist.
inline std::filesystem::path config_file() {
  const auto variable = [](const char* name) { return std::filesystem::path(environment(name)); };
  if (auto named = variable("TABQ_CONFIG"); !named.empty()) return named;
  const auto base = variable("XDG_CONFIG_HOME");
  return (base.empty() ? variable("HOME") / ".config" : base) / "tabq/config.toml";
}

}  // namespace tabq
