/// Tests which tabs the broker's periodic checks skip.
#include <fcntl.h>

#include "broker/server/maintenance.hpp"
#include "clients/cpp/fixture.hpp"
#include "shm/queue/produce.hpp"
#include "shm/tab/clients.hpp"

namespace tabq::test {
namespace {

TEST(ThreadsBroker, OnlyAnIdleTabIsDeactivatedAndOnlyUntilItIsUsed) {
  const Sandbox sandbox;
  const StateDir state(sandbox.state_dir());
  broker::Tabs tabs(state);
  const auto active = [&] {
    std::set<std::string> names;
    for (const auto& tab : tabs.active()) names.insert(tab->segment->name());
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
    queue::push_small(t, std::array<std::string_view, 1>{"an item"});
  }
  tabs.open("opened", true);
  const auto notified = tabs.open("notified", true);

  const broker::Maintenance maintenance(tabs);
  ASSERT_TRUE(eventually([&] { return active().size() <= 2; }));
  EXPECT_EQ(active(), (std::set<std::string>{"attached", "unwritten"}));
  tabs.open("opened", false);
  tabs.activate_by_segment(notified->segment->id());
  EXPECT_EQ(active().size(), 4U);
}

}  // namespace
}  // namespace tabq::test
