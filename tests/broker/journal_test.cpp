/// The real Journal, replay() and restore(), over a disk that loses power, fails and rots.
#include "broker/journal/journal.hpp"

#include <gtest/gtest.h>

#include <cerrno>
#include <thread>

#include "base/text/fail.hpp"
#include "broker/journal/reconcile.hpp"
#include "broker/journal/replay.hpp"
#include "fake_disk.hpp"
#include "shm/queue/edit.hpp"
#include "workload.hpp"

namespace tabq::test {
namespace {

namespace format = broker::format;
using Cut = FakeDisk::Cut;
using Step = FakeDisk::Step;

const std::string path = "/tabs/t.journal";
constexpr std::array cuts{Cut::loses_all, Cut::keeps_all, Cut::keeps_a_prefix, Cut::keeps_some_in_any_order};

/// A tab at work, and every state that it has been in.
class Rig {
 public:
  explicit Rig(unsigned seed) : disk(seed), random(seed) { begin({.name = "t"}); }

  void change(unsigned count) {
    while (count-- > 0) {
      workload->step();
      note_state();
    }
  }

  /// Changes, captures and compactions. A failure of the disk ends only the step that meets it.
  void run(int rounds) {
    for (int round = 1; round <= rounds; ++round) {
      change(random() % 8);
      failures += wrote([&] { round % 5 == 0 ? journal->compact() : journal->capture(); }) ? 0 : 1;
      if (after_round) after_round();
    }
  }

  /// What another client and the journal thread do while a write is going on.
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

