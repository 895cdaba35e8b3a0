/// One call of `tabq hook WORD` by an agent's hook or plugin, with the text from its standard input.
#pragma once

#include <string>
#include <string_view>

namespace tabq::agents {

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
