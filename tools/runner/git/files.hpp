/// File operations for a folder in which an agent may have done anything. None follows a link at its path.
#pragma once

#include <chrono>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace tabq::git {

namespace fs = std::filesystem;

/// Paths from the top of a checkout, with no slash at the end.
using Paths = std::set<std::string, std::less<>>;

/// Whether `paths` has `path` or a folder above it.
bool covers(const Paths& paths, std::string_view path);
/// The first few, for a message.
std::string list_paths(const Paths& paths);

bool is_present(const fs::path& path);
bool is_folder(const fs::path& path);
/// Whether a folder on the way from `top` to `path` is a link or a file, so that `path` may be elsewhere.
bool leaves_folder(const fs::path& top, const fs::path& path);
/// What is in a folder, at any depth, but for folders. Empty if there is no such folder.
std::vector<fs::path> files_under(const fs::path& folder);

/// Makes a folder and its parents, in place of anything else at `path`.
void make_folder(const fs::path& path);
/// Makes a file and its parents, in place of anything at `path`.
void put_file(const fs::path& path, std::string_view bytes);
void remove_tree(const fs::path& path);
/// Gives the owner access to everything under `path`. Returns whether anything lacked it.
bool restore_access(const fs::path& path);
/// Makes `to` a hard link to `from`, or a copy with the same time, which git needs of an index. Without
/// `from`, removes `to`.
void link_file(const fs::path& from, const fs::path& to);
void sync_path(const fs::path& path);

/// Nanoseconds since 1970, as in a file's times.
using FileTime = std::int64_t;
/// Returns a time that parts the changes of files before this call from those after it. Takes up to a tick
/// of the kernel's clock, less the time since `changed_last`, after which no file of interest has changed.
FileTime time_between_changes(std::chrono::system_clock::time_point changed_last);
bool changed_after(const fs::path& path, FileTime time);

/// A new folder inside `parent`, until this is destroyed.
class ScratchFolder {
 public:
  explicit ScratchFolder(const fs::path& parent);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace tabq::git
