#include "instance.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "base/text/fail.hpp"
#include "shm/tab/checker.hpp"
#include "shm/tab/state_dir.hpp"

namespace tabq::test {
namespace fs = std::filesystem;
namespace {

std::string make_folder(const fs::path& parent) {
  std::string path = parent / "tabq-test-XXXXXX";
  if (::mkdtemp(path.data()) == nullptr) fail_errno("make a folder in", parent.string());
  return path;
}

int failed_assertions() {
  const testing::TestInfo* test = testing::UnitTest::GetInstance()->current_test_info();
  int failed = 0;
  for (int i = 0; test != nullptr && i < test->result()->total_part_count(); ++i) {
    failed += test->result()->GetTestPartResult(i).failed() ? 1 : 0;
  }
  return failed;
}

}  // namespace

Sandbox::Sandbox()
    : dir_(make_folder(fs::temp_directory_path())),
      state_dir_(dir_ + "/state"),
      runtime_dir_(make_folder("/dev/shm")) {
  ::setenv("TABQ_STATE_DIR", state_dir_.c_str(), 1);
  ::setenv("TABQ_RUNTIME_DIR", runtime_dir_.c_str(), 1);
  ::setenv("TABQ_HUB", "off", 1);
  fs::create_symlink(TABQ_BROKER_PROGRAM, dir_ + "/tabqd");
  ::setenv("TABQ_BROKER", (dir_ + "/tabqd").c_str(), 1);
  // No notification may reach the desktop of whoever runs the tests.
  for (const char* name : {"DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"}) ::unsetenv(name);
}

Sandbox::~Sandbox() {
  // A clean stop would first write journals that nobody will read.
  (void)attempt([&] { ban_broker(); });
  std::error_code ignored;
  fs::remove_all(runtime_dir_, ignored);
  fs::remove_all(dir_, ignored);
}

Tab Sandbox::open(std::string_view name, OpenOptions options) const {
  options.instance.state_dir = state_dir_;
  return Tab::open(name, options).value();
}

std::string Sandbox::segment_path(std::string_view name) const {
  const std::string ending = "-" + file_stem(name) + ".ring";
  for (const auto& file : fs::directory_iterator(runtime_dir_)) {
    if (file.path().string().ends_with(ending)) return file.path();
  }
  fail(Code::not_found, "tab \"{}\" has no segment in {}", name, runtime_dir_);
}

void Sandbox::check(std::string_view name) const {
  const auto segment = ring::Segment::open(segment_path(name));
  segment->lock_timeout = Millis(30000);
  queue::check(queue::Txn(*segment, ring::broker_slot));
}

pid_t Sandbox::broker_pid() const {
  const std::string path = StateDir(state_dir_).broker_lock();
  const Fd lock(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  return lock && lock.is_locked(0) ? std::atoi(first_line(path).c_str()) : 0;
}

void Sandbox::kill_broker() const {
  const pid_t pid = broker_pid();
  if (pid <= 0) return;
  ::kill(pid, SIGKILL);
  // The broker is not a child of this process, so there is no exit to wait for.
  while (broker_pid() == pid) std::this_thread::sleep_for(Millis(1));
}

void Sandbox::ban_broker() const {
  fs::remove(dir_ + "/tabqd");
  kill_broker();
}

Child::Child(const std::function<void()>& work) {
  std::fflush(nullptr);
  pid = ::fork();
  if (pid < 0) fail_errno("fork", "a child");
  if (pid > 0) return;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int failed_before = failed_assertions();
  const Result<> done = attempt(work);
  if (!done.ok()) std::fprintf(stderr, "child %d: %s\n", ::getpid(), done.error().message.c_str());
  std::fflush(nullptr);
  ::_exit(done.ok() && failed_assertions() == failed_before ? 0 : 1);
}

Child::Child(Child&& other) noexcept { *this = std::move(other); }

Child& Child::operator=(Child&& other) noexcept {
  std::swap(pid, other.pid);
  std::swap(status_, other.status_);
  return *this;
}

Child::~Child() {
  if (pid <= 0) return;
  kill();
  wait();
}

int Child::wait() {
  if (!status_) {
    int status = 0;
    if (TEMP_FAILURE_RETRY(::waitpid(pid, &status, 0)) != pid) return -1;
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
  return *status_;
}

void Child::kill(int signal) const {
  if (pid > 0 && !status_) ::kill(pid, signal);
}

}  // namespace tabq::test
