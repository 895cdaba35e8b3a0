/// A verb of the CLI as data. The parser, the help, the completions and the man page are made from it.
#pragma once

#include "tools/cli_common/args.hpp"

namespace tabq::cli {

struct Operands {
  static constexpr std::size_t many = SIZE_MAX;

  std::string_view usage;
  std::size_t min = 0;
  std::size_t max = 0;
  bool command_line = false;  ///< Options after the first operand are operands too.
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