  /// Cuts the power, and goes on from what is left.
  void reboot(const std::string& left) {
    disk.reset(path, left);
    const queue::Image image = broker::replay(left, path).image;
    floor_ = image.state.revision;
    begin(image);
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

  void note_state() {
    const std::string now = describe(*segment);
    const std::string& first = states.emplace(segment->header().revision, now).first->second;
    ASSERT_EQ(first, now) << "a change with no new revision would never be captured";
  }

  static bool wrote(const std::function<void()>& write) {
    const Result<> result = attempt(write);
    EXPECT_TRUE(result.ok() || result.error().code == Code::disk) << result.error().message;
    return result.ok();
  }

  Revision floor_ = 0;
  bool interleaving_ = false;
};

void cut_power_at_every_step(Rig& rig) {
  rig.after_round = [&] { rig.check_all_cuts(); };
  rig.disk.before_step = [&](Step, const std::string&) {
    rig.check_all_cuts();
    if (rig.random() % 2 == 0) rig.interleave();
    return 0;
  };
}

TEST(PowerLoss, AtEveryStepKeepsAllThatWasSyncedAndInventsNothing) {
  std::set<std::size_t> kinds;
  for (unsigned seed = 1; seed <= 8 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Rig rig(seed);
    cut_power_at_every_step(rig);
    rig.run(40);
    kinds.merge(rig.workload->kinds_done);
    EXPECT_GT(rig.torn, 0);
    EXPECT_GT(rig.captures_within, 0) << "no capture ran during a compaction";
    EXPECT_EQ(rig.disk.file_count(), 1);
  }
  EXPECT_EQ(kinds.size(), Workload::kinds);
}

TEST(PowerLoss, InABatchOfManyWrites) {
  Rig rig(5);
  rig.workload->largest_item_bytes = 200'000;
  for (int i = 0; i < 3; ++i) rig.workload->push(std::string(150'000, 'x'), {.park = true});
  rig.change(1);
  cut_power_at_every_step(rig);
  rig.run(6);
}

TEST(PowerLoss, WithShortWrites) {
  Rig rig(6);
  rig.disk.short_writes = true;
  cut_power_at_every_step(rig);
  rig.run(11);
}

TEST(PowerLoss, AgainDuringEachRecovery) {
  Rig rig(7);
  rig.run(4);
  for (int boot = 0; boot < 12 && !HasFailure(); ++boot) {
    std::vector<std::string> remains;
    rig.disk.before_step = [&](Step, const std::string&) {
      rig.check_all_cuts();
      remains.push_back(rig.disk.after(Cut::keeps_some_in_any_order, path).value());
      return 0;
    };
    rig.run(3);
    const std::string left = remains.at(rig.random() % remains.size());
    // The revisions of the timeline that the cut ends may be used again.
    rig.states.erase(rig.states.upper_bound(broker::replay(left, path).image.state.revision),
                     rig.states.end());
    rig.reboot(left);
  }
}

/// Fails `count` steps from the `first`. Returns false if the run is over before that one.
bool survives_failure(int first, int count, int error) {
  Rig rig(8);
  int step = 0;
  bool failed = false;
  rig.disk.before_step = [&](Step kind, const std::string& file) {
    const int since = ++step - first;
    if (since > 0 && since < count + 8) rig.check(cuts.at(since % cuts.size()));
    if (file.ends_with(".full") && kind == Step::sync) rig.interleave();
    if (since < 0 || since >= count) return 0;
    // Only the removal of a draft may fail unreported.
    failed |= kind != Step::remove;
    return error;
  };
  rig.run(7);
  const bool reached = step >= first;
  EXPECT_EQ(rig.failures > 0, failed);

  rig.disk.before_step = nullptr;
  rig.journal->capture();
  EXPECT_EQ(rig.segment->header().synced, rig.segment->header().revision);
  EXPECT_EQ(rig.segment->header().disk_errno, 0);
  EXPECT_EQ(rig.disk.retries, 0) << "a file was used again after it had failed";
  rig.check(Cut::loses_all);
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

TEST(DiskFailure, OfASyncIsToldToWaitersAndNeverRetriedIntoSuccess) {
  Rig rig(9);
  rig.run(3);
  const ring::Header& h = rig.segment->header();
  const Revision synced = h.synced;
  rig.workload->push("unsynced");
  rig.disk.before_step = [](Step step, const std::string&) { return step == Step::sync ? EIO : 0; };
  for (unsigned tries = 1; tries <= 3; ++tries) {
    EXPECT_THROW(rig.journal->capture(), broker::DiskFailure);
    EXPECT_EQ(h.synced, synced);
    EXPECT_EQ(h.sync_failures, tries);
    EXPECT_EQ(h.disk_errno, EIO);
    EXPECT_TRUE(rig.journal->behind());
  }
  EXPECT_EQ(rig.disk.retries, 0);
}

struct Placed {
  format::Kind kind;
  std::size_t offset;
  std::size_t size;
};

/// Goes by the sizes alone.
std::vector<Placed> records_of(std::string_view bytes) {
  std::vector<Placed> records;
  for (std::size_t offset = sizeof(format::FileHead);; offset += records.back().size) {
    std::string_view rest = bytes.substr(offset);
    const auto head = take<format::RecordHead>(rest);
    if (head->kind == 0) return records;
    records.push_back({static_cast<format::Kind>(head->kind.value()), offset, sizeof *head + head->size});
  }
}

/// A journal of many batches that holds every kind of record.
std::string long_journal(Rig& rig) {
  rig.workload->largest_item_bytes = 60;
  for (std::set<format::Kind> kinds; kinds.size() < static_cast<std::size_t>(format::Kind::seal);) {
    for (int batch = 0; batch < 12; ++batch) {
      rig.change(4);
      rig.journal->capture();
    }
    for (const Placed& record : records_of(rig.file())) kinds.insert(record.kind);
  }
  return rig.file();
}

TEST(Damage, AFlippedByteAnywhereInSyncedDataIsRefused) {
  Rig rig(10);
  std::string bytes = long_journal(rig);
  const Placed seal = records_of(bytes).back();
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

TEST(Damage, AnItemThatHoldsAJournalIsNotTakenForRecords) {
  Rig rig(11);
  rig.run(3);
  const std::string before = rig.file();
  const Placed seal = records_of(before).back();
  rig.workload->push(before);
  rig.journal->capture();
  // Torn: the item's own head is lost, and its copy of the earlier records is there.
  std::string bytes = rig.file();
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

/// What `bytes` held at the last commit before `offset`, and do not remove later. An item that is removed is
/// in the tab again only by the record of an undo, which the damage may have hit.
std::set<Id> ids_before(const std::string& bytes, std::size_t offset) {
  std::set<Id> removed;
  std::size_t end = 0;
  for (const Placed& record : records_of(bytes)) {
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

void check_salvage(const std::string& sound, std::size_t from, std::size_t size) {
  std::string bytes = sound;
  for (std::size_t at = from; at < std::min(from + size, bytes.size()); ++at) bytes[at] ^= 0x55;
  broker::Salvage found = broker::salvage(bytes, path);
  const queue::Image whole = broker::replay(sound, path).image;
  EXPECT_FALSE(found.losses.empty());
  EXPECT_GE(found.image.state.next_id, whole.state.next_id) << "an id would be used again";
  EXPECT_NO_THROW(restored(found.image));
  const std::set<Id> kept = ids_of(found.image);
  const std::set<Id> wanted = ids_of(whole);
  for (const Id id : ids_before(sound, from)) EXPECT_TRUE(kept.contains(id) || !wanted.contains(id)) << id;
}

TEST(Salvage, KeepsAllBeforeTheDamageAndUsesNoIdAgain) {
  for (unsigned seed = 12; seed < 15; ++seed) {
    Rig rig(seed);
    const std::string sound = long_journal(rig);
    for (const Placed& record : records_of(sound)) {
      for (const std::size_t size : {1, 512}) {
        check_salvage(sound, record.offset + rig.random() % record.size, size);
        ASSERT_FALSE(HasFailure()) << "seed " << seed << ", " << size << " bytes in " << record.offset;
      }
    }
  }
}

TEST(Salvage, ParksAnItemThatLeftTheLaneInALostRecord) {
  Rig rig(15);
  const Id first = rig.workload->push("first");
  rig.workload->push("second");
  rig.journal->capture();
  const std::size_t edit_at = records_of(rig.file()).back().offset;
  {
    queue::Txn t(*rig.segment, ring::broker_slot);
    queue::edit(t, first, "edited", std::nullopt);
  }
  rig.journal->capture();
  std::string bytes = rig.file();
  bytes[edit_at + sizeof(format::RecordHead)] ^= 1;
  const broker::Salvage found = broker::salvage(bytes, path);
  ASSERT_EQ(found.image.items.size(), 2);
  EXPECT_EQ(found.image.items[0].data, "first");
  EXPECT_EQ(found.image.items[0].record.state, State::parked);
  EXPECT_EQ(found.image.items[1].record.state, State::queued);
}

TEST(Salvage, LosesNothingToADamagedHead) {
  Rig rig(16);
  std::string bytes = long_journal(rig);
  bytes.replace(0, sizeof(format::FileHead), sizeof(format::FileHead), '?');
  EXPECT_EQ(describe(*restored(broker::salvage(bytes, path).image)), describe(*rig.segment));
}

/// The journal is the way back from a damaged segment, so noise must not get into it.
TEST(Noise, InASegmentNeverSpoilsItsJournal) {
  int noticed = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Rig rig(seed % 8);
    for (int i = 0; i < 40; ++i) rig.workload->step();
    rig.journal->capture();
    const std::set<Id> synced = ids_of(broker::replay(rig.file(), path).image);
    rig.workload->push("not yet captured", {.front = seed % 2 == 0});

    std::mt19937 random(seed);
    const ring::Ref node = queue::root_of(*rig.segment).newest;
    const ring::Ref fifo = ring::fifo::page_of(rig.segment->header(), 1);
    const std::array<std::size_t, 4> places{offsetof(ring::Header, revision), ring::root_offset,
                                            node != 0 ? node : fifo, fifo};
    char* start = rig.segment->base() + places.at(random() % places.size()) + random() % 64 * 8;
    std::generate_n(start, 8 << random() % 7, random);
    noticed += attempt([&] {
                 rig.journal->capture();
                 if (seed % 3 == 0) rig.journal->compact();
               }).ok()
                   ? 0
                   : 1;

    const std::string bytes = rig.file();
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
