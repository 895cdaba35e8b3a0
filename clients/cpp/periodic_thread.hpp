/// The library's own threads, which block all signals so that the application's threads get them.
#pragma once

#include <csignal>
#include <functional>
#include <future>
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

/// Calls `work` after each `period`, until this object is destroyed.
class PeriodicThread : public ProcessLocal {
 public:
  /// Returns once the thread has started, so that a fork() right after finds no lock of the C library taken.
  PeriodicThread(Millis period, std::function<void()> work) {
    const std::future<void> started = started_.get_future();
    thread_ = start_without_signals(
        [this, period, work = std::move(work), stopping = stopping_.get_future().share()] {
          started_.set_value();
          while (stopping.wait_for(period) == std::future_status::timeout) work();
        });
    started.wait();
  }

  ~PeriodicThread() {
    stopping_.set_value();
    thread_.join();
  }

 private:
  std::promise<void> started_;
  std::promise<void> stopping_;
  std::thread thread_;
};

}  // namespace tabq::client
