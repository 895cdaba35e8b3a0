/// The library's own threads, which block all signals so that the host's threads get them.
#pragma once

#include <condition_variable>
#include <csignal>
#include <functional>
#include <mutex>
#include <thread>

#include "base/text/fail.hpp"
#include "forks.hpp"
#include "tabq/types.hpp"

namespace tabq::client {

/// Throws if the system refuses another thread.
inline std::thread start_without_signals(std::function<void()> work) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  auto started = attempt([&] { return std::thread(std::move(work)); });
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return std::move(started).value();
}

/// Calls `work` after each `period`, until it is destroyed.
class PeriodicThread : public ProcessLocal {
 public:
  /// Returns once the thread is waiting, so that a fork() right after finds no lock of the C library taken.
  PeriodicThread(Millis period, std::function<void()> work) {
    std::unique_lock starting(mutex_);
    thread_ = start_without_signals([this, period, work = std::move(work)] {
      std::unique_lock lock(mutex_);
      started_ = true;
      changed_.notify_all();
      while (!changed_.wait_for(lock, period, [&] { return stopping_; })) {
        lock.unlock();
        work();
        lock.lock();
      }
    });
    changed_.wait(starting, [&] { return started_; });
  }

  PeriodicThread(const PeriodicThread&) = delete;
  ~PeriodicThread() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    changed_.notify_all();
    thread_.join();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool started_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace tabq::client
