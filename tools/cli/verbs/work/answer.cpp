// tabq answer: replies to the question of a worker's agent.
#include <fmt/ranges.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "base/text/strings.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/inside_worker.hpp"
#include "tools/cli_common/hold.hpp"
#include "tools/cli_common/workers.hpp"

namespace tabq::cli::answer_verb {

constexpr Option question_option{"question", "N", "Answer only if this is the question's number"};

Answer read_answer(const Args& args) {
  const auto text = fmt::format("{}", fmt::join(std::span(args.operands).subspan(1), " "));
  const auto word = boost::to_lower_copy(text);
  if (word == "allow") return {Reply::allow};
  if (word == "deny") return {Reply::deny};
  return {Reply::text, text};
}

std::string_view what_happened(const Question& question, const Answer& answer) {
  if (answer.reply != Reply::text) return answer.reply == Reply::allow ? "allowed" : "denied";
  return question.kind == QuestionKind::permission ? "denied, with your words" : "answered";
}

void run(const Args& args) {
  refuse_inside_worker("answer");
  const Id id = args.id();
  auto tab = open_tab(args);
  const Status before = tab.status().value();
  const auto waiting = std::ranges::find(before.questions, id, &Question::item);
  const Question* question = waiting != before.questions.end() ? &*waiting : nullptr;
  const Answer answer = read_answer(args);
  const auto answered = tab.answer(id, args.number(question_option).value_or(0), answer);
  if (!answered.ok() && answered.error().code == Code::conflict && question != nullptr) {
    print(describe_question(*question, tab.name()));
    flush();
    (void)tab.mark_shown(*question);
  }
  answered.value();
  if (hub_tabs() != nullptr) sync_tab(tab);
  if (question != nullptr)
    note(fmt::format("item {}: {}: {}", id, what_happened(*question, answer),
                     trim_end(detail_lines(question->text))));
}

const Registration verb(
    "answer", {Group::work, 55}, run,
    {.summary = "Allow or deny what a worker's agent asks for, or answer it in words",
     .synonyms = {"allow", "deny", "approve", "reply"},
     .operands = {.usage = "ID allow|deny|TEXT", .min = 2, .max = Operands::many},
     .options = {tab_option, question_option},
     .details =
         "tabq why shows the question. allow grants that one request. Words in reply to a permission\n"
         "deny it, and tell the agent why.\n"
         "An answer never goes to a question that you have not seen. If the agent has asked another\n"
         "since why, ls or status last showed one, this prints the new one, answers nothing and exits 4.\n"
         "It refuses to run inside a worker.",
     .examples = {"tabq answer 7 allow", "tabq answer 7 deny --question 52", "tabq answer 7 'Use Postgres'"},
     .hub = OnHub::acts});

}  // namespace tabq::cli::answer_verb
