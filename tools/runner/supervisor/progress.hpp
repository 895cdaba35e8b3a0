/// Counts how the items of one `tabq work` have ended, and puts its progress into words.
#pragma once

#include <map>
#include <set>

#include "tabq/tabq.hpp"
#include "tools/cli_common/table.hpp"

namespace tabq::runner {

class Progress {
 public:
  /// Counts an ended attempt, in place of any earlier one of that item, and returns its line.
  cli::Row add(const Turn& turn);

  [[nodiscard]] bool any_ended() const { return ok_ + dropped_ + set_aside_.size() > 0; }
  [[nodiscard]] bool any_set_aside() const { return !set_aside_.empty(); }
  /// Such as "5 done, 1 set aside".
  [[nodiscard]] std::string counts() const;

  /// A line for each of these workers, and then one with the counts and the hold.
  std::vector<cli::Row> live_rows(Tab& tab, const Status& status, const std::vector<Worker>& workers);

 private:
  std::size_t ok_ = 0;
  std::size_t dropped_ = 0;
  std::set<Id> set_aside_;
  std::map<Id, std::string> titles_;  ///< Of the items that the workers had at the last live_rows().
};

}  // namespace tabq::runner
