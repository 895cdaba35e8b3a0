#include "json_lines.hpp"

#include "base/text/strings.hpp"

namespace tabq::agents {
namespace {

/// JavaScript escapes half of a surrogate pair when it has cut a string there, and the parser refuses that.
std::string without_surrogates(std::string line) {
  for (auto at = line.find('\\'); at != line.npos; at = line.find('\\', at + 2)) {
    const auto escape = std::string_view(line).substr(at, 6);
    if (escape.size() == 6 && escape.starts_with("\\ud") && escape[3] >= '8') line.replace(at, 6, "\\ufffd");
  }
  return line;
}

Json parse_line(const std::string& line) {
  auto message = Json::parse(line, nullptr, false);
  if (message.is_discarded()) message = Json::parse(without_surrogates(line), nullptr, false);
  return message;
}

}  // namespace

void JsonLineReader::feed(std::string_view bytes, const std::function<void(const Json&)>& on_message,
                          const std::function<void(std::string_view)>& on_text) {
  for (;;) {
    const auto end = bytes.find('\n');
    const auto part = bytes.substr(0, end);
    too_long_ = too_long_ || line_.size() + part.size() > max_line_bytes;
    if (!too_long_) line_ += part;
    if (end == bytes.npos) return;
    bytes.remove_prefix(end + 1);

    const std::string line = std::exchange(line_, {});
    if (std::exchange(too_long_, false)) {
      on_text("(a line of over " + std::to_string(max_line_bytes >> 20) + " MiB is left out)");
    } else if (const auto message = parse_line(line); message.is_object()) {
      on_message(message);
    } else if (!trim_end(line).empty()) {
      on_text(line);
    }
  }
}

std::string json_line(const Json& message) {
  return message.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

const Json& member(const Json& object, std::string_view key) {
  static const Json none;
  const auto found = object.find(key);
  return found != object.end() ? *found : none;
}

const Json& array_member(const Json& object, std::string_view key) {
  static const Json none = Json::array();
  const Json& value = member(object, key);
  return value.is_array() ? value : none;
}

std::string_view text_member(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_string() ? value.get_ref<const std::string&>() : std::string_view();
}

std::uint64_t count_member(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_number_unsigned() ? value.get<std::uint64_t>() : 0;
}

}  // namespace tabq::agents
