/// A tabq instance of the benchmark's own, with its journal on a disk and its segments in /dev/shm.
#pragma once

#include <filesystem>

namespace bench {

/// A new folder that is removed with this object.
struct Directory {
  explicit Directory(const std::filesystem::path& parent = disk());
  Directory(const Directory&) = delete;
  Directory& operator=(const Directory&) = delete;
  ~Directory();

  /// TABQ_BENCH_DIR, which must not be in memory.
  static std::filesystem::path disk();

  std::filesystem::path path;
};

/// Points this process's environment at a new instance and starts its broker, unpinned. The destructor stops
/// the broker and removes the files. Only one may exist at a time.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  [[nodiscard]] const std::filesystem::path& state_dir() const { return state_.path; }
  [[nodiscard]] const std::filesystem::path& runtime_dir() const { return runtime_.path; }

 private:
  Directory home_;
  Directory state_;
  Directory runtime_;
};

}  // namespace bench
