// The delivery steps, what they paste, and what is inferred from the user's keys.
#include "tools/agents/terminal/delivery.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "tools/agents/terminal/typing.hpp"

namespace tabq::agents {
namespace {

using namespace std::chrono_literals;

class DeliveryTest : public testing::Test {
 protected:
  /// Lets time pass, and returns the steps as words.
  std::string after(Millis time) {
    static constexpr std::array names{"check",   "send",   "paste",   "enter",
                                      "release", "settle", "abandon", "finish"};
    sight.now += time;
    std::string words;
    for (const auto& step : delivery.advance(sight)) {
      words.append(words.empty() ? "" : " ").append(names.at(static_cast<std::size_t>(step.kind)));
      if (step.kind == Step::Kind::settle) words.append(":").append(name(step.outcome));
    }
    return words;
  }

  std::string answer(std::optional<Hold> obstacle = {}) {
    delivery.answer(obstacle);
    return after(0ms);
  }

  void claim(const std::string& text) {
    delivery.begin({.id = 1, .data = text}, sight.now);
    ASSERT_EQ(after(0ms), "check");
  }

  void echo(const std::string& text) {
    claim(text);
    ASSERT_EQ(answer(), "paste");
    sight.screen = Screen::draft;
    sight.input = "> " + text;
    ASSERT_EQ(after(10ms), "");
    ASSERT_EQ(after(100ms), "send");
  }

  Profile profile{.box = {.find = Profile::Box::Find::prompt}, .commands = {"/clear"}};
  Delivery delivery{profile};
  Sight sight{.now = Instant(1h), .current = 1};
};

TEST_F(DeliveryTest, HoldsKeysFromTheClaimUntilTheTurnStarts) {
  echo("hello");
  EXPECT_EQ(answer(), "enter");
  EXPECT_TRUE(delivery.holds_keys());
  sight.started = true;
  EXPECT_EQ(after(10ms), "finish");
  EXPECT_FALSE(delivery.holds_keys());
}

TEST_F(DeliveryTest, AnObstacleBeforeThePasteReleasesTheItem) {
  claim("hello");
  EXPECT_EQ(answer(Hold::dialog), "release finish");
}

TEST_F(DeliveryTest, AKeyBeforeThePasteGoesFirst) {
  claim("hello");
  sight.keys_waiting = true;
  EXPECT_EQ(answer(), "release finish");
}

TEST_F(DeliveryTest, AnAnswerThatNewsHasOvertakenIsAskedAgain) {
  claim("hello");
  ++sight.signals;
  EXPECT_EQ(answer(), "check");
}

TEST_F(DeliveryTest, AnObstacleBeforeEnterIsUnconfirmed) {
  echo("hello");
  EXPECT_EQ(answer(Hold::working), "settle:unconfirmed abandon finish");
}

TEST_F(DeliveryTest, OtherTextInTheBoxIsNoEcho) {
  claim("hello");
  ASSERT_EQ(answer(), "paste");
  sight.screen = Screen::draft;
  sight.input = "> hel";
  EXPECT_EQ(after(10ms), "");
  EXPECT_EQ(after(5s), "");
  EXPECT_EQ(after(6s), "settle:unconfirmed abandon finish");
}

TEST_F(DeliveryTest, KeysWaitForAllOfAPasteAndThenUnderASecond) {
  claim("hello");
  ASSERT_EQ(answer(), "paste");
  sight.writing = sight.keys_waiting = true;
  EXPECT_EQ(after(3s), "");
  sight.writing = false;
  EXPECT_EQ(after(10ms), "");
  EXPECT_LT(delivery.deadline(), sight.now + 1s);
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
  sight.screen = Screen::empty;
  EXPECT_EQ(after(Delivery::second_enter_time), "");
  EXPECT_EQ(after(1s), "finish");
}

TEST_F(DeliveryTest, ACommandIsOkOnceItsWorkIsOverAndTheBoxStaysEmpty) {
  echo("/clear");
  ASSERT_EQ(answer(), "enter");
  sight.screen = Screen::empty;
  sight.working = true;
  EXPECT_EQ(after(1min), "");
  EXPECT_FALSE(delivery.holds_keys());
  sight.working = false;
  EXPECT_EQ(after(1ms), "");
  EXPECT_EQ(after(Delivery::command_time), "settle:ok finish");
}

TEST_F(DeliveryTest, TextThatALibraryQueuedIsCheckedAgain) {
  for (const auto* text : {"a\x1b[201~b", "a\x03", "a\xc2\x9b", "\xff"}) {
    claim(text);
    EXPECT_EQ(answer(), "settle:error finish");
  }
}

TEST(Paste, PiecesEndBetweenCharactersAndWithinTheLineLimit) {
  const auto pieces = [](const Profile::Paste& paste, const std::string& text) {
    auto bytes = paste_bytes({.paste = paste}, {.data = text}, Intake::bracketed).value();
    for (const auto mark : {term::paste_start, term::paste_end}) {
      for (auto at = bytes.find(mark); at != bytes.npos; at = bytes.find(mark))
        bytes.replace(at, mark.size(), "|");
    }
    return bytes;
  };
  EXPECT_EQ(pieces({.piece_bytes = 4}, "日本語"), "|日本||語|");
  EXPECT_EQ(pieces({.piece_lines = 2, .trailing_space = true}, "a\nb\nc\nd"), "|a\nb||\nc||\nd |");
}

TEST(Paste, ALineThatTheKernelWouldCutIsRefused) {
  EXPECT_TRUE(paste_bytes({}, {.data = std::string(4095, 'x')}, Intake::lines).ok());
  EXPECT_FALSE(paste_bytes({}, {.data = std::string(4096, 'x')}, Intake::lines).ok());
}

class TypingTest : public testing::Test {
 protected:
  Keys type(std::string_view bytes, Screen screen = Screen::empty) {
    auto last = Keys::typed;
    for (const auto& key : term::KeyDecoder().feed(bytes)) last = typing.press(key, screen, now);
    return last;
  }

  Profile profile{.pickers = {"/model"}};
  Typing typing{profile};
  Instant now{1h};
};

TEST_F(TypingTest, OnlyEnterOnTextSubmits) {
  EXPECT_EQ(type("\r"), Keys::typed);
  EXPECT_EQ(type("y\r", Screen::dialog), Keys::typed);
  EXPECT_EQ(type("more\\\r"), Keys::typed);
  EXPECT_EQ(typing.inferred(), Screen::draft);
  EXPECT_EQ(type("\r"), Keys::submitted);
  EXPECT_EQ(type("/model sonnet\r"), Keys::command);
  EXPECT_EQ(typing.inferred(), Screen::empty);
  EXPECT_EQ(type("/modex\x7fl\r"), Keys::command);
  EXPECT_EQ(typing.inferred(), Screen::picker);
}

TEST_F(TypingTest, ADraftClearsWhenTheAreaLooksAsItDidButNotSoonAfterAKey) {
  typing.observe(">", false, now);
  type("x");
  typing.observe(">", false, now + 999ms);
  typing.observe("> x", false, now + 1h);
  EXPECT_EQ(typing.inferred(), Screen::draft);
  typing.observe(">", false, now + 1h);
  EXPECT_EQ(typing.inferred(), Screen::empty);
}

}  // namespace
}  // namespace tabq::agents
