/// A forked process that cannot outlive its parent or this object.
#pragma once

#include <sys/types.h>

#include <functional>

#include "base/os/fd.hpp"

namespace bench {

class Child {
 public:
  /// Runs `body` in the child. If it throws, join() throws the same message.
  explicit Child(const std::function<void()>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  [[nodiscard]] pid_t pid() const { return pid_; }
  /// Becomes readable when the child fails, ends or calls exec.
  [[nodiscard]] int fd() const { return pipe_.get(); }
  void signal(int number) const;
  /// Suspends the child with SIGSTOP, and waits until that takes effect. Throws if the child has ended.
  void stop();
  /// Throws if the child has ended.
  void expect_alive();
  /// Waits for the child to exit, and throws if it failed.
  void join();

 private:
  [[nodiscard]] bool has_ended(int wait_flags) const;

  pid_t pid_ = 0;
  tabq::Fd pipe_;
};

}  // namespace bench
