/// The rules of jobs at the limits that the model's short runs do not reach.
#include <gtest/gtest.h>

#include <boost/endian/arithmetic.hpp>
#include <set>

#include "full_pool.hpp"
#include "rig.hpp"
#include "shm/tab/restore.hpp"

namespace tabq::test {
namespace {

using namespace std::chrono_literals;

TEST(RetryDelay, IsNoneAtFirstAndThenDoublesUpToAnHour) {
  const std::vector<std::pair<u32, Millis>> schedule{{1, 0s},     {2, 1s},  {3, 2s},  {4, 4s},      {5, 8s},
                                                     {13, 2048s}, {14, 1h}, {66, 1h}, {~u32{0}, 1h}};
  for (const auto& [failures, least] : schedule) {
    std::set<Millis> delays;
    for (u64 id = 1; id <= 200; ++id) delays.insert(queue::retry_delay(1s, failures, id << 16));
    SCOPED_TRACE(fmt::format("after {} failures", failures));
    // Jitter spreads the jobs that failed together over a quarter more.
    EXPECT_GE(*delays.begin(), least);
    EXPECT_LE(*delays.begin(), least + least / 40);
    EXPECT_GE(*delays.rbegin(), least + least / 4 - least / 40);
    EXPECT_LE(*delays.rbegin(), least + least / 4);
  }
}

TEST(RetryDelay, TakesAnyBackoff) {
  EXPECT_EQ(queue::retry_delay(0s, 40, 1), 0s);
  EXPECT_EQ(queue::retry_delay(1ms, 2, 1), 1ms);
  EXPECT_GE(queue::retry_delay(1ms, 40, 1), 1h);
  for (const Millis backoff : {Millis(2h), Millis(longest_duration)}) {
    for (const u32 failures : {2U, 3U, 1000U}) {
      EXPECT_GE(queue::retry_delay(backoff, failures, 1), backoff);
      EXPECT_LE(queue::retry_delay(backoff, failures, 1), backoff + backoff / 4);
    }
  }
}

class Jobs : public testing::Test {
 protected:
  void TearDown() override { queue::check(rig.lock()); }

  /// Calls `work(txn, args…)` as the first client.
  template <class Work, class... Args>
  auto call(Work work, const Args&... args) {
    queue::Txn t = rig.lock();
    return work(t, args...);
  }

  void push(std::size_t count, const PushOptions& options = {}) {
    rig.perform({Op::add, 0, {}, std::vector<ItemSpec>(count, {"job", options})});
  }

  /// The id of the item that it claims, or 0.
  Id claim(Millis lease = {}) {
    rig.perform({Op::join});
    Item claimed;
    queue::Txn t = rig.lock();
    queue::claim(t, claimed, lease);
    return claimed.id;
  }

  Item item(Id id) {
    Item copy;
    queue::copy_item(*rig.segment, queue::get(rig.lock(), id), copy);
    return copy;
  }

  std::string last_error(Id id) { return item(id).attributes[std::string(tag::detail)]; }

  template <class Work, class... Args>
  testing::AssertionResult refuses(Code code, std::string_view saying, Work work, Args... args) {
    const auto result = attempt([&] { call(work, args...); });
    if (result.ok()) return testing::AssertionFailure() << "it was accepted";
    const Error& error = result.error();
    return testing::AssertionResult(error.code == code && error.message.find(saying) != std::string::npos)
           << error.message;
  }

