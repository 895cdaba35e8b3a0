#include "ending.hpp"

#include <sys/syscall.h>

#include <csignal>
#include <set>

#include "base/os/poller.hpp"
#include "base/os/proc.hpp"
#include "base/os/process.hpp"
#include "base/os/process_tree.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/runner/recovery/recovery.hpp"
#include "worker_process.hpp"

namespace tabq::runner {
namespace {

constexpr Millis exit_grace{2000};

/// A process that need not be a child. Its pidfd makes sure that no later process of the same pid is hit.
class OtherProcess {
 public:
  explicit OtherProcess(pid_t pid) : pid_(pid), exit_(open_pidfd(pid)) {}

  void signal(int number) const { syscall(SYS_pidfd_send_signal, exit_.get(), number, nullptr, 0); }

  /// Returns whether it has ended.
  [[nodiscard]] bool wait(Instant deadline) const {
    Poller poller;
    poller.add(exit_.get());
    while (exit_ && !poller.readable(exit_.get())) {
      if (!poller.wait(deadline)) return false;
    }
    return true;
  }

  /// A worker is a subreaper, so all that it started can be found under it for as long as it lives. It is
  /// suspended meanwhile, so that it starts nothing more.
  void kill_with_descendants() const {
    signal(SIGSTOP);
    kill_descendants(pid_);
    signal(SIGKILL);
    (void)wait(Instant::clock::now() + exit_grace);
  }

 private:
  pid_t pid_;
  Fd exit_;
};

void recover_and_warn(Tab& tab) {
  for (const std::string& problem : recover(tab)) cli::note(problem);
}

}  // namespace

std::size_t end_workers(Tab& tab) {
  std::vector<OtherProcess> workers;
  std::set<pid_t> parents;
  for (const Worker& worker : tab.status().value().workers) {
    workers.emplace_back(worker.pid);
    if (const auto parent = supervisor_of(worker.pid)) parents.insert(*parent);
  }
  if (workers.empty()) return 0;
  // The commands are told as well, or they would replace a worker that has to be killed.
  const std::vector<OtherProcess> supervisors(parents.begin(), parents.end());
  for (const OtherProcess& supervisor : supervisors) {
    supervisor.signal(SIGTERM);
    supervisor.signal(SIGCONT);
  }
  tab.dismiss_workers().value();
  for (const OtherProcess& worker : workers) worker.signal(SIGCONT);

  const Instant kill_at = Instant::clock::now() + stop_grace;
  for (const OtherProcess& worker : workers) {
    if (!worker.wait(kill_at)) worker.kill_with_descendants();
  }
  const Instant give_up_at = Instant::clock::now() + exit_grace;
  for (const OtherProcess& supervisor : supervisors) (void)supervisor.wait(give_up_at);
  recover_and_warn(tab);
  return workers.size();
}

void cancel_item(Tab& tab, Id id) {
  const auto worker_in = [id](const Status& status) -> std::optional<Worker> {
    const auto found = std::ranges::find(status.workers, id, &Worker::item);
    return found != status.workers.end() ? std::optional(*found) : std::nullopt;
  };
  tab.cancel(id).value();
  const Instant kill_at = Instant::clock::now() + stop_grace;
  Status status = tab.status().value();
  const auto first = worker_in(status);
  if (!first) return;
  const OtherProcess process(first->pid);
  process.signal(SIGCONT);
  // If the item is retried at once, a worker has it again, but since a later time.
  for (auto now = first; now && now->pid == first->pid && now->since == first->since;
       now = worker_in(status)) {
    const auto left = std::chrono::ceil<Millis>(kill_at - Instant::clock::now());
    if (left <= Millis(0)) {
      process.kill_with_descendants();
      break;
    }
    (void)tab.wait_change(status.changes, left).value();
    status = tab.status().value();
  }
  recover_and_warn(tab);
}

}  // namespace tabq::runner
