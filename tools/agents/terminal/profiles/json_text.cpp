#include "json_text.hpp"

#include <nlohmann/json.hpp>

namespace tabq::agents {
namespace {

using Json = nlohmann::ordered_json;

Json parse(const std::string& text) { return Json::parse(text, nullptr, false, true); }
std::string dump(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

void join(Json& theirs, const Json& ours) {
  if (theirs.is_null()) {
    theirs = ours;
  } else if (theirs.is_object() && ours.is_object()) {
    for (const auto& [name, value] : ours.items()) join(theirs[name], value);
  } else if (theirs.is_array() && ours.is_array()) {
    for (const auto& value : ours) {
      if (std::find(theirs.begin(), theirs.end(), value) == theirs.end()) theirs.push_back(value);
    }
  }
}

}  // namespace

std::optional<std::string> join_json(const std::string& theirs, const std::string& ours) {
  auto joined = parse(theirs);
  const auto added = parse(ours);
  if (!joined.is_object() || !added.is_object()) return {};
  join(joined, added);
  return dump(joined);
}

std::string json_string(std::string_view text) { return dump(text); }

std::string json_escaped(const std::string& text) {
  const auto quoted = json_string(text);
  return quoted.substr(1, quoted.size() - 2);
}

std::optional<std::string> json_field(const std::string& object, const std::string& name) {
  auto parsed = parse(object);
  if (!parsed.is_object()) return {};
  return parsed[name].is_string() ? parsed[name].get<std::string>() : "";
}

}  // namespace tabq::agents
