/// Follows the items that a tab's items wait for, in that tab or in others, and records what became of them.
/// Any client may, and several at once.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "tabq/tabq.hpp"

namespace tabq::runner {

class Needs {
 public:
  struct Progress {
    bool recorded = false;            ///< Some item's tag::after_met or tag::after_failed has changed.
    std::vector<Dependent> hopeless;  ///< The queued items that have come to wait in vain.
    bool unfinished = false;          ///< A tab could not be read: call again soon.
    bool scanned = false;             ///< It went through all the waiting items.
  };

  explicit Needs(Tab& tab);
  ~Needs();

  /// A turn that ends ok costs the same however many items wait. It goes through them all only when one is
  /// added or changed, when an item is removed, or when an awaited one fails.
  Progress update();

  /// The lowest of the queued items that wait in vain, as of the last update().
  [[nodiscard]] const std::optional<Dependent>& first_hopeless() const { return first_hopeless_; }
  /// Call update() when any of these is readable, and when the tab itself has changed.
  [[nodiscard]] std::vector<int> fds() const;

 private:
  struct Source;
  class Scan;
  using Sources = std::map<std::string, std::unique_ptr<Source>>;

  void catch_up(Source& source, Progress& progress);
  void scan(Progress& progress);
  void record(Id id, std::string_view tag, std::optional<std::string_view> value, Progress& progress);

  Tab& tab_;
  const std::string home_;
  Sources sources_;  ///< By name in lower case, with the tab's own.
  bool must_scan_ = true;
  std::optional<std::set<Id>> hopeless_;  ///< Empty before the first scan.
  std::optional<Dependent> first_hopeless_;
};

}  // namespace tabq::runner
