#include "json_value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "tools/cli_common/table.hpp"

namespace tabq::cli {
namespace {

using Json = JsonValue::Json;
using Event = Json::parse_event_t;

constexpr std::size_t message_columns = 160;
/// The limit on nesting. Copying and printing a value recurse, and could overflow the stack.
constexpr std::size_t max_depth = 64;

bool nests_within(const Json& json, std::size_t depth) {
  if (!json.is_structured()) return true;
  return depth > 0 &&
         std::ranges::all_of(json, [depth](const Json& each) { return nests_within(each, depth - 1); });
}

/// Returns an offset within the first token of the value at the path `wanted`. nlohmann JSON records no
/// positions, so this parses the text again.
std::size_t offset_of(std::string_view text, const std::vector<std::string>& wanted) {
  std::istringstream stream{std::string(text)};
  std::vector<std::string> path;
  std::vector<std::optional<std::size_t>> counts;  // For each open array, its elements so far.
  std::size_t offset = 0;
  const auto follow = [&](int /*depth*/, Event event, Json& parsed) {
    if (event == Event::key) {
      path.back() = parsed;
    } else if (event == Event::object_end || event == Event::array_end) {
      path.pop_back();
      counts.pop_back();
      return false;
    } else {
      if (!counts.empty() && counts.back()) path.back() = std::to_string((*counts.back())++);
      // A number is known to have ended only once the next character is read.
      if (path == wanted)
        offset = stream.rdbuf()->pubseekoff(parsed.is_number() ? -1 : 0, std::ios::cur, std::ios::in);
      if (event == Event::value) return false;
      path.emplace_back();
      counts.push_back(event == Event::array_start ? std::optional<std::size_t>(0) : std::nullopt);
    }
    return true;
  };
  std::ignore = Json::parse(stream, follow, false);
  return std::max<std::size_t>(offset, 1) - 1;
}

std::size_t line_in(const TextFile& source, Range lines, std::size_t offset) {
  return std::min(source.line_at(source.text(lines).data() - source.text().data() + offset), lines.last);
}

void check_depth(const Json& json, const TextFile& source, Range lines) {
  if (!nests_within(json, max_depth))
    source.fail(lines.first, fmt::format("the JSON nests over {} deep", max_depth));
}

Json parse_lines(const TextFile& source, Range lines, const Json::parser_callback_t& keep) {
  try {
    return Json::parse(source.text(lines), keep);
  } catch (const Json::parse_error& error) {
    const std::string_view message = error.what();
    const auto cause = message.substr(message.find(": ") + 2, 4 * message_columns);
    source.fail(line_in(source, lines, error.byte - 1),
                "not JSON: " + fit(printable(cause), message_columns));
  } catch (const Json::out_of_range&) {
    source.fail(lines.first, "the JSON has a number that is too large");
  }
}

}  // namespace

Json JsonValue::parse(const TextFile& source, Range lines) {
  auto json = parse_lines(source, lines, nullptr);
  check_depth(json, source, lines);
  return json;
}

void JsonValue::each_element(const TextFile& source, Range lines,
                             const std::function<void(const JsonValue&)>& visit) {
  const auto array = Json::array();
  const JsonValue root(array, source, lines);
  std::size_t index = 0;
  parse_lines(source, lines, [&](int depth, Event event, Json& parsed) {
    if (depth != 1 || event == Event::object_start || event == Event::array_start) return true;
    check_depth(parsed, source, lines);
    visit({parsed, root, std::to_string(index++)});
    return false;
  });
}

JsonValue JsonValue::operator[](const std::string& key) const& {
  expect(json_.is_object(), "an object");
  if (!has(key)) fail("it has no " + in_quotes(key));
  return {json_[key], *this, key};
}

std::vector<JsonValue> JsonValue::elements() const& {
  expect(json_.is_array(), "an array");
  std::vector<JsonValue> all;
  for (const auto& each : json_) all.push_back({each, *this, std::to_string(all.size())});
  return all;
}

std::vector<JsonValue> JsonValue::members() const& {
  expect(json_.is_object(), "an object");
  std::vector<JsonValue> all;
  for (const auto& each : json_.items()) {
    if (!each.value().is_null()) all.push_back({each.value(), *this, each.key()});
  }
  return all;
}

const std::string& JsonValue::string() const {
  expect(json_.is_string(), "a string");
  return json_.get_ref<const std::string&>();
}

std::string JsonValue::scalar() const {
  // Tools such as pandas write the number 2 as 2.0, which must read as "2".
  if (json_.is_number_float()) return fmt::format("{}", json_.get<double>());
  return json_.is_number() || json_.is_boolean() ? json_.dump() : string();
}

std::string JsonValue::prompt() const {
  auto prompt = clean_prompt(string());
  if (!prompt.ok()) fail(prompt.error().message);
  return std::move(prompt).value();
}

void JsonValue::fail(const std::string& problem) const {
  std::vector<std::string> path;
  for (const auto* each = this; each->parent_ != nullptr; each = each->parent_)
    path.insert(path.begin(), each->key_);
  const auto place = fit(printable(fmt::format("{}", fmt::join(path, "/"))), message_columns);
  source_.fail(line_in(source_, lines_, offset_of(source_.text(lines_), path)),
               path.empty() ? problem : fmt::format("at /{}: {}", place, problem));
}

void JsonValue::expect(bool matches, std::string_view type) const {
  if (!matches) fail(fmt::format("it must be {}, not a JSON {}", type, json_.type_name()));
}

}  // namespace tabq::cli
