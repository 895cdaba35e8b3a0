// The only file that includes CLI11, which is slow to compile.
//
// CLI11 parses only the options, and the words left over are the operands. They are not declared as
// positionals, because CLI11 would then split an operand such as "[a, b]" into a list.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "help.hpp"

namespace tabq::cli {
namespace {

[[noreturn]] void misuse(const VerbSpec& verb, const std::string& problem) {
  refuse(fmt::format("{}\nusage: {}\nexample: {}\nSee tabq {} --help", problem, usage(verb), verb.examples[0],
                     verb.name));
}

/// "- a bullet", "-" and "-1" are operands.
bool looks_like_option(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && (word[1] < '0' || word[1] > '9') &&
         word.find_first_of(" \n") == std::string::npos;
}

[[noreturn]] void unknown_option(const VerbSpec& verb, const std::string& word) {
  const auto problem = "unknown option " + in_quotes(word);
  const auto typed = word.substr(0, word.find('=')).erase(0, word.find_first_not_of('-'));
  if (word.starts_with("--") && typed == hub_option.name)
    refuse(fmt::format("`tabq {}` acts only on this machine, so it takes no --hub", verb.name));
  for (const auto& option : verb.options) {
    if (is_typo_of(typed, option.name))
      misuse(verb, fmt::format("{}; did you mean --{}?", problem, option.name));
  }
  misuse(verb, problem + (verb.operands.max == Operands::many ? "; put -- before it if it is not one" : ""));
}

/// Returns a plainer message than CLI11's for a missing value, or for a value given to a flag.
std::string describe_error(const VerbSpec& verb, std::span<const std::string> words,
                           const CLI::ParseError& error) {
  for (const auto& word : words) {
    const auto* option = verb.option_in(word);
    if (option == nullptr) continue;
    const bool has_value = word.find('=') != std::string::npos;
    if (option->value.empty() && has_value) return fmt::format("--{} takes no value", option->name);
    if (!option->value.empty() && &word == &words.back())
      return fmt::format("--{} needs a value: {}", option->name, usage(*option));
  }
  return printable(error.what());
}

/// Returns the options that were given, and the words that are left over as operands.
Args parse_options(const VerbSpec& verb, std::span<const std::string> words) {
  CLI::App app;
  app.allow_extras()->prefix_command(verb.operands.command_line);
  for (const auto& option : verb.options) {
    const auto names =
        fmt::format("--{}{}", option.name, option.letter != 0 ? fmt::format(",-{}", option.letter) : "");
    if (option.value.empty()) {
      app.add_flag(names)->disable_flag_override();
    } else {
      app.add_option(names)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
  }
  app.parse(std::vector<std::string>(words.rbegin(), words.rend()));

  Args args{.operands = app.remaining()};
  for (const auto& option : verb.options) {
    const auto& values = app.get_option("--" + std::string(option.name))->results();
    if (values.empty()) continue;
    auto& kept = args.options[option.name];
    if (!option.value.empty()) kept = values;
    if (kept.size() > 1 && !option.repeatable) {
      misuse(verb, fmt::format("--{} was given {} times; give it once{}", option.name, kept.size(),
                               option.value == "CMD" ? ", joining the commands with &&" : ""));
    }
  }
  return args;
}

}  // namespace

std::optional<Args> parse(const VerbSpec& verb, std::span<const std::string> words) {
  auto dashes = std::ranges::find(words, "--");
  Args args;
  try {
    args = parse_options(verb, {words.begin(), dashes});
  } catch (const CLI::CallForHelp&) {
    return {};
  } catch (const CLI::ParseError& error) {
    misuse(verb, describe_error(verb, {words.begin(), dashes}, error));
  }
  const Operands& wanted = verb.operands;
  for (const auto& word : args.operands) {
    if (looks_like_option(word)) unknown_option(verb, word);
    if (wanted.command_line) break;
  }
  // Drop the "--", unless it is part of another program's command line.
  if (dashes != words.end() && (!wanted.command_line || args.operands.empty())) ++dashes;
  args.operands.insert(args.operands.end(), dashes, words.end());

  if (args.operands.size() < wanted.min) misuse(verb, fmt::format("{} needs {}", verb.name, wanted.usage));
  if (args.operands.size() > wanted.max) {
    const bool may_be_tab = wanted.max == 0 && verb.option_in("--tab") != nullptr && !args.has(tab_option);
    misuse(verb, "unexpected argument " + in_quotes(args.operands[wanted.max]) +
                     (may_be_tab ? "; to name a tab, put -t before it" : ""));
  }
  return args;
}

}  // namespace tabq::cli
