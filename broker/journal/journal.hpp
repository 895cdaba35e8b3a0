/// Writes one tab's changes from its segment (shared memory) to its journal file. Thread-safe.
///
/// A capture takes a snapshot of what changed since the last one, and writes and syncs it as one batch.
/// Invariant: `synced`, in the segment's header, is a revision that recovery from the disk would reach now.
/// So after a failed or abandoned write the file is never written again, and a new file replaces it.
#pragma once

#include <mutex>

#include "reserved_space.hpp"
#include "writer.hpp"

namespace tabq::broker {

class Journal {
 public:
  /// The first capture writes a new file at `path`, whatever is there.
  Journal(Files& files, std::string path, ring::Segment& segment);

  /// Writes and syncs what changed. A DiskFailure is thrown, and also reported to clients waiting in sync().
  void capture();
  /// Like capture(), but returns false if another thread is writing.
  bool try_capture();
  /// Makes a last capture, and marks the segment as retired so that it accepts no more changes.
  void retire();
  /// Replaces the file with a full snapshot. Other threads can capture meanwhile.
  void compact();
  /// Makes all later captures do nothing.
  void close();
  /// Makes the next capture write a whole new file.
  void require_new_file();

  /// Runs `work`, which writes some other small file. If the disk is full, frees the journal's reserved space
  /// and runs it again.
  void run_with_reserved_space(const std::function<void()>& work);

  // The next four read the segment without its lock, so their results are only hints.
  [[nodiscard]] bool needs_capture() const;
  /// Whether the segment has changes that a power cut would undo.
  [[nodiscard]] bool has_unsynced_changes() const;
  /// Estimates how much the next capture will write.
  [[nodiscard]] std::uint64_t backlog_bytes() const;
  /// Whether that is most of the tab.
  [[nodiscard]] bool is_mostly_backlog() const;
  [[nodiscard]] bool needs_compaction() const;
  /// Returns how many clients were waiting in sync() when the last capture ended.
  [[nodiscard]] std::uint32_t sync_waiters() const { return sync_waiters_; }

 private:
  void capture_locked(bool last);
  /// Whether the records of a new file would take no more than `bytes`.
  [[nodiscard]] bool fits(const queue::Snapshot& everything, std::uint64_t bytes);
  void replace(const queue::Snapshot& everything);
  void append(const queue::Snapshot& changes);
  std::unique_ptr<Writer> write_new_file(const queue::Snapshot& everything, const std::string& path);
  void write_batch(Writer& writer, const queue::Snapshot& snapshot);
  /// Syncs a new file and renames it over the journal.
  void install(std::unique_ptr<Writer> writer, const std::string& temp_path);
  /// Each publish() tells the clients waiting in sync() that a capture has succeeded, or has failed.
  void publish(Revision revision);
  void set_disk_hold(int errno_value);
  void publish(const DiskFailure& failure);
  /// Lets the segment reuse the memory that `snapshot` refers to.
  void finish_reading(const queue::Snapshot& snapshot);
  void end_finished_reads(queue::Txn& t);
  /// Estimates the size of a full snapshot.
  [[nodiscard]] std::uint64_t tab_bytes() const;

  Files& files_;
  const std::string path_;
  ring::Segment& segment_;

  std::mutex mutex_;
  ReservedSpace reserved_;
  std::unique_ptr<Writer> writer_;
  std::uint64_t files_made_ = 0;
  bool closed_ = false;
  std::vector<u32> finished_reads_;      ///< Tickets for ring::end_reading(), kept until the tab is locked.
  std::atomic<bool> appendable_{false};  ///< The file has every batch so far, and no write to it failed.
  std::atomic<bool> appended_{false};    ///< The file has more than its first batch.
  std::atomic<std::uint32_t> sync_waiters_{0};
  std::atomic<std::uint64_t> file_bytes_{0};
};

}  // namespace tabq::broker
