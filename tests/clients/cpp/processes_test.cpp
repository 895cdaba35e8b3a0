/// Many processes and threads on one tab, and what the death of one leaves to the rest.
#include <array>
#include <cstring>

#include "base/os/proc.hpp"
#include "fixture.hpp"
#include "shm/queue/produce.hpp"

namespace tabq::test {
namespace {

/// Who got which item. Each item is its own number, and each producer has a range of them.
template <std::uint32_t producers, std::uint32_t each>
struct Ledger {
  static constexpr std::uint32_t total = producers * each;

  static void produce(Tab& tab, std::uint32_t producer) {
    for (std::uint32_t number = producer * each; number < (producer + 1) * each; ++number) {
      tab.push({reinterpret_cast<const char*>(&number), sizeof number}).value();
    }
  }

  /// Pops, or with `claiming` claims and acks, until it gets an empty item.
  void consume(Tab& tab, bool claiming = false) {
    Id last = 0;
    for (Item item; (claiming ? tab.claim(item, long_timeout) : tab.pop(item, long_timeout)).value();) {
      if (claiming) tab.ack(item.id).value();
      if (item.data.empty()) return;
      std::uint32_t number = 0;
      std::memcpy(&number, item.data.data(), sizeof number);
      if (item.id <= std::exchange(last, item.id)) FAIL() << "item " << number << " came out of order";
      if (ids.at(number).exchange(item.id) != 0) FAIL() << "item " << number << " came twice";
    }
    FAIL() << "no item came";
  }

  /// Each consumer saw rising ids, so if ids rise with the numbers, each producer's order was kept.
  void check() const {
    for (std::uint32_t number = 0; number < total; ++number) {
      if (ids[number] <= (number % each == 0 ? 0 : ids[number - 1].load()))
        FAIL() << "item " << number << " is lost or out of order";
    }
  }

  std::array<std::atomic<Id>, total> ids;
};

class Processes : public WithTab {
 protected:
  /// Returns once the child is on its way to sleep in a pop, which must give `expected`.
  Child sleeper(const std::string& expected) {
    // Change the futex first, so that `wanted` can only be ahead of it because of this child.
    tab.push("first").value();
    pop();
    Child child([&] {
      EXPECT_TRUE(sandbox.open("test", {.spin = Spin::never}).pop(item, long_timeout).value());
      EXPECT_EQ(item.data, expected);
    });
    EXPECT_TRUE(eventually([&] { return work.wanted == work.value + 1; }));
    return child;
  }

