/// Which tabs the broker stops looking at.
#include <fcntl.h>

#include "broker/server/keeper.hpp"
#include "clients/cpp/fixture.hpp"
#include "shm/queue/produce.hpp"
#include "shm/tab/clients.hpp"

namespace tabq::test {
namespace {

TEST(ThreadsBroker, OnlyATabWithNothingToDoRestsAndOnlyUntilItIsAskedFor) {
  const Sandbox sandbox;
  const StateDir state(sandbox.state_dir());
  broker::Tabs tabs(state);
  const auto awake = [&] {
    std::set<std::string> names;
    for (const auto& tab : tabs.awake()) names.insert(tab->segment->name());
    return names;
  };

  const auto attached = tabs.open("attached", true);
  const Fd liveness = Fd::open(attached->files.segment, O_RDWR);
  {
    queue::Txn t(*attached->segment, ring::slot_count);
    queue::join(t, liveness);
  }
  {
    queue::Txn t(*tabs.open("unwritten", true)->segment, ring::broker_slot);
    queue::push_small(t, "an item");
  }
  tabs.open("opened", true);
  const auto rung = tabs.open("rung", true);

  const broker::Keeper keeper(tabs);
  ASSERT_TRUE(eventually([&] { return awake().size() <= 2; }));
  EXPECT_EQ(awake(), (std::set<std::string>{"attached", "unwritten"}));
  tabs.open("opened", false);
  tabs.wake_by_segment(rung->segment->id());
  EXPECT_EQ(awake().size(), 4U);
}

}  // namespace
}  // namespace tabq::test
