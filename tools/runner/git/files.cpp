#include "files.hpp"

#include <fcntl.h>

#include <thread>

#include "base/os/fd.hpp"
#include "base/text/fail.hpp"

namespace tabq::git {
namespace {

fs::file_status status_of(const fs::path& path) {
  std::error_code missing;
  return fs::symlink_status(path, missing);
}

FileTime to_file_time(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

}  // namespace

bool covers(const Paths& paths, std::string_view path) {
  while (!paths.contains(path)) {
    const auto slash = path.rfind('/');
    if (slash == std::string_view::npos) return false;
    path = path.substr(0, slash);
  }
  return true;
}

std::string list_paths(const Paths& paths) {
  constexpr std::size_t most = 10;
  std::string text;
  std::size_t count = 0;
  for (const auto& path : paths) {
    if (count == most) return fmt::format("{} and {} more", text, paths.size() - most);
    text += (count++ == 0 ? "" : ", ") + path;
  }
  return text;
}

bool is_present(const fs::path& path) { return fs::exists(status_of(path)); }

bool is_folder(const fs::path& path) { return fs::is_directory(status_of(path)); }

bool leaves_folder(const fs::path& top, const fs::path& path) {
  fs::path at = top;
  for (const auto& part : path.parent_path()) {
    at /= part;
    if (is_present(at) && !is_folder(at)) return true;
  }
  return false;
}

std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  if (!is_folder(folder)) return files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_symlink() || !entry.is_directory()) files.push_back(entry.path().lexically_relative(folder));
  }
  return files;
}

void make_folder(const fs::path& path) {
  if (is_folder(path)) return;
  remove_tree(path);
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail(Code::system, "cannot make {}: {}", path.string(), error.message());
}

void put_file(const fs::path& path, std::string_view bytes) {
  make_folder(path.parent_path());
  if (fs::is_regular_file(status_of(path)) && read_file(path, bytes.size() + 1) == bytes) return;
  remove_tree(path);
  if (!write_all(Fd::open(path, O_WRONLY | O_CREAT | O_EXCL).get(), bytes))
    fail_errno("write", path.string());
}

void remove_tree(const fs::path& path) {
  if (unlink(path.c_str()) == 0 || errno == ENOENT || errno == ENOTDIR) return;
  std::error_code error;
  fs::remove_all(path, error);
  if (error && restore_access(path)) fs::remove_all(path, error);
  if (error) fail(Code::system, "cannot remove {}: {}", path.string(), error.message());
}

bool restore_access(const fs::path& path) {
  const auto status = status_of(path);
  const bool folder = fs::is_directory(status);
  if (!folder && !fs::is_regular_file(status)) return false;
  const auto needed = folder ? fs::perms::owner_all : fs::perms::owner_read;
  std::error_code error;
  bool changed = (status.permissions() & needed) != needed;
  if (changed) fs::permissions(path, needed | fs::perms::owner_write, fs::perm_options::add, error);
  if (error) return false;
  if (!folder) return changed;
  for (const auto& entry : fs::directory_iterator(path, error)) changed |= restore_access(entry.path());
  return changed;
}

void link_file(const fs::path& from, const fs::path& to) {
  if (std::error_code missing; fs::is_regular_file(status_of(to)) && fs::equivalent(from, to, missing))
    return;
  remove_tree(to);
  if (!fs::is_regular_file(status_of(from)) || link(from.c_str(), to.c_str()) == 0) return;
  fs::copy_file(from, to);
  fs::last_write_time(to, fs::last_write_time(from));
}

void sync_path(const fs::path& path) {
  checked(fsync(Fd::open(path, O_RDONLY).get()), "sync", path.string());
}

FileTime time_between_changes(std::chrono::system_clock::time_point changed_last) {
  const FileTime time = std::chrono::nanoseconds(changed_last.time_since_epoch()).count();
  // Files get their times from the coarse clock, which lags. The count bounds the wait if it is set back.
  for (int tries = 0; tries < 40; ++tries) {
    timespec coarse{};
    clock_gettime(CLOCK_REALTIME_COARSE, &coarse);
    if (to_file_time(coarse) > time) break;
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  return time;
}

bool changed_after(const fs::path& path, FileTime time) {
  struct stat info{};
  return lstat(path.c_str(), &info) != 0 || to_file_time(info.st_ctim) > time;
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  make_folder(parent);
  std::string name = parent / "XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_errno("make a folder in", parent.string());
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace tabq::git
