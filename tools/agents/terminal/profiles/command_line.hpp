/// Finds the agent in a command line, behind launchers such as env and npx.
#pragma once

#include "profile.hpp"

namespace tabq::agents {

struct CommandLine {
  explicit CommandLine(const Strings& command);

  /// Whether the program is the profile's: by its name, its package, its path, or where that path leads.
  [[nodiscard]] bool runs(const Profile& profile) const;

  /// Whether it starts a shell that reads its commands from the terminal, and not from a script or -c.
  [[nodiscard]] bool is_interactive_shell(const Strings& command) const;

  std::size_t program_at = 0;             ///< The first word that belongs to no launcher.
  std::optional<std::size_t> env_end_at;  ///< Where the variables of the last `env` end.
  std::string program;
};

}  // namespace tabq::agents
