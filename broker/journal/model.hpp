/// A tab in ordinary memory, built by applying a journal's records in order.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "format.hpp"
#include "shm/tab/restore.hpp"

namespace tabq::broker {

class Model {
 public:
  /// Returns false, and changes nothing, if the record makes no sense here.
  [[nodiscard]] bool apply(const format::Record& record);
  /// Lost records may have taken some of the FIFO's present items out of it and kept them. So from now on,
  /// one that the head passes is parked and not dropped.
  void doubt_fifo() { doubted_id_ = highest_id_; }
  /// Raises the counters above all that was applied, for records whose commit is lost, and skips so many
  /// ids. Returns how many items are left parked for doubt.
  std::size_t cover_uncommitted(Id skipped_ids);
  [[nodiscard]] Id next_id() const { return std::max(state_.next_id, highest_id_ + 1); }
  /// Returns false if the last commit does not fit the items.
  [[nodiscard]] bool consistent() const;
  void move_into(queue::Image& image);

 private:
  bool add_entry(std::string_view body);
  bool add_item(std::string_view body);
  bool remove(std::string_view body);
  bool add_turn(std::string_view body);
  bool set_counts(std::string_view body);
  bool commit(std::string_view body);
  void forget(Id id);
  queue::StoredItem* in_fifo(Id id);

  queue::TabState state_;
  Id highest_id_ = 0;
  Id doubted_id_ = 0;
  std::set<Id> doubted_;
  std::deque<queue::StoredItem> fifo_;  ///< By rising id. One that has left is no longer `in_fifo`.
  std::map<Id, queue::StoredItem> nodes_;
  std::deque<queue::StoredTurn> turns_;
};

}  // namespace tabq::broker
