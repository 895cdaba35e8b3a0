// The link is all that the runner's two threads share. Here the test's thread stands for the relay.
#include "tools/runner/link.hpp"

#include <gtest/gtest.h>
#include <poll.h>

#include "support/instance.hpp"

namespace tabq::runner {
namespace {

using StringMap = std::vector<std::string>;

/// Delivers `count` items to an agent that finishes each at once, and returns their texts.
StringMap relay(Link& link, std::size_t count) {
  StringMap claimed;
  link.report(agents::StatusReport{Signal::idle});
  for (std::size_t ended = 0; ended < count;) {
    pollfd bell{link.fd(), POLLIN};
    if (poll(&bell, 1, 60'000) != 1) throw std::runtime_error("no news came");
    for (const auto& news : link.take_news()) {
      if (const auto* claim = std::get_if<Link::Claim>(&news)) {
        claimed.push_back(claim->item.data);
        link.check(claim->item.id, Sent::prompt);
      } else if (const auto* answer = std::get_if<Link::Answer>(&news)) {
        EXPECT_FALSE(answer->obstacle);
        const auto resting = link.rest();
        link.report(agents::StatusReport{Signal::working});
        link.report(Screen::empty);
        link.report(agents::StatusReport{Signal::done});
        link.finish();
        ++ended;
      }
    }
  }
  return claimed;
}

TEST(ThreadsOfTheRunner, PassEachItemOnceAndLeaveNoRequestUndone) {
  const test::Sandbox sandbox;
  auto tab = sandbox.open();
  StringMap texts;
  for (int i = 0; i < 20; ++i) tab.push(texts.emplace_back(std::to_string(i))).value();
  const OwnOptions ownership{.defaults = {.settle = Millis{0}}};
  tab.own(ownership).value();
  {
    Link link(tab, ownership);
    EXPECT_EQ(relay(link, texts.size()), texts);
  }
  StringMap logged;
  for (const Turn& turn : tab.history().value()) logged.push_back(turn.data);
  EXPECT_EQ(logged, texts);
  EXPECT_EQ(tab.status().value().owner_pid, 0);
}

}  // namespace
}  // namespace tabq::runner
