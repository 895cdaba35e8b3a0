/// Finds the agent in a command line, behind launchers such as env and npx.
#pragma once

#include "profile.hpp"

namespace tabq::agents {

struct CommandLine {
  explicit CommandLine(const Strings& command);

  /// Whether `profile` lists the program: by base name, by npm package, by path, or by a symlink's target.
  [[nodiscard]] bool runs(const Profile& profile) const;

  /// Whether `command` starts a shell or another interpreter that executes its input, and not a script.
  [[nodiscard]] bool executes_input(const Strings& command) const;

  /// The value of a variable that the program would see: from an `env` in the command, or inherited.
  [[nodiscard]] std::string variable(const Strings& command, const std::string& name) const;

  std::size_t program_at = 0;             ///< The index of the first word that belongs to no launcher.
  std::optional<std::size_t> env_end_at;  ///< The index after the last `env`'s variables, if any.
  std::string program;
};

}  // namespace tabq::agents
