/// The options and operands that a verb was given, and its exit status.
#pragma once

#include <charconv>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tabq/tabq.hpp"

namespace tabq::cli {

enum class Exit : std::uint8_t { done = 0, failed = 1, usage = 2, empty = 3, conflict = 4 };

struct Option {
  std::string_view name;   ///< Without its dashes.
  std::string_view value;  ///< The placeholder for the value in the help, such as "TAB". Empty for a flag.
  std::string_view help;
  char letter = 0;
  bool repeatable = false;  ///< May be given more than once.
};

inline constexpr Option tab_option{"tab", "TAB", "The tab (default: TABQ_TAB, or this checkout's)", 't'};
/// -t, for a verb that otherwise acts on every tab.
inline constexpr Option only_tab_option{tab_option.name, tab_option.value, "Only this tab",
                                        tab_option.letter};
inline constexpr Option json_option{"json", "", "Print JSON"};
inline constexpr Option profile_option{"profile", "PROFILE",
                                       "Which kind of agent it is; see tabq profile list"};

inline constexpr Option hub_option{"hub", "URL",
                                   "Use the tab on this NATS server (default: TABQ_HUB), or off"};
inline constexpr Option remote_option{"remote", "NAME",
                                      "With a hub: the git remote of the results (default: origin)"};
inline constexpr Option trust_option{"trust-network", "", "With a hub: do without TLS and credentials"};

/// Throws the Failure for bad usage or input, whose exit status is 2. Comments call this "refusing".
[[noreturn]] inline void refuse(const std::string& message) { throw Failure(Code::invalid, message); }

/// Returns untrusted text in double quotes, with control characters escaped.
inline std::string in_quotes(std::string_view text) { return '"' + printable(text) + '"'; }

/// Parses a whole number. `what`, such as "an item id", goes in the error.
inline std::uint64_t parse_number(std::string_view text, const std::string& what) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc{} && end == text.end()) return value;
  refuse(in_quotes(text) + " is not " + what + ": give a whole number");
}

/// A verb's parsed command line. The accessors throw on a bad value, and return nullopt for no option.
struct Args {
  /// The values of each option that was given, by its name. A flag has none.
  std::map<std::string_view, std::vector<std::string>> options;
  std::vector<std::string> operands;

  [[nodiscard]] bool has(const Option& option) const { return options.contains(option.name); }
  [[nodiscard]] std::optional<std::string> text(const Option& option) const {
    return has(option) ? std::optional(options.at(option.name).back()) : std::nullopt;
  }
  [[nodiscard]] std::optional<Millis> duration(const Option& option) const {
    return has(option) ? std::optional(parse_duration(*text(option)).value()) : std::nullopt;
  }
  [[nodiscard]] std::optional<std::uint64_t> number(const Option& option) const {
    if (!has(option)) return {};
    return parse_number(*text(option), "a value for --" + std::string(option.name));
  }
  /// Returns the first operand as an item id.
  [[nodiscard]] Id id() const { return parse_number(operands.at(0), "an item id"); }
  [[nodiscard]] std::vector<Id> ids() const {
    std::vector<Id> all(operands.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = parse_number(operands[i], "an item id");
    return all;
  }
};

}  // namespace tabq::cli
