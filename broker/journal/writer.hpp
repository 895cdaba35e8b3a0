/// Writes one journal file, batch by batch. After any failure the file must not be written again.
#pragma once

#include <functional>
#include <initializer_list>

#include "files.hpp"
#include "format.hpp"
#include "shm/tab/snapshot.hpp"

namespace tabq::broker {

class Writer {
 public:
  Writer(std::unique_ptr<File> file, const ring::Segment& segment);

  /// Adds all of a snapshot's records except the commit. Throws Code::damaged if the snapshot is corrupt.
  void add(const queue::Snapshot& snapshot);
  /// Returns the argument for commit(), which ends a batch. Call it while the snapshot is still valid.
  static std::string commit_body(const queue::TabState& state);
  void commit(std::string_view body);
  /// Adds the batches in `bytes`, which were read at `offset` of another journal file.
  void copy(std::string_view bytes, std::uint64_t offset, std::uint64_t other_salt);

  /// Returns when all that was added is on disk.
  void sync();
  /// Writes a seal, which says that the last batch is synced, so that later damage to that batch is not
  /// mistaken for a torn write. The next batch overwrites the seal.
  void seal();

  /// Called before each write with the write's end offset. Throwing a DiskFailure prevents the write.
  std::function<void(std::uint64_t)> before_write;

  [[nodiscard]] std::uint64_t end() const { return written_ + buffer_.size(); }
  [[nodiscard]] std::uint64_t salt() const { return salt_; }

 private:
  void record(format::Kind kind, std::initializer_list<std::string_view> parts);
  void write_all(std::uint64_t offset, std::string_view bytes);
  void flush();

  std::unique_ptr<File> file_;
  const ring::Segment& segment_;
  std::uint64_t salt_;
  std::uint64_t batch_ = 0;
  std::uint64_t written_ = 0;
  std::uint64_t allocated_ = 0;
  std::optional<std::uint64_t> attributes_hash_;
  std::optional<queue::Counts> counts_ = queue::Counts{};
  std::string buffer_;
};

}  // namespace tabq::broker
