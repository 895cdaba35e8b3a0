/// A dialog of one of pi's extensions, as a question. pi itself never asks.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/agents/events.hpp"
#include "tools/agents/piped/json_lines.hpp"

namespace tabq::agents {

class PiDialog {
 public:
  struct Response {
    Json message;  ///< The extension_ui_response.
    /// A person's words that the dialog has no place for, so that the model must get them some other way.
    std::string words;
  };

  /// Returns nullopt for an extension_ui_request that is no known dialog.
  static std::optional<PiDialog> from(const Json& request);
  /// The response that dismisses any request.
  static Json dismissal(std::string_view id);

  [[nodiscard]] const QuestionAsked& question() const { return question_; }
  [[nodiscard]] Response respond(const Answer& answer) const;

 private:
  QuestionAsked question_;
  bool is_select_ = false;
  std::vector<std::string> options_;  ///< For a permission: the one that allows, and the one that denies.
};

}  // namespace tabq::agents
