/// Parses an agent's status from its output: OSC 7501, OSC 1337 SetAgentStatus, OSC 133 and the window title.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "tools/agents/events.hpp"
#include "tools/agents/terminal/profiles/profile.hpp"

namespace tabq::agents {

/// The payload with which an agent asks whether the terminal supports OSC 7501. Echoing it means yes.
inline constexpr std::string_view status_query = "7501;?";

class StatusParser {
 public:
  explicit StatusParser(Profile::Status rules) : rules_(std::move(rules)) {}

  /// Takes the payload of any OSC sequence, and returns the reports in it, if any.
  std::vector<StatusReport> feed(std::string_view payload);

 private:
  std::vector<StatusReport> program_status(std::string_view fields);
  std::vector<StatusReport> child_status(const std::string& id, std::string_view state);
  std::vector<StatusReport> shell_mark(std::string_view mark);
  [[nodiscard]] std::vector<StatusReport> report(Signal signal, Source source, std::string detail = {}) const;

  Profile::Status rules_;
  std::optional<Signal> root_;  ///< The last OSC 7501 record without an id.
  std::set<std::string> blocked_children_;
  bool shell_seen_ = false;
  bool in_command_ = false;
};

}  // namespace tabq::agents
