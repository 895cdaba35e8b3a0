/// Watch, which turns a tab's changes into a descriptor for event loops.
#include <sys/eventfd.h>

#include <condition_variable>
#include <thread>

#include "handle.hpp"

namespace tabq {
namespace client {

/// A thread that sleeps on Header::change, and then makes an eventfd readable. It does not wait on the futex
/// again until clear(), so a slow event loop costs the writers no wake-ups.
class Watcher : public ProcessLocal {
 public:
  explicit Watcher(std::shared_ptr<Handle> handle)
      : handle_(std::move(handle)), event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (!event_) fail_errno("make", "an eventfd");
    on_ = &handle_->attachment();
    seen_ = ring::change_count(on_->h);
    thread_ = start_without_signals([this] { run(); });
  }

  Watcher(const Watcher&) = delete;

  ~Watcher() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    // The thread may be just about to sleep, and miss one wake-up.
    do {
      changed_.notify_all();
      ring::wake_all(on_->h.change);
    } while (!changed_.wait_for(lock, Millis(1), [&] { return ended_; }));
    thread_.join();
  }

  [[nodiscard]] int fd() const { return event_.get(); }

  void clear() {
    const std::lock_guard lock(mutex_);
    eventfd_t count = 0;
    if (::eventfd_read(event_.get(), &count) != 0) return;
    seen_ = ring::change_count(on_->h);
    readable_ = false;
    changed_.notify_all();
  }

 private:
  void run() {
    std::unique_lock lock(mutex_);
    for (bool failed = false; !stopping_; changed_.wait(lock, [&] { return stopping_ || !readable_; })) {
      Attachment* on = on_;
      const std::uint32_t seen = seen_;
      lock.unlock();
      ring::sleep_on(on->h, on->h.change, seen, ring::longest_sleep);
      auto present = attempt([&] { return &handle_->attachment(); });
      lock.lock();
      if (present.ok()) on_ = present.value();
      const bool newly_failed = !std::exchange(failed, !present.ok()) && failed;
      if (on_ == on && ring::change_count(on->h) == seen && !newly_failed) continue;
      readable_ = true;
      ::eventfd_write(event_.get(), 1);
    }
    ended_ = true;
    changed_.notify_all();
  }

  const std::shared_ptr<Handle> handle_;
  const Fd event_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Attachment* on_ = nullptr;
  std::uint32_t seen_ = 0;
  bool readable_ = false;
  bool stopping_ = false;
  bool ended_ = false;
  std::thread thread_;
};

}  // namespace client

Watch::Watch(std::unique_ptr<client::Watcher> watcher) : watcher_(std::move(watcher)) {}
Watch::Watch(Watch&& other) noexcept = default;

Watch& Watch::operator=(Watch&& other) noexcept {
  std::swap(watcher_, other.watcher_);
  return *this;
}

Watch::~Watch() { client::leak_if_inherited(watcher_); }

int Watch::fd() const { return watcher_->fd(); }

void Watch::clear() { watcher_->clear(); }

Result<Watch> Tab::watch() {
  return attempt([&] { return Watch(std::make_unique<client::Watcher>(handle_)); });
}

}  // namespace tabq
