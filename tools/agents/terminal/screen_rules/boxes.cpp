// find_box(), with one function for each value of box.find that reads the screen.
#include "base/unicode/width.hpp"
#include "screen_rules.hpp"
#include "screen_text.hpp"

namespace tabq::agents {
namespace {

using Box = Profile::Box;

/// Returns a row's text, from `from` up to the column `end`.
std::string text_from(const term::Emulator& screen, term::Position from, int end = term::max_size.columns) {
  std::string text;
  for (; from.column < std::min(end, screen.size().columns); ++from.column) text += screen.cell(from).text;
  return text;
}

/// Whether the cell is of medium brightness: neither the near-white nor the near-black of ordinary text.
bool muted(const term::Cell& cell) {
  if (!cell.colour) return false;
  const auto rgb = *cell.colour;
  const auto light = (3 * (rgb >> 16 & 0xff) + 6 * (rgb >> 8 & 0xff) + (rgb & 0xff)) / 10;
  return light > 0x38 && light < 0xd0;
}

/// Whether no cell from `row` down is coloured or dim, as with NO_COLOR.
bool unstyled(const term::Emulator& screen, int row) {
  for (; row < screen.size().rows; ++row) {
    for (int column = 0; column < screen.size().columns; ++column) {
      if (const auto cell = screen.cell({row, column}); cell.colour || cell.dim) return false;
    }
  }
  return true;
}

/// What one row of a box shows to the right of its prompt.
enum class Content : std::uint8_t { nothing, placeholder, text };

Content content(const Box& box, const term::Emulator& screen, term::Position from,
                int end = term::max_size.columns) {
  // Themes give text all sorts of colours, so a colour alone does not make a placeholder.
  const bool worded = starts_with_any(text_from(screen, from, end), box.placeholder_words);
  if (worded && unstyled(screen, from.row)) return Content::placeholder;
  bool faint = false, under_cursor = false;
  for (term::Position place = from; place.column < std::min(end, screen.size().columns); ++place.column) {
    const auto cell = screen.cell(place);
    if (blank(cell.text)) continue;
    if (cell.dim || (worded && muted(cell))) {
      faint = true;
    } else if (cell.inverse && place == screen.cursor()) {
      under_cursor = true;  // An agent that draws its own cursor hides this letter's style.
    } else {
      return Content::text;
    }
  }
  return faint ? Content::placeholder : under_cursor ? Content::text : Content::nothing;
}

constexpr auto has_text = "the box has text that is neither dim nor one of box.placeholder_words";
constexpr auto not_at_prompt = "the cursor is not directly after the prompt";
constexpr auto nothing_follows = "the cursor is directly after the prompt, and no text follows";

ScreenVerdict no_box(const char* why) { return {.why = why}; }

/// Returns the column at which the input area ends: `place` itself if a gap follows it and the row has text
/// at its right edge, which is then a right-hand prompt such as zsh's RPROMPT. Otherwise the screen's width.
int right_prompt_start(const term::Emulator& screen, term::Position place) {
  constexpr int clearance = 2;
  const int columns = screen.size().columns;
  const bool clear = blank(text_from(screen, place, place.column + clearance));
  return clear && !blank(text_from(screen, {place.row, columns - 2})) ? place.column : columns;
}

/// Whether the row is a border of the box: it starts with box.rule. A long label in the border can leave only
/// the right end, so a row that ends with box.rule counts too, unless it is indented like a draft.
bool is_rule(const Box& box, const term::Emulator& screen, int row) {
  if (box.rule.empty()) return false;
  const auto text = screen.text(row);
  return text.starts_with(box.rule) ||
         (text.ends_with(box.rule) && !blank(screen.text(row, display_width(box.prompt))));
}

bool has_prompt(const Box& box, std::string_view row) {
  return row.starts_with(box.prompt) || starts_with_any(row, box.same_prompts);
}

/// Takes the last prompt as the box. Gemini CLI moves the cursor below its output when it loses the focus.
ScreenVerdict box_without_cursor(const Box& box, const term::Emulator& screen) {
  for (int row = screen.cursor().row - 1; row >= 0; --row) {
    const auto text = screen.text(row);
    if (!box.frame.empty() && text.starts_with(box.frame))
      return no_box("a box.frame is below the last prompt");
    if (!has_prompt(box, text) && !starts_with_any(text, box.other_prompts)) continue;
    const bool empty = has_prompt(box, text) &&
                       content(box, screen, {row, display_width(box.prompt)}) == Content::placeholder;
    return {.screen = empty ? Screen::empty : Screen::draft,
            .why = empty ? "the last prompt has its placeholder" : "the last prompt has no placeholder",
            .top = row,
            .cursorless = true};
  }
  return no_box("no row starts with box.prompt");
}

ScreenVerdict box_by_prompt(const Box& box, const term::Emulator& screen) {
  if (box.loses_cursor && screen.cursor().column == 0) return box_without_cursor(box, screen);
  const int width = display_width(box.prompt);
  const auto on_rule = [&](int row) { return is_rule(box, screen, row); };
  const auto ruled = [&](int row) { return box.rule.empty() || on_rule(row); };
  const auto inside = [&](int row) { return width > 0 ? blank(screen.text(row, width)) : !on_rule(row); };

  const term::Position cursor = screen.cursor();
  int first = cursor.row, end = cursor.row + 1;
  while (first > 0 && inside(width > 0 ? first : first - 1)) --first;
  while (!box.rule.empty() && end < screen.size().rows && inside(end)) ++end;
  if (cursor.column < width) return no_box("the cursor is left of where box.prompt would end");
  if (!ruled(end)) return no_box("no box.rule is below the cursor");

  const auto found = [&](Screen kind, const char* why) { return ScreenVerdict{kind, why, {}, first}; };
  const auto top = screen.text(first);
  if (!has_prompt(box, top)) {
    if (ruled(first - 1) && starts_with_any(top, box.other_prompts)) {
      return found(Screen::draft, "the box starts with one of box.other_prompts");
    }
    if (!box.scrolled.empty() && ruled(first) && contains(top, box.scrolled)) {
      return found(Screen::draft, "the upper rule has box.scrolled");
    }
    return no_box("the cursor does not follow a box.prompt");
  }
  if (!ruled(first - 1)) return no_box("no box.rule is above the prompt");
  for (int row = cursor.row + 1; row < end; ++row) {
    if (starts_with_any(screen.text(row), box.choice_marks)) {
      return {Screen::picker, "one of box.choice_marks is below the cursor"};
    }
  }

  const term::Position origin{first, width};
  const auto shown = content(box, screen, origin);
  if (cursor != origin) {
    // An empty box that does not have the cursor is behind a picker or dialog.
    return box.placeholder && shown == Content::placeholder && cursor.row != first
               ? no_box("the box does not have the cursor")
               : found(Screen::draft, not_at_prompt);
  }
  if (shown == Content::text) {
    auto draft = found(Screen::draft, has_text);
    draft.maybe_suggestion = !box.placeholder && end == first + 1 && width > 0 && unstyled(screen, first);
    return draft;
  }
  if (box.placeholder && shown == Content::nothing)
    return found(Screen::draft, "the box.placeholder is gone");
  for (int row = first + 1; row < end; ++row) {
    if (shown != Content::placeholder || content(box, screen, {row, width}) != shown) {
      return found(Screen::draft, "the box has more than one row");
    }
  }
  return found(Screen::empty, nothing_follows);
}

ScreenVerdict box_by_bar(const Box& box, const term::Emulator& screen) {
  const int width = display_width(box.prompt);
  const term::Position cursor = screen.cursor();
  int left = 0;
  while (left < cursor.column && blank(screen.cell({cursor.row, left}).text)) ++left;
  const auto starts = [&](int row, const std::string& mark) {
    return text_from(screen, {row, left}, left + display_width(mark)) == mark;
  };
  int first = cursor.row, end = cursor.row;
  while (starts(first - 1, box.prompt)) --first;
  while (starts(end, box.prompt)) ++end;
  if (end == cursor.row || cursor.column < left + width)
    return no_box("the cursor does not follow a box.prompt");
  if (!starts(end, box.rule)) return no_box("no box.rule ends the bar");

  // A side panel may share the rows.
  int right = left;
  while (!blank(screen.cell({end, right}).text)) ++right;
  const auto found = [&](Screen kind, const char* why) { return ScreenVerdict{kind, why, {}, first, right}; };
  const auto shown = [&](int row) { return content(box, screen, {row, left + width}, right); };
  const auto is_blank = [&](int row) { return blank(text_from(screen, {row, left + width}, right)); };
  // A picker can cover the top of the bar, and put its own cursor where the box would have it.
  if (cursor.row == first || !is_blank(first)) return no_box("the bar does not start with a blank row");
  if (cursor != term::Position{first + 1, left + width})
    return found(Screen::draft, "the cursor is not at the start");
  if (shown(cursor.row) == Content::text) {
    return found(Screen::draft, has_text);
  }
  int row = cursor.row + 1;
  // Skip the further rows of a wrapped placeholder, which have the same muted colour.
  while (shown(cursor.row) == Content::placeholder && row < end && muted(screen.cell({row, left + width})) &&
         !is_blank(row)) {
    ++row;
  }
  bool one_row = row + 1 < end && is_blank(row);
  while (++row < end) one_row &= !is_blank(row);
  return one_row
             ? found(Screen::empty, "the cursor is at the start of the box's one row, and no text follows")
             : found(Screen::draft, "the box has more than one row");
}

ScreenVerdict box_by_mark(const Box& box, const term::Emulator& screen) {
  if (!screen.prompt_mark()) return no_box("no OSC 133 B has marked the end of a prompt");
  const auto& [place, prompt] = *screen.prompt_mark();
  const auto found = [top = place.row](Screen kind, const char* why) {
    return ScreenVerdict{kind, why, {}, top};
  };
  if (screen.cursor() != place || screen.text(place.row, place.column) != prompt) {
    return found(Screen::draft, not_at_prompt);
  }
  const int end = box.right_prompt ? right_prompt_start(screen, place) : term::max_size.columns;
  bool text = content(box, screen, place, end) == Content::text;
  for (int row = place.row + 1; row < screen.size().rows && !text; ++row) {
    text = content(box, screen, {row, 0}) == Content::text;
  }
  return text ? found(Screen::draft, "text follows the cursor") : found(Screen::empty, nothing_follows);
}

}  // namespace

ScreenVerdict find_box(const Box& box, const term::Emulator& screen) {
  if (box.cursor_visible && !screen.modes().cursor_visible()) {
    return {.why = "the cursor is hidden, and box.cursor_visible is set"};
  }
  if (box.find == Box::Find::prompt) return box_by_prompt(box, screen);
  return box.find == Box::Find::bar ? box_by_bar(box, screen) : box_by_mark(box, screen);
}

}  // namespace tabq::agents
