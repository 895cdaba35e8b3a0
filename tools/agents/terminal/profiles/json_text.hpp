/// What the runner and its verbs need of JSON, as text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tabq::agents {

/// Two objects as one: lists are joined, and otherwise `theirs` wins. Empty if either is no object.
std::optional<std::string> join_json(const std::string& theirs, const std::string& ours);
/// With its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);
/// `text` as it stands between the quotes of a string.
std::string json_escaped(const std::string& text);
/// One string of an object, which is blank if it is missing. Empty if `object` is none.
std::optional<std::string> json_field(const std::string& object, const std::string& name);

}  // namespace tabq::agents
