#include "transcript.hpp"

#include "screen_text.hpp"

namespace tabq::runner {
namespace {

constexpr std::size_t compared_tail_bytes = 48;

}  // namespace

LastEntry last_entry(const Profile::Transcript& marks, const Emulator& screen, int end) {
  LastEntry last;
  // The rows at the top belong to an entry whose mark has scrolled away.
  bool open = true, headless = true;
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
    } else if (!text.starts_with("  ")) {
      open = false;
    }
    if (!open) continue;
    // The screen has wrapped the lines of a paragraph.
    last.text.append(blank(text) ? "\n" : trimmed(text)).append(blank(text) ? "\n" : " ");
  }
  std::string paragraphs;
  for (const auto paragraph : split(last.text, '\n')) {
    if (!blank(paragraph)) paragraphs.append(paragraphs.empty() ? "" : "\n\n").append(trimmed(paragraph));
  }
  return {last.signal, paragraphs, last.finished};
}

bool shows_answer(const Profile::Transcript& marks, const Emulator& screen, int end, std::string_view text) {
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
  const auto sent = unspaced(std::string(text));
  return contains(unspaced(prompt),
                  sent.substr(std::max(sent.size(), compared_tail_bytes) - compared_tail_bytes));
}

}  // namespace tabq::runner
