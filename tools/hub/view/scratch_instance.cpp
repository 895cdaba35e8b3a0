#include "scratch_instance.hpp"

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "base/os/process.hpp"
#include "base/text/fail.hpp"

namespace tabq::hub {

ScratchInstance::ScratchInstance() {
  std::string& path = instance_.state_dir = std::filesystem::temp_directory_path() / "tabq-view-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) fail_errno("make", path);

  // The shell leaves a subshell behind and ends, so that this process has no child to wait for.
  Pipe lifeline;
  wait_exit(spawn({.path = "/bin/sh",
                   .argv = {"sh", "-c", R"(exec 3<&0; (read -r _ <&3; rm -rf -- "$0") &)", path},
                   .directory = "/",
                   .input = lifeline.read_end.get()}));
  lifeline_ = std::move(lifeline.write_end);
  broker_ = open_pidfd(start_broker(instance_).value().pid);
}

/// The broker would notice by itself within a second, but a command should leave nothing behind.
ScratchInstance::~ScratchInstance() {
  std::error_code still_written;
  std::filesystem::remove_all(instance_.state_dir, still_written);
  syscall(SYS_pidfd_send_signal, broker_.get(), SIGTERM, nullptr, 0);
  pollfd exit{broker_.get(), POLLIN};
  constexpr int exit_wait_ms = 1000;
  poll(&exit, 1, exit_wait_ms);
}

}  // namespace tabq::hub
