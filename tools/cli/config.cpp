#include "cli/config.hpp"

#include <toml++/toml.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <sstream>

#include "cli/command.hpp"
#include "cli/source.hpp"
#include "runner/config_file.hpp"

namespace tabq::cli {
namespace {

constexpr std::string_view canned_prefix = "canned.";

bool is_the_panels(std::string_view key) { return key == "web" || key == "services" || key == "actions"; }

[[noreturn]] void fail_at(const Source& source, const toml::node& node, const std::string& problem) {
  source.fail(node.source().begin.line, problem);
}

const toml::table& table_of(const Source& source, std::string_view key, const toml::node& node) {
  if (!node.is_table()) fail_at(source, node, in_quotes(key) + " must be a table");
  return *node.as_table();
}

/// A number, a boolean or a time reads as it would on the command line.
std::string text_of(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return std::to_string(number->get());
  std::ostringstream text;
  text << toml::node_view(node);
  return text.str();
}

void take_setting(const Source& source, const std::string& name, const toml::node& node, Attributes& into) {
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
    // A stop that has passed would pause the tab again at every add.
    const bool passed =
        name == "stop_at" && value.value() != "off" && parse_time(value.value()).value() <= clock::utc();
    into[name] = passed ? "off" : value.value();
  }
}

Attributes settings_of(const Source& source, std::string_view name, const toml::node& table) {
  Attributes settings;
  for (const auto& [key, node] : table_of(source, name, table))
    take_setting(source, plain_key(key), node, settings);
  return settings;
}

/// A list of canned prompts replaces the whole of the one under it.
Attributes laid_over(Attributes over, Attributes under) {
  const auto is_canned = [](const auto& setting) { return setting.first.starts_with(canned_prefix); };
  if (std::ranges::any_of(over, is_canned)) std::erase_if(under, is_canned);
  over.merge(under);
  return over;
}

toml::table parse_toml(const Source& source) {
  try {
    return toml::parse(source.text());
  } catch (const toml::parse_error& error) {
    source.fail(error.source().begin.line, printable(error.description()));
  }
}

}  // namespace

Config::Config() {
  const auto path = runner::config_file();
  std::error_code unknown;
  if (!std::filesystem::exists(path, unknown)) return;
  const Source source(path);
  Attributes in_table;
  for (const auto& [given, node] : parse_toml(source)) {
    const auto key = plain_key(given);
    if (key == "defaults") {
      in_table = settings_of(source, key, node);
    } else if (key == "tabs") {
      for (const auto& [tab, table] : table_of(source, key, node)) {
        tabs_[boost::to_lower_copy(std::string(tab))] = settings_of(source, tab, table);
      }
    } else if (!is_the_panels(given)) {
      take_setting(source, key, node, common_);
    }
  }
  common_ = laid_over(in_table, common_);
}

const Config& Config::get() {
  static const Config config;
  return config;
}

Attributes Config::defaults_for(const std::string& tab) const {
  const auto own = tabs_.find(boost::to_lower_copy(tab));
  return own == tabs_.end() ? common_ : laid_over(own->second, common_);
}

}  // namespace tabq::cli
