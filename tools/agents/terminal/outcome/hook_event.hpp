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
  /// `text` is the conversation's id, as the profile's resume.args take it.
  static constexpr std::string_view conversation = "conversation";
  static constexpr std::string_view session = "session";  ///< `text` is the path of the session file.
  /// `text` is a JSON object with any of input_tokens, output_tokens and cost_usd since the last, and model.
  static constexpr std::string_view usage = "usage";
  /// With a Signal's name after it: a `tabq report`, from an agent that has a worker and so no owner.
  static constexpr std::string_view report_prefix = "report-";
};

}  // namespace tabq::agents
