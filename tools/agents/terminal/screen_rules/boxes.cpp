#include "boxes.hpp"

#include "screen_text.hpp"

namespace tabq::agents {
namespace {

using Box = Profile::Box;

int width_of(std::string_view text) {
  return static_cast<int>(std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; }));
}

/// Neither of the colours that plain text has on a dark or a light ground.
bool muted(const term::Cell& cell) {
  if (!cell.colour) return false;
  const auto rgb = *cell.colour;
  const auto light = (3 * (rgb >> 16 & 0xff) + 6 * (rgb >> 8 & 0xff) + (rgb & 0xff)) / 10;
  return light > 0x38 && light < 0xd0;
}

/// No cell from `row` down has a colour or is dim, as with NO_COLOR.
bool unstyled(const term::Emulator& screen, int row) {
  for (; row < screen.size().rows; ++row) {
    for (int column = 0; column < screen.size().columns; ++column) {
      if (const auto cell = screen.cell({row, column}); cell.colour || cell.dim) return false;
    }
  }
  return true;
}

/// One row of a box, right of its prompt.
enum class Content : std::uint8_t { nothing, placeholder, text };

Content content(const Box& box, const term::Emulator& screen, term::Position from,
                int end = term::max_size.columns) {
  // Themes give text all sorts of colours, so a colour alone does not make a placeholder.
  const bool worded = starting(text_from(screen, from, end), box.placeholder_words) != nullptr;
  if (worded && unstyled(screen, from.row)) return Content::placeholder;
  bool faint = false, under_cursor = false;
  for (term::Position place = from; place.column < std::min(end, screen.size().columns); ++place.column) {
    const auto cell = screen.cell(place);
    if (blank(cell.text)) continue;
    if (cell.dim || (worded && muted(cell))) {
      faint = true;
    } else if (cell.inverse && place == screen.cursor()) {
      under_cursor = true;  // An agent that draws its own cursor takes the style from that letter.
    } else {
      return Content::text;
    }
  }
  return faint ? Content::placeholder : under_cursor ? Content::text : Content::nothing;
}

ScreenVerdict no_box(const char* why) { return {.why = why}; }

/// Where a prompt begins that stands at the right edge of `row`, well clear of `column`.
int right_prompt_start(const term::Emulator& screen, term::Position place) {
  constexpr int clearance = 2;
  const int columns = screen.size().columns;
  const bool clear = blank(text_from(screen, place, place.column + clearance));
  return clear && !blank(text_from(screen, {place.row, columns - 2})) ? place.column : columns;
}

/// A long name in a rule can leave only the rule's right end. An indented row would be a draft's.
bool is_rule(const Box& box, const term::Emulator& screen, int row) {
  if (box.rule.empty()) return false;
  const auto text = screen.text(row);
  return text.starts_with(box.rule) ||
         (text.ends_with(box.rule) && !blank(screen.text(row, width_of(box.prompt))));
}

bool has_prompt(const Box& box, std::string_view row) {
  return row.starts_with(box.prompt) || starting(row, box.same_prompts) != nullptr;
}

/// In a terminal that has lost the focus, the cursor stands below all that is drawn.
ScreenVerdict box_without_cursor(const Box& box, const term::Emulator& screen) {
  for (int row = screen.cursor().row - 1; row >= 0; --row) {
    const auto text = screen.text(row);
    if (!box.frame.empty() && text.starts_with(box.frame))
      return no_box("a box.frame is below the last prompt");
    if (!has_prompt(box, text) && starting(text, box.other_prompts) == nullptr) continue;
    if (has_prompt(box, text) && content(box, screen, {row, width_of(box.prompt)}) == Content::placeholder) {
      return {.screen = Screen::empty,
              .why = "the last prompt has its placeholder",
              .top = row,
              .cursorless = true};
    }
    return {
        .screen = Screen::draft, .why = "the last prompt has no placeholder", .top = row, .cursorless = true};
  }
  return no_box("no row starts with box.prompt");
}

}  // namespace

