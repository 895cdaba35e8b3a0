#include "json_env.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

namespace tabq::agents {
namespace {

using Json = nlohmann::ordered_json;

Json parse(const std::string& text) { return Json::parse(text, nullptr, false, true); }
std::string dump(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

void join(Json& target, const Json& added) {
  if (target.is_null()) {
    target = added;
  } else if (target.is_object() && added.is_object()) {
    for (const auto& [name, value] : added.items()) join(target[name], value);
  } else if (target.is_array() && added.is_array()) {
    for (const auto& value : added) {
      if (std::find(target.begin(), target.end(), value) == target.end()) target.push_back(value);
    }
  }
}

}  // namespace

std::optional<std::string> merge_json_env(const std::string& user_json, const std::string& profile_json,
                                          const std::string& folder) {
  const auto quoted = dump(folder);
  auto merged = parse(user_json);
  const auto added =
      parse(boost::replace_all_copy(profile_json, "{folder}", quoted.substr(1, quoted.size() - 2)));
  if (!merged.is_object() || !added.is_object()) return {};
  join(merged, added);
  return dump(merged);
}

}  // namespace tabq::agents
