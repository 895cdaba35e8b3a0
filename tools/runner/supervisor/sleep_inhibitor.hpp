/// Keeps the machine from sleeping, through logind.
///
/// `systemd-inhibit` holds the lock for as long as its command runs, and that command ends when this
/// process's end of a socket closes. So the lock cannot outlive this process, however it dies.
#pragma once

#include <optional>
#include <string>

#include "base/os/fd.hpp"

namespace tabq::runner {

class SleepInhibitor {
 public:
  explicit SleepInhibitor(std::string why) : why_(std::move(why)) {}

  /// Takes or releases the lock. If it cannot be taken, returns why, safe to print, and never tries again.
  std::optional<std::string> hold(bool wanted);

 private:
  void take();

  std::string why_;
  Fd socket_;
  bool failed_ = false;
};

}  // namespace tabq::runner
