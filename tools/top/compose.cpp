// tabq compose: a new prompt above, and the tab's items below, in a few rows.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "desk.hpp"
#include "events.hpp"
#include "tools/cli_common/tabs.hpp"
#include "views.hpp"

namespace tabq::cli::top {
namespace {

/// The new prompt is `writing_`, which holds the tab from first to last. `listing_` has a draft only while
/// an item of the list is edited.
class Composer {
 public:
  explicit Composer(const Args& args) {
    // A fault in config.toml must not keep a prompt from a tab that is in use.
    const auto found = find_tab(args);
    writing_.draft.emplace(found ? found->name() : open_or_create_tab(args).name());
    live_.emplace(writing_.draft->tab().name());
    hotkey_ = writing_.draft->tab().setting("compose_key").value();
  }

  void run() {
    for (bool changed = true; writing_.draft; changed = live_->refresh() || changed) {
      live_->follow_items();
      if (changed) draw();
      const auto keys = events_.wait(std::array{live_->fd()}, live_->patience());
      for (const auto& key : keys) {
        if (!writing_.draft) return;
        if (key.name == hotkey_) return leave();
        if (key.name == "hangup") return rescue();
        if (key.name == "resize" || key.name == "ctrl-l") display_.distrust();
        if (key.name == "resize") continue;
        if (&key != keys.data() && in_list_ && live_->refresh()) live_->follow_items();
        (in_list_ ? listing_ : writing_).guarded([&] { in_list_ ? press_in_list(key) : press(key); });
      }
      changed = !keys.empty();
    }
  }

 private:
  void rescue() {
    if (listing_.draft) listing_.draft->rescue();
    writing_.draft->rescue();
  }

  void leave() {
    if (listing_.draft) listing_.draft->discard();
    writing_.draft->discard();
    writing_.draft.reset();
  }

  void press(const Key& key) {
    in_list_ = key.name == "tab" || key.name == "shift-tab";
    if (in_list_) return;
    try {
      writing_.type(key);
    } catch (const Failure&) {
      // The prompt is queued but not synced. Leaving would hide that.
      if (!writing_.draft) writing_.draft.emplace(live_->name());
      throw;
    }
  }

  void press_in_list(const Key& key) {
    if (listing_.answer(key, &*live_)) return;
    if (listing_.draft) {
      live_->items.expect(listing_.type(key).value_or(0));
    } else if (key.name == "esc" || key.name == "ctrl-c") {
      leave();
    } else if (key.name == "tab" || key.name == "shift-tab" || key.name == "a" || key.name == "paste") {
      in_list_ = false;
      if (key.name == "paste") writing_.guarded([&] { press(key); });
    } else if (!live_->items.scroll(live_->tab(), key.name)) {
      listing_.act(key, *live_);
    }
  }

  [[nodiscard]] std::string hints() const {
    if (listing_.draft) return std::string(Desk::draft_hints);
    if (in_list_)
      return "Esc leave  Tab write  " + Desk::action_hints(*live_) +
             "e edit  d remove  n now  p park  J K move";
    return "Enter queue  Alt+Enter or Ctrl+J new line  Tab items  Esc leave";
  }

  void draw() {
    auto area = display_.begin();
    (in_list_ ? listing_ : writing_).draw_footer(display_, area, hints());
    auto& draft = listing_.draft ? *listing_.draft : *writing_.draft;
    const auto what = draft.id() == 0 ? "Queue a prompt" : fmt::format("Item {}", draft.id());
    Desk::draw_heading(display_, area, what + " in " + live_->name(), *live_);
    const bool typing = !in_list_ || listing_.draft;
    const int height = draft.editor.height(display_, typing ? std::max(area.count - 3, 1) : 1);
    draft.editor.draw(display_, area.take_top(height), typing);
    if (area.count > 1) display_.rule(area.take_top(1).top);
    Desk::draw_items(display_, area, *live_, !typing);
    display_.show();
  }

  Events events_;
  Display display_{"compose"};
  Desk writing_;
  Desk listing_;
  std::optional<LiveTab> live_;
  std::string hotkey_;
  bool in_list_ = false;
};

}  // namespace

Exit compose(const Args& args) {
  Composer(args).run();
  return Exit::done;
}

}  // namespace tabq::cli::top
