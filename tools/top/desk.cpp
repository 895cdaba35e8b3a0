#include "desk.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "glyphs.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/tabs.hpp"
#include "words.hpp"

namespace tabq::cli::top {
namespace {

struct ActionKey {
  Verb verb;
  std::string_view key;
  std::string_view hint;
};

/// A key performs the first of its verbs that the status offers.
constexpr auto action_keys = std::to_array<ActionKey>({
    {Verb::retry, "r", "r retry"},
    {Verb::skip, "s", "s skip"},
    {Verb::go_on, " ", "Space go on"},
    {Verb::resume, " ", "Space resume"},
    {Verb::pause, " ", "Space pause"},
    {Verb::undo, "u", "u undo"},
});

/// If none is on offer, the key's first. Null for any other key.
const ActionKey* action_key(std::string_view key, const LiveTab& live) {
  const ActionKey* first = nullptr;
  for (const ActionKey& each : action_keys) {
    if (each.key != key) continue;
    if (live.offer(each.verb) != nullptr) return &each;
    if (first == nullptr) first = &each;
  }
  return first;
}

/// Returns what it did, as a sentence.
std::string perform(LiveTab& live, const Action& action) {
  const auto result = live.tab().act(action).value();
  live.items.expect(action.item);
  switch (action.verb) {
    case Verb::retry:
      return fmt::format("Item {} is queued again.", result);
    case Verb::skip:
      return fmt::format("Skipped item {}.", result);
    case Verb::now:
      return fmt::format("Item {} goes next.", result);
    case Verb::park:
      return fmt::format("Parked item {}.", result);
    case Verb::unpark:
      return fmt::format("Unparked item {}.", result);
    case Verb::remove:
      return fmt::format("Item {} is removed.{}", result,
                         live.tab().status().value().undoable > 0 ? " u brings it back." : "");
    case Verb::undo:
      return fmt::format("Brought back {}.", counted(result, "item"));
    case Verb::pause:
      return "Paused.";
    case Verb::resume:
      return "Resumed.";
    default:
      return "It goes on.";
  }
}

std::string merge_shown(LiveTab& live, const ItemList::Entry& first, const ItemList::Entry& second) {
  for (const auto* shown : {&first, &second}) {
    if (live.tab().item(shown->id).value().revision != shown->revision)
      throw Failure(Code::conflict, fmt::format("Item {} has changed meanwhile.", shown->id));
  }
  live.items.expect(first.id);
  return fmt::format("Merged into item {}.", live.tab().merge(std::array{first.id, second.id}).value());
}

}  // namespace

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
    const auto done = question->yes(*live);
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

std::string Desk::action_hints(const LiveTab& live) {
  std::string hints;
  for (const ActionKey& each : action_keys) {
    if (live.offer(each.verb) != nullptr && action_key(each.key, live) == &each)
      hints.append(each.hint).append("  ");
  }
  return hints;
}

/// Returns what it changed, or nothing.
std::string Desk::change(const Key& key, LiveTab& live) {
  const ActionKey* bound = action_key(key.name, live);
  return bound != nullptr ? perform(live, live.choose(bound->verb)) : change_item(key, live);
}

void Desk::ask(const LiveTab& live, const std::string& words, std::function<std::string(LiveTab&)> yes) {
  question_ = {live.name(), std::move(yes)};
  say(words + " y/n", Style::bold);
}

std::string Desk::change_item(const Key& key, LiveTab& live) {
  if (live.items.entry() == nullptr) return "";
  auto& tab = live.tab();
  const ItemList::Entry item = *live.items.entry();
  const auto cursor = live.items.cursor();
  const auto on_item = [&](Verb verb) {
    live.items.guard.check();
    return Action{verb, live.name(), item.id, item.revision};
  };
  const bool up = key.name == "K" || key.name == "shift-up";
  if (up || key.name == "J" || key.name == "shift-down") {
    if (up ? cursor == 0 : live.items.entry(1) == nullptr) return "";
    live.items.guard.check();
    tab.move(item.id, up ? cursor : cursor + 2).value();
    live.items.select(tab, cursor, item.id);
    return fmt::format("Item {} is at position {}.", item.id, live.items.cursor() + 1);
  }
  if (key.name == "n") {
    auto done = perform(live, on_item(Verb::now));
    live.items.select(tab, 0, item.id);
    return done;
  }
  if (key.name == "p") return perform(live, on_item(item.state == State::parked ? Verb::unpark : Verb::park));
  if (key.name == "e" || key.name == "enter") draft.emplace(live.name(), item.id);
  if (key.name == "d" || key.name == "delete") {
    ask(live, fmt::format("Remove item {}?", item.id),
        [action = on_item(Verb::remove)](LiveTab& from) { return perform(from, action); });
  }
  if (key.name == "m" && live.items.entry(1) != nullptr) {
    live.items.guard.check();
    ask(live, fmt::format("Merge items {} and {}?", item.id, live.items.entry(1)->id),
        [item, next = *live.items.entry(1)](LiveTab& in) { return merge_shown(in, item, next); });
  }
  return "";
}

std::optional<Id> Desk::type(const Key& key) {
  const bool blank = draft->id() == 0 && draft->editor.text().find_first_not_of(" \t\n") == std::string::npos;
  if (key.name == "esc" || key.name == "ctrl-c" || (key.name == "enter" && blank)) {
    if (draft->discard()) say("Dropped the text. u brings it back, as a parked item.");
    draft.reset();
    return {};
  }
  if (key.name != "enter") {
    draft->editor.press(key);
    return {};
  }
  after_conflict_.check();
  Id id = 0;
  try {
    id = draft->save();
  } catch (const Failure& failure) {
    if (failure.code() == Code::conflict) after_conflict_.arm(failure.what());
    throw;
  }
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
