/// Reading JSON so that every fault has its line. Only the readers of JSON include this: it is slow to
/// compile.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "plan.hpp"

namespace tabq::cli {

/// A value and its place. It refers to its parent, and must not outlive it.
class JsonValue {
 public:
  using Json = nlohmann::json;

  /// `json` is what parse() made of these lines.
  JsonValue(const Json& json, const Source& source, Range lines)
      : json_(json), source_(source), lines_(lines) {}
  static Json parse(const Source& source, Range lines);
  /// Parses lines that hold an array, and keeps only one element at a time.
  static void each_element(const Source& source, Range lines,
                           const std::function<void(const JsonValue&)>& visit);

  [[nodiscard]] const Json& json() const { return json_; }
  /// Whether it is an object in which `key` is not null.
  [[nodiscard]] bool has(const std::string& key) const {
    return json_.contains(key) && !json_[key].is_null();
  }

  // These refuse a value of another type, and a missing key.
  [[nodiscard]] JsonValue operator[](const std::string& key) const&;
  [[nodiscard]] std::vector<JsonValue> elements() const&;
  [[nodiscard]] std::vector<JsonValue> members() const&;
  [[nodiscard]] const std::string& string() const;
  /// A string, or a number or a boolean as JSON spells it.
  [[nodiscard]] std::string scalar() const;
  [[nodiscard]] std::string prompt() const;

  /// Its key or index in its parent.
  [[nodiscard]] const std::string& key() const { return key_; }
  /// 0 unless that is known without a search.
  [[nodiscard]] std::size_t known_line() const { return lines_.first == lines_.last ? lines_.first : 0; }
  [[noreturn]] void fail(const std::string& problem) const;
  void expect(bool holds, std::string_view type) const;

 private:
  JsonValue(const Json& json, const JsonValue& parent, std::string key)
      : json_(json), source_(parent.source_), lines_(parent.lines_), parent_(&parent), key_(std::move(key)) {}

  const Json& json_;
  const Source& source_;
  Range lines_;
  const JsonValue* parent_ = nullptr;
  std::string key_;
};

// The files of other programs, in foreign.cpp.
Plan read_roster(const Reading& reading, const JsonValue& root);
Plan read_devhost(const Reading& reading, const JsonValue& root);

}  // namespace tabq::cli
