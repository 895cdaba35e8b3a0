/// A private tabq for one benchmark: a broker, with journals on a disk and shared memory in /dev/shm.
#pragma once

#include <filesystem>
#include <memory>

namespace bench {

/// A new folder that is removed with this object.
struct Directory {
  explicit Directory(const std::filesystem::path& parent = disk());
  Directory(const Directory&) = delete;
  Directory& operator=(const Directory&) = delete;
  ~Directory();

  /// Returns TABQ_BENCH_DIR, or /var/tmp. Throws if that is in memory.
  static std::filesystem::path disk();

  std::filesystem::path path;
};

/// Points this process's environment at new directories and starts a broker, on any CPU. The destructor stops
/// the broker and removes the files. Only one may exist at a time.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  /// The sandbox that exists, or else a new one. So the channels of one measurement share a broker, which is
  /// gone while another peer is measured.
  static std::shared_ptr<Sandbox> shared();

  [[nodiscard]] const std::filesystem::path& state_dir() const { return state_.path; }
  [[nodiscard]] const std::filesystem::path& runtime_dir() const { return runtime_.path; }

 private:
  Directory home_;
  Directory state_;
  Directory runtime_;
};

}  // namespace bench
