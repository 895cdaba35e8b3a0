/// Reads and writes messages that are one JSON object to a line. A missing field, or one of another type,
/// reads as empty, since an agent's messages change from version to version.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace tabq::agents {

using Json = nlohmann::json;

class JsonLineReader {
 public:
  using TextHandler = std::function<void(std::string_view)>;

  static constexpr std::size_t max_line_bytes = std::size_t{32} << 20;
  /// A value takes up to a hundred times as much memory as its text.
  static constexpr std::size_t max_values = 500'000;
  /// What is nested deeper reads as the string "…", since copying and printing a value recurse.
  static constexpr std::size_t max_depth = 64;

  /// Calls `on_message` for each whole line that is a JSON object, and `on_text` for any other but a blank
  /// one. As soon as a line is over a limit, `on_oversized` gets its first bytes, and the rest is dropped.
  void feed(std::string_view bytes, const std::function<void(const Json&)>& on_message,
            const TextHandler& on_text, const TextHandler& on_oversized);

  /// During `on_message`, about how much memory the message takes. Otherwise 0.
  [[nodiscard]] std::size_t message_bytes() const { return message_bytes_; }

 private:
  std::size_t message_bytes_ = 0;
  std::string line_;
  bool too_long_ = false;
};

/// Parses text that a message carries, within the same limits. Returns null unless it is an object.
Json parse_object(std::string text);

/// Returns the message with its LF. Invalid UTF-8 is replaced.
std::string json_line(const Json& message);

/// Returns a member of an object, or null.
const Json& member(const Json& object, std::string_view key);
/// Returns a member that is an array, or an empty one.
const Json& array_member(const Json& object, std::string_view key);
std::string_view text_member(const Json& object, std::string_view key);
std::uint64_t count_member(const Json& object, std::string_view key);
/// As count_member(), for a figure whose absence is not 0.
std::optional<std::uint64_t> optional_count(const Json& object, std::string_view key);

}  // namespace tabq::agents
