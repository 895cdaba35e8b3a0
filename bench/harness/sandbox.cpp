#include "harness/sandbox.hpp"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <cstdlib>
#include <iostream>

#include "base/os/environment.hpp"
#include "harness/options.hpp"
#include "harness/system.hpp"
#include "tabq/tabq.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

void set_environment(const char* name, const fs::path& value) {
  checked(setenv(name, value.c_str(), 1), "set", name);
}

}  // namespace

fs::path Directory::disk() {
  const std::string chosen = tabq::environment("TABQ_BENCH_DIR");
  fs::path path = fs::absolute(chosen.empty() ? "/var/tmp" : chosen);
  struct statfs info{};
  checked(statfs(path.c_str(), &info), "examine", path.c_str());
  if (info.f_type == TMPFS_MAGIC || info.f_type == RAMFS_MAGIC) {
    throw std::runtime_error(path.string() + " is in memory; set TABQ_BENCH_DIR to a folder on a disk");
  }
  return path;
}

Directory::Directory(const fs::path& parent) : path(parent / unique_name()) {
  checked(mkdir(path.c_str(), 0700), "make", path.c_str());
}

Directory::~Directory() {
  std::error_code error;
  fs::remove_all(path, error);
  if (error) std::cerr << "tabq-bench: cannot remove " << path << ": " << error.message() << '\n';
}

Sandbox::Sandbox() : runtime_("/dev/shm") {
  set_environment("TABQ_STATE_DIR", state_dir());
  set_environment("TABQ_RUNTIME_DIR", runtime_dir());
  // The user's settings and shell files neither change a figure nor get written.
  set_environment("HOME", home_.path);
  set_environment("XDG_CONFIG_HOME", home_.path);
  set_environment("TABQ_CONFIG", "/dev/null");
  set_environment("TABQ_HUB", "off");
  set_environment("HISTFILE", "");
  set_environment("TMPDIR", home_.path);
  tabq::start_broker().value();
}

std::shared_ptr<Sandbox> Sandbox::shared() {
  static std::weak_ptr<Sandbox> current;
  std::shared_ptr<Sandbox> sandbox = current.lock();
  if (!sandbox) current = sandbox = std::make_shared<Sandbox>();
  return sandbox;
}

Sandbox::~Sandbox() {
  const auto stopped = tabq::stop_broker();
  if (!stopped.ok()) std::cerr << "tabq-bench: " << stopped.error().message << '\n';
}

}  // namespace bench
