#include "pi_command.hpp"

#include <array>
#include <string_view>
#include <utility>

#include "base/text/fail.hpp"
#include "tools/agents/protocol/agent_command.hpp"

namespace tabq::agents {
namespace {

using Words = std::vector<std::string>;

/// The flags that take no value. Any other takes the next word, even one that an extension defines.
constexpr std::string_view switches =
    "-p --print --no-session -nt --no-tools -nbt --no-builtin-tools -ne --no-extensions --no-mcp -ns "
    "--no-skills -np --no-prompt-templates --no-themes -nc --no-context-files --verbose -a --approve -na "
    "--no-approve --offline";

constexpr std::array refused_flags{
    RefusedFlag{"-c --continue -r --resume --session --session-id",
                "each item needs a conversation of its own; --fork gives each a copy of one"},
    RefusedFlag{"--export --list-models", "pi would exit without doing the item"},
};

void refuse_unusable(const Words& command) {
  const bool direct = runs_pi(command);
  const auto arguments = agent_arguments(command);
  refuse_flags("pi", arguments, refused_flags, direct);
  // RPC mode ignores such a prompt. Behind an unknown wrapper, it may be the wrapper's own operand.
  auto operand = first_operand(arguments, switches);
  if (operand < arguments.size() && arguments[operand] == "--") ++operand;
  if (direct && operand < arguments.size()) refuse_operand("pi", arguments[operand]);
  for (const auto mode : flag_values(arguments, "--mode")) {
    if (mode != "rpc")
      fail(Code::invalid, "the driver pi needs --mode rpc, not \"{}\"; leave it out, or use --driver command",
           mode);
  }
}

}  // namespace

bool runs_pi(const Words& command) { return runs_agent(command, "pi"); }

Words with_pi_flags(Words command, const Words& flags) {
  const bool direct = runs_pi(command);
  return with_arguments(std::move(command), flags, direct);
}

Words pi_rpc_command(const Words& command) {
  refuse_unusable(command);
  return with_pi_flags(without_flags(command, "", "--mode"), {"--mode", "rpc"});
}

Words pi_resuming_command(const Words& command, const std::string& conversation) {
  return with_pi_flags(without_flags(command, "", "--fork"), {"--fork", conversation});
}

Words pi_interactive_command(const Words& command, const std::string& conversation) {
  const std::string_view unwanted = runs_pi(command) ? "-p --print --no-session" : "--print --no-session";
  return pi_resuming_command(without_flags(command, unwanted, "--mode"), conversation);
}

}  // namespace tabq::agents
