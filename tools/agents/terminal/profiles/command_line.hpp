/// Finds the agent in a command line, behind launchers such as env and npx.
#pragma once

#include "profile.hpp"

namespace tabq::agents {

struct CommandLine {
  explicit CommandLine(const Strings& command);

  /// Whether `profile` lists the program: by base name, by npm package, by path, or by a symlink's target.
  [[nodiscard]] bool runs(const Profile& profile) const;

  /// Whether `command` starts a shell that reads its commands from the terminal, and not from a script or -c.
  [[nodiscard]] bool is_interactive_shell(const Strings& command) const;

  std::size_t program_at = 0;             ///< The index of the first word that belongs to no launcher.
  std::optional<std::size_t> env_end_at;  ///< The index after the last `env`'s variables, if any.
  std::string program;
};

}  // namespace tabq::agents