  Rig rig;
  const queue::Root& q = queue::root_of(*rig.segment);
};

TEST_F(Jobs, OneThatKillsItsConsumersIsSetAsideAndTheRestRun) {
  push(21);
  int deaths = 0;
  for (int second = 0; second < 20; ++second) {
    while (const Id id = claim()) {
      deaths += id == 1 ? 1 : 0;
      rig.perform({id == 1 ? Op::die : Op::ack, 0, {id}});
    }
    EXPECT_EQ(q.acks.count, 20U) << "the good jobs wait for no back-off";
    driven_clock.advance(1s);
  }
  EXPECT_EQ(deaths, 5);
  EXPECT_TRUE(refuses(Code::conflict, "is set aside as exited: its consumer (pid", queue::result_of, 1));
}

TEST_F(Jobs, OneThatKillsOrHangsAConsumerOfManyTakesNoOtherAlong) {
  for (const std::size_t most : {2, 3, 5}) {
    for (const bool hangs : {false, true}) {
      rig.perform({Op::max_attempts, 0, {}, {}, most});
      const Id poison = rig.lock().h.tail;
      const auto acks = q.acks.count;
      push(21);
      for (int round = 0; round < 30; ++round) {
        std::vector<Id> held;
        for (Id id = 0; held.size() < 8 && (id = claim(1s)) != 0;) held.push_back(id);
        if (std::ranges::count(held, poison) == 0) {
          for (const Id id : held) rig.perform({Op::ack, 0, {id}});
        } else if (!hangs) {
          rig.perform({Op::die});
        }
        // Each lease lapses, and then each back-off ends.
        driven_clock.advance(1s);
        call(queue::lapse_leases);
        driven_clock.advance(1min);
      }
      EXPECT_EQ(item(poison).failures, most);
      EXPECT_EQ(q.acks.count - acks, 20U) << most << " attempts, hangs " << hangs;
    }
  }
}

TEST_F(Jobs, AClaimPassesOver1024SuspectsAtMost) {
  push(1026);
  for (int crash = 0; crash < 2; ++crash) {
    while (claim() != 0) {
    }
    rig.perform({Op::die});
  }
  push(1);
  driven_clock.advance(1min);
  for (const Id id : {1, 1026, 1027, 0}) EXPECT_EQ(claim(), id);
  rig.perform({Op::ack, 0, {1}});
  rig.perform({Op::ack, 0, {1026}});
  EXPECT_EQ(claim(), 2U);
}

TEST_F(Jobs, ALeaseEndsOnTheMillisecondAndIgnoresTheWallClock) {
  push(1);
  claim(1s);
  driven_clock.step_utc(1h);
  driven_clock.advance(999ms);
  EXPECT_FALSE(call(queue::lapse_first_lease));
  EXPECT_EQ(call(queue::status).recheck, 1ms);
  driven_clock.advance(1ms);
  EXPECT_TRUE(refuses(Code::conflict, "has lapsed", queue::ack, 1, std::nullopt));
  EXPECT_EQ(item(1).failures, 1U);
}

TEST_F(Jobs, AClientRemembersTheLast511ClaimsThatItLost) {
  push(600);
  for (int i = 0; i < 600; ++i) claim(Millis(1 + i));
  const Status status = call(queue::status);
  EXPECT_EQ(status.claimed, 600U);
  ASSERT_EQ(status.claims.size(), limits::listed_claims);
  EXPECT_EQ(status.claims.front().item, 1U);
  driven_clock.advance(1s);
  call(queue::lapse_leases);
  EXPECT_EQ(call(queue::clear), 600U);
  for (const Id id : {90, 600})
    EXPECT_TRUE(refuses(Code::conflict, "has lapsed", queue::ack, id, std::nullopt));
  EXPECT_FALSE(call(queue::ack, 89, std::nullopt));
  rig.perform({Op::leave});
  EXPECT_FALSE(call(queue::ack, 600, std::nullopt)) << "the next client in that slot has lost nothing";
}

TEST_F(Jobs, APlainAckLogsAnItemThatOthersWereMergedInto) {
  push(2);
  rig.perform({Op::merge, 0, {1, 2}});
  call(queue::ack, claim(), std::nullopt);
  EXPECT_EQ(q.next_turn, 1U);
  EXPECT_EQ(call(queue::result_of, 1)->data, "");
}

TEST_F(Jobs, MaxBytesIsExactOnEachPathOfAPush) {
  rig.perform({Op::max_bytes, 0, {}, {}, 10});
  for (const Op op : {Op::push, Op::batch, Op::add, Op::publish}) {
    SCOPED_TRACE(name(op));
    push(1);
    EXPECT_EQ(rig.perform({op, 0, {}, {{"8 bytes!"}}}), refusal(Code::full));
    EXPECT_EQ(rig.perform({Op::fits, 0, {}, {{"8 bytes!"}}}), "no");
    rig.perform({op, 0, {}, {{"7 bytes"}}});
    EXPECT_EQ(call(queue::clear), 2U);
  }
}

TEST_F(Jobs, AFullTabCountsWhatIsSetAsideAndStillKnowsItsKeys) {
  rig.perform({Op::max_items, 0, {}, {}, 1});
  const ItemSpec keyed{"job", {.key = "k"}};
  rig.perform({Op::add, 0, {}, {keyed}});
  call(queue::take_back, claim(), true);
  EXPECT_TRUE(refuses(Code::full, "max_items is 1, with 1 set aside", queue::push_small,
                      std::array<std::string_view, 1>{"job"}));
  EXPECT_EQ(rig.perform({Op::replace, 0, {}, {{"job"}}}), refusal(Code::full));
  EXPECT_EQ(rig.perform({Op::fits, 0, {}, {keyed}}), "yes");
  EXPECT_EQ(rig.perform({Op::add, 0, {}, {keyed}}), "1 ");
}

TEST_F(Jobs, BadArgumentsAreRefusedAndTheClaimStays) {
  push(1);
  claim();
  for (const Millis bad : {-1ms, longest_duration + 1ms}) {
    EXPECT_TRUE(refuses(Code::invalid, "a lease must be", queue::extend_lease, 1, bad));
    EXPECT_TRUE(refuses(Code::invalid, "a delay must be", queue::release_claim, 1, bad));
  }
  EXPECT_TRUE(refuses(Code::invalid, "a delay must be", queue::release_claim, 1, forever));
  const std::string bytes(limits::result_bytes + 1, '\xff');
  const std::string_view result = bytes;
  EXPECT_TRUE(refuses(Code::invalid, "8 MiB", queue::ack, 1, result));
  EXPECT_TRUE(call(queue::ack, 1, result.substr(1)));
  EXPECT_TRUE(call(queue::result_of, 1)->data == result.substr(1));
}

TEST_F(Jobs, ALongErrorIsCutAndItsFirstLineIsShown) {
  std::string detail = "\x1b";
  while (detail.size() < 70'000) detail += "é";
  push(1);
  call(queue::fail_claim, claim(), detail);
  EXPECT_EQ(last_error(1).size(), 65536U);
  claim();
  EXPECT_EQ(call(queue::status).claims.at(0).last_error, "\\x1b" + detail.substr(1, 198));
}

TEST_F(Jobs, AResultThatHasLeftTheLogSaysSo) {
  push(limits::history_turns + 3);
  call(queue::ack, claim(), std::nullopt);
  rig.perform({Op::pop, 0, {}, {}, 1});
  while (const Id id = claim()) call(queue::ack, id, std::to_string(id));
  EXPECT_EQ(call(queue::result_of, 1)->data, "");
  EXPECT_TRUE(refuses(Code::not_found, "is gone", queue::result_of, 2));
  EXPECT_TRUE(refuses(Code::not_found, "has left the log", queue::result_of, 3));
  EXPECT_EQ(call(queue::result_of, 4)->data, "4");
  EXPECT_TRUE(refuses(Code::not_found, "never had", queue::result_of, 5000));
}

TEST_F(Jobs, EachFailureCountsInAFullPool) {
  rig.perform({Op::max_attempts, 0, {}, {}, 2});
  push(4);
  call(queue::fail_claim, claim(), "first");
  for (const Millis lease : {forever, forever, Millis(1s), forever}) claim(lease);
  // A reader keeps a block that is replaced, which takes memory too.
  rig.perform({Op::begin_read, 1});
  // Each gets a full pool of its own, since the end of a claim frees a little.
  const auto in_full_pool = [&](const Call& each) {
    const FullPool full(*rig.segment);
    rig.perform(each);
  };
  in_full_pool({Op::fail, 0, {1}, {{"second"}}});
  in_full_pool({Op::fail, 0, {2}, {{"no room for this"}}});
  driven_clock.advance(1s);
  in_full_pool({Op::metrics});
  in_full_pool({Op::die});
  EXPECT_EQ(item(1).outcome, Outcome::error);
  for (const Id id : {2, 3, 4}) {
    EXPECT_EQ(item(id).state, State::queued) << id;
    EXPECT_EQ(item(id).failures, 1U) << id;
    EXPECT_EQ(last_error(id), "") << id;
  }
  EXPECT_EQ(q.failed_attempts, 5U);
}

TEST_F(Jobs, OnlyAResultNeedsSpaceToEndAClaim) {
  push(3);
  for (int i = 0; i < 3; ++i) claim();
  rig.perform({Op::capture});
  const FullPool full(*rig.segment);
  EXPECT_TRUE(refuses(Code::no_space, "no space", queue::ack, 1, "result"));
  EXPECT_TRUE(call(queue::ack, 1, std::nullopt));
  call(queue::release_claim, 2, 1s);
  call(queue::take_back, 3, true);
  EXPECT_EQ(q.claimed, 0U);
  EXPECT_EQ(q.set_aside_count, 1U);
}

TEST_F(Jobs, AFailureCountsWhenTheAttributesHaveNoRoomForItsDetail) {
  push(1, {.attributes = {{"large", std::string(limits::attribute_bytes - 20, 'x')}}});
  EXPECT_FALSE(rig.perform({Op::claim}).empty());
  call(queue::fail_claim, 1, "why");
  EXPECT_EQ(item(1).failures, 1U);
  EXPECT_EQ(item(1).attributes.size(), 1U);
}

TEST_F(Jobs, NowGoesBeforeAHigherPriorityThatHasJustFallenDue) {
  push(1, {.due_at = clock::utc() + 1s, .priority = 5});
  push(1);
  driven_clock.advance(1s);
  call(queue::make_urgent, 2);
  EXPECT_EQ(claim(), 2U);
}

TEST_F(Jobs, TheOldestReadyItemIsDatedFromWhenItFellDue) {
  // An item is dated by the real clock, so this is later than either clock.
  const Time due = std::max(clock::utc(), std::chrono::floor<Millis>(std::chrono::system_clock::now())) + 1h;
  push(1, {.due_at = due});
  push(1, {.attributes = {{"after", "1"}}});
  EXPECT_EQ(call(queue::metrics).oldest_ready_at, std::nullopt);
  EXPECT_EQ(call(queue::metrics).dependent, 1U);
  driven_clock.advance(due - clock::utc());
  EXPECT_EQ(call(queue::metrics).oldest_ready_at, due);
  push(1);
  EXPECT_EQ(call(queue::metrics).oldest_ready_at, item(3).added_at);
}

TEST_F(Jobs, UndoReadsARemovalFromBeforePriorities) {
  using boost::endian::little_uint32_t;
  using boost::endian::little_uint64_t;
  push(1);
  call(queue::ack, claim(), std::nullopt);
  // The bytes are those of broker/journal/README.md, for a queued item 1 with 2 attempts.
  std::string removal(bytes_of(little_uint64_t(1)));
  for (const u32 field : {1, 49 + 3}) removal += bytes_of(little_uint32_t(field));
  for (const u64 field : {1, 1, 0, 0}) removal += bytes_of(little_uint64_t(field));
  for (const u32 field : {0, 2, 0, 3}) removal += bytes_of(little_uint32_t(field));
  call([&](queue::Txn& t) {
    queue::set_text(t, t.q.removals, removal + "\1old");
    t.commit();
  });
  EXPECT_EQ(rig.perform({Op::undo}), "1");
  EXPECT_EQ(text(item(1)), text(Item{.id = 1, .data = "old", .attempts = 2}));
}

TEST(RebuiltTab, QueuesAClaimAgainAndKeepsItsCountsSettingsAndAcks) {
  const std::string settings = queue::encode_tags({{"lease", "2s"}, {"max_items", "1"}, {"max_bytes", "9"}});
  queue::Image image{.name = "test", .state = {.next_id = 4, .attributes = settings}};
  image.items.push_back(
      {{.id = 3, .rank = {3, 0}, .attempts = 3, .priority = -7, .failures = 2, .state = State::active},
       false,
       "job"});
  image.acks = {queue::AckRange::of(1, 2, false)};
  const std::string path = fmt::format("/dev/shm/tabq-test-{:x}", ring::random_word());
  const auto segment = queue::restore(path, image);
  ::unlink(path.c_str());

  queue::Txn t(*segment, ring::broker_slot);
  queue::check(t);
  Item item;
  queue::copy_item(*segment, queue::get(t, 3), item);
  EXPECT_EQ(text(item), text(Item{.id = 3, .data = "job", .attempts = 3, .priority = -7, .failures = 2}));
  EXPECT_EQ(queue::max_items(t.q), 1U);
  EXPECT_EQ(queue::max_bytes(t.q), 9U);
  EXPECT_EQ(t.q.lease_ms, 2000);
  EXPECT_EQ(queue::result_of(t, 2)->data, "");
}

}  // namespace
}  // namespace tabq::test
