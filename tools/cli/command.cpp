#include "command.hpp"

namespace tabq::cli {

const std::vector<Group>& groups() {
  static const std::vector<Group> all{
      {"Agents", run_commands()},
      {"Write prompts", add_commands()},
      {"Plan work", import_commands()},
      {"Read a tab", read_commands()},
      {"Arrange the queue", arrange_commands()},
      {"Steer", steer_commands()},
      {"After a stop", restart_commands()},
      {"See what is happening", status_commands()},
      {"In the terminal", view_commands()},
      {"Other front ends", part_commands()},
      {"Fit an agent", profile_commands()},
      {"In scripts", wait_commands()},
      {"Housekeeping", broker_commands()},
      {"For your shell", shell_commands()},
      {"When something is wrong", doctor_commands()},
  };
  return all;
}

const Command& find_command(std::string_view name) {
  for (const auto& group : groups()) {
    for (const auto& command : group.commands) {
      if (command.name == name) return command;
    }
  }
  if (name.starts_with('-')) refuse("options follow the verb, as in: tabq ls -t web");
  refuse("there is no verb " + in_quotes(name) + "; see tabq --help");
}

}  // namespace tabq::cli