  const std::unique_ptr<ring::Segment> segment = ring::Segment::open(sandbox.segment_path());
  const ring::Futex& work = segment->header().work;
};

TEST_F(Processes, ASyncKeepsItsTimeLimitWhileTheBrokerIsStopped) {
  tab.sync().value();
  const pid_t broker = sandbox.broker_pid();
  {
    // Under the lock, so that the broker is not stopped while it holds it.
    const queue::Txn t(*segment, ring::slot_count);
    ::kill(broker, SIGSTOP);
    // Its journal thread runs on until its main thread has taken the signal.
    const std::string stat = "/proc/" + std::to_string(broker) + "/stat";
    ASSERT_TRUE(eventually([&] { return first_line(stat).find(") T") != std::string::npos; }));
  }
  tab.push("A").value();
  const auto began = std::chrono::steady_clock::now();
  EXPECT_TRUE(refused(tab.sync(300ms), Code::timeout));
  EXPECT_LT(std::chrono::steady_clock::now() - began, long_timeout / 2);
  ::kill(broker, SIGCONT);
  tab.sync().value();
}

TEST_F(Processes, EightPopAMillionItemsFromFourEachOnceAndInOrder) {
  const auto ledger = shared<Ledger<4, 250'000>>();
  std::vector<Child> consumers;
  std::vector<Child> producers;
  while (consumers.size() < 8) consumers.emplace_back([&] { ledger->consume(tab); });
  while (producers.size() < 4) producers.emplace_back([&] { ledger->produce(tab, producers.size()); });
  for (Child& producer : producers) EXPECT_EQ(producer.wait(), 0);
  tab.push_batch(std::vector<std::string_view>(consumers.size())).value();
  for (Child& consumer : consumers) EXPECT_EQ(consumer.wait(), 0);
  ledger->check();
  EXPECT_EQ(status().items, 0U);
}

TEST_F(Processes, AnAddOf100000IsSeenWholeOrNotAtAllEvenIfItsWriterDies) {
  const std::vector<NewItem> items(100'000, {"item"});
  const queue::Root& root = queue::root_of(*segment);
  const auto add_until = [&](const u32& progress) {
    const Revision before = status().revision;
    Child writer([&] { tab.push_all(items).value(); });
    // The writer may finish before this process runs again.
    while (__atomic_load_n(&progress, __ATOMIC_RELAXED) == 0 &&
           __atomic_load_n(&segment->header().revision, __ATOMIC_RELAXED) == before) {
      std::this_thread::yield();
    }
  };
  const u32 writers_slot = 2;
  add_until(root.client[writers_slot].stage.count);
  const std::size_t after_staging = tab.clear().value();
  EXPECT_TRUE(after_staging == 0 || after_staging == items.size()) << after_staging;
  add_until(root.bulk.list.done);
  const std::size_t after_publishing = tab.clear().value();
  EXPECT_TRUE(after_publishing == 0 || after_publishing == items.size()) << after_publishing;

  Child writer([&] { tab.push_all(items).value(); });
  ASSERT_TRUE(tab.peek(long_timeout).value());
  EXPECT_EQ(status().items, items.size());
  EXPECT_EQ(writer.wait(), 0);
}

TEST_F(Processes, AKilledSleeperCostsTheOthersNoWakeUp) {
  Child victim = sleeper("");
  kill(victim);
  for (int round = 0; round < 2; ++round) {
    Child first = sleeper("wake");
    Child other([&] { EXPECT_EQ(pop(long_timeout), "wake"); });
    const u32 asked = work.wanted;
    tab.push_batch(std::vector<std::string_view>(2, "wake")).value();
    // A sleeper also wakes by itself in time, so that alone would prove nothing.
    EXPECT_GE(work.woken, asked);
    EXPECT_EQ(first.wait(), 0);
    EXPECT_EQ(other.wait(), 0);
  }
}

TEST_F(Processes, ASleeperGetsTheItemOfAWriterKilledBeforeItsWakeUp) {
  Child waiter = sleeper("committed");
  sandbox.ban_broker();  // The broker would take the lock, and so wake the sleeper itself.
  Child writer([&] {
    queue::Txn t(*segment, ring::broker_slot);
    queue::push_small(t, std::array<std::string_view, 1>{"committed"});
    ::raise(SIGKILL);
  });
  EXPECT_EQ(writer.wait(), 128 + SIGKILL);
  EXPECT_EQ(waiter.wait(), 0);
  static_assert(ring::longest_sleep < 1s);
}

TEST_F(Processes, ASleeperGetsAnItemWhenItFallsDue) {
  tab.push("due", {.due_at = clock::utc() + 1h}).value();
  Child waiter = sleeper("due");
  driven_clock.advance(1h);
  EXPECT_EQ(waiter.wait(), 0);
}

TEST_F(Processes, AStoppedLockOwnerIsNamedAndKeepsTheLock) {
  Tab hasty = sandbox.open("test", {.lock_timeout = 20ms});
  Child owner([&] {
    const queue::Txn t(*segment, ring::broker_slot);
    ::raise(SIGSTOP);
  });
  ASSERT_TRUE(eventually([&] { return ring::lock_owner(*segment) == owner.pid; }));
  EXPECT_TRUE(refused(hasty.push("a"), Code::busy, std::to_string(owner.pid)));
  kill(owner);
  EXPECT_EQ(texts(), Texts{});
}

TEST_F(Processes, ALockOwnerAtWorkIsWaitedForUnlessATimeoutIsSet) {
  Tab hasty = sandbox.open("test", {.lock_timeout = 20ms});
  sandbox.kill_broker();
  const auto sleeps = [waiter = ::getpid()] {
    return std::stol(process_status(waiter, "voluntary_ctxt_switches"));
  };
  Child owner([&] {
    const queue::Txn t(*segment, ring::broker_slot);
    // Works until the test has slept for 1,500 of its 2 ms slices, which is well past 2 s.
    for (const long enough = sleeps() + 1500; sleeps() < enough;) ring::cpu_relax();
  });
  ASSERT_TRUE(eventually([&] { return ring::lock_owner(*segment) == owner.pid; }));
  EXPECT_TRUE(refused(hasty.push("a"), Code::busy, std::to_string(owner.pid)));
  Child opener([&] { (void)sandbox.open(); });  // The broker that this starts needs the lock too.
  tab.push("b").value();
  EXPECT_EQ(opener.wait(), 0);
  EXPECT_EQ(owner.wait(), 0);
  EXPECT_EQ(texts(), Texts{"b"});
}

TEST_F(Processes, AForkedChildThatWritesBringsTheBrokerBack) {
  Child child([&] {
    tab.status().value();
    // So that no push makes the tab dirty, which would itself start a broker.
    sandbox.kill_broker();
    segment->header().dirty = 1;
    tab.push("a").value();
    EXPECT_TRUE(eventually([&] { return segment->header().synced >= status().revision; }));
  });
  EXPECT_EQ(child.wait(), 0);
}

TEST_F(Processes, AForkedChildThatClosesTheHandleLeavesTheParentsClaimAndPins) {
  tab.push("pinned").value();
  tab.push("claimed").value();
  View view = *tab.pop_view().value();
  ASSERT_TRUE(tab.claim(item).value());
  Child child([&] {
    EXPECT_TRUE(refused(tab.ack(item.id), Code::conflict));
    const View its_view = std::move(view);
    const Tab its_tab = std::move(tab);
  });
  EXPECT_EQ(child.wait(), 0);
  EXPECT_EQ(sandbox.open().items().value().items.at(0).state, State::active);
  for (int i = 0; i < 100; ++i) tab.push("other").value();
  EXPECT_EQ(view.data(), "pinned");
  EXPECT_TRUE(tab.ack(item.id).value());
}

class DeadClient : public WithTab {
 protected:
  DeadClient() {
    for (const char* data : {"viewed", "a", "b", "c"}) tab.push(data).value();
  }

  static void take_two(Tab& own) {
    Item taken;
    static const auto view = own.pop_view().value();
    static const Loan loan = own.borrow(100).value();
    own.claim(taken).value();
    own.claim(taken).value();
  }

  void expect_both_back() {
    EXPECT_EQ(pop(long_timeout), "a");
    EXPECT_EQ(item.attempts, 1U);
    EXPECT_EQ(pop(), "b");
  }
};

TEST_F(DeadClient, ItsClaimsComeBackThroughTheBroker) {
  Child claimer = client_that(take_two);
  EXPECT_EQ(pop(), "c");
  const Status before = status();
  kill(claimer);
  // Waiting for a change reaps nobody.
  ASSERT_TRUE(tab.wait_change(before.changes, long_timeout).value());
  EXPECT_EQ(tab.item(2).value().state, State::queued);
  expect_both_back();
}

TEST_F(DeadClient, ItsClaimsComeBackWithTheBrokerDown) {
  Child claimer = client_that(take_two);
  sandbox.ban_broker();
  EXPECT_EQ(pop(), "c");
  EXPECT_EQ(pop(), "(none)");
  kill(claimer);
  expect_both_back();
  EXPECT_EQ(sandbox.broker_pid(), 0);
}

using Threads = WithTab;

TEST_F(Threads, ManyShareOneHandle) {
  const auto ledger = shared<Ledger<3, 5000>>();
  std::array<std::jthread, 4> consumers;
  for (std::size_t i = 0; i < consumers.size(); ++i) {
    consumers[i] = std::jthread([&, i] { ledger->consume(tab, i % 2 == 0); });
  }
  {
    std::array<std::jthread, 3> producers;
    for (std::uint32_t i = 0; i < producers.size(); ++i) {
      producers[i] = std::jthread([&, i] { ledger->produce(tab, i); });
    }
    for (int i = 0; i < 10; ++i) {
      tab.items({.limit = 10}).value();
      tab.peek().value();
      tab.sync().value();
    }
  }
  tab.push_batch(std::vector<std::string_view>(consumers.size())).value();
  for (std::jthread& consumer : consumers) consumer.join();
  ledger->check();
}

TEST_F(Threads, StageBigItemsOnOneHandleAtOnce) {
  std::array<std::jthread, 4> threads;
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::jthread([&, i] {
      Item got;
      for (int round = 0; round < 200; ++round) {
        tab.push(std::string(40'000, static_cast<char>('a' + i))).value();
        ASSERT_TRUE(tab.pop(got).value());
        ASSERT_TRUE(got.data == std::string(40'000, got.data.at(0)));
      }
    });
  }
  for (std::jthread& thread : threads) thread.join();
  EXPECT_EQ(status().items, 0U);
}

}  // namespace
}  // namespace tabq::test
