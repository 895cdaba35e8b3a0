/// Tests Journal, replay() and restore() on a simulated disk that loses power, fails and corrupts data.
#include "broker/journal/journal.hpp"

#include <gtest/gtest.h>

#include <cerrno>
#include <thread>

#include "base/text/fail.hpp"
#include "broker/journal/reconcile.hpp"
#include "broker/journal/replay.hpp"
#include "fake_disk.hpp"
#include "shm/jobs/claims.hpp"
#include "shm/jobs/results.hpp"
#include "shm/queue/edit.hpp"
#include "shm/turns/owner.hpp"
#include "shm/turns/settings.hpp"
#include "support/ends.hpp"
#include "workload.hpp"

namespace tabq::test {
namespace {

namespace format = broker::format;
using Cut = FakeDisk::Cut;
using Step = FakeDisk::Step;

const std::string path = "/tabs/t.journal";
constexpr std::array cuts{Cut::loses_all, Cut::keeps_all, Cut::keeps_a_prefix, Cut::keeps_some_in_any_order};

/// A tab with a random workload and a journal. It records every state that it has been in.
class JournaledTab {
 public:
  explicit JournaledTab(unsigned seed) : disk(seed), random(seed) { begin({.name = "t"}); }

  void change(unsigned count) {
    while (count-- > 0) {
      workload->step();
      note_state();
    }
  }

  /// Runs rounds of changes, each with a capture or a compaction. A disk failure ends only its own round.
  void run(int rounds) {
    for (int run_pass = 1; run_pass <= rounds; ++run_pass) {
      change(random() % 8);
      failures += wrote([&] { run_pass % 5 == 0 ? journal->compact() : journal->capture(); }) ? 0 : 1;
      if (after_round) after_round();
    }
  }

  /// Acts as another client and the journal thread would during a write.
  void interleave() {
    if (std::exchange(interleaving_, true)) return;
    change(random() % 3);
    std::thread([&] {
      failures += wrote([&] { captures_within += journal->try_capture() ? 1 : 0; }) ? 0 : 1;
    }).join();
    interleaving_ = false;
  }

  /// Recovers from a power cut now. The tab must be as it once was, and no earlier than its last sync.
  void check(Cut cut) {
    const Revision synced = std::max(floor_, segment->header().synced.load());
    const auto bytes = disk.after(cut, path);
    ASSERT_TRUE(bytes || synced == 0) << "a synced journal has no name";
    if (!bytes) return;
    auto replayed = attempt([&] { return broker::replay(*bytes, path); });
    ASSERT_TRUE(replayed.ok()) << replayed.error().message;
    queue::Image& image = replayed.value().image;
    torn += replayed.value().torn ? 1 : 0;
    ASSERT_GE(image.state.revision, synced);
    ASSERT_EQ(describe(*restored(image)), states[image.state.revision]);
    ASSERT_TRUE(broker::reconcile(image).empty());
  }

  void check_all_cuts() {
    for (const Cut cut : cuts) {
      if (!testing::Test::HasFailure()) check(cut);
    }
  }

  /// Continues from `left`, the journal that a power cut left.
  void reboot(const std::string& left) {
    disk.reset(path, left);
    const queue::Image image = broker::replay(left, path).image;
    floor_ = image.state.revision;
    begin(image);
  }

  void note_state() {
    const std::string now = describe(*segment);
    const std::string& first = states.emplace(segment->header().revision, now).first->second;
    ASSERT_EQ(first, now) << "a change with no new revision would never be captured";
  }

  std::string file() { return disk.read(path, 0, UINT64_MAX); }

  FakeDisk disk;
  std::mt19937 random;
  std::unique_ptr<ring::Segment> segment;
  std::optional<Workload> workload;
  std::optional<broker::Journal> journal;
  std::map<Revision, std::string> states;
  std::function<void()> after_round;
  int failures = 0;
  int torn = 0;
  int captures_within = 0;

