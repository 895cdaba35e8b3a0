#include "turn_evidence.hpp"

#include <fmt/format.h>

#include "tabq/text.hpp"
#include "tools/agents/terminal/screen_rules/screen_text.hpp"

namespace tabq::agents {

void TurnEvidence::add(const HookEvent& event) {
  if (event.word == HookEvent::prompt) {
    prompted_ = true;
    command_ = looks_like_command(event.text);
  } else if (event.word == HookEvent::reply) {
    if (!words_ || !trimmed(event.text).empty()) words_ = event.text;
  } else if (event.word == HookEvent::try_tool) {
    ++unrun_[event.text];
    ran_last_ = false;
  } else if (event.word == HookEvent::tool) {
    if (auto call = unrun_.find(event.text); call != unrun_.end() && --call->second == 0) unrun_.erase(call);
    acted_ = ran_last_ = true;
    // A command may leave all its work to a subagent, and then there is no reply.
    if (command_) prompted_ = false;
  }
}

std::string TurnEvidence::denied_tools() const {
  std::string names;
  for (const auto& [name, count] : unrun_) names += (names.empty() ? "" : ", ") + name;
  return names;
}

StatusReport TurnEvidence::judge(StatusReport done, bool item, bool brief) const {
  auto& detail = done.report.detail;
  if (words_) detail = *words_;
  if (!unrun_.empty()) {
    const auto words = trimmed(detail).empty() ? "" : "\n\n" + detail;
    if (item && !ran_last_) {
      done.signal = Signal::error;
      detail = fmt::format("the agent was denied {}, and ran no tool after that{}", denied_tools(), words);
    } else {
      detail = fmt::format("Denied: {}.{}", denied_tools(), words);
    }
  } else if (item && words_ && trimmed(*words_).empty() && !acted_ && brief) {
    done.signal = Signal::error;
    detail = "the agent ended its turn with an empty reply, and used no tool";
  }
  return done;
}

}  // namespace tabq::agents
