#include "journal.hpp"

#include "base/text/fail.hpp"

namespace tabq::broker {
namespace {

using queue::Snapshot;
using queue::Txn;

constexpr std::uint64_t record_overhead_bytes = 64;
constexpr std::uint64_t min_compaction_bytes = 4 << 20;
constexpr std::uint64_t low_disk_compaction_bytes = 128 << 10;

template <class T>
T load_relaxed(const T& field) {
  return __atomic_load_n(&field, __ATOMIC_RELAXED);
}

/// The FIFO with the ends' progress. This takes no lock, so it may be wrong during a fold.
struct FifoEstimate {
  explicit FifoEstimate(const ring::Header& h) {
    const ring::Progress taken = h.consumers.progress.load();
    const ring::Progress pushed = h.producers.progress.load();
    tail = load_relaxed(h.tail) + pushed.items;
    items = tail - std::min(tail, load_relaxed(h.head) + taken.items);
    const std::uint64_t added = load_relaxed(h.bytes) + pushed.bytes;
    tab_bytes = added - std::min<std::uint64_t>(added, taken.bytes);
  }

  Id tail;
  std::uint64_t items;
  std::uint64_t tab_bytes;
};

/// The size of `some` of `all` records that have `bytes` together, if each is of the mean size.
std::uint64_t share_of(std::uint64_t bytes, std::uint64_t some, std::uint64_t all) {
  return bytes / std::max<std::uint64_t>(all, 1) * std::min(some, all);
}

template <class F>
struct AtExit {
  F action;
  ~AtExit() { (void)attempt(action); }
};
template <class F>
AtExit(F) -> AtExit<F>;

/// Discards what is written, so that a Writer can measure a snapshot.
class NoFile : public File {
 public:
  std::size_t write(std::uint64_t /*offset*/, std::string_view bytes) override { return bytes.size(); }
  void sync() override {}
};

}  // namespace

Journal::Journal(Files& files, std::string path, ring::Segment& segment)
    : files_(files), path_(std::move(path)), segment_(segment), reserved_(files, path_) {}

void Journal::capture() {
  const std::lock_guard lock(mutex_);
  capture_locked(false);
}

bool Journal::try_capture() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (lock) capture_locked(false);
  return lock.owns_lock();
}

void Journal::retire() {
  const std::lock_guard lock(mutex_);
  try {
    capture_locked(true);
  } catch (...) {
    // The segment is still the only complete copy, so it stays in use.
    auto retired = ring::SegmentState::retired;
    segment_.header().state.compare_exchange_strong(retired, ring::SegmentState::live);
    throw;
  }
  closed_ = true;
}

void Journal::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
}

void Journal::require_new_file() {
  const std::lock_guard lock(mutex_);
  appendable_ = false;
}

void Journal::capture_locked(bool last) {
  if (closed_) return;
  std::optional<Snapshot> snapshot;
  bool whole = false;
  {
    Txn t(segment_, ring::broker_slot);
    end_finished_reads(t);
    sync_waiters_ = t.h.sync_wanted.exchange(0);
    if (t.q.captured_tail > t.h.tail || t.q.captured_turn > t.q.next_turn || t.q.removed_overflowed > 1)
      segment_.damaged("a capture of what is yet to come");
    whole = !appendable_ || t.q.removed_overflowed != 0;
    if (whole || t.h.revision != t.q.captured_revision) {
      snapshot.emplace(t, whole ? Snapshot::Of::everything : Snapshot::Of::changes);
      appendable_ = false;
    }
    mark_captured(t);
    if (last) segment_.invalidate(ring::SegmentState::retired);
  }
  // Everything is on disk, so clear any `disk` hold that a client or the watchdog has just set.
  if (!snapshot) return segment_.header().disk_errno != 0 ? publish(segment_.header().synced) : void();
  const AtExit reading{[&] { finish_reading(*snapshot); }};
  try {
    whole ? replace(*snapshot) : append(*snapshot);
  } catch (const DiskFailure& failure) {
    // If an append filled the disk, try a new and perhaps smaller file before telling the waiting clients.
    if (!whole && !last && is_out_of_space(failure.number)) {
      set_disk_hold(failure.number);  // With this hold, a snapshot omits the items saved for undo.
      return capture_locked(false);
    }
    publish(failure);
    throw;
  }
}