 private:
  void begin(const queue::Image& image) {
    segment = restored(image);
    workload.emplace(*segment, random());
    journal.emplace(disk, path, *segment);
    note_state();
  }

  static bool wrote(const std::function<void()>& write) {
    const Result<> result = attempt(write);
    EXPECT_TRUE(result.ok() || result.error().code == Code::disk) << result.error().message;
    return result.ok();
  }

  Revision floor_ = 0;
  bool interleaving_ = false;
};

void cut_power_at_every_step(JournaledTab& tab) {
  tab.after_round = [&] { tab.check_all_cuts(); };
  tab.disk.before_step = [&](Step, const std::string&) {
    tab.check_all_cuts();
    if (tab.random() % 2 == 0) tab.interleave();
    return 0;
  };
}

TEST(PowerLoss, AtEveryStepKeepsAllThatWasSyncedAndInventsNothing) {
  std::set<std::size_t> kinds;
  for (unsigned seed = 1; seed <= 8 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    JournaledTab tab(seed);
    cut_power_at_every_step(tab);
    tab.run(40);
    kinds.merge(tab.workload->kinds_done);
    EXPECT_GT(tab.torn, 0);
    EXPECT_GT(tab.captures_within, 0) << "no capture ran during a compaction";
    EXPECT_EQ(tab.disk.file_count(), 1);
  }
  EXPECT_EQ(kinds.size(), Workload::kinds);
}

TEST(PowerLoss, KeepsWhatTheEndsDidAlone) {
  JournaledTab tab(1);
  const u32 slot = queue::root_of(*tab.segment).agent.owner;
  tab.disk.before_step = [&](Step, const std::string&) { return tab.check_all_cuts(), 0; };
  {
    queue::Txn t(*tab.segment, slot);
    queue::end_run(t);
    queue::add_claim_reserve(t);
  }
  for (int round = 0; round < 12 && !HasFailure(); ++round) {
    {
      queue::Txn t(*tab.segment, slot);
      queue::push_small(t, std::array<std::string_view, 1>{"the first change after a capture"});
    }
    Item item;
    for (int i = 0; i < 150; ++i) {
      ASSERT_NE(
          push_alone(*tab.segment, std::string(i % 50 == 0 ? 900 : 90, static_cast<char>(tab.random()))), 0U);
      if (i % 8 == 0) continue;
      ASSERT_TRUE(round % 2 == 0 ? pop_alone(*tab.segment, {&item, 1}) == 1
                                 : claim_alone(*tab.segment, slot, item));
      ASSERT_TRUE(round % 2 == 0 || i % 50 == 1 || ack_alone(*tab.segment, slot, item.id));
    }
    EXPECT_TRUE(tab.journal->has_unsynced_changes());
    tab.note_state();
    round % 5 == 4 ? tab.journal->compact() : tab.journal->capture();
    tab.check_all_cuts();
  }
}

TEST(Backlog, CountsWhatTheEndsHaveNotFolded) {
  JournaledTab tab(1);
  const std::string data(256, 'x');
  const auto push = [&](int count) {
    {
      queue::Txn t(*tab.segment, queue::root_of(*tab.segment).agent.owner);
      if (t.q.agent.owner != 0) queue::end_run(t);
      queue::push_small(t, std::array<std::string_view, 1>{data});
    }
    while (--count > 0) ASSERT_NE(push_alone(*tab.segment, data), 0U);
  };
  tab.journal->capture();
  push(2000);
  EXPECT_GT(tab.journal->backlog_bytes(), 2000 * data.size());
  EXPECT_TRUE(tab.journal->is_mostly_backlog());
  tab.journal->capture();
  push(100);
  EXPECT_FALSE(tab.journal->is_mostly_backlog());
}

TEST(PowerLoss, InABatchOfManyWrites) {
  JournaledTab tab(5);
  tab.workload->largest_item_bytes = 200'000;
  for (int i = 0; i < 3; ++i) tab.workload->push(std::string(150'000, 'x'), {.park = true});
  tab.change(1);
  cut_power_at_every_step(tab);
  tab.run(6);
}

TEST(PowerLoss, WithShortWrites) {
  JournaledTab tab(6);
  tab.disk.short_writes = true;
  cut_power_at_every_step(tab);
  tab.run(11);
}

TEST(PowerLoss, AgainDuringEachRecovery) {
  JournaledTab tab(7);
  tab.run(4);
  for (int boot = 0; boot < 12 && !HasFailure(); ++boot) {
    std::vector<std::string> remains;
    tab.disk.before_step = [&](Step, const std::string&) {
      tab.check_all_cuts();
      remains.push_back(tab.disk.after(Cut::keeps_some_in_any_order, path).value());
      return 0;
    };
    tab.run(3);
    const std::string left = remains.at(tab.random() % remains.size());
    // The revisions that the power cut lost may be used again.
    tab.states.erase(tab.states.upper_bound(broker::replay(left, path).image.state.revision),
                     tab.states.end());
    tab.reboot(left);
  }
}

TEST(PowerLoss, CountsNothingAgainstAClaimedJob) {
  JournaledTab tab(17);
  const Id id = tab.workload->push("job");
  {
    queue::Txn t = tab.workload->lock();
    queue::set_setting(t, "max_attempts", "1");
  }
  for (int boot = 0; boot < 3; ++boot) {
    ASSERT_EQ(tab.workload->claim_one(), id);
    tab.journal->capture();
    tab.reboot(tab.file());
    const queue::Found job = queue::get(tab.workload->lock(), id);
    EXPECT_EQ(std::tuple(job.state, job.attempts, job.failures), std::tuple(State::queued, 0U, 0U));
  }
}

void ack_job(JournaledTab& tab, Id id, std::optional<std::string_view> result = {}) {
  queue::Txn t = tab.workload->lock();
  EXPECT_TRUE(queue::ack(t, id, result));
}

Id run_job(JournaledTab& tab, std::string_view result) {
  tab.workload->push("job");
  const Id id = tab.workload->claim_one();
  ack_job(tab, id, result);
  return id;
}

std::unique_ptr<ring::Segment> rebuilt(JournaledTab& tab) {
  const std::string bytes = tab.disk.after(Cut::loses_all, path).value();
  return restored(broker::replay(bytes, path).image);
}

TEST(PowerLoss, KeepsTheAcksAsTheirRangesJoinAndExpire) {
  JournaledTab tab(18);
  std::vector<Id> claimed;
  for (int batch = 1; batch <= 60 && !HasFailure(); ++batch) {
    for (unsigned acks = 1 + tab.random() % (batch % 2 == 0 ? 3 : 400); acks > 0; --acks) {
      while (claimed.size() < 6) {
        tab.workload->push("job");
        claimed.push_back(tab.workload->claim_one());
      }
      std::swap(claimed.at(tab.random() % claimed.size()), claimed.back());
      tab.random() % 6 == 0 ? ack_job(tab, claimed.back(), "result") : ack_job(tab, claimed.back());
      claimed.pop_back();
    }
    batch % 8 == 0 ? tab.journal->compact() : tab.journal->capture();
    ASSERT_EQ(describe(*rebuilt(tab)), describe(*tab.segment)) << "batch " << batch;
  }
  EXPECT_GT(queue::root_of(*tab.segment).acks.first, 0);
}

TEST(LargeResults, AreKeptWholeInAJournalThatStaysBounded) {
  JournaledTab tab(19);
  tab.journal->capture();
  std::string result(limits::result_bytes, '\0');
  Id id = 0;
  int compactions = 0;
  for (char round = 1; round <= 9; ++round) {
    result.front() = round;
    id = run_job(tab, result);
    tab.journal->capture();
    if (!tab.journal->needs_compaction()) continue;
    tab.journal->compact();
    ++compactions;
  }
  EXPECT_EQ(compactions, 1);
  EXPECT_LT(tab.file().size(), 2 * limits::history_bytes);
  EXPECT_TRUE(queue::result_of(queue::Txn(*rebuilt(tab), ring::broker_slot), id).value().data == result);
}

/// The broker gives a long write to another thread, so that other tabs do not wait for it.
TEST(LargeResults, CountAsBacklogOnlyUntilTheyAreWritten) {
  JournaledTab tab(20);
  tab.workload->push("job");
  tab.journal->capture();
  const std::string result(1 << 20, 'r');
  ack_job(tab, tab.workload->claim_one(), result);
  EXPECT_GE(tab.journal->backlog_bytes(), result.size());
  tab.journal->capture();
  tab.workload->push("small");
  EXPECT_LT(tab.journal->backlog_bytes(), result.size() / 8);
}

/// Fails `count` steps from the `first`. Returns false if the run is over before that one.
bool survives_failure(int first, int count, int error) {
  JournaledTab tab(8);
  int step = 0;
  bool failed = false;
  tab.disk.before_step = [&](Step kind, const std::string& file) {
    const int since = ++step - first;
    if (since > 0 && since < count + 8) tab.check(cuts.at(since % cuts.size()));
    if (file.ends_with(".full") && kind == Step::sync) tab.interleave();
    if (since < 0 || since >= count) return 0;
    // Only the removal of a temporary file may fail unreported.
    failed |= kind != Step::remove;
    return error;
  };
  tab.run(7);
  const bool reached = step >= first;
  EXPECT_EQ(tab.failures > 0, failed);

  tab.disk.before_step = nullptr;
  tab.journal->capture();
  EXPECT_EQ(tab.segment->header().synced, tab.segment->header().revision);
  EXPECT_EQ(tab.segment->header().disk_errno, 0);
  EXPECT_EQ(tab.disk.retries, 0) << "a file was used again after it had failed";
  tab.check(Cut::loses_all);
  return reached;
}

TEST(DiskFailure, AtEveryStepIsReportedAndLosesNothing) {
  for (const auto& [count, error] : {std::pair{1, EIO}, std::pair{6, ENOSPC}}) {
    int first = 0;
    while (!HasFailure() && survives_failure(++first, count, error)) continue;
    ASSERT_FALSE(HasFailure()) << "with " << count << " failures from step " << first;
    EXPECT_GT(first, 30);
  }
}

TEST(DiskFailure, OfASyncIsReportedToWaitersAndNeverRetriedIntoSuccess) {
  JournaledTab tab(9);
  tab.run(3);
  const ring::Header& h = tab.segment->header();
  const Revision synced = h.synced;
  tab.workload->push("unsynced");
  tab.disk.before_step = [](Step step, const std::string&) { return step == Step::sync ? EIO : 0; };
  for (unsigned tries = 1; tries <= 3; ++tries) {
    EXPECT_THROW(tab.journal->capture(), broker::DiskFailure);
    EXPECT_EQ(h.synced, synced);
    EXPECT_EQ(h.sync_failures, tries);
    EXPECT_EQ(h.disk_errno, EIO);
    EXPECT_TRUE(tab.journal->needs_capture());
  }
  EXPECT_EQ(tab.disk.retries, 0);
}

struct RecordSpan {
  format::Kind kind;
  std::size_t offset;
  std::size_t size;
};

/// Lists the records by their sizes alone, without checksums.
std::vector<RecordSpan> records_of(std::string_view bytes) {
  std::vector<RecordSpan> records;
  for (std::size_t offset = sizeof(format::FileHead);; offset += records.back().size) {
    std::string_view rest = bytes.substr(offset);
    const auto head = take<format::RecordHead>(rest);
    if (head->kind == 0) return records;
    records.push_back({static_cast<format::Kind>(head->kind.value()), offset, sizeof *head + head->size});
  }
}

/// Returns a journal of many batches, with every kind of record that the workload makes.
std::string long_journal(JournaledTab& tab) {
  tab.workload->largest_item_bytes = 60;
  using format::Kind;
  std::set missing{Kind::entry,      Kind::item,     Kind::removal, Kind::turn,
                   Kind::attributes, Kind::removals, Kind::job,     Kind::acks};
  while (!missing.empty()) {
    for (int batch = 0; batch < 12; ++batch) {
      tab.change(4);
      tab.journal->capture();
    }
    for (const RecordSpan& record : records_of(tab.file())) missing.erase(record.kind);
  }
  return tab.file();
}

TEST(Damage, AFlippedByteAnywhereInSyncedDataIsRefused) {
  JournaledTab tab(10);
  std::string bytes = long_journal(tab);
  const RecordSpan seal = records_of(bytes).back();
  bytes.resize(seal.offset + seal.size + 1);
  constexpr std::size_t version_at = offsetof(format::FileHead, version);
  for (std::size_t at = 0; at < seal.offset; ++at) {
    const char mask = static_cast<char>(2 << at % 7);
    bytes[at] ^= mask;
    const auto replayed = attempt([&] { return broker::replay(bytes, path); });
    ASSERT_FALSE(replayed.ok()) << "byte " << at;
    ASSERT_EQ(replayed.error().code, at - version_at < 4 ? Code::refused : Code::damaged) << "byte " << at;
    bytes[at] ^= mask;
  }
  EXPECT_FALSE(broker::replay(bytes, path).torn);
}

TEST(Damage, AnItemThatContainsAJournalIsNotTakenForRecords) {
  JournaledTab tab(11);
  tab.run(3);
  const std::string before = tab.file();
  const RecordSpan seal = records_of(before).back();
  tab.workload->push(before);
  tab.journal->capture();
  // Torn: the item's own head is lost, and its copy of the earlier records is there.
  std::string bytes = tab.file();
  bytes.resize(records_of(bytes).back().offset);
  bytes.replace(seal.offset, sizeof(format::RecordHead), sizeof(format::RecordHead), '\0');
  const broker::Replay replayed = broker::replay(bytes, path);
  EXPECT_TRUE(replayed.torn);
  EXPECT_EQ(describe(*restored(replayed.image)), describe(*restored(broker::replay(before, path).image)));
}

std::set<Id> ids_of(const queue::Image& image) {
  std::set<Id> ids;
  for (const queue::StoredItem& item : image.items) ids.insert(item.record.id);
  return ids;
}

/// Returns the ids at the last commit before `offset` that are not removed later. A removed item returns only
/// through the record of an undo, which the damage may have hit.
std::set<Id> ids_before(const std::string& bytes, std::size_t offset) {
  std::set<Id> removed;
  std::size_t end = 0;
  for (const RecordSpan& record : records_of(bytes)) {
    if (record.kind == format::Kind::commit && record.offset + record.size <= offset) {
      end = record.offset + record.size;
      removed.clear();
    }
    if (record.kind != format::Kind::removal) continue;
    auto body = std::string_view(bytes).substr(record.offset, record.size).substr(sizeof(format::RecordHead));
    while (const auto id = take<format::U64>(body)) removed.insert(*id);
  }
  std::set<Id> ids = end == 0 ? std::set<Id>{} : ids_of(broker::replay(bytes.substr(0, end), path).image);
  for (const Id id : removed) ids.erase(id);
  return ids;
}

void check_salvage(const std::string& intact, std::size_t from, std::size_t size) {
  std::string bytes = intact;
  for (std::size_t at = from; at < std::min(from + size, bytes.size()); ++at) bytes[at] ^= 0x55;
  broker::Salvage found = broker::salvage(bytes, path);
  const queue::Image whole = broker::replay(intact, path).image;
  EXPECT_FALSE(found.losses.empty());
  EXPECT_GE(found.image.state.next_id, whole.state.next_id) << "an id would be used again";
  EXPECT_NO_THROW(restored(found.image));
  const std::set<Id> kept = ids_of(found.image);
  const std::set<Id> wanted = ids_of(whole);
  for (const Id id : ids_before(intact, from)) EXPECT_TRUE(kept.contains(id) || !wanted.contains(id)) << id;
}

TEST(Salvage, KeepsAllBeforeTheDamageAndUsesNoIdAgain) {
  for (unsigned seed = 12; seed < 15; ++seed) {
    JournaledTab tab(seed);
    const std::string intact = long_journal(tab);
    for (const RecordSpan& record : records_of(intact)) {
      for (const std::size_t size : {1, 512}) {
        check_salvage(intact, record.offset + tab.random() % record.size, size);
        ASSERT_FALSE(HasFailure()) << "seed " << seed << ", " << size << " bytes in " << record.offset;
      }
    }
  }
}

TEST(Salvage, ParksAnItemThatLeftTheFifoInALostRecord) {
  JournaledTab tab(15);
  const Id first = tab.workload->push("first");
  tab.workload->push("second");
  tab.journal->capture();
  const std::size_t edit_at = records_of(tab.file()).back().offset;
  {
    queue::Txn t(*tab.segment, ring::broker_slot);
    queue::edit(t, first, "edited", std::nullopt);
  }
  tab.journal->capture();
  std::string bytes = tab.file();
  bytes[edit_at + sizeof(format::RecordHead)] ^= 1;
  const broker::Salvage found = broker::salvage(bytes, path);
  ASSERT_EQ(found.image.items.size(), 2);
  EXPECT_EQ(found.image.items[0].data, "first");
  EXPECT_EQ(found.image.items[0].record.state, State::parked);
  EXPECT_EQ(found.image.items[1].record.state, State::queued);
}

TEST(Salvage, LosesNothingToADamagedHead) {
  JournaledTab tab(16);
  std::string bytes = long_journal(tab);
  bytes.replace(0, sizeof(format::FileHead), sizeof(format::FileHead), '?');
  EXPECT_EQ(describe(*restored(broker::salvage(bytes, path).image)), describe(*tab.segment));
}

/// The journal is what restores a corrupt segment, so corruption must not reach the journal.
TEST(Corruption, InASegmentNeverReachesItsJournal) {
  int noticed = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    JournaledTab tab(seed % 8);
    for (int i = 0; i < 40; ++i) tab.workload->step();
    tab.journal->capture();
    const std::set<Id> synced = ids_of(broker::replay(tab.file(), path).image);
    tab.workload->push("not yet captured", {.front = seed % 2 == 0});

    std::mt19937 random(seed);
    const ring::Ref node = queue::root_of(*tab.segment).newest;
    const ring::Ref fifo = ring::fifo::page_of(tab.segment->header(), 1);
    const std::array<std::size_t, 4> places{offsetof(ring::Header, revision), ring::root_offset,
                                            node != 0 ? node : fifo, fifo};
    char* start = tab.segment->base() + places.at(random() % places.size()) + random() % 64 * 8;
    std::generate_n(start, 8 << random() % 7, random);
    noticed += attempt([&] {
                 tab.journal->capture();
                 if (seed % 3 == 0) tab.journal->compact();
               }).ok()
                   ? 0
                   : 1;

    const std::string bytes = tab.file();
    const Result<> rebuilt = attempt([&] {
      const queue::Image image = broker::replay(bytes, path).image;
      restored(image);
      EXPECT_TRUE(std::ranges::includes(ids_of(image), synced)) << "seed " << seed;
    });
    EXPECT_TRUE(rebuilt.ok()) << "seed " << seed << ": " << rebuilt.error().message;
  }
  EXPECT_GT(noticed, 100);
}

}  // namespace
}  // namespace tabq::test
