/// All tabs, with those that need a person first, and a cursor that stays on its tab.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/os/fd.hpp"
#include "live_tab.hpp"

namespace tabq::cli::top {

class Board {
 public:
  /// Starts the broker.
  Board();

  /// Returns whether it would now look different.
  bool refresh();
  /// Readable when there is news.
  [[nodiscard]] std::vector<int> fds() const;
  /// How soon to refresh() even with none.
  [[nodiscard]] Millis patience() const;

  [[nodiscard]] std::size_t size() const { return tabs_.size(); }
  [[nodiscard]] std::size_t needing_person() const;
  /// Null with no tabs.
  [[nodiscard]] LiveTab* selected() { return tabs_.empty() ? nullptr : tabs_[cursor_].get(); }
  void select(const std::string& name);
  /// Returns false for a key that is not one of scrolled().
  bool scroll(std::string_view key);
  /// A row of titles, then a row for each tab.
  void draw(Display& display, Rows area, bool focused);

 private:
  void list();

  Fd folder_;
  std::vector<std::unique_ptr<LiveTab>> tabs_;
  std::size_t cursor_ = 0;
  std::size_t first_ = 0;
  int rows_ = 1;
};

}  // namespace tabq::cli::top
