#include "claude_command.hpp"

#include <algorithm>
#include <array>

#include "base/text/fail.hpp"
#include "tools/agents/protocol/agent_command.hpp"
#include "tools/agents/terminal/profiles/profiles.hpp"

namespace tabq::agents {
namespace {

using Words = std::vector<std::string>;
using Arguments = std::span<const std::string>;

struct StreamFlag {
  std::string_view names;  ///< The first is the one to add.
  std::string_view value;
  bool fixed = false;  ///< No other value will do.
};

constexpr std::array stream_flags{
    StreamFlag{"-p --print", ""},
    StreamFlag{"--verbose", ""},
    // Without this, a long reply is silent until it is whole, and looks like a hung stream.
    StreamFlag{"--include-partial-messages", ""},
    StreamFlag{"--input-format", "stream-json", true},
    StreamFlag{"--output-format", "stream-json", true},
    StreamFlag{"--permission-prompt-tool", "stdio"},
};

constexpr std::array refused_flags{
    RefusedFlag{"--worktree -w --tmux --cloud --environment --desktop", needs_own_directory},
    RefusedFlag{"--bg --background", "Claude Code would exit before the work is done"},
    RefusedFlag{"--session-id", needs_own_conversation},
};

constexpr std::string_view print_only_switches =
    "--print --include-partial-messages --include-hook-events --replay-user-messages --forward-subagent-text "
    "--allow-account-switch";
constexpr std::string_view print_only_values =
    "--input-format --output-format --permission-prompt-tool --permission-prompts --json-schema --max-turns "
    "--max-budget-usd";

/// Claude Code ignores such a prompt when its input is stream-json. Elsewhere a word may be a flag's value.
void refuse_prompt(Arguments arguments) {
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    if (!arguments[at].starts_with('-') && (at == 0 || is_flag(arguments[at - 1], "-p --print")))
      refuse_operand("claude", arguments[at]);
  }
}

}  // namespace

bool runs_claude(const Words& command) { return runs_agent(command, "claude"); }

Words with_stream_flags(Words command) {
  const bool direct = runs_claude(command);
  const auto arguments = agent_arguments(command);
  refuse_flags("claude", arguments, refused_flags, direct);
  if (direct) refuse_prompt(arguments);
  Words added;
  for (const auto& [names, value, fixed] : stream_flags) {
    const auto name = names.substr(0, names.find(' '));
    const auto given = flag_values(arguments, names);
    for (const auto other : given) {
      if (fixed && other != value) {
        fail(Code::invalid,
             "the driver claude needs {} {}, not \"{}\"; leave it out, or use --driver command", name, value,
             other);
      }
    }
    if (!given.empty()) continue;
    added.emplace_back(name);
    if (!value.empty()) added.emplace_back(value);
  }
  return with_arguments(std::move(command), added, direct);
}

bool resumes_claude(const Words& command) {
  return !flag_values(agent_arguments(command), "--resume -r --continue -c --from-pr").empty();
}

Words with_claude_resume(const Words& command, const std::string& conversation) {
  // A short flag may belong to an unknown wrapper.
  auto resumed = without_flags(runs_claude(command) ? without_flags(command, "-c", "-r") : command,
                               "--continue --fork-session", "--resume --from-pr");
  resumed.push_back("--resume=" + conversation);
  return resumed;
}

Words interactive_claude(const Words& command, const std::string& conversation) {
  if (!flag_values(command, "--no-session-persistence").empty()) return {};
  const auto plain = without_flags(command, print_only_switches, print_only_values);
  return with_claude_resume(runs_claude(plain) ? without_flags(plain, "-p") : plain, conversation);
}

bool is_local_command(std::string_view prompt) {
  constexpr std::string_view spaces = " \t\r\n";
  prompt.remove_prefix(std::min(prompt.find_first_not_of(spaces), prompt.size()));
  if (!prompt.starts_with('/')) return false;
  return std::ranges::count(load_profile("claude").commands, prompt.substr(0, prompt.find_first_of(spaces))) >
         0;
}

}  // namespace tabq::agents
