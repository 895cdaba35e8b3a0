/// Handle, the implementation of a Tab: its current Attachment, and the state that carries over to the next.
#pragma once

#include <functional>
#include <mutex>

#include "attachment.hpp"
#include "base/text/fail.hpp"
#include "periodic_thread.hpp"
#include "shm/queue/produce.hpp"
#include "shm/ring/yielding_wait.hpp"

namespace tabq::client {

/// What a handle keeps in order to follow --after for its consumers. See consumers/dependency_follower.hpp.
struct FollowerState : ProcessLocal {
  virtual ~FollowerState() = default;
};

class Handle {
 public:
  Handle(std::string_view tab, const OpenOptions& open_options);
  Handle(const Handle&) = delete;
  ~Handle() {
    leak_if_inherited(maintenance_);
    leak_if_inherited(follower);
  }
  /// Ends the client's claims, editing hold and ownership. Its views stay valid.
  void close() noexcept;

  /// Returns the attachment, after making a new one if the tab has a new segment or this is a forked child.
  Attachment& attachment() {
    Attachment* present = current_.load(std::memory_order_acquire);
    if (!present->current()) [[unlikely]]
      present = reattach(present);
    return *present;
  }

  /// Runs `work(txn)` under both locks. On Code::no_space it frees what it can, and tries once more.
  template <class Work>
  auto run_on(Attachment& on, Work&& work) {
    for (bool made_room = false;; made_room = true) {
      queue::Txn t(*on.segment, on.slot);
      if (made_room) [[unlikely]]
        queue::make_room(t);
      try {
        const Epilogue epilogue{*this, on, t, t.h.revision};
        return work(t);
      } catch (const Failure& failure) {
        if (failure.code() != Code::no_space || made_room) throw;
      }
    }
  }

  /// Runs `work(attachment)`, and again on the new attachment if the segment is replaced meanwhile.
  template <class Work>
  auto attached(Work&& work) {
    for (int tries = 1;; ++tries) {
      try {
        return work(attachment());
      } catch (const Failure& failure) {
        if (failure.code() != Code::lost || tries == 4) throw;
      }
    }
  }

  template <class Work>
  auto run(Work&& work) {
    return attached([&](Attachment& on) { return run_on(on, work); });
  }

  /// Calls `done` under the lock, now and after each change of the tab, until it returns true. Returns false
  /// at the deadline.
  bool wait_until(ring::Steady::time_point deadline, const std::function<bool(queue::Txn&)>& done);
  /// Cleans up after dead claimers, which nobody else would do while the broker is down. Returns false, and
  /// does nothing, if it has done so lately or nothing is claimed.
  bool reap_claimers(queue::Txn& t);

  /// Attachment::worker_item, without attaching anew.
  [[nodiscard]] std::optional<Id> worker_item() const { return current_.load()->worker_item; }
  /// Throws Code::refused if this process runs inside one of the tab's workers. `action` follows "cannot".
  void refuse_inside_worker(std::string_view action);

  void own(const OwnOptions& own_options);
  void disown();
  void join_workers(const WorkerOptions& worker_options);
  void set_editing(bool on);
  void sync(Millis timeout);

  const OpenOptions options;
  const std::shared_ptr<const BrokerClient> broker;
  std::string name;
  ForkMutex staging;  ///< A client has one queue::Stage, which its threads must share.
  std::atomic<int> spin_credit{1};
  std::atomic<bool> shares_core{false};
  ForkMutex following;  ///< Guards `follower`.
  std::unique_ptr<FollowerState> follower;

 private:
  /// Runs after every operation, while the segment is still locked.
  struct Epilogue {
    Handle& handle;
    Attachment& on;
    queue::Txn& t;
    Revision before;
    ~Epilogue() {
      if (t.uncommitted()) [[unlikely]]
        t.abort();
      if (t.h.revision != before) on.written.store(t.h.revision, std::memory_order_relaxed);
      if ((t.q.agent.owner | t.q.workers) != 0) handle.update_owned_tab(t);
    }
  };

  /// Updates the hold of a tab that has an owner or workers. If this client is one, it also saves its state.
  void update_owned_tab(queue::Txn& t) noexcept;
  std::shared_ptr<Attachment> attach(bool create) const;
  Attachment* reattach(Attachment* stale);
  void carry_over(const Attachment& from, Attachment& to);
  void fail_if_lost(const Attachment& on, Revision now);
  /// Starts a broker if none runs, and has it open the tab. Throws if it cannot.
  void ensure_broker(const Attachment& on, Millis max_wait) const;

  // A maintenance thread does what cannot wait for the next call. It restarts a broker that died before
  // journaling this client's changes, and calls Attachment::release_overdue().
  void start_maintenance();
  void maintain() noexcept;

  std::atomic<ring::Steady::time_point> next_reaping_{};
  ForkMutex mutex_;
  std::shared_ptr<Attachment> newest_;
  std::atomic<Attachment*> current_;
  /// Nonzero if a rebuild lost our changes. sync() then fails until we make a change above this revision.
  Revision lost_until_ = 0;
  // Only the maintenance thread uses these two.
  ring::Steady::time_point next_broker_start_;
  Revision last_synced_ = 0;

  /// A sync that starts before this time closely follows the last one, and polls before it sleeps.
  std::atomic<ring::Steady::time_point> streak_until_{};
  ring::YieldingWait yielding_wait_;
  bool editing_ = false;
  std::unique_ptr<LivenessFd> ownership_;     ///< Locks the tab's lock file, for an owner or a worker.
  std::optional<queue::WorkerState> worker_;  ///< If this client is a worker: a copy of its record.
  /// If this client owns the tab: copies of Root::agent and current, to restore after damage to the segment.
  queue::Agent agent_;
  Id current_item_ = 0;
  std::unique_ptr<PeriodicThread> maintenance_;  ///< Last, so that it stops before the rest is destroyed.
};

/// Runs an operation with Handle::run(). std::function makes one copy of that code for each result type.
template <class T = void>
Result<T> call(Handle& handle, const std::function<T(queue::Txn&)>& operation) {
  return attempt([&] { return handle.run(operation); });
}

/// The same for `operation(txn, args...)`.
template <class T, class... Parameters, class... Args>
Result<T> call(Handle& handle, T (*operation)(Parameters...), const Args&... args) {
  return call<T>(handle, [&](queue::Txn& t) { return operation(t, args...); });
}

/// The same for an operation that gives workers more to do: see Handle::refuse_inside_worker().
template <class T, class... Parameters, class... Args>
Result<T> call_outside_worker(Handle& handle, std::string_view action, T (*operation)(Parameters...),
                              const Args&... args) {
  const Result<> allowed = attempt([&] { handle.refuse_inside_worker(action); });
  return allowed.ok() ? call(handle, operation, args...) : Result<T>(allowed.error());
}

}  // namespace tabq::client
