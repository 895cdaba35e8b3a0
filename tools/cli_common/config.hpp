/// config.toml: the defaults of every tab's settings. docs/settings.md describes the file.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "tabq/tabq.hpp"

namespace tabq::cli {

/// What to do with a tab whose defaults came from another file than this process's, as when cron has another
/// HOME.
enum class OtherFile : std::uint8_t { keep, replace };

class Config {
 public:
  /// The user's file, read once. It need not exist. Refuses a fault, with its line.
  static const Config& get();

  /// Makes the file's values the tab's defaults, and notes in the tab which file they came from.
  void apply(Tab& tab, OtherFile other) const;

 private:
  Config();
  /// Checked values, as Tab::set_defaults() takes them. `stop_at` is as the file spells it.
  [[nodiscard]] Attributes defaults_for(const std::string& tab) const;
  [[nodiscard]] bool speaks_for(const Tab& tab, const std::filesystem::path& source, OtherFile other) const;

  std::filesystem::path path_;
  bool found_ = false;
  Attributes common_;
  std::map<std::string, Attributes> tabs_;  ///< By the name in lower case.
};

/// The names of the settings that a file has given the tab, whichever file that was.
std::set<std::string> configured_settings(Tab& tab);

}  // namespace tabq::cli
