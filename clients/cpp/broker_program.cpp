#include "broker_program.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/os/spawn.hpp"
#include "base/os/wire.hpp"
#include "base/text/fail.hpp"

namespace tabq::client {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t line_bytes = 64 << 20;

/// The broker that came with this code is the one that shares its layout.
std::string find_broker() {
  Dl_info library{};
  ::dladdr(reinterpret_cast<void*>(&find_broker), &library);
  const bool in_library = library.dli_fname != nullptr &&
                          std::string_view(library.dli_fname).find(".so") != std::string_view::npos;
  std::error_code missing;
  const fs::path folder =
      fs::canonical(in_library ? library.dli_fname : "/proc/self/exe", missing).parent_path();
  for (const char* place : {"tabqd", "../bin/tabqd", "../../bin/tabqd"}) {
    if (!missing && ::access((folder / place).c_str(), X_OK) == 0) return (folder / place).lexically_normal();
  }
  return "tabqd";
}

}  // namespace

BrokerProgram::BrokerProgram(std::string path) : path_(std::move(path)) {
  if (const char* chosen = std::getenv("TABQ_BROKER"); path_.empty() && chosen != nullptr) path_ = chosen;
  for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable)
    environment_.emplace_back(*variable);
}

std::optional<std::string> BrokerProgram::run(const char* option, const std::string& state_dir, int stream,
                                              Millis timeout) const {
  const std::string path = path_.empty() ? find_broker() : path_;
  std::vector<const char*> variables(environment_.size() + 1);
  std::ranges::transform(environment_, variables.begin(),
                         [](const std::string& each) { return each.c_str(); });
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_errno("make", "a pipe");
  const Fd own_end(ends[0]);
  Fd broker_end(ends[1]);

  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, broker_end.get(), stream);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&streams, stream == STDOUT_FILENO ? STDERR_FILENO : STDOUT_FILENO,
                                   "/dev/null", O_WRONLY, 0);

  const std::array<const char*, 5> arguments{path.c_str(), option, "--state-dir", state_dir.c_str(), nullptr};
  pid_t child = 0;
  const int error =
      ::posix_spawnp(&child, path.c_str(), &streams, DefaultSignals().get(),
                     const_cast<char**>(arguments.data()), const_cast<char**>(variables.data()));
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) {
    fail(Code::no_broker, "cannot start the broker {}: {}; put tabqd on PATH, or name it in TABQ_BROKER",
         path, errno_text(error));
  }
  broker_end = Fd();
  auto line = attempt([&] { return receive_line(own_end, line_bytes, timeout); });
  TEMP_FAILURE_RETRY(::waitpid(child, nullptr, 0));
  return line.value();
}

void BrokerProgram::start(const std::string& state_dir, Millis timeout) const {
  if (auto complaint = run("--detach", state_dir, STDERR_FILENO, timeout)) {
    complaint->pop_back();
    fail(Code::no_broker, "the broker did not start: {}", *complaint);
  }
}

}  // namespace tabq::client
