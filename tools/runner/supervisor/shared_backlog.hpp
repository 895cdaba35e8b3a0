/// Where the tab's items come from under `tabq work --hub`. It queues one whenever a worker is free, so the
/// tab alone does not show what is left to do.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace tabq::runner {

class SharedBacklog {
 public:
  struct News {
    bool has_work = false;           ///< Some item could still be taken, or is still to be reported.
    bool is_gone = false;            ///< None ever will be, so even --follow ends.
    std::size_t waiting = 0;         ///< How many items are queued there.
    std::string obstacle;            ///< Why those cannot run, or why the results have not been reported.
    std::vector<std::string> notes;  ///< For the user, since the last call. All texts are safe to print.
  };

  virtual ~SharedBacklog() = default;
  /// Any thread may then call `wake`, when there may be news.
  virtual void start(std::function<void()> wake) = 0;
  virtual News news() = 0;
  /// Call once the workers have gone. Reports their last items, and calls `wake` no more.
  virtual News finish() = 0;
};

}  // namespace tabq::runner
