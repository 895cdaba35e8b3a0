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
  bool open = true, headless = true, after_error_row = false;
  for (int row = 0; row < end; ++row) {
    const auto line = screen.text(row);
    std::string_view text = line;
    if (starting(trimmed(text), marks.ignore) != nullptr) continue;
    if (starting(trimmed(text), marks.finished) != nullptr) {
      last.finished = true;
      continue;
    }
    if (starting(text, marks.prompt) != nullptr) {
      last = {};
      open = headless = false;
    } else if (starting(text, marks.interrupted) != nullptr) {
      last = {Signal::idle};
      open = headless = false;
    } else if (starting(text, marks.error) != nullptr) {
      // An error may take several entries.
      if (last.signal != Signal::error && !headless) last.text.clear();
      last.signal = Signal::error;
      text.remove_prefix(std::min(text.find(' '), text.size()));
      open = true;
      headless = false;
    } else if (const auto* mark = starting(text, marks.reply)) {
      last = {};
      text.remove_prefix(mark->size());
      open = true;
      headless = false;
    } else if (!text.starts_with("  ") && !(after_error_row && !blank(text))) {
      open = false;
    }
    // Codex wraps an error with no indent.
    after_error_row = open && last.signal == Signal::error && !blank(text);
    if (!open) continue;
    // The screen has wrapped the lines of a paragraph.
    last.text.append(blank(text) ? "\n" : trimmed(text)).append(blank(text) ? "\n" : " ");
  }
  std::string paragraphs;
  for (const auto paragraph : split(last.text, '\n')) {
    if (!blank(paragraph)) paragraphs.append(paragraphs.empty() ? "" : "\n\n").append(trimmed(paragraph));
  }
  return {last.signal, paragraphs, last.finished, !headless};
}

bool shows_answer(const Profile::Transcript& marks, const term::Emulator& screen, int end,
                  std::string_view text) {
  std::string prompt;
  bool answered = false;
  for (int row = 0; row < end; ++row) {
    const auto line = screen.text(row);
    if (starting(line, marks.prompt) != nullptr) {
      prompt.clear();
      answered = false;
    }
    answered |= starting(line, marks.reply) != nullptr || starting(line, marks.error) != nullptr;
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
  return starting(message, openings) == nullptr ? std::nullopt : std::optional(message);
}

}  // namespace tabq::agents
