/// Follows the items that a tab's items wait for, in that tab or in others, and records what became of them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tabq/tabq.hpp"

namespace tabq::runner::night {

class Needs {
 public:
  struct Progress {
    bool recorded = false;            ///< Some item has gained tag::after_met or tag::after_failed.
    std::vector<Dependent> hopeless;  ///< Those that gained the second.
    bool unfinished = false;          ///< A tab could not be read: call again soon.
  };

  explicit Needs(Tab& tab) : tab_(tab) {}

  /// `revision` is the tab's own. If no tab has changed, this costs the same however many items wait.
  Progress update(Revision revision);

  /// Call update() when any of these is readable.
  [[nodiscard]] std::vector<int> fds() const;

 private:
  class Round;
  struct Other {
    Tab tab;
    Watch watch;
    Revision revision = 0;
  };
  using Others = std::map<std::string, Other>;

  bool others_changed();

  Tab& tab_;
  std::optional<Revision> revision_;
  Others others_;  ///< By name in lower case.
};

}  // namespace tabq::runner::night
