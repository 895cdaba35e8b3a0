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
  std::string_view value;  ///< What the help calls its value. Empty for a flag.
  std::string_view help;
  char letter = 0;
  bool repeats = false;  ///< It may be given more than once; see Args::all().
};

inline constexpr Option tab_option{"tab", "TAB", "The tab (default: TABQ_TAB, or this checkout's)", 't'};
/// For a verb that otherwise takes every tab.
inline constexpr Option only_option{tab_option.name, tab_option.value, "Only this tab", tab_option.letter};
inline constexpr Option json_option{"json", "", "Print JSON"};
inline constexpr Option profile_option{"profile", "PROFILE", "How to drive the agent; see tabq profile list"};

/// What was given to a verb. The typed accessors throw a Failure that names the bad value.
struct Args {
  std::map<std::string_view, std::string> options;  ///< The last value of each.
  std::vector<std::string> operands;
  std::map<std::string_view, std::vector<std::string>> all_values;

  [[nodiscard]] bool has(const Option& option) const { return options.contains(option.name); }
  [[nodiscard]] std::optional<std::string> text(const Option& option) const;
  /// Every value, in the order given.
  [[nodiscard]] std::vector<std::string> all(const Option& option) const;
  [[nodiscard]] std::optional<Millis> duration(const Option& option) const;
  [[nodiscard]] std::optional<std::uint64_t> number(const Option& option) const;
  [[nodiscard]] std::uint64_t number(std::size_t operand, std::string_view what) const;
  /// The first operand.
  [[nodiscard]] Id id() const { return number(0, "an item id"); }
  /// All operands.
  [[nodiscard]] std::vector<Id> ids() const;
};

/// Refuses bad usage or input.
[[noreturn]] void refuse(const std::string& message);
/// Untrusted text in double quotes, safe to put in a message.
std::string in_quotes(std::string_view text);

}  // namespace tabq::cli
