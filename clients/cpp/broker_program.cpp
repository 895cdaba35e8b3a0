#include "broker_program.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>

#include "base/os/environment.hpp"
#include "base/os/process.hpp"
#include "base/os/socket.hpp"
#include "base/text/fail.hpp"

namespace tabq::client {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t line_bytes = 64 << 20;

/// Prefers the tabqd that was installed with this code, because that one has the same segment layout.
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

BrokerProgram::BrokerProgram(std::string path) : path_(std::move(path)), environment_(environment_without()) {
  if (path_.empty()) path_ = environment("TABQ_BROKER");
}

std::optional<std::string> BrokerProgram::run(const char* option, const std::string& state_dir, int stream,
                                              Millis timeout) const {
  const std::string path = path_.empty() ? find_broker() : path_;
  Pipe pipe;
  Program program{path, {path, option, "--state-dir", state_dir}, environment_};
  (stream == STDOUT_FILENO ? program.output : program.errors) = pipe.write_end.get();
  program.isolation = Isolation::signals;
  const pid_t child = try_spawn(program);
  if (child < 0) {
    fail(Code::no_broker, "cannot start the broker {}: {}; put tabqd on PATH, or name it in TABQ_BROKER",
         path, errno_text());
  }
  pipe.write_end = Fd();
  auto line = attempt([&] { return receive_line(pipe.read_end, line_bytes, timeout); });
  wait_exit(child);
  return line.value();
}

void BrokerProgram::start(const std::string& state_dir, Millis timeout) const {
  if (auto message = run("--detach", state_dir, STDERR_FILENO, timeout)) {
    message->pop_back();
    fail(Code::no_broker, "the broker did not start: {}", *message);
  }
}

}  // namespace tabq::client