void Journal::write_batch(Writer& writer, const Snapshot& snapshot) {
  std::optional<Failure> corruption;
  try {
    writer.add(snapshot);
  } catch (const Failure& failure) {
    if (failure.code() != Code::damaged) throw;
    corruption = failure;
  }
  const std::string commit = Writer::commit_body(snapshot.state);
  if (!snapshot.still_valid()) fail(Code::busy, "a capture of tab \"{}\" had to make room", segment_.name());
  // Checked last, because a snapshot whose memory was reused also looks corrupt.
  if (corruption) segment_.damaged(corruption->what());
  writer.commit(commit);
}

bool Journal::fits(const Snapshot& everything, std::uint64_t bytes) {
  Writer trial(std::make_unique<NoFile>(), segment_);
  trial.before_write = [&](std::uint64_t end) {
    if (end > bytes) throw DiskFailure("write", path_, ENOSPC);
  };
  try {
    write_batch(trial, everything);
  } catch (const DiskFailure&) {
    return false;
  }
  return trial.end() <= bytes;
}

void Journal::replace(const Snapshot& everything) {
  const std::string temp_path = path_ + ".new";
  const auto write = [&] {
    const AtExit cleanup{[&] { files_.remove(temp_path); }};
    install(write_new_file(everything, temp_path), temp_path);
  };
  reserved_.retry_with_reserve(write, [&](std::uint64_t bytes) { return fits(everything, bytes); });
  publish(everything.state.revision);
}

void Journal::run_with_reserved_space(const std::function<void()>& work) {
  const std::lock_guard lock(mutex_);
  reserved_.retry_with_reserve(work, [](std::uint64_t) { return true; });
}

void Journal::append(const Snapshot& changes) {
  write_batch(*writer_, changes);
  writer_->sync();
  publish(changes.state.revision);
  writer_->seal();
  file_bytes_ = writer_->end();
  appended_ = true;
  appendable_ = true;
}

std::unique_ptr<Writer> Journal::write_new_file(const Snapshot& everything, const std::string& path) {
  auto writer = std::make_unique<Writer>(files_.create(path), segment_);
  write_batch(*writer, everything);
  return writer;
}

void Journal::install(std::unique_ptr<Writer> writer, const std::string& temp_path) {
  writer->sync();
  writer->seal();
  appendable_ = false;
  files_.rename(temp_path, path_);
  files_.sync_directory_of(path_);
  // This closes the old file, which frees its disk space.
  writer_ = std::move(writer);
  reserved_.reserve_available(writer_->end());
  writer_->before_write = [this](std::uint64_t end) { reserved_.reserve_for(end); };
  ++files_made_;
  appended_ = false;
  file_bytes_ = writer_->end();
  appendable_ = true;
}

void Journal::compact() {
  std::unique_lock lock(mutex_);
  if (closed_ || !appendable_) return;
  // Take both snapshots under one lock, so that later batches can follow either of them.
  std::optional<Snapshot> changes;
  std::optional<Snapshot> everything;
  const AtExit reading{[&] {
    if (!lock) lock.lock();
    if (changes) finish_reading(*changes);
    if (everything) finish_reading(*everything);
  }};
  {
    Txn t(segment_, ring::broker_slot);
    if (t.q.removed_overflowed != 0) return;
    changes.emplace(t, Snapshot::Of::changes);
    everything.emplace(t, Snapshot::Of::everything);
    appendable_ = false;
    mark_captured(t);
  }
  append(*changes);
  const std::uint64_t file_number = files_made_;
  const std::uint64_t salt = writer_->salt();
  const std::uint64_t first_copied = writer_->end();
  std::uint64_t copied = first_copied;
  lock.unlock();

  const std::string temp_path = path_ + ".full";
  const AtExit cleanup{[&] { files_.remove(temp_path); }};
  auto fresh = write_new_file(*everything, temp_path);
  // Copy the batches captured meanwhile: first without blocking captures, then the last few under the mutex.
  for (const bool last : {false, true}) {
    fresh->sync();
    lock.lock();
    if (closed_ || !appendable_ || files_made_ != file_number) return;
    const std::uint64_t end = writer_->end();
    if (!last) lock.unlock();
    fresh->copy(files_.read(path_, copied, end - copied), copied, salt);
    copied = end;
  }
  install(std::move(fresh), temp_path);
  appended_ = copied != first_copied;
}

