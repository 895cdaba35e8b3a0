/// Turns a user's command into one that speaks the Agent Client Protocol (ACP).
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tabq::agents {

/// The agents whose flags and habits the driver knows.
enum class AcpAgent : std::uint8_t { other, gemini, opencode };

struct AcpCommand {
  /// A flag that the agent's ACP mode lacks, and that is set through session/set_config_option.
  struct ConfigOption {
    std::string flag;
    std::string id;
    std::string value;
  };

  AcpAgent agent = AcpAgent::other;
  std::vector<std::string> words;
  std::vector<ConfigOption> options;
  std::string mode;         ///< The session mode that Gemini CLI's flags ask for, unless it is the default.
  bool allows_all = false;  ///< The user gave OpenCode's --auto, which a client has to carry out.
};

/// Whether the command is Gemini CLI or OpenCode, or plainly asks for ACP.
bool runs_acp_agent(const std::vector<std::string>& command);

/// Leaves any other agent's command as it is. Throws Code::invalid for a flag that would have no effect.
AcpCommand acp_command(const std::vector<std::string>& command);

/// As interactive_command() in drivers.hpp.
std::vector<std::string> acp_interactive_command(const std::vector<std::string>& command,
                                                 const std::string& conversation);

}  // namespace tabq::agents
