// `tabq top`: a list of the tabs above, and the selected tab's hold and items below.
#include <algorithm>

#include "base/os/proc.hpp"
#include "base/os/process.hpp"
#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "glyphs.hpp"
#include "input.hpp"
#include "queue_editor.hpp"
#include "tab_list.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/start_agent.hpp"
#include "tools/cli_common/tabs.hpp"
#include "tools/cli_common/workers.hpp"
#include "views.hpp"

namespace tabq::top {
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
r  s         Retry or skip a stopped or set-aside item
A  S         Attach to its agent, or start its last one
q            Quit)";

/// Wraps `text` into the first rows of `area`, at most `most` of them.
void draw_paragraph(Display& display, RowRange& area, std::string_view text, Style style, int most) {
  for (; !text.empty() && most > 0 && area.count > 0; --most) {
    const auto line = text.substr(0, most > 1 ? first_row_bytes(text, display.columns() - 3) : text.size());
    display.put(area.take_top(1).top, 3, line.substr(0, line.find('\n')), style);
    text.remove_prefix(line.size());
  }
}

/// Draws the last lines of what went wrong, in at most `most` rows of `area`. `command` prints the rest.
void draw_excerpt(Display& display, RowRange& area, std::string_view excerpt, const std::string& command,
                  int most) {
  if (excerpt.empty() || most < 3) return;
  const auto lines = split(excerpt, '\n');
  for (auto line = lines.end() - std::min<std::ptrdiff_t>(std::ssize(lines), most - 1); line != lines.end();
       ++line)
    display.put(area.take_top(1).top, 5, *line);
  display.put(area.take_top(1).top, 3, command + " prints all of it.", Style::dim);
}

/// Draws as many of `rows` as fit in `area`, in columns.
void draw_rows(Display& display, RowRange area, std::span<const cli::Row> rows) {
  rows = rows.first(std::min<std::size_t>(rows.size(), area.count));
  int column = 3;
  for (std::size_t i = 0; !rows.empty() && i < rows[0].size(); ++i) {
    const int room = display.columns() - column;
    int end = column;
    for (int row = area.top; const cli::Row& cells : rows) {
      const Cell& cell = cells[i];
      const int width = std::max(room - columns_of(cell.suffix), room / 2);
      end = std::max(end, display.put(row, display.put(row, column, cell.text, cell.style, width),
                                      cell.suffix, Style::yellow));
      ++row;
    }
    column = end + 2;
  }
}

/// Draws a line for each worker in at most `most` rows of `area`. If some are left out, they are the idle
/// ones.
void draw_workers(Display& display, RowRange& area, std::vector<Worker> workers, int most) {
  const bool cut = std::ssize(workers) > most;
  if (cut) {
    std::ranges::stable_sort(workers, {}, [](const Worker& worker) {
      return std::pair(worker.activity != Activity::asking, worker.item == 0);
    });
  }
  std::vector<cli::Row> rows(cut ? std::max(most - 1, 0) : workers.size());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = cli::worker_row(workers[i]);
  draw_rows(display, area.take_top(static_cast<int>(rows.size())), rows);
  if (cut && most > 0) {
    const auto rest = cli::counted(workers.size() - rows.size(), rows.empty() ? "worker" : "more worker");
    display.put(area.take_top(1).top, 3, rest, Style::dim);
  }
}

/// Draws a rule with a title in the first row of `area`.
void draw_section(Display& display, RowRange& area, const std::string& title) {
  const int row = area.take_top(1).top;
  display.rule(row);
  display.put(row, 2, ' ' + title + ' ', Style::bold);
}

