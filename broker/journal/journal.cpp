#include "journal.hpp"

#include "base/text/fail.hpp"

namespace tabq::broker {
namespace {

using queue::Snapshot;
using queue::Txn;

constexpr std::uint64_t record_overhead_bytes = 64;
constexpr std::uint64_t least_compaction_bytes = 4 << 20;
/// On a disk that is nearly full.
constexpr std::uint64_t least_scarce_compaction_bytes = 128 << 10;

template <class T>
T glance(const T& field) {
  return __atomic_load_n(&field, __ATOMIC_RELAXED);
}

template <class F>
struct AtExit {
  F action;
  ~AtExit() { (void)attempt(action); }
};
template <class F>
AtExit(F) -> AtExit<F>;

class NoFile : public File {
 public:
  std::size_t write(std::uint64_t /*offset*/, std::string_view bytes) override { return bytes.size(); }
  void sync() override {}
};

}  // namespace

Journal::Journal(Files& files, std::string path, ring::Segment& segment)
    : files_(files), path_(std::move(path)), segment_(segment), spare_(files, path_) {}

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
    // The segment is the only whole copy still, so it goes on.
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

void Journal::distrust() {
  const std::lock_guard lock(mutex_);
  trusted_ = false;
}

void Journal::capture_locked(bool last) {
  if (closed_) return;
  std::optional<Snapshot> snapshot;
  bool whole = false;
  {
    Txn t(segment_, ring::broker_slot);
    end_finished_reads(t);
    crowd_ = t.h.sync_wanted.exchange(0);
    if (t.q.captured_tail > t.h.tail || t.q.captured_turn > t.q.next_turn || t.q.removed_overflowed > 1)
      segment_.damaged("a capture of what is yet to come");
    whole = !trusted_ || t.q.removed_overflowed != 0;
    if (whole || t.h.revision != t.q.captured_revision) {
      snapshot.emplace(t, whole ? Snapshot::Of::everything : Snapshot::Of::changes);
      trusted_ = false;
    }
    mark_captured(t);
    if (last) segment_.invalidate(ring::SegmentState::retired);
  }
  // Nothing is unwritten, whatever a client or the watchdog found a moment ago.
  if (!snapshot) return segment_.header().disk_errno != 0 ? announce(segment_.header().synced) : void();
  const AtExit reading{[&] { finish_reading(*snapshot); }};
  try {
    whole ? replace(*snapshot) : append(*snapshot);
  } catch (const DiskFailure& failure) {
    // A new file may be smaller, so those who wait hear only of its failure.
    if (!whole && !last && is_out_of_room(failure.number)) {
      hold(failure.number);  // The snapshot then leaves out what undo keeps.
      return capture_locked(false);
    }
    announce(failure);
    throw;
  }
}

void Journal::write_batch(Writer& writer, const Snapshot& snapshot) {
  std::optional<Failure> noise;
  try {
    writer.add(snapshot);
  } catch (const Failure& failure) {
    if (failure.code() != Code::damaged) throw;
    noise = failure;
  }
  const std::string commit = Writer::commit_body(snapshot.state);
  if (!snapshot.still_valid()) fail(Code::busy, "a capture of tab \"{}\" had to make room", segment_.name());
  // Only now, as a snapshot that was disturbed reads like noise too.
  if (noise) segment_.damaged(noise->what());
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
  const std::string draft_path = path_ + ".new";
  const auto write = [&] {
    const AtExit tidy{[&] { files_.remove(draft_path); }};
    install(draft(everything, draft_path), draft_path);
  };
  spare_.spend_on(write, [&](std::uint64_t bytes) { return fits(everything, bytes); });
  announce(everything.state.revision);
}

void Journal::lend_room(const std::function<void()>& work) {
  const std::lock_guard lock(mutex_);
  spare_.spend_on(work, [](std::uint64_t) { return true; });
}

void Journal::append(const Snapshot& changes) {
  write_batch(*writer_, changes);
  writer_->sync();
  announce(changes.state.revision);
  writer_->seal();
  file_bytes_ = writer_->end();
  appended_ = true;
  trusted_ = true;
}

std::unique_ptr<Writer> Journal::draft(const Snapshot& everything, const std::string& path) {
  auto writer = std::make_unique<Writer>(files_.create(path), segment_);
  write_batch(*writer, everything);
  return writer;
}

void Journal::install(std::unique_ptr<Writer> writer, const std::string& draft_path) {
  writer->sync();
  writer->seal();
  trusted_ = false;
  files_.rename(draft_path, path_);
  files_.sync_directory_of(path_);
  // This closes the old file, whose room is free only then.
  writer_ = std::move(writer);
  spare_.take(writer_->end());
  writer_->before_write = [this](std::uint64_t end) { spare_.cover(end); };
  ++files_made_;
  appended_ = false;
  file_bytes_ = writer_->end();
  trusted_ = true;
}

void Journal::compact() {
  std::unique_lock lock(mutex_);
  if (closed_ || !trusted_) return;
  // Both from one hold of the lock, so that the next batch follows on from either.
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
    trusted_ = false;
    mark_captured(t);
  }
  append(*changes);
  const std::uint64_t file_number = files_made_;
  const std::uint64_t salt = writer_->salt();
  const std::uint64_t first_copied = writer_->end();
  std::uint64_t copied = first_copied;
  lock.unlock();

