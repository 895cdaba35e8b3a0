#include "screen_rules.hpp"

#include <fmt/format.h>

#include <cctype>

#include "screen_text.hpp"
#include "tabq/text.hpp"

namespace tabq::agents {
namespace {

using Box = Profile::Box;

constexpr int echo_rows = 3;
constexpr int spinner_rows = 12;

/// Keeps only printable ASCII, in lower case and without spaces, so that words are found however a narrow
/// screen wraps or frames them.
std::string squeezed(std::string_view text) {
  std::string kept;
  for (const char byte : text) {
    if (byte > ' ' && byte <= '~') kept += static_cast<char>(std::tolower(byte));
  }
  return kept;
}

/// Recognizes a dialog or a picker by the words in the last rows. With no box nothing is sent in any case, so
/// this only makes the hold's reason more precise.
void classify_by_footer(const Box& box, const term::Emulator& screen, ScreenVerdict& verdict) {
  std::string footer;
  std::size_t found = 0;
  bool choice = false;
  for (int row = screen.size().rows - 1; row >= 0 && found < box.footer_rows; --row) {
    const auto text = screen.text(row);
    footer.insert(0, text);
    choice |= starts_with_any(text, box.choice_marks);
    if (!squeezed(text).empty()) ++found;
  }
  const auto letters = squeezed(footer);
  const auto name = [&](const Strings& words, Screen kind, std::string_view key) {
    const auto word = std::ranges::find_if(words, [&](const std::string& each) {
      const bool exact = each.starts_with(' ') || squeezed(each).empty();
      return exact ? contains(footer, each) : contains(letters, squeezed(each));
    });
    if (word == words.end()) return false;
    verdict.screen = kind;
    verdict.why += fmt::format(", and the last rows have \"{}\" of {}", *word, key);
    return true;
  };
  if (name(box.dialog_words, Screen::dialog, "box.dialog_words")) return;
  if (name(box.picker_words, Screen::picker, "box.picker_words") || !choice) return;
  verdict.screen = Screen::picker;
  verdict.why += ", and one of the last rows starts with one of box.choice_marks";
}

/// Whether a spinner shows above the row `top`. Only two columns are read, as replies are indented further.
bool shows_spinner(const Box& box, const term::Emulator& screen, int top) {
  for (int row = std::max(top - spinner_rows, 0); row < top && !box.spinner.empty(); ++row) {
    const auto start = screen.text(row, 2);
    if (!blank(start) && contains(box.spinner, trimmed(start))) return true;
  }
  return false;
}

/// Returns the row `top`, joined with the indented rows below it that have the same background.
std::string box_text(const term::Emulator& screen, int top) {
  const auto background = [&](int row) { return screen.grid().rows()[row].at(0).pen.background; };
  auto text = screen.text(top);
  for (int row = top + 1;
       row < screen.size().rows && blank(screen.text(row, 2)) && background(row) == background(top); ++row) {
    text += screen.text(row);
  }
  return text;
}

}  // namespace

ScreenVerdict classify_screen(const Box& box, const term::Emulator& screen) {
  if (box.find == Box::Find::keys) return {.why = "box.find is \"keys\", which reads no screen"};
  if (screen.modes().in_synchronized_update()) return {.why = "the agent has not finished drawing"};
  auto verdict = find_box(box, screen);
  // Without the cursor, an old prompt in the transcript can be mistaken for a draft.
  const bool doubtful = verdict.screen == Screen::draft && verdict.cursorless;
  if (verdict.screen == Screen::unknown || doubtful) classify_by_footer(box, screen, verdict);
  // If the box has lost the cursor, whatever took it may be anywhere on the screen.
  const int top = verdict.cursorless ? 0 : verdict.top;
  if (const auto* mode =
          verdict.screen == Screen::empty ? find_mode(box, screen, top, verdict.right) : nullptr) {
    verdict.screen = Screen::unknown;
    verdict.why = fmt::format("\"{}\" of box.modes shows {}", mode->first, mode->second);
    verdict.mode = mode->second;
  }
  verdict.busy = shows_spinner(box, screen, verdict.top);
  return verdict;
}

const StringMap::value_type* find_mode(const Box& box, const term::Emulator& screen, int top, int right) {
  for (int row = top; row < screen.size().rows && !box.modes.empty(); ++row) {
    const auto text = screen.text(row, right);
    for (const auto& mode : box.modes) {
      if (!mode.second.empty() && contains(text, mode.first)) return &mode;
    }
  }
  return nullptr;
}

std::string text_before_cursor(const Box& box, const term::Emulator& screen, const ScreenVerdict& seen,
                               bool whole_row) {
  if (seen.cursorless) return box_text(screen, seen.top);
  const term::Position cursor = screen.cursor();
  // With box.find = "keys" the box's top is unknown, and the rows above may be text already submitted.
  const int rows = box.find == Box::Find::keys ? 1 : echo_rows;
  std::string text;
  for (int row = cursor.row - rows + 1; row < cursor.row; ++row) text += screen.text(row, seen.right);
  if (whole_row) return text + screen.text(cursor.row, seen.right);
  // In the last column, and in a shell's vi mode, the cursor is on the last character and not after it. A
  // shell's suggestion under the cursor is told apart by its different style.
  const auto under = screen.cell(cursor), left = screen.cell({cursor.row, std::max(cursor.column - 1, 0)});
  const bool on_last = cursor.column == screen.size().columns - 1 ||
                       (box.find == Box::Find::mark && under.dim == left.dim && under.colour == left.colour);
  return text + screen.text(cursor.row, cursor.column + (on_last ? 1 : 0));
}

std::string explain(const Profile& profile, const ScreenVerdict& verdict, const term::Emulator& screen) {
  const auto [row, column] = screen.cursor();
  return printable(fmt::format("{}, by the profile {}: {}.\nThe cursor is {} at row {}, column {} of {}x{}.",
                               name(verdict.screen), profile.name, verdict.why,
                               screen.modes().cursor_visible() ? "shown" : "hidden", row + 1, column + 1,
                               screen.size().columns, screen.size().rows),
                   true);
}

}  // namespace tabq::agents
