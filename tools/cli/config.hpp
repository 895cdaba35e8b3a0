/// config.toml: the defaults of every tab's settings. docs/settings.md describes the file.
#pragma once

#include <map>
#include <string>

#include "tabq/types.hpp"

namespace tabq::cli {

class Config {
 public:
  /// The user's file, read once. A missing file is an empty one. Refuses a fault, with its line.
  static const Config& get();

  /// Checked values, as Tab::set_defaults() takes them.
  [[nodiscard]] Attributes defaults_for(const std::string& tab) const;

 private:
  Config();

  Attributes common_;
  std::map<std::string, Attributes> tabs_;  ///< By the name in lower case.
};

}  // namespace tabq::cli
