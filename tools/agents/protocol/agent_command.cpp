#include "agent_command.hpp"

#include <algorithm>

#include "base/os/environment.hpp"
#include "base/text/fail.hpp"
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

std::string agent_variable(const AgentSpec& spec, const std::string& name) {
  auto entries = spec.env;
  const auto env_end = static_cast<std::ptrdiff_t>(CommandLine(spec.command).env_end_at.value_or(0));
  entries.insert(entries.end(), spec.command.begin(), spec.command.begin() + env_end);
  for (auto at = entries.size(); at-- > 0;) {
    if (entries[at].starts_with(name + "=")) return entries[at].substr(name.size() + 1);
  }
  return environment(name.c_str());
}

void set_agent_variable(AgentSpec& spec, const std::string& name, const std::string& value) {
  std::erase_if(spec.env, [&](const std::string& entry) { return entry.starts_with(name + "="); });
  spec.env.push_back(name + "=" + value);
  // Any user can read a command line, so the value goes there only if the command's `env` would undo it.
  const auto env_end =
      spec.command.begin() + static_cast<std::ptrdiff_t>(CommandLine(spec.command).env_end_at.value_or(0));
  const auto undoes = [&](const std::string& word) {
    return word == "-i" || word == "-" || word == "--ignore-environment" || word.starts_with(name + "=");
  };
  if (std::any_of(spec.command.begin(), env_end, undoes)) spec.command.insert(env_end, spec.env.back());
}

bool is_listed(std::string_view words, std::string_view word) {
  return !word.empty() && std::ranges::count(split(words, ' '), word) > 0;
}

bool is_flag(std::string_view word, std::string_view names) {
  return is_listed(names, word.substr(0, word.find('=')));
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

Strings with_arguments(Strings command, const Strings& words, bool direct) {
  const auto at = static_cast<std::ptrdiff_t>(direct ? first_argument_at(command) : command.size());
  command.insert(command.begin() + at, words.begin(), words.end());
  return command;
}

std::size_t first_operand(std::span<const std::string> arguments, std::string_view switches) {
  bool is_value = false;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const std::string& word = arguments[at];
    if (word == "--" || (!word.starts_with('-') && !is_value)) return at;
    is_value = word.starts_with('-') && word.find('=') == word.npos && !is_flag(word, switches);
  }
  return arguments.size();
}

void refuse_flags(std::string_view driver, std::span<const std::string> arguments,
                  std::span<const RefusedFlag> flags, bool direct) {
  for (const auto& word : arguments) {
    for (const auto& [names, reason] : flags) {
      if (is_flag(word, names) && !word.ends_with("=false") && (direct || word.starts_with("--")))
        fail(Code::invalid, "the driver {} cannot use {}: {}", driver, word.substr(0, word.find('=')),
             reason);
    }
  }
}

void refuse_operand(std::string_view driver, std::string_view word) {
  fail(Code::invalid, "the driver {} cannot use the argument \"{}\": {}", driver, word, needs_own_prompt);
}

}  // namespace tabq::agents
