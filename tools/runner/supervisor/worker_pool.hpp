/// Keeps a number of worker processes running: hears from them, clears up after one that dies, and replaces
/// it.
///
/// Making a pool makes this process a subreaper, so that what a dead worker leaves becomes its children.
#pragma once

#include "base/os/poller.hpp"
#include "worker_process.hpp"

namespace tabq::runner {

class WorkerPool {
 public:
  struct Handlers {
    std::function<void(Id, Outcome)> on_ended;
    std::function<void(Id, const std::string&)> on_question;
    /// A worker has died, and all that it started has been killed. `item` is the one that it had, or 0. `how`
    /// is safe to print, and is empty if stop() or another command has ended the worker.
    std::function<void(Id item, const std::string& how)> on_death;
    /// A worker has died too many times in a row, so the pool is leaving.
    std::function<void(const std::string& notice)> on_crash_loop;
  };

  enum class Phase : std::uint8_t { running, leaving, stopping };

  WorkerPool(std::string tab, WorkOptions options, std::size_t size, Handlers handlers);

  /// Starts the workers. It may be called again once the pool is empty().
  void start();
  /// Lets each worker finish its item and end.
  void leave();
  /// Has each worker interrupt its item and end. One that has not done so after `grace` is killed.
  void stop(Millis grace);

  /// Adds the workers to `poller`, and returns when to call update() if nothing happens. Also call it at each
  /// SIGCHLD.
  Instant watch(Poller& poller) const;
  /// Calls the handlers. `reap_all` says that no other code is waiting for a child of its own.
  void update(bool reap_all);

  [[nodiscard]] Phase phase() const { return phase_; }
  [[nodiscard]] bool empty() const;
  /// Whether every worker has joined the tab at some time.
  [[nodiscard]] bool started() const;
  [[nodiscard]] bool took_any_item() const { return took_any_item_; }
  /// Whether a worker has an item whose end it has not yet reported.
  [[nodiscard]] bool has_item() const;
  /// The records of this pool's workers, in a steady order.
  [[nodiscard]] std::vector<Worker> records(const Status& status) const;
  /// Why the workers could not join the tab, if they could not. The pool is then leaving.
  [[nodiscard]] const std::optional<Error>& failure() const { return failure_; }

 private:
  struct Place {
    std::optional<WorkerProcess> process;
    Instant start_at = no_deadline;  ///< When to start a process, if there is none.
    Instant started_at;
    bool has_joined = false;  ///< This process or an earlier one.
    int deaths = 0;           ///< In a row.
    Id item = 0;
    std::optional<WorkerMessage> last_words;
  };

  void launch(Place& place);
  void read_messages(Place& place);
  void on_exit(Place& place, int status);
  void replace(Place& place, const Error& cause);
  void signal_all(int signal) const;
  void kill_orphans() const;

  const std::string tab_;
  const WorkOptions options_;
  const Handlers handlers_;
  std::vector<Place> places_;
  Phase phase_ = Phase::running;
  Instant kill_at_ = no_deadline;
  bool took_any_item_ = false;
  std::optional<Error> failure_;
};

}  // namespace tabq::runner
