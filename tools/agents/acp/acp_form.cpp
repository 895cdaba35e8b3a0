#include "acp_form.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <string_view>

#include "base/text/strings.hpp"
#include "tools/agents/piped/excerpts.hpp"

namespace tabq::agents {
namespace {

constexpr std::size_t max_form_fields = 32;
constexpr std::size_t form_message_bytes = std::size_t{64} << 10;

void add_choices(AcpFormField& field, const Json& schema) {
  const auto add = [&](std::string_view title, const Json& value) {
    if (!value.is_string()) return;
    field.choices.emplace_back(title.empty() ? value.get_ref<const std::string&>() : title);
    field.values.push_back(value);
  };
  for (const Json& value : array_member(schema, "enum")) add("", value);
  for (const auto* list : {"oneOf", "anyOf"}) {
    for (const Json& option : array_member(schema, list))
      add(text_member(option, "title"), member(option, "const"));
  }
}

std::optional<Json> chosen_value(const AcpFormField& field, std::string_view words) {
  const auto choice = boost::trim_copy(std::string(words));
  for (std::size_t at = 0; at < field.choices.size(); ++at) {
    if (boost::iequals(field.choices[at], choice) || field.values[at] == choice) return field.values[at];
  }
  return {};
}

}  // namespace

std::optional<Json> AcpFormField::parse(const std::string& words) const {
  if (type == "array") {
    if (const auto only = chosen_value(*this, words)) return Json::array({*only});
    auto chosen = Json::array();
    for (const auto part : split(words, ',')) {
      const auto value = chosen_value(*this, part);
      if (!value) return {};
      chosen.push_back(*value);
    }
    return chosen;
  }
  if (!choices.empty()) return chosen_value(*this, words);
  if (type == "string") return Json(words);
  if (words.find_first_of("[{") != words.npos) return {};
  auto number = Json::parse(words, nullptr, false);
  if (type == "integer" ? number.is_number_integer() : type == "number" && number.is_number()) return number;
  return {};
}

std::optional<std::vector<AcpFormField>> form_fields(const Json& elicitation) {
  const Json& schema = member(elicitation, "requestedSchema");
  const Json& required = array_member(schema, "required");
  const Json& properties = member(schema, "properties");
  std::vector<AcpFormField> fields;
  if (!properties.is_object()) return fields;
  if (properties.size() > max_form_fields) return {};
  for (const auto& property : properties.items()) {
    if (!required.empty() &&
        std::find(required.begin(), required.end(), Json(property.key())) == required.end())
      continue;
    const Json& about = property.value();
    AcpFormField field{property.key(), text_head(text_member(elicitation, "message"), form_message_bytes),
                       std::string(text_member(about, "type"))};
    const auto title = text_member(about, "title");
    for (const auto line : {title.empty() && properties.size() > 1 ? std::string_view(field.name) : title,
                            text_member(about, "description")}) {
      if (!line.empty() && line != field.question) (field.question += '\n') += line;
    }
    add_choices(field, field.type == "array" ? member(about, "items") : about);
    if (field.type == "boolean") {
      field.choices = {"yes", "no"};
      field.values = {true, false};
    }
    fields.push_back(std::move(field));
  }
  return fields;
}

}  // namespace tabq::agents
