#include "transcript.hpp"

#include "base/text/strings.hpp"
#include "tools/agents/terminal/screen_rules/screen_text.hpp"

namespace tabq::agents {
namespace {

constexpr std::size_t compared_tail_bytes = 48;

}  // namespace

LastEntry last_entry(const Profile::Transcript& marks, const term::Emulator& screen, int end) {
  LastEntry last;
  // The rows at the top belong to an entry whose mark has scrolled away.
  bool in_entry = true, marked = false, after_error_row = false;
  for (int row = 0; row < end; ++row) {
    const auto line = screen.text(row);
    std::string_view text = line;
    if (starts_with_any(trimmed(text), marks.ignore)) continue;
    if (starts_with_any(trimmed(text), marks.finished)) {
      last.finished = true;
      continue;
    }
    if (starts_with_any(text, marks.prompt)) {
      last = {};
      in_entry = false;
      marked = true;
    } else if (starts_with_any(text, marks.interrupted)) {
      last = {Signal::idle};
      in_entry = false;
      marked = true;
    } else if (starts_with_any(text, marks.error)) {
      // An error may take several entries.
      if (last.signal != Signal::error && marked) last.text.clear();
      last.signal = Signal::error;
      text.remove_prefix(std::min(text.find(' '), text.size()));
      in_entry = marked = true;
    } else if (const auto* mark = find_prefix(text, marks.reply)) {
      last = {};
      text.remove_prefix(mark->size());
      in_entry = marked = true;
    } else if (!text.starts_with("  ") && !(after_error_row && !blank(text))) {
      in_entry = false;
    }
    // Codex wraps an error with no indent.
    after_error_row = in_entry && last.signal == Signal::error && !blank(text);
    if (!in_entry) continue;
    // Join the rows of a wrapped paragraph. A blank row separates two paragraphs.
    last.text.append(trimmed(text)).append(blank(text) ? "\n" : " ");
  }
  std::string paragraphs;
  for (const auto paragraph : split(last.text, '\n')) {
    if (!blank(paragraph)) paragraphs.append(paragraphs.empty() ? "" : "\n\n").append(trimmed(paragraph));
  }
  return {last.signal, paragraphs, last.finished, marked};
}

bool shows_answer(const Profile::Transcript& marks, const term::Emulator& screen, int end,
                  std::string_view text) {
  std::string prompt;
  bool answered = false;
  for (int row = 0; row < end; ++row) {
    const auto line = screen.text(row);
    if (starts_with_any(line, marks.prompt)) {
      prompt.clear();
      answered = false;
    }
    answered |= starts_with_any(line, marks.reply) || starts_with_any(line, marks.error);
    if (!answered) prompt += line;
  }
  if (!answered) return false;
  const auto sent = without_spaces(std::string(text));
  return contains(without_spaces(prompt),
                  sent.substr(std::max(sent.size(), compared_tail_bytes) - compared_tail_bytes));
}

std::optional<std::string> dialog_message(const Strings& openings, std::string_view frame,
                                          const term::Emulator& screen) {
  constexpr std::string_view side = "│";
  if (openings.empty() || frame.empty()) return {};
  int end = screen.size().rows - 1;
  while (end > 0 && blank(screen.text(end))) --end;
  if (!screen.text(end).starts_with(frame)) return {};
  int row = end;
  while (row > 0 && screen.text(row - 1).starts_with(side)) --row;
  std::string message;
  for (; row < end; ++row) {
    const auto line = screen.text(row).substr(side.size());
    const auto inside = trimmed(std::string_view(line).substr(0, line.rfind(side)));
    if (inside.empty() && !message.empty()) break;
    message.append(message.empty() ? "" : " ").append(inside);
  }
  return starts_with_any(message, openings) ? std::optional(message) : std::nullopt;
}

}  // namespace tabq::agents
