// tabq top: the tabs above, and the chosen one's hold and items below.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>

#include "attach.hpp"
#include "board.hpp"
#include "desk.hpp"
#include "events.hpp"
#include "glyphs.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/start_agent.hpp"
#include "tools/cli_common/tabs.hpp"
#include "views.hpp"
#include "words.hpp"

namespace tabq::cli::top {
namespace {

constexpr std::string_view key_help = R"(↑ ↓  k j     Choose; PgUp, PgDn, Home and End too
Tab  ← →     Go between the tabs and the items
a            Add an item
e            Edit the item
K J          Move it up or down
d            Remove it
m            Merge it with the next
p            Park or unpark it
n            Send it now
u            Undo the last removal
Space        Pause or resume the tab, or go on after a bad turn
r  s         Retry or skip its stopped item
A  S         Attach to its agent, or start its last one
q            Quit)";

/// Wraps `text` into the first rows of `area`, at most `most` of them.
void draw_paragraph(Display& display, Rows& area, std::string_view text, Style style, int most) {
  for (; !text.empty() && most > 0 && area.count > 0; --most) {
    const auto line = text.substr(0, most > 1 ? first_row(text, display.columns() - 3) : text.size());
    display.put(area.take_top(1).top, 3, line.substr(0, line.find('\n')), style);
    text.remove_prefix(line.size());
  }
}

/// Draws the last lines of what went wrong, in at most `most` rows of `area`.
void draw_excerpt(Display& display, Rows& area, const Status& status, int most) {
  if (status.excerpt.empty() || most < 3) return;
  std::vector<std::string> lines;
  boost::split(lines, status.excerpt, [](char byte) { return byte == '\n'; });
  for (auto line = lines.end() - std::min<std::ptrdiff_t>(std::ssize(lines), most - 1); line != lines.end();
       ++line)
    display.put(area.take_top(1).top, 5, *line);
  display.put(area.take_top(1).top, 3, hint("why", status.tab, "--full") + " prints all of it.", Style::dim);
}

class Top {
 public:
  explicit Top(const Args& args) : args_(args) {
    if (args.has(tab_option)) board_.select(open_tab(args).name());
  }

  void run() {
    catch_up();
    for (bool changed = true; !done_; changed = catch_up() || changed) {
      if (changed) draw();
      const auto keys = events_.wait(board_.fds(), board_.patience());
      for (const auto& key : keys) {
        if (key.name == "hangup") return desk_.draft ? desk_.draft->rescue() : void();
        if (key.name == "resize" || key.name == "ctrl-l") display_.distrust();
        if (key.name == "resize" || done_) continue;
        // The first key means what the person saw. The rest mean what the keys before have made of it.
        if (&key != keys.data() && !desk_.draft) catch_up();
        desk_.guarded([&] { press(key); });
      }
      changed = !keys.empty();
    }
  }

 private:
  bool catch_up() {
    const bool changed = board_.refresh();
    if (auto* live = board_.selected()) live->follow_items();
    return changed;
  }

  void press(const Key& key) {
    auto* live = board_.selected();
    const auto& name = key.name;
    if (std::exchange(helping_, false) || desk_.answer(key, live)) return;
    if (name == "ctrl-z") {
      display_.lend([] { kill(0, SIGTSTP); });
    } else if (desk_.draft) {
      const auto saved = desk_.type(key);
      if (saved && live != nullptr) live->items.expect(*saved);
    } else if (name == "q" || name == "ctrl-c") {
      done_ = true;
    } else if (name == "?") {
      helping_ = true;
    } else if (name == "a" || name == "paste") {
      desk_.draft.emplace(live != nullptr ? live->name() : open_or_create_tab(args_).name());
      if (name == "paste") desk_.type(key);
    } else if (live != nullptr) {
      press_on(key, *live);
    }
  }