void Journal::publish(Revision revision) {
  ring::Header& h = segment_.header();
  sync_waiters_ += h.sync_wanted.load();
  h.synced.store(revision);
  if (h.disk_errno.exchange(0) != 0) (void)attempt([&] { Txn(segment_, ring::broker_slot).wake_watchers(); });
  ring::wake(h.sync_done, ++h.sync_done.value);
}

void Journal::set_disk_hold(int errno_value) {
  if (segment_.header().disk_errno.exchange(errno_value) != errno_value)
    (void)attempt([&] { Txn(segment_, ring::broker_slot).wake_watchers(); });
}

void Journal::publish(const DiskFailure& failure) {
  ring::Header& h = segment_.header();
  set_disk_hold(failure.number);
  ++h.sync_failures;
  ring::wake(h.sync_done, ++h.sync_done.value);
}

void Journal::finish_reading(const Snapshot& snapshot) {
  finished_reads_.push_back(snapshot.ticket());
  (void)attempt([&] {
    Txn t(segment_, ring::broker_slot);
    end_finished_reads(t);
  });
}

void Journal::end_finished_reads(Txn& t) {
  for (; !finished_reads_.empty(); finished_reads_.pop_back())
    ring::end_reading(t, t.slot, finished_reads_.back());
}

bool Journal::needs_capture() const {
  const ring::Header& h = segment_.header();
  return !appendable_ || h.dirty.load() != 0 || h.sync_wanted.load() != 0 || h.disk_errno.load() != 0;
}

bool Journal::has_unsynced_changes() const {
  return segment_.header().synced.load() < load_relaxed(segment_.header().revision);
}

std::uint64_t Journal::tab_bytes() const {
  const FifoEstimate fifo(segment_.header());
  const queue::Root& q = queue::root_of(segment_);
  const std::uint64_t records = fifo.items + load_relaxed(q.nodes) + limits::history_turns;
  const std::uint64_t removals = load_relaxed(q.removals.size);
  return fifo.tab_bytes + load_relaxed(q.history_bytes) + load_relaxed(q.attributes.size) +
         load_relaxed(q.detail.size) + (removals <= limits::journaled_undo_bytes ? removals : 0) +
         std::min(records, 2 * limits::tab_items) * record_overhead_bytes;
}

std::uint64_t Journal::backlog_bytes() const {
  if (!appendable_) return tab_bytes();
  const FifoEstimate fifo(segment_.header());
  const queue::Root& q = queue::root_of(segment_);
  const std::uint64_t items = fifo.items + load_relaxed(q.nodes) + 1;
  const std::uint64_t turns = load_relaxed(q.next_turn) - load_relaxed(q.first_turn);
  const std::uint64_t history_bytes = load_relaxed(q.history_bytes);
  const std::uint64_t other_bytes = std::max(tab_bytes(), history_bytes) - history_bytes;
  return share_of(other_bytes, fifo.tail - load_relaxed(q.captured_tail), items) +
         share_of(history_bytes, load_relaxed(q.next_turn) - load_relaxed(q.captured_turn), turns);
}

bool Journal::is_mostly_backlog() const { return backlog_bytes() > tab_bytes() / 2; }

bool Journal::needs_compaction() const {
  const std::uint64_t slack = reserved_.disk_is_low() ? low_disk_compaction_bytes : min_compaction_bytes;
  // A file with nothing appended cannot shrink, whatever the estimate says.
  return appendable_ && appended_ && file_bytes_ > 2 * tab_bytes() + slack;
}

}  // namespace tabq::broker
