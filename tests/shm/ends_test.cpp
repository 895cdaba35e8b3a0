/// What the two ends do alone: which memory each touches, and what a fold makes of it.
#include <gtest/gtest.h>

#include <set>

#include "death.hpp"
#include "full_pool.hpp"
#include "rig.hpp"

namespace tabq::test {
namespace {

namespace fifo = ring::fifo;

bool is_consumers(std::size_t at) {
  return at == offsetof(ring::Header, consumers) || at == offsetof(ring::Header, cursor);
}

class Ends : public testing::Test {
 protected:
  /// The next ids are in a page with room for `size` bytes in each slot, and the ends may work alone.
  void warm_up(std::size_t size) {
    while (tail() % ring::fifo_page_entries != 0) stream(1, size);
    stream(1, size);
    queue::Txn t = rig.lock();
    queue::join_consumers(t, "test");
    if (q.end_claims.reserve == 0) queue::add_claim_reserve(t);
    slot = t.slot;
  }

  void stream(std::size_t count, std::size_t size) {
    while (count-- > 0) {
      rig.perform({Op::push, 0, {}, {{std::string(size, 's')}}});
      rig.perform({Op::pop, 0, {}, {}, 1});
    }
  }

  [[nodiscard]] Id tail() const { return h.tail + h.producers.progress.load().items; }
  [[nodiscard]] u32 slot_bytes() const { return fifo::slot_bytes(fifo::page_of(h, tail() - 1)); }

  /// The cache lines that differ at any store of `work`, in the pairs that a CPU fetches.
  std::set<std::size_t> lines_written(const std::function<void()>& work) {
    const std::string before(segment.base(), segment.file().size());
    std::set<std::size_t> pairs;
    const auto compare = [&] {
      for (std::size_t at = 0; at < before.size(); at += 2 * std::size_t{ring::line_bytes}) {
        if (std::memcmp(&before[at], segment.base() + at, 2 * std::size_t{ring::line_bytes}) != 0)
          pairs.insert(at);
      }
    };
    with_hook(compare, work);
    compare();
    return pairs;
  }

