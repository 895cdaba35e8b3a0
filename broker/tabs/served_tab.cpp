#include "served_tab.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "broker/journal/replay.hpp"
#include "log.hpp"
#include "shm/jobs/claims.hpp"
#include "shm/queue/history.hpp"
#include "shm/tab/checker.hpp"
#include "shm/tab/clients.hpp"
#include "shm/turns/owner.hpp"

namespace tabq::broker {
namespace {

using queue::Txn;

/// Short, so that a client that is suspended while it has the lock does not delay other tabs' journals.
constexpr Millis lock_timeout{10};
constexpr int trims_per_pass = 256;

constexpr std::string_view torn_notice =
    "The last write to its journal was cut short, so changes that were never synced are gone.";

/// Opens the segment of an earlier broker. Returns null if there is none, or if it is unusable and can be
/// rebuilt. Throws if a rebuild would lose changes or clients.
std::unique_ptr<ring::Segment> open_leftover(const std::string& path) {
  for (bool moved = false;; moved = true) {
    auto segment = attempt([&] { return ring::Segment::open(path); });
    if (segment.ok()) return std::move(segment).value();
    const auto& [code, message] = segment.error();
    if (code == Code::not_found) return nullptr;
    if (code == Code::refused) {
      const Fd file = Fd::open(path, O_RDWR);
      if (queue::has_live_client(file))
        fail(Code::refused, "{}, and clients still use it; end them, and it is rebuilt", message);
      const auto summary = ring::Segment::summarize(file);
      if (summary && summary->unjournaled && summary->layout_version == ring::layout_version && !moved) {
        ring::Segment::move_to_own_namespace(file);
        continue;
      }
      // A layout version far above this one is corruption, not a newer tabq.
      if (summary && summary->unjournaled && summary->layout_version != ring::layout_version &&
          summary->layout_version < 2 * ring::layout_version) {
        fail(Code::refused,
             "{}. It has changes that are in no journal. To keep them, end this broker with `kill {}`, and "
             "run `tabq ls` on the tab and `tabq broker stop` with the tabq that made it. To go on without "
             "them, delete that file",
             message, ::getpid());
      }
      real_files().rename(path, path + ".old");
    } else if (code != Code::damaged) {
      throw Failure(segment.error());
    }
    log(fmt::format("{}; rebuilding it from the journal", message));
    return nullptr;
  }
}

/// Whether the segment was rebuilt from this journal, and a disk failure has prevented writing a new one.
bool rebuilt_from(const ring::Segment& segment, const TabHeader& header) {
  const queue::Root& q = queue::root_of(segment);
  const ring::Header& h = segment.header();
  return q.previous_segment == header.segment && h.disk_errno != 0 && h.synced <= q.first_revision;
}

}  // namespace

bool has_unjournaled_changes(const std::string& segment) {
  const Fd file = Fd::try_open(segment, O_RDONLY);
  const auto summary = file ? ring::Segment::summarize(file) : std::nullopt;
  return summary && summary->unjournaled;
}

ServedTab::ServedTab(TabFiles paths, std::unique_ptr<ring::Segment> mapped)
    : files(std::move(paths)),
      segment(std::move(mapped)),
      journal(real_files(), files.journal, *segment),
      identity_(segment->header().identity) {
  segment->lock_timeout = lock_timeout;
}

TabPtr ServedTab::adopt(const TabFiles& files) {
  auto segment = open_leftover(files.segment);
  if (!segment) return nullptr;
  segment->lock_timeout = lock_timeout;
  // A damaged journal header is no reason to discard an intact segment.
  TabHeader header;
  const bool has_header = !finds_damage([&] { header = read_tab_header(files.journal); });
  if (has_header && header.segment != segment->id() && !rebuilt_from(*segment, header)) {
    segment->invalidate(ring::SegmentState::retired);
    return nullptr;
  }
  // A broker may have died after retiring the segment but before journaling it, so make it live again.
  auto retired = ring::SegmentState::retired;
  segment->header().state.compare_exchange_strong(retired, ring::SegmentState::live);
  try {
    if (!segment->intact()) segment->damaged("its header is overwritten");
    if (has_header ? header.name != segment->name() : !check_name(segment->name()).ok())
      segment->damaged("its name is overwritten");
    Txn t(*segment, ring::broker_slot);
    queue::check(t);
    if (t.h.synced > t.h.revision) segment->damaged("it is synced beyond its revision");
    ring::release_pins_and_readers(t, ring::broker_slot);
  } catch (const Failure& failure) {
    if (failure.code() != Code::damaged && failure.code() != Code::lost) throw;
    log(fmt::format("{}: {}", files.segment, failure.what()));
    segment->invalidate(ring::SegmentState::damaged);
    return nullptr;
  }
  auto tab = std::make_shared<ServedTab>(files, std::move(segment));
  tab->publish_segment_id();
  return tab;
}

TabPtr ServedTab::rebuild(const TabFiles& files) {
  const std::string bytes = real_files().read(files.journal, 0, UINT64_MAX);
  const Replay replayed = replay(bytes, files.journal);
  if (replayed.torn) log(fmt::format("{}: dropped a torn last write", files.journal));
  auto built = attempt([&] { return build(files, replayed.image, replayed.torn ? torn_notice : "", false); });
  if (!built.ok() && built.error().code == Code::damaged)
    fail_damaged(files.journal, fmt::format("({})", built.error().message));
  return built.value();
}

TabPtr ServedTab::build(const TabFiles& files, const queue::Image& image, std::string_view notice,
                        bool needs_journal) {
  const std::string temp_path = files.segment + ".new";
  real_files().remove(temp_path);
  try {
    auto tab = std::make_shared<ServedTab>(files, queue::restore(temp_path, image));
    {
      Txn t(*tab->segment, ring::broker_slot);
      queue::check(t);
      if (!notice.empty()) queue::pause(t, notice);
      tab->end_orphaned_turn(t);
    }
    try {
      tab->journal.capture();
    } catch (const DiskFailure& failure) {
      if (needs_journal) throw;
      log(failure.what());
      // The old journal would rebuild the same contents, so they count as synced.
      tab->segment->header().synced = queue::root_of(*tab->segment).first_revision;
    }
    tab->publish_segment_id();
    real_files().rename(temp_path, files.segment);
    return tab;
  } catch (...) {
    ::unlink(temp_path.c_str());
    throw;
  }
}

void ServedTab::publish_segment_id() {
  const std::uint64_t id = segment->id();
  const Fd lock_file = Fd::open(files.lock_file, O_RDWR | O_CREAT);
  std::uint64_t recorded = 0;
  if (::pread(lock_file.get(), &recorded, sizeof recorded, 0) == sizeof recorded && recorded == id) return;
  // A power cut may have left the file empty, and then the write needs a free disk block.
  journal.run_with_reserved_space([&] {
    if (::pwrite(lock_file.get(), &id, sizeof id, 0) != sizeof id)
      throw DiskFailure("write", files.lock_file, errno);
  });
}

/// Stops the active item as `exited` if its runner has died. After a rebuild, a live runner may not be
/// attached to the new segment yet, but it still has the lock file locked.
void ServedTab::end_orphaned_turn(Txn& t) const {
  if (t.q.current == 0 || t.q.agent.owner != 0 || queue::get(t, t.q.current).state != State::active) return;
  if (!Fd::open(files.lock_file, O_RDWR | O_CREAT).is_locked(0)) queue::end_run(t);
}

bool ServedTab::looks_damaged() const {
  // A corrupt identity would make new clients refuse the segment as another version's or namespace's.
  const ring::Header& h = segment->header();
  return !segment->intact() || h.state != ring::SegmentState::live || h.synced > format::largest_number ||
         std::memcmp(&h.identity, &identity_, offsetof(ring::Identity, name) + identity_.name.size()) != 0;
}

bool ServedTab::needs_rebuild() const {
  struct stat named{};
  return ::stat(files.segment.c_str(), &named) != 0 || named.st_ino != segment->file().stat().st_ino ||
         looks_damaged();
}

void ServedTab::retire() {
  if (!looks_damaged() && !finds_damage([&] { journal.retire(); })) return;
  log(fmt::format("the segment of tab \"{}\" is damaged; rebuilding it from the journal", segment->name()));
  journal.close();
  segment->invalidate(ring::SegmentState::damaged);
}

bool ServedTab::is_idle() const {
  return trimmed_ && !had_clients_ && autostart_check.up_to_date(seen_changes_) &&
         repeats_check.up_to_date(seen_changes_) && !in_background && !journal.needs_capture() &&
         !journal.needs_compaction() && !looks_damaged();
}

void ServedTab::maintain() {
  const std::uint32_t changes = ring::change_count(segment->header());
  const bool unchanged = std::exchange(seen_changes_, changes) == changes;
  const queue::Root& q = queue::root_of(*segment);
  // Keep trimming while there are clients: releasing a view, or leaving, frees memory with no change.
  const bool has_clients = __atomic_load_n(&q.clients, __ATOMIC_RELAXED) != 0;
  if (!unchanged || std::exchange(had_clients_, has_clients) || has_clients) trimmed_ = false;
  if (queue::has_dead_client(*segment)) {
    Txn t(*segment, ring::broker_slot);
    queue::reap(t);
  }
  if (__atomic_load_n(&q.leases.first, __ATOMIC_RELAXED) != 0) {
    Txn t(*segment, ring::broker_slot);
    queue::lapse_leases(t);
  }
  for (int step = 0; unchanged && !trimmed_ && step < trims_per_pass; ++step) {
    Txn t(*segment, ring::broker_slot);
    end_orphaned_turn(t);
    ring::free_deferred(t);
    queue::free_claim_reserve(t);
    queue::sweep_history(t);
    ring::fifo::sweep(t, 65536);
    if (t.h.swept < t.h.head) continue;
    ring::fifo::trim(t);
    trimmed_ = !queue::trim_indexes(t) && !ring::pool::trim(t);
  }
}

}  // namespace tabq::broker
