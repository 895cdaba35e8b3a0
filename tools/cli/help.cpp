#include "help.hpp"

#include <fmt/format.h>

namespace tabq::cli {

std::string usage(const Command& command) {
  return fmt::format("tabq {} [OPTIONS]{}{}", command.name, command.operands.usage.empty() ? "" : " ",
                     command.operands.usage);
}

std::string help(const Command& command) {
  std::string text = fmt::format("{}.\n\nUsage: {}\n", command.summary, usage(command));
  if (!command.details.empty()) text += fmt::format("\n{}\n", command.details);
  text += "\nOptions:\n";
  static constexpr std::size_t name_columns = 20;
  const auto describe = [&text](const Option& option) {
    const auto letter = option.letter != 0 ? fmt::format("-{},", option.letter) : "";
    const auto name = fmt::format("--{} {}", option.name, option.value);
    if (name.size() > name_columns) {
      text += fmt::format("  {:3} {}\n{:{}} {}\n", letter, name, "", name_columns + 6, option.help);
    } else {
      text += fmt::format("  {:3} {:{}} {}\n", letter, name, name_columns, option.help);
    }
  };
  for (const auto& option : command.options) describe(option);
  describe({"help", "", "Print this help", 'h'});
  text += "\nExamples:\n";
  for (const auto example : command.examples) text += fmt::format("  {}\n", example);
  return text;
}

std::string overview() {
  std::string text = R"(tabq: a prompt backlog that runs itself.

Usage: tabq VERB [-t TAB] [OPTIONS] ...

  tabq run -- claude            # your agent, in your terminal, as usual
  tabq add "write the tests"    # from any other terminal; each finished turn takes one prompt
)";
  for (const auto& group : groups()) {
    text += fmt::format("\n{}:\n", group.title);
    for (const auto& command : group.commands) {
      text += fmt::format("  {:12} {}\n", command.name, command.summary);
    }
  }
  return text + R"(
Without -t or TABQ_TAB, the tab is the one of this git checkout, or else of this directory.
Exit status: 0 done, 1 failed, 2 bad usage or input, 3 empty or timed out, 4 conflict.
See tabq VERB --help for options and examples, and tabq --version for the version.
)";
}

}  // namespace tabq::cli
