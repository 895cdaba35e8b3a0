#include "files.hpp"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <list>
#include <mutex>

#include "base/os/fd.hpp"
#include "base/text/fail.hpp"
#include "tabq/printable.hpp"

namespace tabq::broker {
namespace {

constexpr std::uint64_t low_space_bytes = 256 << 20;

/// Registers a running disk call, for longest_disk_wait(), from construction to destruction.
class DiskCall {
 public:
  using Clock = std::chrono::steady_clock;

  DiskCall() {
    const std::lock_guard lock(mutex);
    entry_ = starts.insert(starts.end(), Clock::now());
  }
  DiskCall(const DiskCall&) = delete;
  ~DiskCall() {
    const std::lock_guard lock(mutex);
    starts.erase(entry_);
  }

  static Clock::duration longest() {
    const std::lock_guard lock(mutex);
    return starts.empty() ? Clock::duration() : Clock::now() - starts.front();
  }

 private:
  static inline std::mutex mutex;
  static inline std::list<Clock::time_point> starts;
  std::list<Clock::time_point>::iterator entry_;
};

Fd open_file(const std::string& path, int flags) {
  Fd fd = Fd::try_open(path, flags);
  if (!fd) throw DiskFailure("open", path, errno);
  return fd;
}

class RealFile : public File {
 public:
  explicit RealFile(const std::string& path)
      : path_(path), fd_(open_file(path, O_WRONLY | O_CREAT | O_EXCL)) {}

  std::size_t write(std::uint64_t offset, std::string_view bytes) override {
    const DiskCall call;
    const ssize_t count = ::pwrite(fd_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0) throw DiskFailure("write", path_, errno);
    return count;
  }

  void sync() override {
    const DiskCall call;
    if (::fdatasync(fd_.get()) != 0) throw DiskFailure("sync", path_, errno);
  }

 private:
  std::string path_;
  Fd fd_;
};

class RealFiles : public Files {
 public:
  std::unique_ptr<File> create(const std::string& path) override {
    const DiskCall call;
    remove(path);
    return std::make_unique<RealFile>(path);
  }

  std::string read(const std::string& path, std::uint64_t offset, std::uint64_t size) override {
    const DiskCall call;
    const Fd fd = open_file(path, O_RDONLY);
    const auto file_size = static_cast<std::uint64_t>(fd.stat().st_size);
    std::string bytes(std::min(size, file_size - std::min(offset, file_size)), '\0');
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count =
          ::pread(fd.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
      if (count <= 0) throw DiskFailure("read", path, count < 0 ? errno : EIO);
      done += count;
    }
    return bytes;
  }

  void rename(const std::string& from, const std::string& to) override {
    const DiskCall call;
    if (::rename(from.c_str(), to.c_str()) != 0) throw DiskFailure("rename", from, errno);
  }

  void reserve(const std::string& path, std::uint64_t size) override {
    const DiskCall call;
    const Fd fd = open_file(path, O_WRONLY);
    const std::uint64_t end = std::min(fd.size(), size - 1);
    const int result = TEMP_FAILURE_RETRY(
        ::fallocate(fd.get(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(end), static_cast<off_t>(size - end)));
    if (result != 0 && is_out_of_space(errno)) throw DiskFailure("write", path, errno);
  }

  void release(const std::string& path) override {
    const DiskCall call;
    const Fd fd = open_file(path, O_WRONLY);
    if (::ftruncate(fd.get(), static_cast<off_t>(fd.size())) != 0) throw DiskFailure("trim", path, errno);
  }

  std::uint64_t length(const std::string& path) override {
    const DiskCall call;
    const Fd fd = Fd::try_open(path, O_RDONLY);
    return fd ? fd.size() : 0;
  }

  bool low_on_space(const std::string& path) override {
    const DiskCall call;
    struct statvfs disk{};
    return ::statvfs(path.c_str(), &disk) == 0 && disk.f_blocks != 0 &&
           disk.f_bavail * disk.f_frsize < low_space_bytes;
  }

  void remove(const std::string& path) override {
    const DiskCall call;
    if (::unlink(path.c_str()) != 0 && errno != ENOENT) throw DiskFailure("remove", path, errno);
  }

  void sync_directory_of(const std::string& path) override {
    const DiskCall call;
    const std::string directory = path.substr(0, path.rfind('/') + 1);
    const Fd fd = open_file(directory, O_RDONLY | O_DIRECTORY);
    if (::fsync(fd.get()) != 0) throw DiskFailure("sync", directory, errno);
  }
};

}  // namespace

DiskFailure::DiskFailure(std::string_view action, std::string_view path, int errno_value)
    : Failure(Code::disk, fmt::format("cannot {} {}: {}", action, printable(path), errno_text(errno_value))),
      number(errno_value) {}

bool is_out_of_space(int errno_value) { return errno_value == ENOSPC || errno_value == EDQUOT; }

std::chrono::steady_clock::duration longest_disk_wait() { return DiskCall::longest(); }

Files& real_files() {
  static RealFiles files;
  return files;
}

}  // namespace tabq::broker
