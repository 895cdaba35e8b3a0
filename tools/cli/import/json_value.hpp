/// Reads JSON so that every error names its line. Slow to compile, so only the JSON readers include it.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "plan.hpp"

namespace tabq::cli {

/// A JSON value and its path in the file. Must not outlive the JsonValue that it was taken from.
class JsonValue {
 public:
  using Json = nlohmann::json;

  /// `json` is what parse() made of these lines.
  JsonValue(const Json& json, const TextFile& source, Range lines)
      : json_(json), source_(source), lines_(lines) {}
  static Json parse(const TextFile& source, Range lines);
  /// Parses an array, and calls `visit` for each element. Only one element is in memory at a time.
  static void each_element(const TextFile& source, Range lines,
                           const std::function<void(const JsonValue&)>& visit);

  [[nodiscard]] const Json& json() const { return json_; }
  /// Whether the value is an object that has `key`, with a value other than null.
  [[nodiscard]] bool has(const std::string& key) const {
    return json_.contains(key) && !json_[key].is_null();
  }

  // These throw, naming the line, if the value has another type or lacks the key.
  [[nodiscard]] JsonValue operator[](const std::string& key) const&;
  [[nodiscard]] std::vector<JsonValue> elements() const&;
  [[nodiscard]] std::vector<JsonValue> members() const&;
  [[nodiscard]] const std::string& string() const;
  /// A string, or a number or a boolean as JSON spells it.
  [[nodiscard]] std::string scalar() const;
  [[nodiscard]] std::string prompt() const;

  /// Returns the value's key or index in its parent.
  [[nodiscard]] const std::string& key() const { return key_; }
  /// Returns the value's line, or 0 if finding it would take a second parse.
  [[nodiscard]] std::size_t known_line() const { return lines_.first == lines_.last ? lines_.first : 0; }
  [[noreturn]] void fail(const std::string& problem) const;
  void expect(bool matches, std::string_view type) const;

 private:
  JsonValue(const Json& json, const JsonValue& parent, std::string key)
      : json_(json), source_(parent.source_), lines_(parent.lines_), parent_(&parent), key_(std::move(key)) {}

  const Json& json_;
  const TextFile& source_;
  Range lines_;
  const JsonValue* parent_ = nullptr;
  std::string key_;
};

// Defined in github_issues.cpp.
struct Issue {
  std::uint64_t number = 0;
  Entry entry;
};
bool is_issue(const JsonValue& value);
Issue read_issue(const ImportRequest& request, const JsonValue& issue);
Plan plan_of_issues(std::vector<Issue> issues);

// Defined in other_programs.cpp.
Plan read_roster(const ImportRequest& request, const JsonValue& root);
Plan read_devhost(const ImportRequest& request, const JsonValue& root);

}  // namespace tabq::cli
