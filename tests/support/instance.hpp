/// An isolated instance of tabq, and forked processes, for the C++ tests. Every failure is thrown.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "tabq/tabq.hpp"

namespace tabq::test {

/// Sets TABQ_STATE_DIR, TABQ_RUNTIME_DIR and TABQ_BROKER, so a process can have only one at a time. The
/// destructor kills its broker and deletes its folders.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  [[nodiscard]] Tab open(std::string_view name = "test", OpenOptions options = {}) const;

  /// The folder that holds the state directory, and any files of the test's own.
  [[nodiscard]] const std::string& dir() const { return dir_; }
  [[nodiscard]] const std::string& state_dir() const { return state_dir_; }
  [[nodiscard]] const std::string& runtime_dir() const { return runtime_dir_; }
  /// Throws if the tab has no segment.
  [[nodiscard]] std::string segment_path(std::string_view name = "test") const;

  /// Throws the first invariant of the tab's segment that does not hold.
  void check(std::string_view name = "test") const;

  /// 0 if no broker runs. It sends no request, so it also finds a stopped broker.
  [[nodiscard]] pid_t broker_pid() const;
  /// Sends SIGKILL, and returns once the broker's lock is free. Does nothing if none runs.
  void kill_broker() const;
  /// Kills the broker, and keeps clients from starting another.
  void ban_broker() const;

 private:
  std::string dir_;
  std::string state_dir_;
  std::string runtime_dir_;
};

/// A forked process that runs `work`. It exits with 0, or with 1 if that throws or fails an assertion. It is
/// killed when this object is destroyed, or when the thread that made it ends.
class Child {
 public:
  explicit Child(const std::function<void()>& work);
  Child(Child&& other) noexcept;
  Child& operator=(Child&& other) noexcept;
  ~Child();

  /// The exit status, or 128 plus the signal that ended it. It may be called again.
  int wait();
  /// Does not wait.
  void kill(int signal = SIGKILL) const;

  pid_t pid = 0;

 private:
  std::optional<int> status_;
};

}  // namespace tabq::test
