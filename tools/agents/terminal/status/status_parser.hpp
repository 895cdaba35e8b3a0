/// Reads what an agent says of itself in OSC 7501, OSC 1337 SetAgentStatus, OSC 133 and its title.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "tools/agents/terminal/outcome/limits.hpp"
#include "tools/agents/terminal/profiles/profile.hpp"

namespace tabq::agents {

/// The payload of the OSC 7501 query, which is also its answer.
inline constexpr std::string_view status_query = "7501;?";

class StatusParser {
 public:
  static constexpr std::size_t max_children = 64;

  explicit StatusParser(Profile::Status rules) : rules_(std::move(rules)) {}

  /// Takes the payload of any OSC sequence.
  std::vector<StatusReport> feed(std::string_view payload);

 private:
  std::vector<StatusReport> program_status(std::string_view fields);
  std::vector<StatusReport> child_status(const std::string& id, std::string_view state);
  std::vector<StatusReport> shell_mark(std::string_view mark);
  [[nodiscard]] std::vector<StatusReport> title(std::string_view text) const;
  [[nodiscard]] std::vector<StatusReport> say(Signal signal, Source source, std::string detail = {}) const;

  Profile::Status rules_;
  std::optional<Signal> root_;  ///< The last OSC 7501 record without an id.
  std::set<std::string> blocked_children_;
  bool shell_seen_ = false;
  bool in_command_ = false;
};

}  // namespace tabq::agents
