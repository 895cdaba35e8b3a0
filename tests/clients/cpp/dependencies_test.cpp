// Dependencies that a library can queue, and that `tabq add` would refuse.
#include "tabq/dependency_tracker.hpp"

#include <gmock/gmock.h>

#include "clients/cpp/dependencies/change_feed.hpp"
#include "clients/cpp/dependencies/tab_index.hpp"
#include "support/instance.hpp"

namespace tabq::client {
namespace {

using testing::HasSubstr;

Id push_after(Tab& tab, const std::string& after) {
  return tab.push("waits", {.attributes = {{std::string(tag::after), after}}}).value();
}

std::string failure(Tab& tab, Id id) {
  return tab.item(id).value().attributes[std::string(tag::after_failed)];
}

bool met(Tab& tab, Id id) { return tab.item(id).value().attributes.contains(tag::after_met); }

void own_idle(Tab& tab) {
  tab.own({.defaults = {.settle = Millis(0)}}).value();
  tab.report(Signal::idle).value();
}

Id run_turn(Tab& tab, Outcome outcome = Outcome::ok) {
  const Id id = tab.next().value().item.value().id;
  tab.settle(id, outcome).value();
  return id;
}

TEST(Dependencies, NameWhatNeverExisted) {
  const test::Sandbox sandbox;
  auto tab = sandbox.open();
  DependencyTracker tracker(tab);
  for (const char* after : {"99", "test:0", "five", "", "test:", "1x"}) {
    const Id id = push_after(tab, after);
    EXPECT_EQ(tracker.update().stuck.size(), 1) << after;
    EXPECT_THAT(failure(tab, id), HasSubstr("never existed")) << after;
  }
  for (const char* after : {"nowhere:1", ":1"}) {
    const Id id = push_after(tab, after);
    tracker.update();
    EXPECT_THAT(failure(tab, id), HasSubstr("there is no tab")) << after;
  }
  EXPECT_EQ(list_tabs().value().size(), 1);
}

TEST(Dependencies, FindACircleThroughOtherTabs) {
  const test::Sandbox sandbox;
  auto tab = sandbox.open();
  auto second = sandbox.open("second");
  auto third = sandbox.open("third");
  DependencyTracker tracker(tab);
  push_after(tab, "second:1");
  push_after(second, "third:1");
  third.push("plain").value();
  EXPECT_FALSE(tracker.update().recorded);
  EXPECT_EQ(tracker.fds().size(), 2);

  third.annotate(1, tag::after, "test:1").value();
  EXPECT_TRUE(tracker.update().recorded);
  EXPECT_THAT(failure(tab, 1), HasSubstr("circle"));
  const Id own = push_after(tab, "2");
  tracker.update();
  EXPECT_THAT(failure(tab, own), HasSubstr("circle"));
  tab.clear().value();
  tracker.update();
  EXPECT_TRUE(tracker.fds().empty());
}

TEST(Dependencies, FollowALongChainFromItsFarEnd) {
  const test::Sandbox sandbox;
  auto tab = sandbox.open();
  constexpr Id length = 2000;
  for (Id id = 1; id <= length; ++id) push_after(tab, std::to_string(id + 1));
  const Id root = tab.push("root").value();
  DependencyTracker tracker(tab);
  EXPECT_FALSE(tracker.update().recorded);
  tab.remove({&root, 1}).value();
  EXPECT_EQ(tracker.update().stuck.size(), length);
  EXPECT_FALSE(tracker.update().recorded);
}

TEST(Dependencies, ReadOnlyTheNextLinkOfAChainAtEachTurn) {
  const test::Sandbox sandbox;
  auto tab = sandbox.open();
  Id last = tab.push("root").value();
  while (last < 2000) last = push_after(tab, std::to_string(last));
  own_idle(tab);
  DependencyTracker tracker(tab);
  ChangeFeed feed;
  EXPECT_EQ(feed.read(tab).value().items.size(), last - 1);
  EXPECT_TRUE(tracker.update().scanned);
  // Past the point at which the outcomes are saved.
  for (Id id = 1; id < 300; ++id) {
    ASSERT_EQ(run_turn(tab), id);
    const auto progress = tracker.update();
    ASSERT_TRUE(progress.recorded);
    ASSERT_FALSE(progress.scanned);
    const auto changes = feed.read(tab).value();
    ASSERT_FALSE(changes.complete);
    ASSERT_EQ(changes.turns.size(), 1);
    ASSERT_EQ(changes.items, (std::vector<ChangeFeed::Entry>{{.id = id + 1}}));
  }
}

TEST(Dependencies, AreMetByWhatLeftTheLogLongAgo) {
  const test::Sandbox sandbox;
  auto tab = sandbox.open();
  auto other = sandbox.open("other");
  for (std::size_t i = 0; i < limits::history_turns + 10; ++i) other.push("work").value();
  for (const char* after : {"other:1", "other:2", "other:3"}) push_after(tab, after);
  own_idle(other);
  for (DependencyTracker its_own(other); other.status().value().items > 0; its_own.update())
    run_turn(other,
             other.status().value().items == limits::history_turns + 9 ? Outcome::dropped : Outcome::ok);
  ASSERT_GT(other.history().value().front().id, 3);
  DependencyTracker(tab).update();
  EXPECT_EQ((std::vector{met(tab, 1), met(tab, 2), met(tab, 3)}), (std::vector{true, false, true}));
}

TEST(Dependencies, NoticeARemovalThatAnUndoHasEvenedOut) {
  const test::Sandbox sandbox;
  auto tab = sandbox.open();
  const std::array ids{tab.push("one").value(), tab.push("two").value()};
  const Id waits = push_after(tab, "2");
  DependencyTracker tracker(tab);
  tab.remove({&ids[0], 1}).value();
  tracker.update();
  tab.undo().value();
  tab.remove({&ids[1], 1}).value();
  tracker.update();
  EXPECT_THAT(failure(tab, waits), HasSubstr("removed"));
}

TEST(IdRanges, JoinNeighboursAndKeepTheHighest) {
  IdRanges ids;
  for (const Id id : {5, 1, 3, 2, 9, 6}) EXPECT_TRUE(ids.insert(id));
  EXPECT_FALSE(ids.insert(2));
  EXPECT_EQ(ids.text(100), "9 9\n5 6\n1 3\n");
  const IdRanges read(ids.text(11));
  for (Id id = 0; id < 11; ++id) EXPECT_EQ(read.contains(id), id == 5 || id == 6 || id == 9) << id;
}

}  // namespace
}  // namespace tabq::client
