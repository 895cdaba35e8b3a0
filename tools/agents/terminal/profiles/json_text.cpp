#include "json_text.hpp"

#include <nlohmann/json.hpp>

namespace tabq::agents {

std::string json_string(std::string_view text) {
  return nlohmann::ordered_json(text).dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

std::optional<std::string> json_field(const std::string& object, const std::string& name) {
  auto parsed = nlohmann::ordered_json::parse(object, nullptr, false, true);
  if (!parsed.is_object()) return {};
  return parsed[name].is_string() ? parsed[name].get<std::string>() : "";
}

}  // namespace tabq::agents
