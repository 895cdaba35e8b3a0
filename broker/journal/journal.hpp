/// Keeps one tab's journal in step with its segment. Any thread may call it.
///
/// Invariant: the header's `synced` is a revision that a recovery from the disk, as it is, would reach.
/// A file that has once failed, or missed a capture, is never written again: a new one replaces it.
#pragma once

#include <mutex>

#include "spare_room.hpp"
#include "writer.hpp"

namespace tabq::broker {

class Journal {
 public:
  /// The first capture writes a new file at `path`, whatever is there.
  Journal(Files& files, std::string path, ring::Segment& segment);

  /// Writes and syncs what changed. A disk failure is thrown, and also told to those who wait in sync.
  void capture();
  /// The same, unless another thread is writing: then it returns false.
  bool try_capture();
  /// A last capture, after which the segment is retired and takes no change.
  void retire();
  /// Replaces the file by a full snapshot. Captures go on meanwhile.
  void compact();
  /// Writes nothing from now on.
  void close();
  /// The next capture writes a new file.
  void distrust();

  /// Runs `work`, which writes another small file, with the journal's spare room if the disk is full.
  void lend_room(const std::function<void()>& work);

  // These read the segment without its lock, so they are only hints.
  [[nodiscard]] bool behind() const;
  /// Whether the segment has changes that a power cut would undo.
  [[nodiscard]] bool unsaved() const;
  [[nodiscard]] std::uint64_t backlog_bytes() const;
  [[nodiscard]] bool outgrown() const;
  /// How many were waiting in sync when the last capture ended.
  [[nodiscard]] std::uint32_t crowd() const { return crowd_; }

 private:
  void capture_locked(bool last);
  /// Whether the records of a new file would take no more than `bytes`.
  [[nodiscard]] bool fits(const queue::Snapshot& everything, std::uint64_t bytes);
  void replace(const queue::Snapshot& everything);
  void append(const queue::Snapshot& changes);
  std::unique_ptr<Writer> draft(const queue::Snapshot& everything, const std::string& path);
  void write_batch(Writer& writer, const queue::Snapshot& snapshot);
  void install(std::unique_ptr<Writer> writer, const std::string& draft_path);
  void announce(Revision revision);
  void hold(int errno_value);
  void announce(const DiskFailure& failure);
  void finish_reading(const queue::Snapshot& snapshot);
  void end_finished_reads(queue::Txn& t);
  [[nodiscard]] std::uint64_t tab_bytes() const;

  Files& files_;
  const std::string path_;
  ring::Segment& segment_;

  std::mutex mutex_;
  SpareRoom spare_;
  std::unique_ptr<Writer> writer_;
  std::uint64_t files_made_ = 0;
  bool closed_ = false;
  std::vector<u32> finished_reads_;  ///< Tickets that could not be handed in, as the tab was busy.
  std::atomic<bool> trusted_{false};
  std::atomic<bool> appended_{false};
  std::atomic<std::uint32_t> crowd_{0};
  std::atomic<std::uint64_t> file_bytes_{0};
};

}  // namespace tabq::broker
