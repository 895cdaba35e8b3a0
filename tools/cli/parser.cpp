// The only unit that includes CLI11, which is slow to compile.
//
// CLI11 reads the options and leaves the operands over. As its positionals they would not arrive as typed:
// it splits "[a, b]" into a list.
#include "parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "help.hpp"

namespace tabq::cli {
namespace {

[[noreturn]] void misuse(const Command& command, const std::string& problem) {
  refuse(problem + "\nusage: " + usage(command) + "\nSee tabq " + std::string(command.name) + " --help");
}

/// "- a bullet", "-" and "-1" are operands.
bool looks_like_option(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && (word[1] < '0' || word[1] > '9') &&
         word.find_first_of(" \n") == std::string::npos;
}

CLI::Option* declare(CLI::App& app, const Option& option) {
  std::string names = "--" + std::string(option.name);
  if (option.letter != 0) names += std::string(",-") + option.letter;
  if (option.value.empty()) return app.add_flag(names)->disable_flag_override();
  return app.add_option(names)->multi_option_policy(option.repeats ? CLI::MultiOptionPolicy::TakeAll
                                                                   : CLI::MultiOptionPolicy::Throw);
}

}  // namespace

std::optional<Args> parse(const Command& command, std::span<const std::string> words) {
  CLI::App app;
  app.allow_extras()->prefix_command(command.operands.command_line);
  std::map<std::string_view, const CLI::Option*> declared;
  for (const auto& option : command.options) declared[option.name] = declare(app, option);

  auto literal = std::ranges::find(words, "--");
  try {
    app.parse(std::vector<std::string>(std::make_reverse_iterator(literal), words.rend()));
  } catch (const CLI::CallForHelp&) {
    return {};
  } catch (const CLI::ParseError& error) {
    misuse(command, printable(error.what()));
  }

  Args args{.operands = app.remaining()};
  for (const auto& [name, option] : declared) {
    if (option->count() == 0) continue;
    args.options[name] = option->results().back();
    args.all_values[name] = option->results();
  }
  for (const auto& word : args.operands) {
    if (looks_like_option(word)) {
      const bool takes_text = command.operands.max == Operands::many;
      misuse(command,
             "unknown option " + in_quotes(word) + (takes_text ? "; put -- before it if it is not one" : ""));
    }
    if (command.operands.command_line) break;
  }
  // Once a command line has begun, a "--" is that program's.
  if (literal != words.end() && (!command.operands.command_line || args.operands.empty())) ++literal;
  args.operands.insert(args.operands.end(), literal, words.end());

  if (args.operands.size() < command.operands.min) {
    misuse(command, std::string(command.name) + " needs " + std::string(command.operands.usage));
  }
  if (args.operands.size() > command.operands.max) {
    misuse(command, "unexpected argument " + in_quotes(args.operands[command.operands.max]));
  }
  return args;
}

}  // namespace tabq::cli