/// Takes the last rows of `area` for why the item at the cursor is set aside, or else for the finished items.
void draw_below_items(Display& display, RowRange& area, const LiveTab& live) {
  const int unused = area.count - static_cast<int>(std::max<std::size_t>(live.status().items, 1)) - 1;
  const auto* item = live.items.entry();
  const bool explains = item != nullptr && item->set_aside;
  const int rows = std::max(unused, area.count / (explains ? 2 : 3));
  if (live.error() || rows < 2 || (!explains && live.finished.rows().empty())) return;
  auto below = area.take_bottom(rows);
  if (!explains) {
    draw_section(display, below, "Finished");
    return draw_rows(display, below, live.finished.rows());
  }
  draw_section(display, below, fmt::format("Item {} is {}", item->id, item->state_cell.text));
  const auto show = hint("show", live.name(), std::to_string(item->id));
  if (item->excerpt.empty() || below.count < 3) {
    draw_paragraph(display, below, item->reason, Style::plain, below.count);
  } else if (item->set_aside == Outcome::check_failed) {
    draw_excerpt(display, below, item->excerpt, show, below.count);
  } else {
    draw_paragraph(display, below, item->excerpt, Style::plain, below.count - 1);
    display.put(below.top, 3, show + " prints all of it.", Style::dim);
  }
}

/// Runs `tabq attach` on this terminal until it ends. Returns its error message, or "" if it did not fail.
std::string run_attach(const std::string& tab) {
  // stderr goes to a file, since top would at once draw over a message on the terminal.
  const Fd errors = memory_file("stderr");
  const pid_t child = try_spawn({.path = "/proc/self/exe",
                                 .argv = {"tabq", "attach", "--tab=" + tab},
                                 .input = STDIN_FILENO,
                                 .output = STDOUT_FILENO,
                                 .errors = errors.get(),
                                 .isolation = Isolation::signal_mask});
  if (child < 0) return "cannot run tabq attach: " + errno_text();
  return wait_exit(child).value_or(0) == 0 ? "" : first_line(fd_path(errors.get()));
}

class Top {
 public:
  explicit Top(const cli::Args& args) : args_(args) {
    if (args.has(cli::tab_option)) tabs_.select(cli::open_tab(args).name());
  }

  void run() {
    refresh();
    for (bool changed = true; !done_; changed = refresh() || changed) {
      if (changed) draw();
      const auto keys = input_.wait(tabs_.fds(), tabs_.refresh_within());
      for (const auto& key : keys) {
        if (key.name == "hangup") return queue_editor_.draft ? queue_editor_.draft->park_unsaved() : void();
        if (key.name == "resize" || key.name == "ctrl-l") display_.force_repaint();
        if (key.name == "resize" || done_) continue;
        // The first key acts on what the user saw, and later keys on the result of the earlier ones.
        if (&key != keys.data() && !queue_editor_.draft) refresh();
        queue_editor_.handle_key([&] { press(key); });
      }
      changed = !keys.empty();
    }
  }

 private:
  bool refresh() {
    const bool changed = tabs_.refresh();
    if (auto* live = tabs_.selected()) {
      live->refresh_items();
      live->refresh_finished();
    }
    return changed;
  }

  void press(const term::Key& key) {
    auto* live = tabs_.selected();
    const auto& name = key.name;
    if (std::exchange(showing_help_, false) || queue_editor_.answer_question(key, live)) return;
    if (name == "ctrl-z") {
      display_.release_during([] { kill(0, SIGTSTP); });
    } else if (queue_editor_.draft) {
      const auto saved = queue_editor_.press_draft_key(key);
      if (saved && live != nullptr) live->items.expect_change(*saved);
    } else if (name == "q" || name == "ctrl-c") {
      done_ = true;
    } else if (name == "?") {
      showing_help_ = true;
    } else if (name == "a" || name == "paste") {
      queue_editor_.draft.emplace(live != nullptr ? live->name() : cli::open_or_create_tab(args_).name());
      if (name == "paste") queue_editor_.press_draft_key(key);
    } else if (live != nullptr) {
      press_on(key, *live);
    }
  }

