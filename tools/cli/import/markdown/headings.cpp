#include "headings.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <initializer_list>

#include "tools/cli_common/text_file.hpp"

namespace tabq::cli {
namespace {

using Phrases = std::initializer_list<std::string_view>;

constexpr std::size_t max_label_words = 5;
constexpr std::size_t max_label_bytes = 60;
constexpr std::size_t max_footer_bytes = 300;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Returns the ASCII words in lower case, each followed by a space, without a leading number such as "3.1".
std::string words_of(std::string_view text) {
  std::string words;
  for (const unsigned char c : text) {
    if (std::isalpha(c) != 0 || (std::isdigit(c) != 0 && !words.empty())) {
      words += static_cast<char>(std::tolower(c));
    } else if (!words.empty() && !words.ends_with(' ')) {
      words += ' ';
    }
  }
  return words.ends_with(' ') ? words : words + ' ';
}

bool is_any(std::string_view words, Phrases phrases) {
  return std::ranges::count(phrases, trimmed(words)) > 0;
}

bool starts_with_any(std::string_view text, Phrases phrases) {
  return std::ranges::any_of(phrases, [text](auto phrase) { return text.starts_with(phrase); });
}

bool ends_with_any(std::string_view text, Phrases phrases) {
  return std::ranges::any_of(phrases, [text](auto phrase) { return text.ends_with(phrase); });
}

/// Whether the words start with `noun` and a number such as 3, A or B2.
bool is_numbered(std::string_view words, std::string_view noun) {
  if (!words.starts_with(noun)) return false;
  const auto rest = words.substr(noun.size());
  if (rest.size() < 2) return false;
  if (rest[0] != ' ') return is_digit(rest[0]);
  return rest.size() > 2 && (is_digit(rest[1]) || is_digit(rest[2]) || rest[2] == ' ');
}

bool is_wrapped_in(std::string_view text, std::string_view mark) {
  return text.size() > 2 * mark.size() && text.starts_with(mark) &&
         text.find(mark, mark.size()) == text.size() - mark.size();
}

bool starts_with_tick(std::string_view text) { return starts_with_any(text, {"✅", "✔", "✓", "☑"}); }

bool ends_with_done_note(std::string_view text) {
  return ends_with_any(
      boost::to_lower_copy(std::string(text.substr(text.size() - std::min(text.size(), max_label_bytes)))),
      {"(done)", "[done]", "- done", "— done", "✅ done", "(complete)", "✅ complete", "(completed)",
       "[completed]", "✅ completed", "(fixed)", "[fixed]"});
}

/// For headings only: a list item may well end with "then reply DONE".
bool ends_with_done_mark(std::string_view heading) {
  return ends_with_any(heading, {"✅", "✔", "✔️", "✓", " DONE", " COMPLETE", " COMPLETED"}) &&
         !ends_with_any(heading, {"NOT DONE", "BE DONE", "NOT COMPLETE", "NOT COMPLETED"});
}

}  // namespace

std::string heading_text(std::string_view lines) {
  lines = trimmed(lines);
  // Strip closing marks only if a space precedes them, so that "C#" survives.
  const auto closing = lines.find_last_not_of("#=-");
  if (closing != std::string::npos && is_blank(lines.substr(closing, 1))) lines = lines.substr(0, closing);
  lines.remove_prefix(std::min(lines.find_first_not_of("#=- \t"), lines.size()));
  std::string text(trimmed(lines));
  if (text.starts_with("**")) {
    text.erase(0, 2);
    boost::replace_first(text, "**", "");
  }
  std::ranges::replace(text, '\n', ' ');
  return std::string(trimmed(text, ":, "));
}

Topic topic_of(std::string_view heading) {
  const auto words = words_of(heading);
  if (starts_with_any(heading, {"[ ] ", "[x] ", "[X] ", "[-] ", "Task: ", "TASK: "})) return Topic::task;
  for (const auto* noun : {"task", "ticket"}) {
    if (is_numbered(words, noun)) return Topic::task;
  }
  if (words.starts_with('t') && is_digit(words[1])) return Topic::task;
  if (is_numbered(words, "step")) return Topic::step;
  for (const auto* phrase :
       {"success criteria ", "acceptance criteria ", "exit criteria ", "completion criteria ",
        "done criteria ", "definition of done ", "success metrics ", "validation checklist "}) {
    if (words.find(phrase) != std::string::npos) return Topic::criteria;
  }
  if (is_any(words, {"criteria", "acceptance", "done when"})) return Topic::criteria;
  const bool notes = is_any(words, {"overview",     "project overview",
                                    "summary",      "executive summary",
                                    "context",      "background",
                                    "introduction", "architecture",
                                    "tech stack",   "notes",
                                    "note",         "references",
                                    "resources",    "links",
                                    "see also",     "legend",
                                    "rules",        "ground rules",
                                    "constraints",  "conventions",
                                    "out of scope", "non goals",
                                    "contents",     "table of contents",
                                    "risks"});
  return notes ? Topic::notes : Topic::other;
}

bool heading_is_finished(std::string_view heading) {
  if (starts_with_any(heading, {"[x] ", "[X] "}) || is_wrapped_in(heading, "~~")) return true;
  // In other headings a tick is often only a decoration, as in "✅ Things to do".
  if (heading.find("✅") != std::string::npos && topic_of(heading) == Topic::task) return true;
  const auto words = words_of(heading);
  return ends_with_done_note(heading) || ends_with_done_mark(heading) ||
         is_any(words, {"done", "already done", "finished", "fixed", "shipped", "resolved", "implemented",
                        "complete", "recently completed", "done tasks", "finished tasks"}) ||
         (words.starts_with("completed ") && std::ranges::count(words, ' ') <= 2);
}

bool item_is_finished(std::string_view text) {
  text = trimmed(text);
  if (starts_with_tick(text) || ends_with_done_note(text)) return true;
  if (text.starts_with("~~") && (text.ends_with("~~") || text.ends_with("~~."))) return true;
  return starts_with_any(text, {"DONE ", "DONE:", "[DONE]", "(DONE)", "[done]", "(done)", "Done:", "done:"});
}

bool starts_with_task_number(std::string_view text) {
  text = trimmed(text, "* \t");
  if (text.starts_with('T')) return text.size() > 1 && is_digit(text[1]);
  const auto end = text.find_first_not_of("0123456789");
  return end > 0 && end != std::string::npos && text[end] == '.';
}

bool is_list_title(std::string_view line) {
  return line.size() <= max_label_bytes &&
         is_any(words_of(line), {"todo", "todos", "to do", "todo list", "to do list", "tasks", "task list"});
}

bool is_short_phrase(std::string_view line) {
  line = trimmed(line);
  return line.size() <= max_label_bytes && line.find('\n') == std::string::npos && !line.ends_with('.') &&
         std::ranges::count(line, ' ') < std::ptrdiff_t{max_label_words};
}

bool is_label(std::string_view line) {
  line = trimmed(line);
  if (!is_short_phrase(line)) return false;
  if (trimmed(line, "*_").ends_with(':') || is_wrapped_in(line, "**")) return true;
  const auto capitals = std::ranges::count_if(line, [](char c) { return c >= 'A' && c <= 'Z'; });
  return capitals >= 3 &&
         std::ranges::none_of(line, [](char c) { return (c >= 'a' && c <= 'z') || (c & 0x80) != 0; });
}

bool is_footer(std::string_view text) {
  text = trimmed(text);
  if (text.size() > max_footer_bytes) return false;
  return text.starts_with("©") || is_wrapped_in(text, "*") || is_wrapped_in(text, "_") ||
         starts_with_any(words_of(text),
                         {"last update", "last modified ", "last edited ", "last reviewed ", "updated ",
                          "generated ", "created ", "copyright ", "maintained by "});
}

bool is_ornament(std::string_view line) {
  line = trimmed(line);
  return line.size() >= 3 && std::string_view("=-*_#~+").find(line[0]) != std::string::npos &&
         line.find_first_not_of(line[0]) == std::string::npos;
}

}  // namespace tabq::cli
