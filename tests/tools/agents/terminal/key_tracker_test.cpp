// What is inferred from the user's keys.
#include "tools/agents/terminal/key_tracker.hpp"

#include <gtest/gtest.h>

namespace tabq::agents {
namespace {

using namespace std::chrono_literals;

class KeyTrackerTest : public testing::Test {
 protected:
  /// Returns the meaning of the last key.
  Keys type(std::string_view bytes, Screen screen = Screen::empty) {
    auto last = Keys::typed;
    for (const auto& key : term::KeyDecoder().feed(bytes)) last = keys.on_key(key, screen, now);
    return last;
  }

  Profile profile{.commands = {"/clear"}, .pickers = {"/model"}};
  KeyTracker keys{profile};
  Instant now{1h};
};

TEST_F(KeyTrackerTest, OnlyEnterOnTextSubmits) {
  EXPECT_EQ(type("\r"), Keys::typed);
  EXPECT_EQ(type("y\r", Screen::dialog), Keys::typed);
  EXPECT_EQ(type("more\\\r"), Keys::typed);
  EXPECT_EQ(keys.inferred(), Screen::draft);
  EXPECT_EQ(type("\r"), Keys::submitted);
  EXPECT_EQ(type("/model sonnet\r"), Keys::command);
  EXPECT_EQ(keys.inferred(), Screen::empty);
  EXPECT_EQ(type("/modex\x7fl\r"), Keys::command);
  EXPECT_EQ(keys.inferred(), Screen::picker);
}

TEST_F(KeyTrackerTest, ADraftClearsWhenTheAreaLooksAsItDidButNotSoonAfterAKey) {
  keys.observe(">", false, now);
  type("x");
  keys.observe(">", false, now + 999ms);
  keys.observe("> x", false, now + 1h);
  EXPECT_EQ(keys.inferred(), Screen::draft);
  keys.observe(">", false, now + 1h);
  EXPECT_EQ(keys.inferred(), Screen::empty);
}

TEST_F(KeyTrackerTest, TheBoxOfAWorkingAgentIsNotTakenForTheEmptyOne) {
  keys.observe("spinner", true, now);
  type("x");
  keys.observe("spinner", false, now + 1h);
  EXPECT_EQ(keys.inferred(), Screen::draft);
}

TEST_F(KeyTrackerTest, EnterSubmitsADraftThatNoKeyMadeButNothingOnAnUnknownScreen) {
  EXPECT_EQ(type("\r", Screen::draft), Keys::submitted);
  EXPECT_EQ(type("text\r", Screen::unknown), Keys::typed);
}

TEST_F(KeyTrackerTest, TheStartOfACommandCountsAsThatCommand) {
  EXPECT_EQ(type("/cl\r"), Keys::command);
  EXPECT_EQ(type("/\r"), Keys::submitted);
  EXPECT_EQ(type("/other\r"), Keys::submitted);
}

TEST_F(KeyTrackerTest, CtrlCEndsADraftAndEnterOrCtrlCEndsAPicker) {
  type("text\x03");
  EXPECT_EQ(keys.inferred(), Screen::empty);
  for (const auto* key : {"\r", "\x03"}) {
    keys.on_submit("/model", now);
    type("filter");
    EXPECT_EQ(keys.inferred(), Screen::picker);
    EXPECT_EQ(type(key), Keys::typed);
    EXPECT_EQ(keys.inferred(), Screen::empty);
  }
}

TEST_F(KeyTrackerTest, ADraftMayAppearUntilBoxEchoHasPassedOrItIsErased) {
  EXPECT_EQ(keys.deadline(now), no_deadline);
  type("x");
  EXPECT_EQ(keys.deadline(now), now + KeyTracker::echo_time);
  EXPECT_EQ(keys.deadline(now + KeyTracker::echo_time), now + profile.box.echo);
  EXPECT_TRUE(keys.draft_may_appear(now + profile.box.echo - 1ms));
  EXPECT_FALSE(keys.draft_may_appear(now + profile.box.echo));
  type("\x7f");
  EXPECT_FALSE(keys.draft_may_appear(now));
}

TEST_F(KeyTrackerTest, AbandonedTextIsADraftUntilTheBoxIsSeenEmptyLater) {
  keys.on_abandoned_text(now);
  keys.on_empty_box(now + KeyTracker::echo_time - 1ms);
  EXPECT_EQ(keys.inferred(), Screen::draft);
  keys.on_empty_box(now + KeyTracker::echo_time);
  EXPECT_EQ(keys.inferred(), Screen::empty);
}

TEST_F(KeyTrackerTest, ALongLineStillSubmits) {
  EXPECT_EQ(type(std::string(10'000, 'x') + "\r"), Keys::submitted);
}

}  // namespace
}  // namespace tabq::agents
