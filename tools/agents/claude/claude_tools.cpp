#include "claude_tools.hpp"

#include <fmt/ranges.h>

#include <array>

#include "tools/agents/piped/excerpts.hpp"

namespace tabq::agents {
namespace {

constexpr std::size_t description_bytes = 2000;

/// The first of these that a call has says what it does.
constexpr std::array main_arguments{"command", "file_path", "notebook_path", "pattern",    "url",
                                    "query",   "plan",      "skill",         "description"};

std::string describe_questions(const Json& questions) {
  std::vector<std::string> lines;
  for (const Json& question : questions) {
    std::vector<std::string_view> labels;
    for (const Json& option : array_member(question, "options"))
      labels.push_back(text_member(option, "label"));
    lines.emplace_back(text_member(question, "question"));
    if (!labels.empty()) lines.back() += fmt::format(" ({})", fmt::join(labels, " / "));
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

std::string describe_input(const Json& input) {
  for (const auto* key : main_arguments) {
    if (const auto text = text_member(input, key); !text.empty()) return std::string(text);
  }
  if (auto questions = describe_questions(array_member(input, "questions")); !questions.empty())
    return questions;
  if (!input.is_object()) return {};
  std::vector<std::string> arguments;
  // dump() recurses, so it gets no value that could be nested deeply.
  for (const auto& each : input.items())
    arguments.push_back(each.key() + "=" + (each.value().is_primitive() ? each.value().dump() : "…"));
  return fmt::to_string(fmt::join(arguments, " "));
}

}  // namespace

std::string describe_call(std::string_view tool, const Json& input) {
  const auto arguments = describe_input(input);
  return text_head(std::string(tool) + (arguments.empty() ? "" : ": " + arguments), description_bytes);
}

std::string describe_request(std::string_view tool, const Json& input) {
  std::string text(tool);
  if (member(input, "dangerouslyDisableSandbox") == true) text += ", outside the sandbox";
  // What another program's tool does may depend on any argument.
  for (const auto* key : {"command", "file_path", "notebook_path", "url", "plan"}) {
    if (const auto value = text_member(input, key); !value.empty() && !tool.starts_with("mcp__"))
      return fmt::format("{}: {}", text, value);
  }
  return input.empty() ? text : text + ": " + input.dump();
}

QuestionAsked user_question(const Json& questions, std::size_t index) {
  const Json& question = questions.at(index);
  QuestionAsked asked{.kind = QuestionKind::text, .text = std::string(text_member(question, "question"))};
  if (questions.size() > 1) asked.text += fmt::format(" ({} of {})", index + 1, questions.size());
  if (member(question, "multiSelect") == true)
    asked.text += "\nYou may give several, with commas between them.";
  for (const Json& option : array_member(question, "options")) {
    const auto& label = asked.choices.emplace_back(text_member(option, "label"));
    if (const auto meaning = text_member(option, "description"); !meaning.empty())
      asked.text += fmt::format("\n{}: {}", label, meaning);
  }
  return asked;
}

std::string describe_result(const Json& block) {
  std::string text(text_member(block, "content"));
  for (const Json& part : array_member(block, "content")) {
    if (!text.empty()) text += '\n';
    text +=
        part.contains("text") ? text_member(part, "text") : fmt::format("({})", text_member(part, "type"));
  }
  return text_head(text, description_bytes);
}

}  // namespace tabq::agents
