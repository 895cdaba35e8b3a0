/// One worker of `tabq work`: takes a tab's items one at a time, until it is told to leave.
#pragma once

#include <functional>

#include "tabq/tabq.hpp"

namespace tabq::runner {

struct WorkOptions {
  std::string driver;
  std::vector<std::string> command;
  std::string directory;  ///< Where `tabq work` was started.
  bool in_place = false;  ///< Items run in `directory` itself, with no commits.
  std::string profile;    ///< As AgentSpec::profile.
};

/// How a worker and the process that started it hear from each other.
struct WorkerLink {
  /// Once this is readable or closed, the worker takes no more items, and leaves. An item that is held
  /// between two turns is set aside, and any other is finished first.
  int leave_fd = -1;
  /// The worker is a record in the ring.
  std::function<void()> on_joined;
  /// The worker has taken this item or, with 0, has queued its item again.
  std::function<void(Id)> on_item;
  /// An item is logged or set aside, and that is on disk. Not called for one that is queued again.
  std::function<void(const Turn&)> on_ended;
  /// The agent waits for a permission or an answer. The words are untrusted.
  std::function<void(const Question&)> on_question;
};

enum class WorkerExit : std::uint8_t {
  left,       ///< Through WorkerLink::leave_fd.
  dismissed,  ///< By Tab::dismiss_workers(). Its item is set aside as `interrupted`.
  signalled,  ///< The same, by SIGINT, SIGTERM or SIGHUP.
};

/// Runs the worker in this process, which must do nothing else and have no other thread yet: it handles those
/// signals, adopts orphans, and kills all of its descendants after each item. Opens the tab by its name.
/// Throws a Failure if it cannot join, or the tab is lost.
WorkerExit run_worker(const std::string& tab, const WorkOptions& options, const WorkerLink& link);

}  // namespace tabq::runner
