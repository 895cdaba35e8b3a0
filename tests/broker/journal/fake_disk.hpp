/// A disk in memory that knows what is synced, and so what a power cut could leave. It has one directory.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <random>
#include <vector>

#include "broker/journal/files.hpp"

namespace tabq::test {

class FakeDisk : public broker::Files {
 public:
  enum class Step : std::uint8_t { create, write, sync, read, rename, remove, sync_directory };
  /// What becomes of the sectors and the names that were not synced.
  enum class Cut : std::uint8_t { loses_all, keeps_all, keeps_a_prefix, keeps_some_in_any_order };

  /// Runs before each step, and returns an errno to fail it with, or 0.
  /// A write that fails has written a part. After a sync that fails, no later one writes those sectors.
  std::function<int(Step step, const std::string& path)> before_step;
  bool short_writes = false;
  /// Counts the writes and syncs of a file on which one had already failed.
  int retries = 0;

  explicit FakeDisk(unsigned seed) : random_(seed) {}

  /// Returns the file as a power cut now would leave it, or nullopt if it would be gone. Changes nothing.
  std::optional<std::string> after(Cut cut, const std::string& path);
  /// Leaves nothing but this file, synced.
  void reset(const std::string& path, const std::string& bytes);
  [[nodiscard]] std::size_t file_count() const { return names_.size(); }

  std::unique_ptr<broker::File> create(const std::string& path) override;
  std::string read(const std::string& path, std::uint64_t offset, std::uint64_t size) override;
  void rename(const std::string& from, const std::string& to) override;
  void remove(const std::string& path) override;
  void sync_directory_of(const std::string& path) override;

 private:
  /// The part of a write that falls in one sector.
  struct Piece {
    std::uint64_t offset;
    std::string bytes;
  };
  struct Inode {
    std::string cached;
    std::string synced;
    std::vector<Piece> unsynced;
    bool failed = false;
  };
  /// A null inode removes the name.
  struct NameChange {
    std::string path;
    std::shared_ptr<Inode> inode;
  };
  class OpenFile;

  int error_of(Step step, const std::string& path) const { return before_step ? before_step(step, path) : 0; }
  void fail_if_asked(Step step, const std::string& path) const;
  void name(const std::string& path, const std::shared_ptr<Inode>& inode);
  /// Which of `count` unsynced changes reach the disk, in the order in which they do.
  std::vector<std::size_t> survivors(Cut cut, std::size_t count);
  std::string content_after(Cut cut, const Inode& inode);

  std::mt19937 random_;
  std::map<std::string, std::shared_ptr<Inode>> names_;
  std::map<std::string, std::shared_ptr<Inode>> synced_names_;
  std::vector<NameChange> unsynced_names_;
};

}  // namespace tabq::test
