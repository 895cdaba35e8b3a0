#include "agent_environment.hpp"

#include <algorithm>

#include "base/os/environment.hpp"
#include "tools/agents/terminal/profiles/command_line.hpp"

namespace tabq::agents {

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

}  // namespace tabq::agents
