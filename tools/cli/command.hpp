/// A verb of the CLI as data. The parser, the help, the completions and the man page are made from it.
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

struct Operands {
  static constexpr std::size_t many = SIZE_MAX;

  std::string_view usage;
  std::size_t min = 0;
  std::size_t max = 0;
  bool command_line = false;  ///< Options after the first operand are operands too.
};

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

struct Command {
  std::string_view name;
  std::string_view summary;
  Operands operands;
  std::vector<Option> options;
  std::string_view details;
  std::vector<std::string_view> examples;
  /// Returns the exit status, or throws a Failure.
  Exit (*run)(const Args& args) = nullptr;
};

using Commands = std::vector<Command>;

struct Group {
  std::string_view title;
  Commands commands;
};

/// Every verb, in the order of the help.
const std::vector<Group>& groups();
/// Throws for an unknown verb.
const Command& find_command(std::string_view name);

/// Refuses bad usage or input.
[[noreturn]] void refuse(const std::string& message);
/// Untrusted text in double quotes, safe to put in a message.
std::string in_quotes(std::string_view text);

// One for each file of commands/.
Commands run_commands();
Commands profile_commands();
Commands add_commands();
Commands import_commands();
Commands view_commands();
Commands part_commands();
Commands shell_commands();
Commands restart_commands();
Commands read_commands();
Commands arrange_commands();
Commands steer_commands();
Commands status_commands();
Commands wait_commands();
Commands broker_commands();
Commands doctor_commands();

}  // namespace tabq::cli
