/// What is known of one tab's items, as far as dependencies go: which wait, and how the others have ended.
///
/// The log is bounded, so the ids that ended ok are also kept in the tab's attribute `after.ok`. An item that
/// waits for one of them is then met however late it is looked at. Every call may throw a Failure.
#pragma once

#include <unordered_map>
#include <utility>

#include "id_ranges.hpp"
#include "tabq/change_feed.hpp"

namespace tabq::runner {

class FollowedTab {
 public:
  using Waiting = std::unordered_map<Id, ChangeFeed::Entry>;

  /// What catch_up() has found.
  struct News {
    bool rearranged = false;  ///< An item began to wait, changed while it waited, was removed, or came back.
    std::vector<std::pair<Id, Outcome>> ended;
  };

  /// Where an item is. With none of these, it was removed or never existed.
  struct Whereabouts {
    bool in_queue = false;
    const ChangeFeed::Entry* waits = nullptr;  ///< Good until the next call.
    std::optional<Outcome> outcome;
  };

  explicit FollowedTab(Tab& tab) : tab_(tab) {}

  /// It costs as much as has changed.
  void catch_up();
  News take_news() { return std::exchange(news_, {}); }
  [[nodiscard]] const Waiting& waiting() const { return waiting_; }
  /// An item that was merged into another is where that one is. It may catch_up().
  Whereabouts find(Id id);
  /// Writes the attribute if turns that it lacks could soon leave the log.
  void save_outcomes();

 private:
  void note(ChangeFeed::Entry item);
  void note(const ChangeFeed::Ended& turn);
  std::optional<Whereabouts> recall(Id id) const;
  [[nodiscard]] Id survivor_of(Id id) const;

  Tab& tab_;
  ChangeFeed feed_;
  News news_;
  Waiting waiting_;
  std::unordered_map<Id, Id> merged_into_;
  IdRanges ok_;
  std::unordered_map<Id, Outcome> not_ok_;
  /// What the log has gained, from the first ok turn that the attribute lacks.
  std::size_t unsaved_turns_ = 0;
  std::size_t unsaved_bytes_ = 0;
};

}  // namespace tabq::runner
