#include "json_lines.hpp"

#include <utility>

#include "base/text/utf8.hpp"

namespace tabq::agents {
namespace {

constexpr std::size_t head_bytes = 4096;
constexpr std::size_t value_bytes = 100;

std::string_view head_of(std::string_view line) { return line.substr(0, head_bytes); }

/// JavaScript escapes half of a surrogate pair when it has cut a string there, and the parser refuses that.
std::string without_surrogates(std::string line) {
  for (auto at = line.find('\\'); at != line.npos; at = line.find('\\', at + 2)) {
    const auto escape = std::string_view(line).substr(at, 6);
    if (escape.size() == 6 && escape.starts_with("\\ud") && escape[3] >= '8') line.replace(at, 6, "\\ufffd");
  }
  return line;
}

std::string valid_utf8(std::string_view bytes) {
  std::string valid;
  while (!bytes.empty()) {
    const auto before = bytes;
    valid += take_code_point(bytes) == not_utf8 ? "\ufffd" : before.substr(0, before.size() - bytes.size());
  }
  return valid;
}

/// Returns the index of the quote that ends the string which opens at `at`, or the line's size.
std::size_t string_end(std::string_view line, std::size_t at) {
  while ((at = line.find('"', at + 1)) != line.npos) {
    if ((at - line.find_last_not_of('\\', at - 1)) % 2 == 1) return at;
  }
  return line.size();
}

/// Blanks what is nested too deeply. Returns how many values are left, or any number above the limit.
std::size_t limit_tree(std::string& line) {
  constexpr std::string_view ellipsis = "\"…\"";
  std::size_t depth = 0;
  std::size_t values = 0;
  std::size_t too_deep_at = 0;
  for (std::size_t at = 0; at < line.size() && values <= JsonLineReader::max_values; ++at) {
    const char byte = line[at];
    const bool opens = byte == '[' || byte == '{';
    if ((opens || byte == ',') && depth <= JsonLineReader::max_depth) ++values;
    if (byte == '"') {
      at = string_end(line, at);
    } else if (opens) {
      if (depth++ == JsonLineReader::max_depth) too_deep_at = at;
    } else if ((byte == ']' || byte == '}') && depth > 0) {
      --depth;
      const auto size = at + 1 - too_deep_at;
      if (depth != JsonLineReader::max_depth || size < ellipsis.size()) continue;
      line.replace(too_deep_at, size, size, ' ').replace(too_deep_at, ellipsis.size(), ellipsis);
    }
  }
  // The parser would build all of a deep value before it found that the value has no end.
  if (depth > JsonLineReader::max_depth) line.resize(too_deep_at);
  return values;
}

Json parse_line(const std::string& line) {
  auto message = Json::parse(line, nullptr, false);
  if (message.is_discarded()) message = Json::parse(without_surrogates(valid_utf8(line)), nullptr, false);
  return message;
}

}  // namespace

void JsonLineReader::feed(std::string_view bytes, const std::function<void(const Json&)>& on_message,
                          const TextHandler& on_text, const TextHandler& on_oversized) {
  for (;;) {
    const auto end = bytes.find('\n');
    const auto part = bytes.substr(0, end);
    if (!too_long_ && line_.size() + part.size() > max_line_bytes) {
      too_long_ = true;
      on_oversized(head_of(std::exchange(line_, {}).substr(0, head_bytes) + std::string(head_of(part))));
    }
    // Growing by doubling could reserve twice the limit.
    if (!too_long_ && line_.size() + part.size() > max_line_bytes / 4) line_.reserve(max_line_bytes);
    if (!too_long_) line_ += part;
    if (end == bytes.npos) return;
    bytes.remove_prefix(end + 1);

    std::string line = std::exchange(line_, {});
    const auto first = line.find_first_not_of(" \t\r");
    if (std::exchange(too_long_, false) || first == line.npos) continue;
    if (line[first] != '{') {
      on_text(line);
      continue;
    }
    if (const auto values = limit_tree(line); values > max_values) {
      on_oversized(head_of(std::string_view(line).substr(first)));
    } else if (const auto message = parse_line(line); message.is_object()) {
      message_bytes_ = line.size() + values * value_bytes;
      std::string().swap(line);
      on_message(message);
      message_bytes_ = 0;
    } else {
      on_text(line);
    }
  }
}

Json parse_object(std::string text) {
  if (limit_tree(text) > JsonLineReader::max_values) return {};
  auto value = parse_line(text);
  return value.is_object() ? std::move(value) : Json();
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
  return optional_count(object, key).value_or(0);
}

std::optional<std::uint64_t> optional_count(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_number_unsigned() ? std::optional(value.get<std::uint64_t>()) : std::nullopt;
}

}  // namespace tabq::agents
