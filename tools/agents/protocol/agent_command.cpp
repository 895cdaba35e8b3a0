#include "agent_command.hpp"

#include <algorithm>

#include "base/text/strings.hpp"
#include "tools/agents/terminal/profiles/command_line.hpp"
#include "tools/agents/terminal/profiles/profiles.hpp"

namespace tabq::agents {

bool runs_agent(const Strings& command, const std::string& profile) {
  return CommandLine(command).runs(load_profile(profile));
}

std::size_t first_argument_at(const Strings& command) { return CommandLine(command).program_at + 1; }

std::span<const std::string> agent_arguments(const Strings& command) {
  return std::span(command).subspan(first_argument_at(command));
}

std::string program_name(const Strings& command) {
  const std::string program = CommandLine(command).program;
  return program.substr(program.rfind('/') + 1);
}

bool is_flag(std::string_view word, std::string_view names) {
  return !names.empty() && std::ranges::count(split(names, ' '), word.substr(0, word.find('='))) > 0;
}

std::vector<std::string_view> flag_values(std::span<const std::string> arguments, std::string_view names) {
  std::vector<std::string_view> values;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const std::string_view word = arguments[at];
    if (!is_flag(word, names)) continue;
    if (const auto equals = word.find('='); equals != word.npos) {
      values.push_back(word.substr(equals + 1));
    } else {
      values.push_back(at + 1 < arguments.size() ? arguments[at + 1] : std::string_view());
    }
  }
  return values;
}

Strings without_flags(const Strings& command, std::string_view switches, std::string_view valued) {
  const auto first = first_argument_at(command);
  Strings kept;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const std::string& word = command[at];
    if (at >= first && is_flag(word, valued)) {
      const bool value_follows = at + 1 < command.size() && !command[at + 1].starts_with('-');
      if (value_follows && word.find('=') == word.npos) ++at;
    } else if (at < first || !is_flag(word, switches)) {
      kept.push_back(word);
    }
  }
  return kept;
}

}  // namespace tabq::agents
