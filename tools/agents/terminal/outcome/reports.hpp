/// The two kinds of message that an agent sends about itself: HookEvent, and the StatusReport of events.hpp.
#pragma once

#include <string>
#include <string_view>

#include "tools/agents/events.hpp"

namespace tabq::agents {

/// One call of `tabq hook WORD`, with the text from its standard input.
struct HookEvent {
  std::string word;  ///< The name of a Signal, or one of the words below.
  std::string text;

  static constexpr std::string_view prompt = "prompt";      ///< The agent accepted `text` as a prompt.
  static constexpr std::string_view reply = "reply";        ///< `text` is the agent's latest reply.
  static constexpr std::string_view try_tool = "try";       ///< The agent asks to run the tool named `text`.
  static constexpr std::string_view tool = "tool";          ///< That tool ran, whether or not it succeeded.
  static constexpr std::string_view switched = "switched";  ///< The agent changed to another conversation.
};

}  // namespace tabq::agents