  void press_on(const term::Key& key, LiveTab& live) {
    const auto& name = key.name;
    if (name == "tab" || name == "shift-tab") {
      in_items_ = !in_items_;
    } else if (name == "right" || name == "l" || (name == "enter" && !in_items_)) {
      in_items_ = true;
    } else if (name == "left" || name == "h" || name == "esc") {
      in_items_ = false;
    } else if (name == "A" && !live.status().workers.empty()) {
      fail(Code::not_found, "Workers have no terminal. {} follows an item.",
           hint("tail", live.name(), "-f ID"));
    } else if (name == "A") {
      display_.release_during([&] { queue_editor_.set_message(run_attach(live.name()), Style::red); });
    } else if (name == "S") {
      cli::start_agent(live.action_for_key(Verb::start).tab, cli::Environment::callers);
      queue_editor_.set_message("Started the agent.");
    } else if (!(in_items_ ? live.items.scroll(live.tab(), name) : tabs_.scroll(name))) {
      queue_editor_.press_action_key(key, live);
    }
  }

  std::string hints() {
    if (queue_editor_.draft) return std::string(QueueEditor::draft_hints);
    const auto* live = tabs_.selected();
    if (live == nullptr) return "? keys  q quit  a add";
    const auto* attach = live->status().workers.empty() ? "A attach  " : "";
    return fmt::format("? keys  q quit  {}{}a add  e edit  d remove  n now", QueueEditor::action_hints(*live),
                       live->offered(Verb::start) != nullptr ? "S start  " : attach);
  }

  void draw() {
    auto area = display_.begin();
    queue_editor_.draw_footer(display_, area, hints());
    if (area.count > 8) draw_title(area.take_top(1).top);
    if (queue_editor_.draft) draw_draft(area);
    if (showing_help_) {
      area.take_top(area.count > 15 ? 1 : 0);
      draw_paragraph(display_, area, key_help, Style::plain, area.count);
    } else if (auto* live = tabs_.selected()) {
      const int tab_rows = std::min(static_cast<int>(tabs_.size()), std::max(area.count / 3, 1));
      if (area.count > 4)
        tabs_.draw(display_, area.take_top(tab_rows + 1), !in_items_ && !queue_editor_.draft);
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
    column = display_.put(row, column + 2, cli::counted(tabs_.size(), "tab"));
    if (const auto count = tabs_.attention_count(); count > 0) {
      column = display_.put(row, column, ", ");
      display_.put(row, column, fmt::format("{} {} you", count, count == 1 ? "needs" : "need"), Style::red);
    }
  }

  void draw_draft(RowRange& area) {
    auto& draft = *queue_editor_.draft;
    const int height = draft.editor.height(display_.columns(), std::max(area.count / 2, 1));
    draft.editor.draw(display_, area.take_bottom(height), true);
    if (area.count == 0) return;
    auto row = area.take_bottom(1);
    const auto what = draft.id() == 0 ? "New item" : fmt::format("Item {}", draft.id());
    draw_section(display_, row, fmt::format("{} in {}", what, draft.tab().name()));
  }

  void draw_tab(RowRange area, LiveTab& live) {
    const bool roomy = area.count > 10;
    area.take_top(roomy ? 1 : 0);
    live.draw_heading(display_, area, live.name());
    if (area.count > 4 || live.error()) {
      const auto& status = live.status();
      const int most = roomy ? 2 : 1;
      draw_paragraph(display_, area, live.error() ? live.error()->message : status.reason, Style::plain,
                     most);
      draw_excerpt(display_, area, status.excerpt, hint("why", status.tab, "--full"),
                   (area.count - most) / 2);
      draw_paragraph(display_, area, status.fix, Style::dim, most);
      if (status.hold != Hold::paused) draw_paragraph(display_, area, status.notice, Style::yellow, 1);
      area.take_top(roomy ? 1 : 0);
      draw_workers(display_, area, status.workers, area.count / 2);
      area.take_top(roomy && !status.workers.empty() ? 1 : 0);
    }
    draw_below_items(display_, area, live);
    live.draw_items(display_, area, in_items_ && !queue_editor_.draft);
  }

  const cli::Args& args_;
  Input input_;
  Display display_{"top"};
  TabList tabs_;
  QueueEditor queue_editor_;
  bool in_items_ = false;
  bool showing_help_ = false;
  bool done_ = false;
};

}  // namespace

void top(const cli::Args& args) { Top(args).run(); }

}  // namespace tabq::top