ScreenVerdict box_by_prompt(const Box& box, const term::Emulator& screen) {
  if (box.loses_cursor && screen.cursor().column == 0) return box_without_cursor(box, screen);
  const int width = width_of(box.prompt);
  const auto on_rule = [&](int row) { return is_rule(box, screen, row); };
  const auto ruled = [&](int row) { return box.rule.empty() || on_rule(row); };
  const auto inside = [&](int row) { return width > 0 ? blank(screen.text(row, width)) : !on_rule(row); };

  const term::Position cursor = screen.cursor();
  int first = cursor.row, end = cursor.row + 1;
  while (first > 0 && inside(width > 0 ? first : first - 1)) --first;
  while (!box.rule.empty() && end < screen.size().rows && inside(end)) ++end;
  if (cursor.column < width) return no_box("the cursor is left of where box.prompt would end");
  if (!ruled(end)) return no_box("no box.rule is below the cursor");

  const auto found = [&](Screen verdict, const char* why) { return ScreenVerdict{verdict, why, {}, first}; };
  const auto top = screen.text(first);
  if (!has_prompt(box, top)) {
    if (ruled(first - 1) && starting(top, box.other_prompts) != nullptr) {
      return found(Screen::draft, "the box starts with one of box.other_prompts");
    }
    if (!box.scrolled.empty() && ruled(first) && contains(top, box.scrolled)) {
      return found(Screen::draft, "the upper rule has box.scrolled");
    }
    return no_box("the cursor does not follow a box.prompt");
  }
  if (!ruled(first - 1)) return no_box("no box.rule is above the prompt");
  for (int row = cursor.row + 1; row < end; ++row) {
    if (starting(screen.text(row), box.choice_marks) != nullptr) {
      return {Screen::picker, "one of box.choice_marks is below the cursor"};
    }
  }

  const term::Position origin{first, width};
  const auto shown = content(box, screen, origin);
  if (cursor != origin) {
    // An empty box that has lost the cursor lies behind something else.
    return box.placeholder && shown == Content::placeholder && cursor.row != first
               ? no_box("the box does not have the cursor")
               : found(Screen::draft, "the cursor is not directly after the prompt");
  }
  if (shown == Content::text) {
    auto draft =
        found(Screen::draft, "the box has text that is neither dim nor one of box.placeholder_words");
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
  return found(Screen::empty, "the cursor is directly after the prompt, and no text follows");
}

ScreenVerdict box_by_bar(const Box& box, const term::Emulator& screen) {
  const int width = width_of(box.prompt);
  const term::Position cursor = screen.cursor();
  int left = 0;
  while (left < cursor.column && blank(screen.cell({cursor.row, left}).text)) ++left;
  const auto starts = [&](int row, const std::string& mark) {
    return text_from(screen, {row, left}, left + width_of(mark)) == mark;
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
  const auto found = [&](Screen verdict, const char* why) {
    return ScreenVerdict{verdict, why, {}, first, right};
  };
  const auto shown = [&](int row) { return content(box, screen, {row, left + width}, right); };
  const auto is_blank = [&](int row) { return blank(text_from(screen, {row, left + width}, right)); };
  // A picker can lie over the box with its own cursor, and cut the bar off at the same time.
  if (cursor.row == first || !is_blank(first)) return no_box("the bar does not start with a blank row");
  if (cursor != term::Position{first + 1, left + width})
    return found(Screen::draft, "the cursor is not at the start");
  if (shown(cursor.row) == Content::text) {
    return found(Screen::draft, "the box has text that is neither dim nor one of box.placeholder_words");
  }
  int row = cursor.row + 1;
  // A placeholder may wrap, and has its colour there too.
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
  const auto found = [top = place.row](Screen verdict, const char* why) {
    return ScreenVerdict{verdict, why, {}, top};
  };
  if (screen.cursor() != place || screen.text(place.row, place.column) != prompt) {
    return found(Screen::draft, "the cursor is not directly after the prompt");
  }
  const int end = box.right_prompt ? right_prompt_start(screen, place) : term::max_size.columns;
  bool text = content(box, screen, place, end) == Content::text;
  for (int row = place.row + 1; row < screen.size().rows && !text; ++row) {
    text = content(box, screen, {row, 0}) == Content::text;
  }
  return text ? found(Screen::draft, "text follows the cursor")
              : found(Screen::empty, "the cursor is directly after the prompt, and no text follows");
}

}  // namespace tabq::agents
