/// The options and operands that a verb was given, and its exit status.
#pragma once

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
  std::string_view value;  ///< The placeholder for its value in the help, such as "TAB". Empty for a flag.
  std::string_view help;
  char letter = 0;
  bool repeats = false;  ///< May be given more than once.
};

inline constexpr Option tab_option{"tab", "TAB", "The tab (default: TABQ_TAB, or this checkout's)", 't'};
/// -t, for a verb that otherwise acts on every tab.
inline constexpr Option only_option{tab_option.name, tab_option.value, "Only this tab", tab_option.letter};
inline constexpr Option json_option{"json", "", "Print JSON"};
inline constexpr Option profile_option{"profile", "PROFILE",
                                       "Which kind of agent it is; see tabq profile list"};

/// A verb's parsed command line. An accessor returns nothing for an option that was not given, and refuses a
/// bad value.
struct Args {
  /// The values of each option that was given, by its name. A flag has none.
  std::map<std::string_view, std::vector<std::string>> options;
  std::vector<std::string> operands;

  [[nodiscard]] bool has(const Option& option) const { return options.contains(option.name); }
  [[nodiscard]] std::optional<std::string> text(const Option& option) const;
  [[nodiscard]] std::optional<Millis> duration(const Option& option) const;
  [[nodiscard]] std::optional<std::uint64_t> number(const Option& option) const;
  [[nodiscard]] std::uint64_t number(std::size_t operand, std::string_view what) const;
  /// Returns the first operand as an item id.
  [[nodiscard]] Id id() const { return number(0, "an item id"); }
  /// Returns every operand as an item id.
  [[nodiscard]] std::vector<Id> ids() const;
};

/// Parses a whole number. `what`, such as "an item id", goes in the error.
std::uint64_t parse_number(std::string_view text, std::string_view what);
/// Throws the Failure for bad usage or input, whose exit status is 2. Comments call this "refusing".
[[noreturn]] void refuse(const std::string& message);
/// Returns untrusted text in double quotes, with control characters escaped.
std::string in_quotes(std::string_view text);

}  // namespace tabq::cli
