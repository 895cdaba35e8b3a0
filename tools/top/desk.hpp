/// What top and the composer share: the keys that change a tab, the draft, and the line for messages.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "draft.hpp"
#include "live_tab.hpp"

namespace tabq::cli::top {

class Desk {
 public:
  static constexpr std::string_view draft_hints = "Enter save  Alt+Enter or Ctrl+J new line  Esc cancel";

  std::optional<Draft> draft;

  /// Runs what a key does. The last message goes, and a Failure becomes the next.
  void guarded(const std::function<void()>& action);
  void say(std::string text, Style style = Style::plain) { message_ = {std::move(text), style}; }

  /// Takes the key as the answer if a question is open, and returns whether it did.
  bool answer(const Key& key, LiveTab* live);
  /// A key for the tab or the item at its cursor. Each change is synced. Other keys do nothing.
  void act(const Key& key, LiveTab& live);
  /// A key for the draft. Enter saves and closes it, and Esc discards it. Returns the item that was saved.
  std::optional<Id> type(const Key& key);

  /// The keys for the actions that the status offers, each with two spaces behind it.
  static std::string action_hints(const LiveTab& live);

  /// Takes the last rows of `area` for the message, or else for `hints`.
  void draw_footer(Display& display, Rows& area, std::string_view hints) const;
  /// Takes the first row of `area` for a rule with a title, the hold and the place in the queue.
  static void draw_heading(Display& display, Rows& area, std::string_view title, const LiveTab& live);
  static void draw_items(Display& display, Rows area, LiveTab& live, bool focused);

 private:
  std::string change(const Key& key, LiveTab& live);
  std::string change_item(const Key& key, LiveTab& live);
  void ask(const LiveTab& live, const std::string& words, std::function<std::string(LiveTab&)> yes);

  struct Question {
    std::string tab;
    std::function<std::string(LiveTab&)> yes;
  };
  std::optional<Question> question_;
  Cell message_;
  KeyGuard after_conflict_;
};

}  // namespace tabq::cli::top