  Rig rig;
  ring::Segment& segment = *rig.segment;
  ring::Header& h = segment.header();
  const queue::Root& q = queue::root_of(h);
  u32 slot = 0;
  Item item;
};

TEST_F(Ends, WriteNoCacheLineInCommonAndNoUndoRecord) {
  const std::string data(256, 'x');
  warm_up(data.size());
  ASSERT_NE(push_alone(segment, data), 0U);
  const auto pushed = lines_written([&] { ASSERT_NE(push_alone(segment, data), 0U); });
  const auto popped = lines_written([&] { ASSERT_EQ(pop_alone(segment, {&item, 1}), 1U); });
  for (const std::size_t at : popped) EXPECT_TRUE(is_consumers(at)) << at;

  const ring::Ref first = fifo::slot_in(fifo::page_of(h, tail() - 1), tail() - 1);
  for (const std::size_t at : pushed) {
    const bool in_slot = at + 2 * std::size_t{ring::line_bytes} > first && at < first + slot_bytes();
    EXPECT_TRUE(in_slot || at == offsetof(ring::Header, producers)) << at;
  }

  (void)rig.lock();
  const auto worked = lines_written(
      [&] { ASSERT_TRUE(claim_alone(segment, slot, item) && ack_alone(segment, slot, item.id)); });
  const std::size_t claims = ring::root_offset + offsetof(queue::Root, end_claims);
  for (const std::size_t at : worked)
    EXPECT_TRUE(is_consumers(at) || at - claims < sizeof q.end_claims) << at;
}

TEST_F(Ends, SlotsFitTheItemsThatCameLast) {
  for (const auto& [size, expected] : {std::pair{256U, 320U}, {8, 64}, {544, 576}, {545, 32}, {288, 320}}) {
    stream(1, size);
    warm_up(size);
    EXPECT_EQ(slot_bytes(), expected) << "for items of " << size;
  }
  // One large item among small ones would leave the slots mostly empty.
  while (tail() % ring::fifo_page_entries != ring::fifo_page_entries - 1) stream(1, 8);
  stream(2, 500);
  EXPECT_EQ(slot_bytes(), fifo::smallest_slot);
}

TEST_F(Ends, OldDataInANewPageIsNotTakenForAnItem) {
  stream(2, 256);
  {
    queue::Txn t = rig.lock();
    const ring::Ref block = ring::pool::allocate(t, 400'000);
    std::memset(t.bytes(block, 400'000), 0xff, 400'000);
    ring::pool::free(t, block, 400'000);
    t.commit();
  }
  warm_up(256);
  EXPECT_EQ(pop_alone(segment, {&item, 1}), 0U);
}

TEST_F(Ends, AViewAndAClaimKeepTheirDataWhileTheFifoGoesRound) {
  warm_up(256);
  const std::string viewed(256, 'v');
  const std::string claimed(256, 'c');
  rig.perform({Op::batch, 0, {}, {{viewed}, {claimed}}});
  rig.perform({Op::pop_view, 1});
  ASSERT_TRUE(claim_alone(segment, slot, item));
  const Id id = item.id;
  for (u32 i = 0; i < 4 * ring::fifo_page_entries; ++i) {
    ASSERT_NE(push_alone(segment, std::string(256, 'o')), 0U);
    ASSERT_TRUE(claim_alone(segment, slot, item) && ack_alone(segment, slot, item.id));
  }
  stream(4 * std::size_t{ring::fifo_page_entries}, 256);
  (void)rig.observe();  // It checks the view.
  const queue::Txn t = rig.lock();
  EXPECT_EQ(queue::data_of(segment, queue::get(t, id)), claimed);
  EXPECT_EQ(q.acks.count, 4 * ring::fifo_page_entries);
}

TEST_F(Ends, AFoldNeedsNoFreeMemory) {
  warm_up(544);
  std::map<Id, std::string> claimed;
  for (u32 i = 0; i < queue::EndClaims::most; ++i) {
    ASSERT_NE(push_alone(segment, std::string(1 + i * 543 / (queue::EndClaims::most - 1), 'a' + i)), 0U);
  }
  {
    const FullPool full(segment);
    for (u32 i = 0; i < queue::EndClaims::most; ++i) {
      ASSERT_TRUE(claim_alone(segment, slot, item, Millis(1000)));
      claimed[item.id] = item.data;
    }
    const queue::Txn t = rig.lock();
    EXPECT_EQ(q.end_claims.reserve, 0U);
    for (const auto& [id, data] : claimed) EXPECT_EQ(queue::data_of(segment, queue::get(t, id)), data);
  }
  (void)rig.observe();
}

TEST_F(Ends, ALongRunOfAcksIsKnownAfterItsFolds) {
  warm_up(8);
  const Id first = tail();
  constexpr u32 count = 3 * queue::EndClaims::most_unfolded;
  for (u32 i = 0; i < count; ++i) {
    rig.perform({Op::push, 0, {}, {{"job"}}});
    rig.perform({Op::claim});
    ASSERT_EQ(rig.perform({Op::ack, 0, {first + i}}), "yes");
  }
  EXPECT_GT(rig.made_alone[Op::ack], count - 8);
  const queue::Txn t = rig.lock();
  EXPECT_EQ(q.acks.count, count);
  EXPECT_LE(q.acks.next, count / 1024 + 1);
  for (const Id id : {first, first + count / 2, first + count - 1}) EXPECT_TRUE(queue::find_ack(t, id)) << id;
  EXPECT_FALSE(queue::find_ack(t, first - 1));
}

TEST_F(Ends, ADeepTabThatTurnsOverWhileItIsReadReusesItsMemory) {
  constexpr u32 depth = 8 * ring::fifo_page_entries;
  const std::string data(256, 'x');
  warm_up(data.size());
  for (u32 i = 0; i < depth; ++i) ASSERT_NE(push_alone(segment, data), 0U);
  const u64 full = segment.file().size();
  for (int round = 0; round < 6; ++round) {
    rig.perform({Op::capture});
    rig.perform({Op::begin_read, 1});
    stream(3 * std::size_t{depth}, data.size());
    rig.perform({Op::end_read, 1});
  }
  EXPECT_EQ(h.reader_epoch, 0U) << "a reader was cancelled";
  EXPECT_LE(segment.file().size(), 2 * full);
}

}  // namespace
}  // namespace tabq::test
