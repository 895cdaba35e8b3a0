#include "pi_dialog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <utility>

#include "tools/agents/piped/excerpts.hpp"

namespace tabq::agents {
namespace {

/// Only these bare words count, since a longer option may grant more than one call.
bool allows_then_denies(const std::string& first, const std::string& second) {
  const auto allow = boost::to_lower_copy(first);
  const auto deny = boost::to_lower_copy(second);
  return (allow == "yes" || allow == "allow") && (deny == "no" || deny == "block" || deny == "deny");
}

Json ui_response(std::string_view id, const char* key, Json value) {
  return {{"type", "extension_ui_response"}, {"id", id}, {key, std::move(value)}};
}

}  // namespace

std::optional<PiDialog> PiDialog::from(const Json& request) {
  const auto method = text_member(request, "method");
  if (method != "confirm" && method != "select" && method != "input" && method != "editor") return {};
  PiDialog dialog;
  dialog.is_select_ = method == "select";
  auto& options = dialog.options_;
  for (const Json& option : array_member(request, "options")) {
    if (option.is_string()) options.push_back(option.get<std::string>());
  }
  if (options.size() == 2 && allows_then_denies(options[1], options[0])) std::swap(options[0], options[1]);
  const bool yes_or_no =
      dialog.is_select_ && options.size() == 2 && allows_then_denies(options[0], options[1]);

  QuestionAsked& question = dialog.question_;
  question.request = text_member(request, "id");
  question.kind = method == "confirm" || yes_or_no ? QuestionKind::permission : QuestionKind::text;
  if (question.kind == QuestionKind::text) question.choices = options;
  for (const auto* key : {"title", "message", "placeholder", "prefill"}) {
    const auto part = text_member(request, key);
    if (!part.empty() && !question.text.empty()) question.text += '\n';
    question.text += part;
  }
  if (question.text.empty())
    question.text = fmt::format("An extension shows a dialog ({}) with no words", method);
  return dialog;
}

Json PiDialog::dismissal(std::string_view id) { return ui_response(id, "cancelled", true); }

PiDialog::Response PiDialog::respond(const Answer& answer) const {
  const std::string& id = question_.request;
  std::string words;
  if (answer.reply == Reply::text) {
    words = fmt::format("The user was asked: {}\n\nThey took none of its choices, and said: {}",
                        text_head(question_.text, TextTail::max_bytes), answer.text);
  }
  if (question_.kind == QuestionKind::permission) {
    const bool allowed = answer.reply == Reply::allow;
    // An extension may take anything but its own word for no as a yes, even a dismissal.
    if (is_select_) return {ui_response(id, "value", options_[allowed ? 0 : 1]), words};
    return {ui_response(id, "confirmed", allowed), words};
  }
  if (answer.reply != Reply::text) return {dismissal(id), ""};
  if (!is_select_) return {ui_response(id, "value", answer.text), ""};
  // A person sees each choice on one line.
  const auto chosen = std::ranges::find_if(options_, [&](const std::string& option) {
    return option == answer.text || boost::replace_all_copy(option, "\n", " ") == answer.text;
  });
  if (chosen == options_.end()) return {dismissal(id), words};
  return {ui_response(id, "value", *chosen), ""};
}

}  // namespace tabq::agents
