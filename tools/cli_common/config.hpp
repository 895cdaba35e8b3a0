/// Reads config.toml, and copies its values into a tab as the defaults of its settings.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "tabq/tabq.hpp"

namespace tabq::cli {

/// Whether to replace a tab's defaults that came from another config file, as when cron has another HOME.
enum class OtherFile : std::uint8_t { keep, replace };

class Config {
 public:
  /// Returns the user's file, which is read once and need not exist. Throws for a bad file, naming the line.
  static const Config& get();

  /// Makes the file's values the tab's defaults, and records the file's path in the tab.
  void apply(Tab& tab, OtherFile other = OtherFile::keep) const;

 private:
  Config();
  /// Returns validated values for Tab::set_defaults(), except that `stop_at` is still as written.
  [[nodiscard]] Attributes defaults_for(const std::string& tab) const;
  /// Whether this file, or its absence, overrides the defaults that the tab got from the file `source`.
  [[nodiscard]] bool overrides(const Tab& tab, const std::filesystem::path& source, OtherFile other) const;

  std::filesystem::path path_;
  bool found_ = false;
  Attributes common_;
  std::map<std::string, Attributes> tabs_;  ///< The [tabs.NAME] tables, by lower-case name.
};

/// Whether a key, after normalize_key(), is one of those that choose a hub. They are no settings of a tab.
bool is_hub_key(std::string_view key);

/// Returns the names of the settings whose defaults came from a config file.
std::set<std::string> configured_settings(Tab& tab);

}  // namespace tabq::cli
