#include "files.hpp"

#include <fcntl.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "base/text/fail.hpp"

namespace tabq::runner {
namespace {

std::string folder_of(const std::string& path) { return std::filesystem::path(path).parent_path(); }

Fd create_with_folder(const std::string& path, int flags) {
  if (Fd file = Fd::try_open(path, flags | O_CREAT)) return file;
  make_folders_synced(folder_of(path));
  return Fd::open(path, flags | O_CREAT);
}

/// Runs in a thread, as poll() cannot wait for a lock. `copy` shares its lock with the caller's descriptor,
/// so if the caller has given up and closed that, the lock ends as soon as it is got.
void queue_for_lock(Fd copy, Fd done) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 0, .l_len = 1};
  TEMP_FAILURE_RETRY(::fcntl(copy.get(), F_OFD_SETLKW, &lock));
  copy = Fd();
  done = Fd();
}

}  // namespace

void sync_folder(const std::string& path) {
  checked(::fsync(Fd::open(path, O_RDONLY | O_DIRECTORY).get()), "sync", path);
}

void make_folders_synced(const std::string& path) {
  if (::access(path.c_str(), F_OK) == 0) return;
  const std::string parent = folder_of(path);
  if (!parent.empty()) make_folders_synced(parent);
  if (::mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) fail_errno("make the folder", path);
  sync_folder(parent.empty() ? "." : parent);
}

void write_file_synced(const std::string& path, std::string_view bytes) {
  const std::string temporary = fmt::format("{}.{}.tmp", path, ::gettid());
  const Fd file = create_with_folder(temporary, O_WRONLY | O_TRUNC);
  if (!write_all(file.get(), bytes) || ::fdatasync(file.get()) != 0 ||
      ::rename(temporary.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    ::unlink(temporary.c_str());
    errno = cause;
    fail_errno("write", path, Code::disk);
  }
  sync_folder(folder_of(path));
}

Fd lock_file(const std::string& path, const Wait& wait) {
  Fd file = create_with_folder(path, O_RDWR);
  while (!file.try_lock(0)) {
    Pipe done;
    Fd copy(checked(::fcntl(file.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "lock", path));
    std::thread(queue_for_lock, std::move(copy), std::move(done.write_end)).detach();
    Poller poller;
    do {
      poller.clear();
      poller.add(done.read_end.get());
      wait(poller, no_deadline);
    } while (!poller.readable(done.read_end.get()));
  }
  return file;
}

}  // namespace tabq::runner
