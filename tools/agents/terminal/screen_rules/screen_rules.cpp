#include "screen_rules.hpp"

#include <fmt/format.h>

#include <cctype>

#include "boxes.hpp"
#include "screen_text.hpp"
#include "tabq/text.hpp"

namespace tabq::agents {
namespace {

using Box = Profile::Box;

constexpr int echo_rows = 3;
constexpr int spinner_rows = 12;

ScreenVerdict find_box(const Box& box, const term::Emulator& screen) {
  if (box.cursor_visible && !screen.modes().cursor_visible()) {
    return {.why = "the cursor is hidden, and box.cursor_visible is set"};
  }
  if (box.find == Box::Find::prompt) return box_by_prompt(box, screen);
  return box.find == Box::Find::bar ? box_by_bar(box, screen) : box_by_mark(box, screen);
}

/// Lower-case ASCII with no spaces, so that words are found however a narrow screen wraps or frames them.
std::string squeezed(std::string_view text) {
  std::string kept;
  for (const char byte : text) {
    if (byte > ' ' && byte <= '~') kept += static_cast<char>(std::tolower(byte));
  }
  return kept;
}

/// With no box the queue holds in any case. The words only name the hold.
void name_by_footer(const Box& box, const term::Emulator& screen, ScreenVerdict& judgement) {
  std::string footer;
  std::size_t found = 0;
  bool choice = false;
  for (int row = screen.size().rows - 1; row >= 0 && found < box.footer_rows; --row) {
    const auto text = screen.text(row);
    footer.insert(0, text);
    choice |= starting(text, box.choice_marks) != nullptr;
    if (!squeezed(text).empty()) ++found;
  }
  const auto letters = squeezed(footer);
  const auto name = [&](const Strings& words, Screen verdict, std::string_view key) {
    const auto word = std::ranges::find_if(words, [&](const std::string& each) {
      const bool exact = each.starts_with(' ') || squeezed(each).empty();
      return exact ? contains(footer, each) : contains(letters, squeezed(each));
    });
    if (word == words.end()) return false;
    judgement.screen = verdict;
    judgement.why += fmt::format(", and the last rows have \"{}\" of {}", *word, key);
    return true;
  };
  if (name(box.dialog_words, Screen::dialog, "box.dialog_words")) return;
  if (name(box.picker_words, Screen::picker, "box.picker_words") || !choice) return;
  judgement.screen = Screen::picker;
  judgement.why += ", and one of the last rows starts with one of box.choice_marks";
}

void name_mode(const Box& box, const term::Emulator& screen, ScreenVerdict& judgement) {
  // What has taken the cursor from the box may lie anywhere.
  const int first = judgement.cursorless ? 0 : judgement.top;
  for (int row = first; row < screen.size().rows && !box.modes.empty(); ++row) {
    const auto text = screen.text(row, judgement.right);
    for (const auto& [sign, mode] : box.modes) {
      if (mode.empty() || !contains(text, sign)) continue;
      judgement.screen = Screen::unknown;
      judgement.why = fmt::format("\"{}\" of box.modes shows {}", sign, mode);
      judgement.mode = mode;
      return;
    }
  }
}

/// Only the first two columns count, as the agent's own words are indented further.
bool spins(const Box& box, const term::Emulator& screen, int top) {
  for (int row = std::max(top - spinner_rows, 0); row < top && !box.spinner.empty(); ++row) {
    const auto start = screen.text(row, 2);
    if (!blank(start) && contains(box.spinner, trimmed(start))) return true;
  }
  return false;
}

/// The first row, and the indented ones below it that have its background.
std::string box_text(const term::Emulator& screen, int top) {
  const auto ground = [&](int row) { return screen.grid().rows()[row].at(0).pen.background; };
  auto text = screen.text(top);
  for (int row = top + 1;
       row < screen.size().rows && blank(screen.text(row, 2)) && ground(row) == ground(top); ++row) {
    text += screen.text(row);
  }
  return text;
}

}  // namespace

ScreenVerdict classify_screen(const Box& box, const term::Emulator& screen) {
  if (box.find == Box::Find::keys) return {.why = "box.find is \"keys\", which reads no screen"};
  if (screen.modes().in_frame()) return {.why = "the agent has not finished drawing"};
  auto judgement = find_box(box, screen);
  // With no cursor to go by, a prompt in the transcript can pass for a draft.
  const bool doubtful = judgement.screen == Screen::draft && judgement.cursorless;
  if (judgement.screen == Screen::unknown || doubtful) name_by_footer(box, screen, judgement);
  if (judgement.screen == Screen::empty) name_mode(box, screen, judgement);
  judgement.busy = spins(box, screen, judgement.top);
  return judgement;
}

std::string text_before_cursor(const Box& box, const term::Emulator& screen, const ScreenVerdict& seen,
                               bool whole_row) {
  if (seen.cursorless) return box_text(screen, seen.top);
  const term::Position cursor = screen.cursor();
  // With no rule to find the box, the rows above may be what was already submitted.
  const int rows = box.find == Box::Find::keys ? 1 : echo_rows;
  std::string text;
  for (int row = cursor.row - rows + 1; row < cursor.row; ++row) text += screen.text(row, seen.right);
  if (whole_row) return text + screen.text(cursor.row, seen.right);
  // The cursor stays on the last character in the last column, and in a shell's vi mode. A suggestion there
  // would have a style of its own.
  const auto under = screen.cell(cursor), left = screen.cell({cursor.row, std::max(cursor.column - 1, 0)});
  const bool on_last = cursor.column == screen.size().columns - 1 ||
                       (box.find == Box::Find::mark && under.dim == left.dim && under.colour == left.colour);
  return text + screen.text(cursor.row, cursor.column + (on_last ? 1 : 0));
}

std::string explain(const Profile& profile, const ScreenVerdict& judgement, const term::Emulator& screen) {
  const auto [row, column] = screen.cursor();
  return printable(fmt::format("{}, by the profile {}: {}.\nThe cursor is {} at row {}, column {} of {}x{}.",
                               name(judgement.screen), profile.name, judgement.why,
                               screen.modes().cursor_visible() ? "shown" : "hidden", row + 1, column + 1,
                               screen.size().columns, screen.size().rows),
                   true);
}

}  // namespace tabq::agents
