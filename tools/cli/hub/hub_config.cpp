#include "hub_config.hpp"

#include <toml++/toml.h>

#include <boost/algorithm/string.hpp>

#include "base/os/config_file.hpp"
#include "base/os/environment.hpp"
#include "base/os/fd.hpp"
#include "tools/cli_common/config.hpp"
#include "tools/cli_common/toml_file.hpp"

namespace tabq::cli {
namespace {

void take_hub_keys(const TextFile& source, const toml::table& table, Attributes& into) {
  for (const auto& [given, node] : table) {
    const std::string key = normalize_key(given);
    if (!is_hub_key(key)) continue;
    const bool is_flag = key == "hub_trusted";
    if (is_flag ? !node.is_boolean() : !node.is_string())
      source.fail(node.source().begin.line, key + (is_flag ? " must be true or false" : " must be a string"));
    std::string& value = into[key] = is_flag ? (node.value_or(false) ? "true" : "false") : node.value_or("");
    if (key == "hub" || key == "hub_remote" || is_flag || value.empty()) continue;
    value = value.starts_with("~/") ? environment("HOME") + value.substr(1)
                                    : (config_file().parent_path() / value).string();
  }
}

/// Whether the text has "hub" at the start of a word, and not only as in "github".
bool mentions_hub(const std::string& text) {
  const std::string lower = ' ' + boost::to_lower_copy(text);
  for (auto at = lower.find("hub"); at != std::string::npos; at = lower.find("hub", at + 1)) {
    if (!boost::is_alpha()(lower[at - 1])) return true;
  }
  return false;
}

const toml::table* table_named(const toml::table* in, std::string_view name) {
  if (in == nullptr) return nullptr;
  for (const auto& [key, node] : *in) {
    if (boost::iequals(key.str(), name)) return node.as_table();
  }
  return nullptr;
}

}  // namespace

Attributes hub_config(const std::string& tab) {
  Attributes values;
  // Whatever is wrong with a file that names no hub, the command is local.
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(config_file(), unknown) ||
      !mentions_hub(read_file(config_file()).value_or("")))
    return values;
  const TextFile source(config_file());
  const toml::table top = parse_toml(source);
  for (const toml::table* table :
       {&top, table_named(&top, "defaults"), table_named(table_named(&top, "tabs"), tab)}) {
    if (table != nullptr) take_hub_keys(source, *table, values);
  }
  return values;
}

}  // namespace tabq::cli
