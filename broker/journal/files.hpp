/// All that a journal does to a disk. Tests swap it to lose, tear and fail writes.
/// Every call throws Code::disk, as a DiskFailure, when it fails.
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
  int number;
};

bool is_out_of_room(int errno_value);

class File {
 public:
  virtual ~File() = default;
  /// May write only a part, and returns how much.
  virtual std::size_t write(std::uint64_t offset, std::string_view bytes) = 0;
  virtual void sync() = 0;
};

class Files {
 public:
  virtual ~Files() = default;
  /// An empty file, in the place of any that was there.
  virtual std::unique_ptr<File> create(const std::string& path) = 0;
  /// Up to `size` bytes from `offset`.
  virtual std::string read(const std::string& path, std::uint64_t offset, std::uint64_t size) = 0;
  virtual void rename(const std::string& from, const std::string& to) = 0;
  /// Sets room aside for the file to reach `size`, without changing its length. A file system that cannot do
  /// so is no failure.
  virtual void reserve(const std::string& /*path*/, std::uint64_t /*size*/) {}
  /// Gives back the room that is set aside beyond the file's end.
  virtual void release(const std::string& /*path*/) {}
  /// 0 if there is no such file.
  virtual std::uint64_t length(const std::string& /*path*/) { return 0; }
  /// Whether the file system of `path` is nearly full.
  virtual bool short_of_room(const std::string& /*path*/) { return false; }
  /// A missing file is no failure.
  virtual void remove(const std::string& path) = 0;
  /// Makes the name of `path`, or its absence, survive power loss.
  virtual void sync_directory_of(const std::string& path) = 0;
};

Files& real_files();
/// How long the oldest call of real_files() that has not returned has taken so far.
std::chrono::steady_clock::duration longest_disk_wait();

}  // namespace tabq::broker
