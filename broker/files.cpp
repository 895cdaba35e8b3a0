#include "files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/fail.hpp"
#include "base/fd.hpp"
#include "tabq/text.hpp"

namespace tabq::broker {
namespace {

Fd open_file(const std::string& path, int flags) {
  Fd fd(::open(path.c_str(), flags | O_CLOEXEC, 0600));
  if (!fd) throw DiskFailure("open", path, errno);
  return fd;
}

class RealFile : public File {
 public:
  explicit RealFile(const std::string& path)
      : path_(path), fd_(open_file(path, O_WRONLY | O_CREAT | O_EXCL)) {}

  std::size_t write(std::uint64_t offset, std::string_view bytes) override {
    const ssize_t count = ::pwrite(fd_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0) throw DiskFailure("write", path_, errno);
    return count;
  }

  void sync() override {
    if (::fdatasync(fd_.get()) != 0) throw DiskFailure("sync", path_, errno);
  }

 private:
  std::string path_;
  Fd fd_;
};

class RealFiles : public Files {
 public:
  std::unique_ptr<File> create(const std::string& path) override {
    remove(path);
    return std::make_unique<RealFile>(path);
  }

  std::string read(const std::string& path, std::uint64_t offset, std::uint64_t size) override {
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
    if (::rename(from.c_str(), to.c_str()) != 0) throw DiskFailure("rename", from, errno);
  }

  void remove(const std::string& path) override {
    if (::unlink(path.c_str()) != 0 && errno != ENOENT) throw DiskFailure("remove", path, errno);
  }

  void sync_directory_of(const std::string& path) override {
    const std::string directory = path.substr(0, path.rfind('/') + 1);
    const Fd fd = open_file(directory, O_RDONLY | O_DIRECTORY);
    if (::fsync(fd.get()) != 0) throw DiskFailure("sync", directory, errno);
  }
};

}  // namespace

DiskFailure::DiskFailure(std::string_view action, std::string_view path, int errno_value)
    : Failure(Code::disk, fmt::format("cannot {} {}: {}", action, printable(path), errno_text(errno_value))),
      number(errno_value) {}

Files& real_files() {
  static RealFiles files;
  return files;
}

}  // namespace tabq::broker
