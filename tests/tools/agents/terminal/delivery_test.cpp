// The steps of one delivery.
#include "tools/agents/terminal/delivery.hpp"

#include <gtest/gtest.h>

#include <array>

namespace tabq::agents {
namespace {

using namespace std::chrono_literals;

class DeliveryTest : public testing::Test {
 protected:
  /// Lets time pass, and returns a word for each step, in the order of DeliveryStep::Kind.
  std::string after(Millis time) {
    static constexpr std::array names{"check",   "send",   "paste",   "enter",
                                      "release", "settle", "abandon", "finish"};
    state.now += time;
    std::string words;
    for (const auto& step : delivery.advance(state)) {
      words.append(words.empty() ? "" : " ").append(names.at(static_cast<std::size_t>(step.kind)));
      if (step.kind == DeliveryStep::end_item) words.append(":").append(name(step.outcome));
    }
    return words;
  }

  std::string answer(std::optional<Hold> obstacle = {}) {
    delivery.on_check_result(obstacle);
    return after(0ms);
  }

  void claim(const std::string& text) {
    delivery.begin({.id = 1, .data = text}, state.now);
    ASSERT_EQ(after(0ms), "check");
  }

  void echo(const std::string& text) {
    claim(text);
    ASSERT_EQ(answer(), "paste");
    state.screen = Screen::draft;
    state.input = "> " + text;
    ASSERT_EQ(after(10ms), "");
    ASSERT_EQ(after(100ms), "send");
  }

  Profile profile{.box = {.find = Profile::Box::Find::prompt}, .commands = {"/clear"}};
  Delivery delivery{profile};
  Observation state{.now = Instant(1h), .current = 1};
};

TEST_F(DeliveryTest, DefersKeysFromTheClaimUntilTheTurnStarts) {
  echo("hello");
  EXPECT_EQ(answer(), "enter");
  EXPECT_TRUE(delivery.defers_keys());
  state.started = true;
  EXPECT_EQ(after(10ms), "finish");
  EXPECT_FALSE(delivery.defers_keys());
}

TEST_F(DeliveryTest, AnObstacleBeforeThePasteReleasesTheItem) {
  claim("hello");
  EXPECT_EQ(answer(Hold::dialog), "release finish");
}

TEST_F(DeliveryTest, AKeyBeforeThePasteGoesFirst) {
  claim("hello");
  state.keys_waiting = true;
  EXPECT_EQ(answer(), "release finish");
}

TEST_F(DeliveryTest, AStaleCheckIsRepeated) {
  claim("hello");
  ++state.signals;
  EXPECT_EQ(answer(), "check");
}

TEST_F(DeliveryTest, AnObstacleBeforeEnterIsUnconfirmed) {
  echo("hello");
  EXPECT_EQ(answer(Hold::working), "settle:unconfirmed abandon finish");
}

TEST_F(DeliveryTest, OtherTextInTheBoxIsNoEcho) {
  claim("hello");
  ASSERT_EQ(answer(), "paste");
  state.screen = Screen::draft;
  state.input = "> hel";
  EXPECT_EQ(after(10ms), "");
  EXPECT_EQ(after(5s), "");
  EXPECT_EQ(after(6s), "settle:unconfirmed abandon finish");
}

TEST_F(DeliveryTest, KeysWaitForAllOfAPasteAndThenUnderASecond) {
  claim("hello");
  ASSERT_EQ(answer(), "paste");
  state.writing = state.keys_waiting = true;
  EXPECT_EQ(after(3s), "");
  state.writing = false;
  EXPECT_EQ(after(10ms), "");
  EXPECT_LT(delivery.deadline(), state.now + 1s);
  EXPECT_EQ(after(Delivery::key_time), "settle:unconfirmed abandon finish");
}

TEST_F(DeliveryTest, TheSecondEnterIsCheckedAndIsTheLast) {
  echo("hello");
  ASSERT_EQ(answer(), "enter");
  EXPECT_EQ(after(Delivery::second_enter_time), "check");
  EXPECT_EQ(answer(), "enter");
  EXPECT_EQ(after(1s), "abandon finish");
}

TEST_F(DeliveryTest, AnEmptiedBoxGetsNoSecondEnter) {
  echo("hello");
  ASSERT_EQ(answer(), "enter");
  state.screen = Screen::empty;
  EXPECT_EQ(after(Delivery::second_enter_time), "");
  EXPECT_EQ(after(1s), "finish");
}

TEST_F(DeliveryTest, ACommandIsOkOnceItsWorkIsOverAndTheBoxStaysEmpty) {
  echo("/clear");
  ASSERT_EQ(answer(), "enter");
  state.screen = Screen::empty;
  state.working = true;
  EXPECT_EQ(after(1min), "");
  EXPECT_FALSE(delivery.defers_keys());
  state.working = false;
  EXPECT_EQ(after(1ms), "");
  EXPECT_EQ(after(Delivery::command_time), "settle:ok finish");
}

TEST_F(DeliveryTest, CancelReleasesAnItemOnlyBeforeItsPaste) {
  claim("hello");
  EXPECT_EQ(delivery.cancel().at(0).kind, DeliveryStep::release);
  EXPECT_EQ(answer(), "");
  EXPECT_TRUE(delivery.cancel().empty());
  echo("hello");
  EXPECT_EQ(delivery.cancel().at(0).outcome, Outcome::unconfirmed);
  EXPECT_EQ(answer(), "");
}

TEST_F(DeliveryTest, TextThatALibraryQueuedIsCheckedAgain) {
  for (const auto* text : {"a\x1b[201~b", "a\x03", "a\xc2\x9b", "\xff"}) {
    claim(text);
    EXPECT_EQ(answer(), "settle:error finish");
  }
}

}  // namespace
}  // namespace tabq::agents
