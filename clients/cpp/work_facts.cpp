#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim_all.hpp>

#include "base/text/strings.hpp"
#include "shm/queue/tags.hpp"
#include "tabq/printable.hpp"
#include "tabq/text.hpp"
#include "tabq/work.hpp"

namespace tabq {
namespace {

constexpr std::size_t tools_in_remark = 4;
constexpr std::size_t bytes_in_remark = 60;
constexpr std::size_t summary_bytes = 500;
constexpr std::size_t question_summary_bytes = 1000;
constexpr std::size_t excerpt_lines = 12;
constexpr std::size_t excerpt_bytes = 2000;

/// The end of `text`: at most `lines` lines and `bytes` bytes.
std::string_view text_end(std::string_view text, std::size_t lines, std::size_t bytes) {
  text = trim_end(text);
  std::size_t start = text.size();
  while (start > 0 && text.size() - start < bytes && (text[start - 1] != '\n' || --lines > 0)) --start;
  return last_bytes(text, text.size() - start);
}

std::optional<std::string_view> fact_text(const Attributes& attributes, std::string_view name) {
  const auto text = value_of(attributes, name);
  return text.empty() ? std::nullopt : std::optional(text);
}

WorkFacts facts_in(const Attributes& attributes, bool ok) {
  WorkFacts facts{.unchanged = ok && attributes.contains(tag::unchanged),
                  .usage = queue::read_usage([&](auto tag) { return value_of(attributes, tag); }),
                  .agent = fact_text(attributes, tag::agent),
                  .model = fact_text(attributes, tag::model),
                  .conversation = fact_text(attributes, tag::conversation)};
  if (ok) facts.commit = fact_text(attributes, tag::commit);
  if (const auto denied = value_of(attributes, tag::denied); !denied.empty()) {
    facts.denied = split(denied, '\n');
    std::erase(facts.denied, std::string_view());
  }
  if (attributes.contains(tag::revise)) facts.revise = fact_text(attributes, tag::revise);
  return facts;
}

/// The start of some untrusted text, safe to print.
std::string remark_start(std::string_view text) {
  const auto start = text.substr(0, complete_utf8_size(text.substr(0, bytes_in_remark)));
  return printable(start) + (start.size() < text.size() ? "…" : "");
}

}  // namespace

WorkFacts work_facts(const Item& item) {
  WorkFacts facts = facts_in(item.attributes, false);
  facts.earlier_result_stands = item.attributes.contains(tag::replaces);
  return facts;
}

WorkFacts work_facts(const Turn& turn) {
  WorkFacts facts = facts_in(turn.attributes, turn.outcome == Outcome::ok);
  facts.earlier_result_stands = turn.attributes.contains(tag::replaces) && turn.outcome != Outcome::ok &&
                                turn.outcome != Outcome::rejected;
  return facts;
}

std::vector<std::string> remarks(const WorkFacts& facts) {
  std::vector<std::string> all;
  if (facts.unchanged) all.emplace_back("changed nothing");
  if (facts.revise) all.push_back("revise: " + remark_start(*facts.revise));
  if (facts.earlier_result_stands) all.emplace_back("its earlier result stands");
  std::vector<std::string> tools;
  for (const auto tool : facts.denied) {
    if (tools.size() == tools_in_remark) {
      tools.back() += fmt::format(" and {} more", facts.denied.size() - tools_in_remark);
      break;
    }
    tools.push_back(remark_start(tool));
  }
  if (!tools.empty()) all.push_back(fmt::format("denied {}", fmt::join(tools, ", ")));
  return all;
}

std::string brief_detail(Outcome outcome, std::string_view detail) {
  if (outcome == Outcome::check_failed) {
    detail = text_end(detail, 2, summary_bytes);
  } else if (detail.size() > summary_bytes) {
    detail = detail.substr(0, complete_utf8_size(detail.substr(0, summary_bytes)));
  }
  return printable(boost::trim_fill_copy(std::string(detail), " "));
}

std::string brief_question(const Question& question) {
  std::string words = question.text;
  if (!question.choices.empty()) words += fmt::format(" ({})", fmt::join(question.choices, " / "));
  // A line break in a command starts another command, so it must not read as a space.
  words = printable(boost::replace_all_copy(words, "\n", " ⏎ "));
  if (words.size() > question_summary_bytes) {
    words.resize(complete_utf8_size(std::string_view(words).substr(0, question_summary_bytes)));
    words += "… (this is only its start)";
  }
  return fmt::format("The agent of item {} asks: {}", question.item, words);
}

std::string how_to_answer(const Question& question, std::string_view tab) {
  const auto command = [&](std::string_view reply) {
    return hint("answer", tab, fmt::format("{} {} --question {}", question.item, reply, question.number));
  };
  if (question.kind == QuestionKind::dialog) {
    return fmt::format("tabq never types into a dialog. The item is set aside after ask_timeout, or by {}.",
                       command("deny"));
  }
  return fmt::format("Run {}, or the same with `deny`. It is denied after ask_timeout, and the turn goes on.",
                     command(question.kind == QuestionKind::permission ? "allow" : "TEXT"));
}

std::string detail_excerpt(Outcome outcome, std::string_view detail) {
  const std::string_view whole = text_end(detail, 2, summary_bytes);
  const bool in_brief = whole.data() == detail.data() &&
                        (outcome == Outcome::check_failed || whole.find('\n') == std::string_view::npos);
  if (in_brief) return {};
  const std::string lines(text_end(detail, excerpt_lines, excerpt_bytes));
  return printable(boost::replace_all_copy(lines, "\r\n", "\n"), true);
}

}  // namespace tabq
