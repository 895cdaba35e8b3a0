/// Reads typed values by dotted key from layers of TOML, where a later layer overrides an earlier one. A
/// missing key leaves the destination unchanged. An error throws a Failure that names the file and line.
/// Only profile.cpp includes this header, as toml++ is slow to compile.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <functional>
#include <set>

#include "profile.hpp"
#include "tabq/text.hpp"

namespace tabq::agents {

class ProfileReader {
 public:
  using Check = std::function<bool(const std::string& name, const std::string& text)>;

  explicit ProfileReader(std::span<const ProfileText> texts) {
    try {
      for (const auto& text : texts) overlay(merged_, toml::parse(text.toml, std::string_view(text.origin)));
    } catch (const toml::parse_error& error) {
      refuse(error.source(), error.description());
    }
  }

  [[nodiscard]] const toml::table& merged() const { return merged_; }

  void read(const char* key, std::string& into) { into = exact(key, "a string", into); }
  void read(const char* key, bool& into) { into = exact(key, "true or false", into); }

  void read(const char* key, std::size_t& into) {
    const auto number = exact(key, "a whole number", static_cast<std::int64_t>(into));
    if (number < 0) wrong(key, "0 or more");
    into = number;
  }

  void read(const char* key, Millis& into) {
    const auto* const wanted = "a duration such as \"250ms\"";
    auto duration = parse_duration(exact(key, wanted, format_duration(into)));
    if (!duration.ok()) wrong(key, wanted);
    into = duration.value();
  }

  void read(const char* key, Strings& into) {
    const auto* node = find(key);
    if (node == nullptr) return;
    if (!node->is_array()) wrong(key, "a list of strings");
    into.clear();
    for (const auto& element : *node->as_array()) {
      into.push_back(element.value_or(std::string()));
      if (into.back().empty()) wrong(key, "a list of strings, none of them empty");
    }
  }

  /// Reads a table of strings. `wanted` describes the entries that `fits` accepts.
  void read(const char* key, StringMap& into, std::string_view wanted, const Check& fits) {
    const auto* node = find(key);
    if (node == nullptr) return;
    const auto complaint = fmt::format("{} must be a table of {}", key, wanted);
    if (!node->is_table()) refuse(node->source(), complaint);
    for (const auto& [name, value] : *node->as_table()) {
      const auto& text = into[std::string(name.str())] = value.value_or(std::string());
      if (!value.is_string() || !fits(std::string(name.str()), text)) refuse(value.source(), complaint);
    }
  }

  template <class T>
  void choose(const char* key, T& into, const std::vector<std::pair<std::string_view, T>>& choices) {
    if (find(key) == nullptr) return;
    std::vector<std::string_view> names;
    for (const auto& [name, value] : choices) {
      if (find(key)->value_or(std::string()) == name) {
        into = value;
        return;
      }
      names.push_back(name);
    }
    wrong(key, fmt::format("one of {}", fmt::join(names, ", ")));
  }

  /// Throws "KEY must be WANTED". Some layer must have `key`.
  [[noreturn]] void wrong(const char* key, std::string_view wanted) {
    refuse(find(key)->source(), fmt::format("{} must be {}", key, wanted));
  }

  /// Throws if any layer has a key that was never read.
  void refuse_unknown() const { refuse_unknown(merged_, {}); }

 private:
  [[noreturn]] static void refuse(const toml::source_region& where, std::string_view why) {
    throw Failure(Code::invalid, printable(fmt::format("{}:{}: {}", *where.path, where.begin.line, why)));
  }

  /// The nodes are moved, because a copy would forget its file and line.
  static void overlay(toml::table& below, toml::table above) {
    for (auto&& [name, node] : above) {
      if (auto* inner = below[name].as_table(); inner != nullptr && node.is_table()) {
        overlay(*inner, std::move(*node.as_table()));
      } else {
        below.insert_or_assign(name, std::move(node));
      }
    }
  }

  void refuse_unknown(const toml::table& table, const std::string& prefix) const {
    for (const auto& [name, node] : table) {
      const auto key = prefix + std::string(name.str());
      // A dot inside quotes makes one key, which a look-up by path would never find.
      const bool plain = name.str().find('.') == std::string_view::npos;
      if (plain && known_.contains(key)) continue;
      if (!plain) refuse(node.source(), fmt::format("write the key {} without quotes", key));
      if (!node.is_table()) refuse(node.source(), fmt::format("a profile has no key {}", key));
      refuse_unknown(*node.as_table(), key + ".");
    }
  }

  const toml::node* find(const char* key) {
    known_.insert(key);
    return merged_.at_path(key).node();
  }

  template <class T>
  T exact(const char* key, std::string_view wanted, const T& missing) {
    if (find(key) == nullptr) return missing;
    const auto value = find(key)->value_exact<T>();
    if (!value) wrong(key, wanted);
    return *value;
  }

  toml::table merged_;
  std::set<std::string> known_;
};

}  // namespace tabq::agents
