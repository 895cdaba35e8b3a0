/// The doctor's checks of directories, journals, rings (shared memory) and systemd. They change nothing.
#pragma once

#include <span>
#include <vector>

#include "shm/tab/state_dir.hpp"

namespace tabq::broker {

enum class Level : std::uint8_t { ok, mended, warning, damaged };

/// One line of the doctor's report.
struct Finding {
  Level level;
  std::string subject;
  std::string text;
  std::string fix;
  std::string tab;
  int owner_pid = 0;  ///< For a ring: the process that feeds the tab to an agent, or 0.
};

/// Adds findings on a directory's Unix owner, permissions and free space. `variable` names the environment
/// variable that chooses the directory. Returns false if the directory is missing or unreadable.
bool check_directory(const std::string& subject, const std::string& path, std::string_view variable,
                     std::vector<Finding>& findings);

/// Returns a finding for the tab's journal, and one for its ring. `stem` is from file_stem().
std::vector<Finding> check_tab(const StateDir& state, const std::string& stem);

/// The agents that run in the same systemd unit as process `pid`.
struct AgentGroup {
  int pid;
  std::string name;  ///< Completes the sentence "logging out ends …".
};

/// Checks whether logging out will end detached agents. Returns a warning for each reason that some agents
/// will end, or one finding that none will.
std::vector<Finding> check_logout(std::span<const AgentGroup> groups);

}  // namespace tabq::broker
