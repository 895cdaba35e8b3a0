/// A big item is copied with the lock free, and a read that meets a busy tab leaves nothing behind.
#include <csignal>

#include "fixture.hpp"
#include "shm/queue/txn.hpp"
#include "shm/ring/blocks.hpp"

namespace tabq::test {
namespace {

class BigReads : public WithTab {
 protected:
  BigReads() {
    tab.push(big).value();
    // The broker would take the lock, and open readers, at unpredictable times.
    sandbox.ban_broker();
    const View view = *tab.peek().value();
    const auto middle = reinterpret_cast<std::uintptr_t>(view.data().data() + big.size() / 2);
    trapped_page = const_cast<char*>(view.data().data()) + big.size() / 2 - middle % page_bytes;
  }

  /// Runs `read`, and calls `then` when that has copied half of the item.
  static void midway(const std::function<void()>& read, const std::function<void()>& then) {
    static const std::function<void()>* action = nullptr;
    action = &then;
    struct sigaction trap{};
    struct sigaction before{};
    trap.sa_handler = [](int) {
      ::mprotect(trapped_page, page_bytes, PROT_READ | PROT_WRITE);
      (*std::exchange(action, nullptr))();
    };
    ::sigaction(SIGSEGV, &trap, &before);
    ::mprotect(trapped_page, page_bytes, PROT_NONE);
    read();
    ::sigaction(SIGSEGV, &before, nullptr);
    EXPECT_EQ(action, nullptr) << "the item was not read";
  }

  void expect_unlocked(const std::function<std::string()>& read) {
    int owner = -1;
    midway([&] { EXPECT_TRUE(read() == big); }, [&] { owner = ring::lock_owner(*segment); });
    EXPECT_EQ(owner, 0);
  }

  /// Runs `read` while another client takes the lock midway and keeps it, and then frees the lock.
  void expect_nothing_left_by(const std::function<void()>& read) {
    const auto step = shared<std::atomic<int>>();
    Child blocker([&] {
      eventually([&] { return *step == 1; });
      const queue::Txn t(*segment, ring::slot_count);
      *step = 2;
      eventually([&] { return *step == 3; });
    });
    midway(read, [&] {
      *step = 1;
      eventually([&] { return *step == 2; });
    });
    *step = 3;
    EXPECT_EQ(blocker.wait(), 0);
    EXPECT_TRUE(eventually([&] {
      const queue::Txn t(*segment, ring::slot_count);
      return t.h.readers == t.h.slots[ring::broker_slot].readers && !ring::has_pins(t.h);
    }));
  }

  static inline const std::size_t page_bytes = ::sysconf(_SC_PAGESIZE);
  static inline char* trapped_page = nullptr;
  const std::string big = std::string(limits::item_bytes, 'x');
  const std::unique_ptr<ring::Segment> segment = ring::Segment::open(sandbox.segment_path());
  Tab tab = sandbox.open("test", {.lock_timeout = 200ms});
};

TEST_F(BigReads, ItemAndItemsCopyOutsideTheLock) {
  expect_unlocked([&] { return tab.item(1).value().data; });
  expect_unlocked([&] { return tab.items().value().items.at(0).data; });
}

TEST_F(BigReads, ClaimAndPopCopyOutsideTheLock) {
  expect_unlocked([&] { return tab.claim(item).value() ? item.data : ""; });
  tab.release(1).value();
  expect_unlocked([&] { return tab.pop(item).value() ? item.data : ""; });
}

TEST_F(BigReads, NextCopiesOutsideTheLock) {
  tab.set("boot_grace", "0s").value();
  tab.set("prefix", "First:").value();
  tab.own().value();
  tab.report(Signal::idle).value();
  driven_clock.advance(1min);
  Next next;
  expect_unlocked([&] { return (next = tab.next().value()).item.value().data; });
  EXPECT_TRUE(next.text == "First:\n\n" + big);
  EXPECT_FALSE(ring::has_pins(segment->header()));
}

TEST_F(BigReads, AListingThatEndsOnABusyTabIsWholeAndReleasesItsReader) {
  expect_nothing_left_by([&] { EXPECT_TRUE(tab.items().value().items.at(0).data == big); });
}

TEST_F(BigReads, APopThatEndsOnABusyTabReleasesItsPin) {
  expect_nothing_left_by([&] { EXPECT_TRUE(tab.pop(item).value() && item.data == big); });
}

}  // namespace
}  // namespace tabq::test
