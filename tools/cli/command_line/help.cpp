#include "help.hpp"

#include <array>
#include <utility>

namespace tabq::cli {
namespace {

std::string list_verbs(Group group) {
  std::string text = fmt::format("\n{}:\n", title(group));
  for (const auto& verb : verbs()) {
    if (verb.place.first == group) text += fmt::format("  {:12} {}\n", verb.name, verb.summary);
  }
  return text;
}

}  // namespace

std::string_view title(Group group) {
  constexpr std::array titles{"Start here",
                              "Work through a backlog unattended",
                              "Change the queue",
                              "Queue many prompts",
                              "Control what is sent",
                              "Views",
                              "Agents in the background",
                              "For scripts",
                              "Support another agent",
                              "Maintenance"};
  return titles.at(static_cast<std::size_t>(group));
}

std::string usage(const VerbSpec& verb) {
  return fmt::format("tabq {} [OPTIONS]{}{}", verb.name, verb.operands.usage.empty() ? "" : " ",
                     verb.operands.usage);
}

std::string usage(const Option& option) {
  return fmt::format("--{}{}{}", option.name, option.value.empty() ? "" : " ", option.value);
}

std::string help(const VerbSpec& verb) {
  std::string text = fmt::format("{}.\n\nUsage: {}\n", verb.summary, usage(verb));
  if (!verb.details.empty()) text += fmt::format("\n{}\n", verb.details);
  text += "\nOptions:\n";
  const auto describe = [&text](const Option& option) {
    constexpr std::size_t columns = 26;
    auto names =
        fmt::format("  {:3} {}", option.letter != 0 ? fmt::format("-{},", option.letter) : "", usage(option));
    if (names.size() > columns) text += std::exchange(names, "") + '\n';
    text += fmt::format("{:{}} {}\n", names, columns, option.help);
  };
  for (const auto& option : verb.options) describe(option);
  describe({"help", "", "Print this help", 'h'});
  text += "\nExamples:\n";
  for (const auto example : verb.examples) text += fmt::format("  {}\n", example);
  return text;
}

std::string short_overview() {
  return fmt::format(R"({}
Usage: tabq VERB [-t TAB] [OPTIONS] ...
{}
For example:
  tabq run -- claude            # starts your agent in this terminal
  tabq add "write the tests"    # from another terminal in the same checkout
  tabq work -j 3 -- claude      # in place of run: a commit for each prompt, with nobody present
)",
                     introduction, list_verbs(Group::basics));
}

std::string overview() {
  std::string text = short_overview();
  Group listed = Group::basics;
  for (const auto& verb : verbs()) {
    if (verb.place.first != listed) text += list_verbs(listed = verb.place.first);
  }
  return fmt::format(
      "{}\n{}\nExit status:\n{}\nSee tabq VERB --help for options and examples, and tabq --version for the "
      "version.\n",
      text, conventions, exit_statuses);
}

}  // namespace tabq::cli
