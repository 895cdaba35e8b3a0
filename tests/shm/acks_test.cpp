/// The ranges of acked ids, compared with a plain list of all acks.
#include "shm/queue/acks.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

#include "rig.hpp"

namespace tabq::test {
namespace {

class AckRanges : public testing::Test {
 protected:
  /// The ids from 1 to `count`, shuffled within each run of `window`.
  std::vector<Id> ids(std::size_t count, std::size_t window) {
    std::vector<Id> all(count);
    std::iota(all.begin(), all.end(), 1);
    for (std::size_t at = 0; at + window <= count; at += window)
      std::shuffle(&all[at], all.data() + at + window, random);
    return all;
  }

  /// Acks each id, and logs one in `logged_one_in`, or none if that is 0.
  void ack_all(const std::vector<Id>& order, unsigned logged_one_in = 0) {
    for (std::size_t nth = 0; nth < order.size() && !HasFailure(); ++nth) {
      const bool logged = logged_one_in != 0 && random() % logged_one_in == 0;
      acked.emplace(order[nth], logged);
      queue::record_acks(t, order[nth], order[nth] + 1, logged);
      t.commit();
      expect_known(order[nth]);
      if (nth >= 999) expect_known(order[nth - 999]);
      if (nth == next_capture_) {
        capture();
        next_capture_ += 1 + random() % (random() % 2 == 0 ? 4 : 100);
      }
    }
    capture();
    for (std::size_t nth = order.size() - 1000; nth < order.size(); ++nth) expect_known(order[nth]);
    const Acked known = acked_in(queue::acks_since(t, std::nullopt).ranges);
    EXPECT_TRUE(std::ranges::includes(acked, known)) << "a range has an id that was not acked so";
    for (Id id = 0; id < 2000; ++id) ASSERT_EQ(queue::find_ack(t, id).has_value(), known.contains(id)) << id;
  }

  void expect_known(Id id) {
    const auto range = queue::find_ack(t, id);
    ASSERT_TRUE(range && range->logged() == acked.at(id)) << "item " << id << ", after " << acked.size();
  }

  /// Applies acks_since() to a copy of the ranges, as a journal's replay does. The copy must then be whole.
  void capture() {
    const queue::AckChanges changes = queue::acks_since(t, std::exchange(seen_, t.q.acks.count));
    if (!changes.ranges.empty()) copy_.resize(changes.from);
    for (const queue::AckRange range : changes.ranges) copy_.push_back(range.bits);
    const queue::AckChanges all = queue::acks_since(t, std::nullopt);
    ASSERT_EQ(copy_.size(), all.from + all.ranges.size());
    ASSERT_EQ(std::memcmp(&copy_[all.from], all.ranges.data(), all.ranges.size() * sizeof(u64)), 0)
        << "after " << acked.size() << " acks";
    ASSERT_TRUE(queue::acks_since(t, seen_).ranges.empty());
  }

  const std::unique_ptr<ring::Segment> segment = nameless_segment();
  queue::Txn t{*segment, ring::broker_slot};
  std::mt19937 random{1};
  Acked acked;

 private:
  std::vector<u64> copy_;  ///< The bits of each range, by its number.
  u64 seen_ = 0;
  std::size_t next_capture_ = 0;
};

TEST_F(AckRanges, InOrderTakeOneRangeFor1024) {
  ack_all(ids(3 * 1024 + 1, 1));
  EXPECT_EQ(t.q.acks.next, 4U);
}

TEST_F(AckRanges, InReverseTakeOneRangeFor1024) {
  std::vector<Id> order = ids(3 * 1024 + 1, 1);
  std::ranges::reverse(order);
  ack_all(order);
  EXPECT_EQ(t.q.acks.next, 4U);
}

TEST_F(AckRanges, NearlyInOrderTakeFewRanges) {
  ack_all(ids(8000, 8));
  EXPECT_LT(t.q.acks.next, 32U);
}

TEST_F(AckRanges, InAnyOrderKeepTheLast1000) {
  ack_all(ids(4000, 4000));
  EXPECT_GT(t.q.acks.first, 1024U);
}

TEST_F(AckRanges, TellThoseThatWereLoggedFromTheRest) {
  ack_all(ids(6000, 12), 3);
  EXPECT_GT(t.q.acks.first, 1024U);
}

TEST_F(AckRanges, CloseUpWhenTheGapsAreAckedFromTheTop) {
  std::vector<Id> order;
  for (Id id = 2; id <= 2400; id += 2) order.push_back(id);
  for (Id gap = 1200; gap > 0; --gap) order.push_back(2 * gap - 1);
  ack_all(order);
  EXPECT_LT(t.q.acks.next, 1200U);
}

TEST_F(AckRanges, HoldTheHighestId) {
  constexpr Id highest = (Id{1} << 53) - 1;
  for (const Id id : {highest, highest - 1}) queue::record_acks(t, id, id + 1, true);
  t.commit();
  EXPECT_EQ(acked_in(queue::acks_since(t, 0).ranges), (Acked{{highest - 1, true}, {highest, true}}));
}

}  // namespace
}  // namespace tabq::test
