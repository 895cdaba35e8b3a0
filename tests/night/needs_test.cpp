// Dependencies that a library can queue, and that `tabq add` would refuse.
#include "runner/night/needs.hpp"

#include <gmock/gmock.h>

#include "support/instance.hpp"

namespace tabq::runner::night {
namespace {

using testing::HasSubstr;

Id push_after(Tab& tab, const std::string& after) {
  return tab.push("waits", {.attributes = {{std::string(tag::after), after}}}).value();
}

Needs::Progress update(Needs& needs, Tab& tab) { return needs.update(tab.status().value().revision); }

std::string failure(Tab& tab, Id id) {
  return tab.item(id).value().attributes[std::string(tag::after_failed)];
}

TEST(Needs, NameWhatNeverExisted) {
  const test::Sandbox sandbox;
  auto tab = sandbox.open();
  Needs needs(tab);
  for (const char* after : {"99", "test:0", "five", "", "test:", "1x"}) {
    const Id id = push_after(tab, after);
    EXPECT_EQ(update(needs, tab).hopeless.size(), 1) << after;
    EXPECT_THAT(failure(tab, id), HasSubstr("never existed")) << after;
  }
  for (const char* after : {"nowhere:1", ":1"}) {
    const Id id = push_after(tab, after);
    update(needs, tab);
    EXPECT_THAT(failure(tab, id), HasSubstr("there is no tab")) << after;
  }
  EXPECT_EQ(list_tabs().value().size(), 1);
}

TEST(Needs, FindACircleThroughOtherTabs) {
  const test::Sandbox sandbox;
  auto tab = sandbox.open();
  auto second = sandbox.open("second");
  auto third = sandbox.open("third");
  Needs needs(tab);
  push_after(tab, "second:1");
  push_after(second, "third:1");
  third.push("plain").value();
  EXPECT_FALSE(update(needs, tab).recorded);
  EXPECT_EQ(needs.fds().size(), 2);

  third.annotate(1, tag::after, "test:1").value();
  EXPECT_TRUE(update(needs, tab).recorded);
  EXPECT_THAT(failure(tab, 1), HasSubstr("circle"));
  const Id own = push_after(tab, "2");
  update(needs, tab);
  EXPECT_THAT(failure(tab, own), HasSubstr("circle"));
  EXPECT_TRUE(needs.fds().empty());
}

TEST(Needs, FollowALongChainFromItsFarEnd) {
  const test::Sandbox sandbox;
  auto tab = sandbox.open();
  constexpr Id length = 2000;
  for (Id id = 1; id <= length; ++id) push_after(tab, std::to_string(id + 1));
  const Id root = tab.push("root").value();
  Needs needs(tab);
  EXPECT_FALSE(update(needs, tab).recorded);
  tab.remove({&root, 1}).value();
  EXPECT_EQ(update(needs, tab).hopeless.size(), length);
  EXPECT_FALSE(update(needs, tab).recorded);
}

}  // namespace
}  // namespace tabq::runner::night
