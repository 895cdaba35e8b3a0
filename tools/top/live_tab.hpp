/// A tab that a view follows.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "item_list.hpp"

namespace tabq::cli::top {

class LiveTab {
 public:
  /// Never makes the tab. If it cannot be opened, that is its error().
  explicit LiveTab(std::string name);

  /// Reads the status again, and returns whether a view of it would now look different.
  bool refresh();
  /// Brings `items` up to the status.
  void follow_items();
  /// Readable when the tab has changed. Negative if it is not open.
  [[nodiscard]] int fd() const { return watch_ ? watch_->fd() : -1; }
  /// How soon to refresh() even so.
  [[nodiscard]] Millis patience() const;

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Empty while there is an error.
  [[nodiscard]] const Status& status() const { return status_; }
  [[nodiscard]] const std::optional<Error>& error() const { return error_; }
  [[nodiscard]] bool dropped() const { return error_ && error_->code == Code::not_found; }
  [[nodiscard]] bool needs_person() const { return error_ || status_.severity == Severity::attention; }
  [[nodiscard]] Cell hold() const;
  /// Throws the error of a tab that is not open.
  Tab& tab();

  /// The action with this verb that the status offers, or null.
  [[nodiscard]] const Action* offer(Verb verb) const;
  /// The same for a key that performs it. Throws if there is none, or if it has only just appeared.
  Action choose(Verb verb);
  /// For when this tab takes another's place under the cursor.
  void arm_guards();

  ItemList items;

 private:
  std::string name_;
  std::optional<Tab> tab_;
  std::optional<Watch> watch_;
  Status status_;
  std::optional<Error> error_;
  std::string look_;
  std::map<Verb, KeyGuard> guards_;
};

}  // namespace tabq::cli::top
