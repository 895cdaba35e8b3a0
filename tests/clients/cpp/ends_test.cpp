/// Clients that push, pop, claim and ack with only one end's lock.
#include <fcntl.h>

#include <csignal>
#include <thread>

#include "fixture.hpp"
#include "shm/queue/txn.hpp"

namespace tabq::test {
namespace {

/// With no broker, nothing captures the tab, so the ends go on alone after its first change.
class Ends : public WithTab {
 protected:
  Ends() {
    sandbox.ban_broker();
    // Enough acks for the consumers' end to get its reserve.
    for (int i = 0; i < 40; ++i) {
      tab.push("warm").value();
      EXPECT_TRUE(tab.claim(item).value() && tab.ack(item.id).value());
    }
    tab.status().value();
  }

  Child stopped_with_lock(ring::End& end) {
    Child holder([&] {
      const ring::EndLock lock(*segment, end);
      ::raise(SIGSTOP);
    });
    EXPECT_TRUE(eventually([&] { return ring::lock_owner(*segment) == holder.pid; }));
    return holder;
  }

  Tab hasty = sandbox.open("test", {.lock_timeout = 20ms});
  const std::unique_ptr<ring::Segment> segment = ring::Segment::open(sandbox.segment_path());
  ring::Header& h = segment->header();
};

TEST_F(Ends, AStoppedConsumerStopsNoProducer) {
  Child consumer = stopped_with_lock(h.consumers);
  EXPECT_TRUE(refused(hasty.status(), Code::busy, std::to_string(consumer.pid)));
  for (int i = 0; i < 2000; ++i) hasty.push("item").value();
  EXPECT_TRUE(refused(hasty.pop(item), Code::busy, std::to_string(consumer.pid)));
  kill(consumer);
  EXPECT_EQ(status().items, 2000U);
}

TEST_F(Ends, AStoppedProducerStopsNoConsumer) {
  for (const char* data : {"a", "b"}) tab.push(data).value();
  Child producer = stopped_with_lock(h.producers);
  EXPECT_TRUE(refused(hasty.push("c"), Code::busy, std::to_string(producer.pid)));
  for (const char* data : {"a", "b"}) {
    ASSERT_TRUE(tab.claim(item).value());
    EXPECT_EQ(item.data, data);
    EXPECT_TRUE(tab.ack(item.id).value());
  }
  kill(producer);
  EXPECT_EQ(tab.metrics().value().acked, 42U);
}

TEST_F(Ends, EachOfTheirCallsWakesAWatcherAndRaisesTheRevision) {
  const std::vector<std::function<void()>> calls{
      [&] { tab.push("a").value(); }, [&] { EXPECT_TRUE(tab.pop(item).value()); },
      [&] { tab.push("b").value(); },
      [&] { EXPECT_TRUE(tab.claim(item).value() && tab.ack(item.id).value()); }};
  for (const auto& call : calls) {
    const Status before = status();
    std::thread watcher([&] { EXPECT_TRUE(hasty.wait_change(before.changes, long_timeout).value()); });
    EXPECT_TRUE(eventually([&] { return h.change.wanted == h.change.value + 1; }));
    const u32 asked = h.change.wanted;
    call();
    // A sleeper also wakes by itself in time, so that alone would prove nothing.
    EXPECT_GE(h.change.woken, asked);
    watcher.join();
    EXPECT_EQ(h.revision, before.revision) << "the call took both locks";
    EXPECT_GT(status().revision, before.revision);
  }
}

TEST_F(Ends, AClaimIsItsClientsAloneAndLapsesOnTime) {
  const Id id = tab.push("job").value();
  ASSERT_TRUE(tab.claim(item, {}, 1min).value());
  ASSERT_NE(queue::root_of(h).end_claims.in_use, 0U);
  driven_clock.advance(1min);
  EXPECT_TRUE(refused(tab.ack(id), Code::conflict));

  ASSERT_TRUE(tab.claim(item).value() && tab.ack(id).value());
  const Id other = tab.push("job").value();
  ASSERT_TRUE(tab.claim(item).value());
  ASSERT_NE(queue::root_of(h).end_claims.in_use, 0U);
  EXPECT_TRUE(refused(hasty.ack(other), Code::conflict));
  EXPECT_TRUE(tab.ack(other).value());
}

using ThreadsAtTheEnds = Ends;

/// The threads share a mapping, so ThreadSanitizer checks that the ends' memory orders alone keep each slot's
/// writing before its reading, and that before its reuse.
TEST_F(ThreadsAtTheEnds, StreamThroughReusedSlots) {
  constexpr int count = 20 * ring::fifo_page_entries;
  const auto data_of = [](int number) {
    return std::to_string(number) + std::string(number % 97 == 0 ? 900 : 200, '.');
  };
  for (const bool claims : {false, true}) {
    // Relaxed, so that these order nothing themselves.
    std::atomic<int> pushed = 0;
    std::atomic<int> taken = 0;
    const std::jthread producer([&] {
      for (int number = 0; number < count; pushed.store(++number, std::memory_order_relaxed)) {
        while (number > taken.load(std::memory_order_relaxed) + 600) std::this_thread::yield();
        tab.push(data_of(number)).value();
      }
    });
    for (int number = 0; number < count; taken.store(++number, std::memory_order_relaxed)) {
      // A call that waits would take both locks, and so would a claim that finds no item.
      while (claims ? number >= pushed.load(std::memory_order_relaxed) || !tab.claim(item).value()
                    : !tab.pop(item).value())
        std::this_thread::yield();
      EXPECT_EQ(item.data, data_of(number));
      EXPECT_TRUE(!claims || tab.ack(item.id).value());
    }
  }
}

/// An upgrade reads this from a segment whose layout it does not know.
TEST_F(WithTab, AChangeAtAnEndCountsAsUnjournaled) {
  tab.push("a").value();
  tab.sync().value();
  sandbox.ban_broker();
  const Fd file = Fd::open(sandbox.segment_path(), O_RDONLY);
  EXPECT_FALSE(ring::Segment::summarize(file).value().unjournaled);
  for (const char* data : {"b", "c"}) {
    tab.push(data).value();
    EXPECT_TRUE(ring::Segment::summarize(file).value().unjournaled);
  }
}

}  // namespace
}  // namespace tabq::test
