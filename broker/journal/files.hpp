/// The disk operations that a journal uses. Tests substitute a disk that loses, tears and fails writes.
/// Every call throws a DiskFailure, whose code is Code::disk, when it fails.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "tabq/result.hpp"

namespace tabq::broker {

class DiskFailure : public Failure {
 public:
  DiskFailure(std::string_view action, std::string_view path, int errno_value);
  int number;  ///< The errno value.
};

bool is_out_of_space(int errno_value);

class File {
 public:
  virtual ~File() = default;
  /// Returns how many bytes were written, which may be fewer than all.
  virtual std::size_t write(std::uint64_t offset, std::string_view bytes) = 0;
  virtual void sync() = 0;
};

class Files {
 public:
  virtual ~Files() = default;
  /// Creates an empty file, replacing any that exists.
  virtual std::unique_ptr<File> create(const std::string& path) = 0;
  /// Returns up to `size` bytes from `offset`.
  virtual std::string read(const std::string& path, std::uint64_t offset, std::uint64_t size) = 0;
  virtual void rename(const std::string& from, const std::string& to) = 0;
  /// Allocates disk space for the file to grow to `size`, without changing its length. Does nothing on a file
  /// system that cannot.
  virtual void reserve(const std::string& /*path*/, std::uint64_t /*size*/) {}
  /// Frees the space that reserve() allocated beyond the end of the file.
  virtual void release(const std::string& /*path*/) {}
  /// Returns 0 if the file does not exist.
  virtual std::uint64_t length(const std::string& /*path*/) { return 0; }
  /// Whether the file system of `path` is nearly full.
  virtual bool low_on_space(const std::string& /*path*/) { return false; }
  /// Succeeds if the file does not exist.
  virtual void remove(const std::string& path) = 0;
  /// Makes the creation, renaming or removal of `path` survive power loss.
  virtual void sync_directory_of(const std::string& path) = 0;
};

Files& real_files();
/// Returns the age of the oldest call on real_files() that is still running, or zero if there is none.
std::chrono::steady_clock::duration longest_disk_wait();

}  // namespace tabq::broker