  void press_on(const Key& key, LiveTab& live) {
    const auto& name = key.name;
    if (name == "tab" || name == "shift-tab") {
      in_items_ = !in_items_;
    } else if (name == "right" || name == "l" || (name == "enter" && !in_items_)) {
      in_items_ = true;
    } else if (name == "left" || name == "h" || name == "esc") {
      in_items_ = false;
    } else if (name == "A") {
      display_.lend([&] { desk_.say(attach(live.name()), Style::red); });
    } else if (name == "S") {
      start_agent(live.choose(Verb::start).tab, Environment::callers);
      desk_.say("Started the agent.");
    } else if (!(in_items_ ? live.items.scroll(live.tab(), name) : board_.scroll(name))) {
      desk_.act(key, live);
    }
  }

  std::string hints() {
    if (desk_.draft) return std::string(Desk::draft_hints);
    const auto* live = board_.selected();
    if (live == nullptr) return "? keys  q quit  a add";
    return fmt::format("? keys  q quit  {}{}  a add  e edit  d remove  n now", Desk::action_hints(*live),
                       live->offer(Verb::start) != nullptr ? "S start" : "A attach");
  }

  void draw() {
    auto area = display_.begin();
    desk_.draw_footer(display_, area, hints());
    if (area.count > 8) draw_title(area.take_top(1).top);
    if (desk_.draft) draw_draft(area);
    if (helping_) {
      area.take_top(area.count > 15 ? 1 : 0);
      draw_paragraph(display_, area, key_help, Style::plain, area.count);
    } else if (auto* live = board_.selected()) {
      const int tab_rows = std::min(static_cast<int>(board_.size()), std::max(area.count / 3, 1));
      if (area.count > 4) board_.draw(display_, area.take_top(tab_rows + 1), !in_items_ && !desk_.draft);
      draw_tab(area, *live);
    } else {
      area.take_top(1);
      draw_paragraph(display_, area, "No tabs. tabq run makes one, and so does adding an item.", Style::plain,
                     3);
    }
    display_.show();
  }

  void draw_title(int row) {
    int column = display_.put(row, 1, "tabq", Style::bold);
    column = display_.put(row, column + 2, counted(board_.size(), "tab"));
    if (const auto count = board_.needing_person(); count > 0) {
      column = display_.put(row, column, ", ");
      display_.put(row, column, fmt::format("{} {} you", count, count == 1 ? "needs" : "need"), Style::red);
    }
  }

  void draw_draft(Rows& area) {
    auto& draft = *desk_.draft;
    const int height = draft.editor.height(display_, std::max(area.count / 2, 1));
    draft.editor.draw(display_, area.take_bottom(height), true);
    if (area.count == 0) return;
    const int row = area.take_bottom(1).top;
    const auto what = draft.id() == 0 ? "New item" : fmt::format("Item {}", draft.id());
    display_.rule(row);
    display_.put(row, 2, fmt::format(" {} in {} ", what, draft.tab().name()), Style::bold);
  }

  void draw_tab(Rows area, LiveTab& live) {
    const bool roomy = area.count > 10;
    area.take_top(roomy ? 1 : 0);
    Desk::draw_heading(display_, area, live.name(), live);
    if (area.count > 4 || live.error()) {
      const auto& status = live.status();
      const int most = roomy ? 2 : 1;
      draw_paragraph(display_, area, live.error() ? live.error()->message : status.reason, Style::plain,
                     most);
      draw_excerpt(display_, area, status, (area.count - most) / 2);
      draw_paragraph(display_, area, status.fix, Style::dim, most);
      if (status.hold != Hold::paused) draw_paragraph(display_, area, status.notice, Style::yellow, 1);
      area.take_top(roomy ? 1 : 0);
    }
    Desk::draw_items(display_, area, live, in_items_ && !desk_.draft);
  }

  const Args& args_;
  Events events_;
  Display display_{"top"};
  Board board_;
  Desk desk_;
  bool in_items_ = false;
  bool helping_ = false;
  bool done_ = false;
};

}  // namespace

Exit top(const Args& args) {
  Top(args).run();
  return Exit::done;
}

}  // namespace tabq::cli::top