  const std::string draft_path = path_ + ".full";
  const AtExit tidy{[&] { files_.remove(draft_path); }};
  auto fresh = draft(*everything, draft_path);
  for (const bool last : {false, true}) {
    fresh->sync();
    lock.lock();
    if (closed_ || !trusted_ || files_made_ != file_number) return;
    const std::uint64_t end = writer_->end();
    if (!last) lock.unlock();
    fresh->copy(files_.read(path_, copied, end - copied), copied, salt);
    copied = end;
  }
  install(std::move(fresh), draft_path);
  appended_ = copied != first_copied;
}

void Journal::announce(Revision revision) {
  ring::Header& h = segment_.header();
  crowd_ += h.sync_wanted.load();
  h.synced.store(revision);
  if (h.disk_errno.exchange(0) != 0) (void)attempt([&] { Txn(segment_, ring::broker_slot).wake_watchers(); });
  ring::wake(h.sync_done, ++h.sync_done.value);
}

void Journal::hold(int errno_value) {
  if (segment_.header().disk_errno.exchange(errno_value) != errno_value)
    (void)attempt([&] { Txn(segment_, ring::broker_slot).wake_watchers(); });
}

void Journal::announce(const DiskFailure& failure) {
  ring::Header& h = segment_.header();
  hold(failure.number);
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

bool Journal::behind() const {
  const ring::Header& h = segment_.header();
  return !trusted_ || h.dirty.load() != 0 || h.sync_wanted.load() != 0 || h.disk_errno.load() != 0;
}

bool Journal::unsaved() const { return segment_.header().synced.load() < glance(segment_.header().revision); }

std::uint64_t Journal::tab_bytes() const {
  const ring::Header& h = segment_.header();
  const queue::Root& q = queue::root_of(segment_);
  const std::uint64_t records = glance(h.tail) - glance(h.head) + glance(q.nodes) + limits::history_turns;
  const std::uint64_t removals = glance(q.removals.size);
  return glance(h.bytes) + glance(q.history_bytes) + glance(q.attributes.size) + glance(q.detail.size) +
         (removals <= limits::journaled_undo_bytes ? removals : 0) +
         std::min(records, 2 * limits::tab_items) * record_overhead_bytes;
}

std::uint64_t Journal::backlog_bytes() const {
  if (!trusted_) return tab_bytes();
  const ring::Header& h = segment_.header();
  const queue::Root& q = queue::root_of(segment_);
  const std::uint64_t items = glance(h.tail) - glance(h.head) + glance(q.nodes) + 1;
  return tab_bytes() / std::max<std::uint64_t>(items, 1) *
         std::min(glance(h.tail) - glance(q.captured_tail), items);
}

bool Journal::outgrown() const {
  const std::uint64_t least = spare_.scarce() ? least_scarce_compaction_bytes : least_compaction_bytes;
  // A file with nothing appended is as small as it gets, whatever the estimate says.
  return trusted_ && appended_ && file_bytes_ > 2 * tab_bytes() + least;
}

}  // namespace tabq::broker
