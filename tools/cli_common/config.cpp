#include "config.hpp"

#include <toml++/toml.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <iterator>
#include <sstream>

#include "args.hpp"
#include "base/os/config_file.hpp"
#include "output.hpp"
#include "text_file.hpp"
#include "toml_file.hpp"

namespace tabq::cli {
namespace {

constexpr std::string_view canned_prefix = "canned.";
/// A tab attribute: the path of the file that the tab's defaults came from.
constexpr std::string_view config_file_tag = "config.file";
/// A tab attribute: the names of the settings in that file, each followed by a space.
constexpr std::string_view config_names_tag = "config.names";
/// A tab attribute: `stop_at` as written in that file, a newline, and the time that it was resolved to.
constexpr std::string_view config_stop_tag = "config.stop_at";

bool is_panel_key(std::string_view key) { return key == "web" || key == "services" || key == "actions"; }

[[noreturn]] void fail_at(const TextFile& source, const toml::node& node, const std::string& problem) {
  source.fail(node.source().begin.line, problem);
}

const toml::table& table_of(const TextFile& source, std::string_view key, const toml::node& node) {
  if (!node.is_table()) fail_at(source, node, in_quotes(key) + " must be a table");
  return *node.as_table();
}

/// Returns a value as it would be typed for `tabq set`.
std::string text_of(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return std::to_string(number->get());
  std::ostringstream text;
  text << toml::node_view(node);
  return text.str();
}

void take_setting(const TextFile& source, const std::string& name, const toml::node& node, Attributes& into) {
  if (is_hub_key(name)) return;
  if (name == "hub_user" || name == "hub_password" || name == "hub_token")
    fail_at(source, node, "this does not belong in a file; set TABQ_" + boost::to_upper_copy(name));
  if (name == "canned" && node.is_array()) {
    std::size_t number = 0;
    for (const auto& each : *node.as_array()) {
      take_setting(source, std::string(canned_prefix) + std::to_string(++number), each, into);
    }
  } else if (name == "canned") {
    if (!node.is_table())
      fail_at(source, node, R"(canned must be an array, as in canned = ["go on", "commit"])");
    for (const auto& [key, each] : *node.as_table()) {
      take_setting(source, std::string(canned_prefix).append(key.str()), each, into);
    }
  } else if (node.is_table() || node.is_array()) {
    fail_at(source, node,
            in_quotes(name) +
                " cannot be a table or an array. A setting takes one value, and "
                "goes at the top of the file, under [defaults] or under [tabs.NAME]");
  } else {
    auto value = check_setting(name, text_of(node));
    if (!value.ok()) fail_at(source, node, value.error().message);
    into[name] = name == "stop_at" ? text_of(node) : value.value();
  }
}

Attributes settings_of(const TextFile& source, std::string_view name, const toml::node& table) {
  Attributes settings;
  for (const auto& [key, node] : table_of(source, name, table))
    take_setting(source, normalize_key(key), node, settings);
  return settings;
}

/// Merges two sets of settings, `over` winning. Any canned prompt in `over` replaces all those in `under`.
Attributes overlay(Attributes over, Attributes under) {
  const auto is_canned = [](const auto& setting) { return setting.first.starts_with(canned_prefix); };
  if (std::ranges::any_of(over, is_canned)) std::erase_if(under, is_canned);
  over.merge(under);
  return over;
}

/// Resolves `stop_at` to a time. An earlier result is reused until it passes, so that a verb run in another
/// time zone does not move it. A past date gives "off", or every `tabq add` would pause the tab again.
std::string resolve_stop_at(const std::string& written, const std::string& last_resolved) {
  const auto is_future = [](const std::string& text) {
    auto time = parse_time(text);
    return time.ok() && time.value() > clock::utc();
  };
  if (last_resolved.starts_with(written + '\n')) {
    if (auto previous = last_resolved.substr(written.size() + 1); is_future(previous)) return previous;
  }
  auto fresh = check_setting("stop_at", written).value();
  return is_future(fresh) ? fresh : "off";
}

}  // namespace

Config::Config() {
  std::error_code unknown;
  path_ = std::filesystem::absolute(config_file(), unknown);
  found_ = std::filesystem::exists(path_, unknown);
  if (!found_) return;
  const TextFile source(config_file());
  Attributes in_table;
  for (const auto& [given, node] : parse_toml(source)) {
    const auto key = normalize_key(given);
    if (key == "defaults") {
      in_table = settings_of(source, key, node);
    } else if (key == "tabs") {
      for (const auto& [tab, table] : table_of(source, key, node)) {
        tabs_[boost::to_lower_copy(std::string(tab))] = settings_of(source, tab, table);
      }
    } else if (!is_panel_key(given)) {
      take_setting(source, key, node, common_);
    }
  }
  common_ = overlay(in_table, common_);
}

const Config& Config::get() {
  static const Config config;
  return config;
}

bool Config::overrides(const Tab& tab, const std::filesystem::path& source, OtherFile other) const {
  namespace fs = std::filesystem;
  std::error_code unknown;
  if (!found_) {
    // The tab's file counts as deleted only if this process looked at the same path. If the folder is missing
    // too, the file may merely not be mounted here, as in a container.
    if (source != path_ || fs::status(path_, unknown).type() != fs::file_type::not_found) return false;
    return other == OtherFile::replace || fs::is_directory(path_.parent_path(), unknown);
  }
  // equivalent() is false for a device such as /dev/null, even with itself.
  if (other == OtherFile::replace || source == path_ || fs::equivalent(source, path_, unknown)) return true;
  if (fs::status(source, unknown).type() == fs::file_type::not_found) return true;
  note("tab " + in_quotes(tab.name()) + " keeps the settings of " + printable(source.string()) + "; " +
       hint("set", tab.name()) + " gives it those of " + printable(path_.string()));
  return false;
}

void Config::apply(Tab& tab, OtherFile other) const {
  auto noted = tab.attributes().value();
  const std::string& source = noted[std::string(config_file_tag)];
  if (!overrides(tab, source, other)) return;

  auto defaults = defaults_for(tab.name());
  std::optional<std::string> resolved;
  if (const auto stop = defaults.find("stop_at"); stop != defaults.end()) {
    const std::string raw = stop->second;
    stop->second = resolve_stop_at(raw, other == OtherFile::keep ? noted[std::string(config_stop_tag)] : "");
    resolved = raw + '\n' + stop->second;
    // Reading the status applies a `stop_at` that is due, before tomorrow's time replaces it.
    tab.status().value();
  }
  tab.set_attribute(config_file_tag, found_ ? std::optional(path_.string()) : std::nullopt).value();
  std::string names;
  for (const auto& [name, value] : defaults) names += name + ' ';
  tab.set_attribute(config_names_tag, names.empty() ? std::nullopt : std::optional(names)).value();
  tab.set_attribute(config_stop_tag, resolved).value();
  tab.set_defaults(defaults).value();
}

Attributes Config::defaults_for(const std::string& tab) const {
  const auto own = tabs_.find(boost::to_lower_copy(tab));
  return own == tabs_.end() ? common_ : overlay(own->second, common_);
}

bool is_hub_key(std::string_view key) {
  constexpr auto keys = std::to_array<std::string_view>(
      {"hub", "hub_remote", "hub_trusted", "hub_creds", "hub_ca", "hub_cert", "hub_key"});
  return std::ranges::count(keys, key) != 0;
}

std::set<std::string> configured_settings(Tab& tab) {
  std::istringstream names(tab.attributes().value()[std::string(config_names_tag)]);
  return {std::istream_iterator<std::string>(names), {}};
}

}  // namespace tabq::cli
