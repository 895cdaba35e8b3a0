#include "acp_command.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "base/text/fail.hpp"
#include "gemini_chats.hpp"
#include "opencode_plugin.hpp"
#include "tools/agents/protocol/agent_command.hpp"

namespace tabq::agents {
namespace {

using Words = std::vector<std::string>;
using WordSpan = std::span<const std::string>;

constexpr std::string_view acp_flags = "--acp --experimental-acp";

constexpr std::array gemini_unusable{
    RefusedFlag{"-p --prompt -i --prompt-interactive", needs_own_prompt},
    RefusedFlag{"-r --resume --session-id --session-file", needs_own_conversation},
    RefusedFlag{"-w --worktree", needs_own_directory},
    RefusedFlag{"-o --output-format", "the output is the protocol's; leave it out, or use --driver command"},
    RefusedFlag{"-s --sandbox",
                "Gemini CLI would take the protocol's first message for a prompt; use --driver terminal"},
};
constexpr std::string_view gemini_switches =
    "--acp --experimental-acp -y --yolo -d --debug --skip-trust --screen-reader --raw-output "
    "--accept-raw-output-risk";

constexpr std::array opencode_unusable{
    RefusedFlag{"--prompt", needs_own_prompt},
    RefusedFlag{"-c --continue -s --session --fork", needs_own_conversation},
    RefusedFlag{"--cwd", needs_own_directory},
};
constexpr std::string_view opencode_auto = "--auto --yolo --dangerously-skip-permissions";
constexpr std::string_view opencode_switches =
    "--auto --yolo --dangerously-skip-permissions --print-logs --pure --mdns --mini";

AcpAgent known_agent(const Words& command) {
  if (runs_agent(command, "gemini")) return AcpAgent::gemini;
  return runs_agent(command, "opencode") ? AcpAgent::opencode : AcpAgent::other;
}

/// Whether the last use of a switch turns it on. Both agents also take `--switch=false`.
bool is_on(WordSpan arguments, std::string_view names) {
  bool on = false;
  for (const auto& word : arguments) {
    if (is_flag(word, names)) on = word.find('=') == word.npos || word.ends_with("=true");
  }
  return on;
}

void refuse_unusable(WordSpan arguments, std::span<const RefusedFlag> flags, std::string_view switches) {
  refuse_flags("acp", arguments, flags);
  if (const auto at = first_operand(arguments, switches); at < arguments.size()) {
    fail(Code::invalid,
         "the driver acp cannot use the argument \"{}\": it starts the agent itself, in the item's directory "
         "and "
         "with the item as the prompt. Leave it out, or use --driver command",
         arguments[at]);
  }
}

Words without_acp_subcommand(Words command) {
  const auto at = first_argument_at(command) + first_operand(agent_arguments(command), opencode_switches);
  if (at < command.size() && command[at] == "acp")
    command.erase(command.begin() + static_cast<std::ptrdiff_t>(at));
  return command;
}

AcpCommand gemini_command(const Words& command) {
  const auto arguments = agent_arguments(command);
  refuse_unusable(arguments, gemini_unusable, gemini_switches);
  AcpCommand gemini{AcpAgent::gemini, command};
  if (!is_on(arguments, acp_flags))
    gemini.words = with_arguments(without_flags(command, acp_flags), {"--acp"});
  if (is_on(arguments, "-y --yolo")) gemini.mode = "yolo";
  for (const auto mode : flag_values(arguments, "--approval-mode --approvalMode"))
    gemini.mode = mode == "auto_edit" ? "autoEdit" : mode == "default" ? "" : mode;
  return gemini;
}

AcpCommand opencode_command(const Words& command) {
  const auto arguments = agent_arguments(command);
  refuse_unusable(arguments, opencode_unusable, opencode_switches);
  AcpCommand opencode{AcpAgent::opencode,
                      with_arguments(without_flags(command, opencode_auto, "-m --model --agent"), {"acp"})};
  for (const auto model : flag_values(arguments, "-m --model"))
    opencode.options.push_back({"--model", "model", std::string(model)});
  for (const auto agent : flag_values(arguments, "--agent"))
    opencode.options.push_back({"--agent", "mode", std::string(agent)});
  opencode.allows_all = is_on(arguments, opencode_auto);
  return opencode;
}

}  // namespace

bool runs_acp_agent(const Words& command) {
  if (known_agent(command) != AcpAgent::other) return true;
  const auto program = program_name(command);
  const auto arguments = agent_arguments(command);
  // npx takes a version after the name.
  return program.substr(0, program.find('@')).ends_with("-acp") || is_on(arguments, acp_flags) ||
         (!arguments.empty() && arguments.front() == "acp");
}

AcpCommand acp_command(const Words& command) {
  const auto agent = known_agent(command);
  if (agent == AcpAgent::gemini) return gemini_command(command);
  if (agent == AcpAgent::opencode) return opencode_command(without_acp_subcommand(command));
  return {agent, command};
}

Words acp_interactive_command(const Words& command, const std::string& conversation) {
  const auto agent = known_agent(command);
  if (agent == AcpAgent::other || conversation.starts_with('-')) return {};
  if (agent == AcpAgent::opencode) {
    AgentSpec spec{.command = without_acp_subcommand(command), .resume = Resume{conversation}};
    // Only the plugin can move the conversation here. Else its tools would work in its old directory.
    if (is_on(agent_arguments(command), "--pure")) return {};
    add_opencode_plugin(spec);
    spec.command.insert(spec.command.end(), {"--session", conversation});
    spec.command.insert(spec.command.begin(), spec.env.begin(), spec.env.end());
    spec.command.insert(spec.command.begin(), "env");
    return spec.command;
  }
  auto words = without_flags(command, acp_flags);
  // --resume finds only the conversations of the directory that it runs in.
  if (const auto chat = find_gemini_chat({.command = command}, conversation)) {
    words.insert(words.end(), {"--session-file", chat->string()});
  } else {
    words.insert(words.end(), {"--resume", conversation});
  }
  return words;
}

}  // namespace tabq::agents
