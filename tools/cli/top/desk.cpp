#include "cli/top/desk.hpp"

#include <fmt/format.h>

#include <array>

#include "cli/tabs.hpp"
#include "cli/top/glyphs.hpp"
#include "cli/top/words.hpp"

namespace tabq::cli::top {

void Desk::guarded(const std::function<void()>& action) {
  message_ = {};
  try {
    action();
  } catch (const Failure& failure) {
    say(failure.what(), Style::red);
  }
}

bool Desk::answer(const Key& key, LiveTab* live) {
  const auto question = std::exchange(question_, {});
  if (question && (key.name == "y" || key.name == "Y") && live != nullptr && live->name() == question->tab) {
    const auto done = question->yes(live->tab());
    commit(live->tab());
    say(done);
  }
  return question.has_value();
}

void Desk::act(const Key& key, LiveTab& live) {
  const auto done = change(key, live);
  if (done.empty()) return;
  commit(live.tab());
  say(done);
}

/// Returns what it changed, or nothing.
std::string Desk::change(const Key& key, LiveTab& live) {
  auto& tab = live.tab();
  if (key.name == "r") return fmt::format("Item {} is queued again.", tab.retry().value());
  if (key.name == "s") return fmt::format("Skipped item {}.", tab.skip().value());
  if (key.name != " ") return change_item(key, live);
  const auto& status = live.status();
  const bool resume = status.paused || status.hold == Hold::bad_turn || status.hold == Hold::question;
  (resume ? tab.resume() : tab.pause()).value();
  return resume ? "Resumed." : "Paused.";
}

std::string Desk::change_item(const Key& key, LiveTab& live) {
  if (live.items.entry() == nullptr) return "";
  auto& tab = live.tab();
  const Id id = live.items.entry()->id;
  const auto cursor = live.items.cursor();
  const auto ask = [&](const std::string& words, std::function<std::string(Tab&)> yes) {
    question_ = {live.name(), std::move(yes)};
    say(words + " y/n", Style::bold);
  };
  const bool up = key.name == "K" || key.name == "shift-up";
  if (up || key.name == "J" || key.name == "shift-down") {
    if (up ? cursor == 0 : live.items.entry(1) == nullptr) return "";
    tab.move(id, up ? cursor : cursor + 2).value();
    live.items.select(tab, cursor, id);
    return fmt::format("Item {} is at position {}.", id, live.items.cursor() + 1);
  }
  if (key.name == "n") {
    tab.now(id).value();
    live.items.select(tab, 0, id);
    return fmt::format("Item {} goes next.", id);
  }
  if (key.name == "p") {
    const bool parked = live.items.entry()->state == State::parked;
    (parked ? tab.unpark(id) : tab.park(id)).value();
    return fmt::format("{} item {}.", parked ? "Unparked" : "Parked", id);
  }
  if (key.name == "e" || key.name == "enter") draft.emplace(live.name(), id);
  if (key.name == "d" || key.name == "delete") {
    ask(fmt::format("Remove item {}?", id), [id](Tab& from) {
      return fmt::format("Item {} {}.", id, from.remove({&id, 1}).value() > 0 ? "is removed" : "had gone");
    });
  }
  if (key.name == "m" && live.items.entry(1) != nullptr) {
    const std::array ids{id, live.items.entry(1)->id};
    ask(fmt::format("Merge items {} and {}?", ids[0], ids[1]),
        [ids](Tab& in) { return fmt::format("Merged into item {}.", in.merge(ids).value()); });
  }
  return "";
}

std::optional<Id> Desk::type(const Key& key) {
  const bool blank = draft->id() == 0 && draft->editor.text().find_first_not_of(" \t\n") == std::string::npos;
  if (key.name == "esc" || key.name == "ctrl-c" || (key.name == "enter" && blank)) {
    draft.reset();
    return {};
  }
  if (key.name != "enter") {
    draft->editor.press(key);
    return {};
  }
  const Id id = draft->save();
  try {
    commit(draft->tab());
  } catch (const Failure& failure) {
    // After any other failure the text is in the tab, and must not be saved twice.
    if (failure.code() != Code::lost && failure.code() != Code::not_found) draft.reset();
    throw;
  }
  say(fmt::format("{} item {}.", draft->id() == 0 ? "Queued" : "Saved", id));
  draft.reset();
  return id;
}

void Desk::draw_footer(Display& display, Rows& area, std::string_view hints) const {
  if (area.count < 2) return;
  if (message_.text.empty()) {
    display.put(area.take_bottom(1).top, 1, hints, Style::dim);
    return;
  }
  const std::string_view text = message_.text;
  const auto first = area.count > 4 ? first_row(text, display.columns() - 1) : text.size();
  const auto rows = area.take_bottom(first < text.size() ? 2 : 1);
  display.put(rows.top, 1, text.substr(0, first), message_.style);
  display.put(rows.top + 1, 1, text.substr(first), message_.style);
}

void Desk::draw_heading(Display& display, Rows& area, std::string_view title, const LiveTab& live) {
  if (area.count < 2) return;
  const int row = area.take_top(1).top;
  const auto& status = live.status();
  std::string rest = status.hold ? " for " + age(status) : "";
  if (!timer(status).empty()) rest += ", " + timer(status);
  if (status.paused && status.hold != Hold::paused) rest += ", and paused";

  display.rule(row);
  int column = display.put(row, 2, fmt::format(" {}", title), Style::bold, display.columns() * 2 / 3);
  column = display.put(row, display.put(row, column, ": "), live.hold().text, live.hold().style);
  column = display.put(row, column, rest + ' ');
  const auto place = fmt::format(" {} of {} ", live.items.cursor() + 1, status.items);
  const int start = display.columns() - columns_of(place) - 2;
  if (status.items > 0 && start > column) display.put(row, start, place, Style::dim);
}

void Desk::draw_items(Display& display, Rows area, LiveTab& live, bool focused) {
  if (live.error()) return;
  try {
    live.items.draw(display, live.tab(), area, focused);
  } catch (const Failure& failure) {
    display.put(area.top, 3, failure.what(), Style::red);
  }
}

}  // namespace tabq::cli::top
