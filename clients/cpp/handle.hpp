/// What a Tab is inside: the present attachment, and the state that carries over to the next one.
#pragma once

#include <functional>
#include <mutex>

#include "attachment.hpp"
#include "base/text/fail.hpp"
#include "periodic_thread.hpp"
#include "shm/queue/produce.hpp"
#include "shm/ring/yielding_wait.hpp"

namespace tabq::client {

class Handle {
 public:
  Handle(std::string_view tab, const OpenOptions& open_options);
  Handle(const Handle&) = delete;
  ~Handle() { stop_maintenance(); }
  /// Gives up all but the views.
  void close() noexcept;

  Attachment& attachment() {
    Attachment* present = current_.load(std::memory_order_acquire);
    if (!present->current()) [[unlikely]]
      present = reattach(present);
    return *present;
  }

  /// The attachment if it needs no mending, or null.
  [[nodiscard]] Attachment* attachment_if_current() const {
    Attachment* present = current_.load(std::memory_order_acquire);
    return present->current() ? present : nullptr;
  }

  /// Runs `work(txn)` under the lock of this attachment. If there is no room, it makes what room it can and
  /// runs it again.
  template <ring::Role role = ring::Role::other, class Work>
  auto run_on(Attachment& on, Work&& work) {
    for (bool made_room = false;; made_room = true) {
      queue::Txn t(*on.segment, on.slot, role);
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

  /// Runs `work(attachment)`, and again on the next one if the segment is retired under it.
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

  template <ring::Role role = ring::Role::other, class Work>
  auto run(Work&& work) {
    return attached([&](Attachment& on) { return run_on<role>(on, work); });
  }

  void own(const OwnOptions& own_options);
  void disown();
  void set_editing(bool on);
  void sync(Millis timeout);

  const OpenOptions options;
  const std::shared_ptr<const BrokerClient> broker;
  std::string name;
  ForkMutex staging;
  std::atomic<int> spin_credit{1};
  std::atomic<bool> shares_core{false};
  std::atomic<ring::Steady::time_point> next_reaping{};

 private:
  /// What follows every operation, while the lock is still held.
  struct Epilogue {
    Handle& handle;
    Attachment& on;
    queue::Txn& t;
    Revision before;
    ~Epilogue() {
      if (t.uncommitted()) [[unlikely]]
        t.abort();
      if (t.h.revision != before) on.written.store(t.h.revision, std::memory_order_relaxed);
      if (t.q.agent.owner != 0) handle.after_owned(t);
    }
  };

  void after_owned(queue::Txn& t) noexcept;
  std::shared_ptr<Attachment> attach(bool create) const;
  Attachment* reattach(Attachment* stale);
  void carry_over(const Attachment& from, Attachment& to);
  void fail_if_lost(const Attachment& on, Revision now);
  /// Starts a broker that has gone, and has it take up the tab or say why it cannot.
  void ensure_broker(const Attachment& on, Millis patience) const;

  // Upkeep is what no call can be relied on to do, as the host may make none: it brings back a broker that
  // died with changes of this client's unwritten, and gives back what a busy tab would not take.
  void start_maintenance();
  void stop_maintenance();
  void maintain() noexcept;

  ForkMutex mutex_;
  std::shared_ptr<Attachment> newest_;
  std::atomic<Attachment*> current_;
  /// 0, or changes were lost, and sync() fails until this client has made one above this revision.
  Revision lost_until_ = 0;
  std::unique_ptr<PeriodicThread> maintenance_;
  // For that thread alone.
  ring::Steady::time_point next_broker_start_;
  Revision last_synced_ = 0;

  std::atomic<ring::Steady::time_point> streak_until_{};  ///< A sync before this is one of many quick ones.
  ring::YieldingWait yielding_wait_;
  bool editing_ = false;
  std::unique_ptr<LivenessFd> ownership_;
  /// The owner's state when last seen, for when its segment is damaged.
  queue::Agent agent_;
  Id current_item_ = 0;
};

/// One copy of the retry logic for each type of result, not for each call.
template <class T = void>
Result<T> call(Handle& handle, const std::function<T(queue::Txn&)>& operation) {
  return attempt([&] { return handle.run(operation); });
}

}  // namespace tabq::client
