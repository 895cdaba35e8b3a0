/// The pure rules: of turns, and of the text that people type.
#include <gtest/gtest.h>

#include <functional>

#include "shm/turns/reports.hpp"
#include "shm/turns/rule.hpp"
#include "tabq/clock.hpp"
#include "tabq/text.hpp"

namespace tabq::queue {
namespace {

using namespace std::chrono_literals;
using enum Signal;

class TurnRule : public testing::Test {
 protected:
  TurnRule() {
    agent.owner = 1;
    say({idle}, Source::osc1337);
  }

  /// The effect of the last of them.
  Effect say(std::initializer_list<Signal> signals, Source source = Source::osc1337) {
    Effect effect;
    for (const Signal signal : signals) effect = on_signal(agent, signal, source, now_ms);
    return effect;
  }

  /// The outcome for an item that was just sent.
  std::optional<Outcome> turn(std::initializer_list<Signal> signals) {
    agent.phase = Phase::sent;
    return say(signals).item;
  }

  [[nodiscard]] std::string_view hold(i64 later_ms = 0) const {
    const Decision decision = decide_hold(agent, facts, now_ms + later_ms);
    return decision.hold ? name(*decision.hold) : "none";
  }

  const i64 now_ms = 100'000;
  Agent agent;
  QueueFacts facts{.eligible = true};
};

TEST_F(TurnRule, ShowsTheFirstHoldThatApplies) {
  // From the last to the first, each on top of all that came before.
  const std::vector<std::pair<std::string_view, std::function<void()>>> causes{
      {"none", [] {}},
      {"countdown", [&] { facts.timings.countdown = 1s; }},
      {"scheduled", [&] { facts.eligible = false, facts.due_in = 1s; }},
      {"spacing", [&] { facts.timings.spacing = 1s, agent.sent_ms = now_ms; }},
      {"settling", [&] { on_keys(agent, Keys::typed, now_ms); }},
      {"editing", [&] { facts.editing = true; }},
      {"unknown-screen", [&] { on_screen(agent, Screen::unknown, now_ms); }},
      {"draft", [&] { on_screen(agent, Screen::draft, now_ms); }},
      {"picker", [&] { on_screen(agent, Screen::picker, now_ms); }},
      {"paused", [&] { facts.paused = true; }},
      {"bad-turn", [&] { say({working, error}); }},
      {"working", [&] { say({working}); }},
      {"dialog", [&] { say({blocked}); }},
      {"booting", [&] { facts.timings.boot_grace = 1s; }},
      {"disk", [&] { facts.disk_failed = true; }},
      {"no-agent", [&] { agent.owner = 0; }},
      {"stopped", [&] { facts.stopped = true; }},
  };
  for (const auto& [expected, cause] : causes) {
    cause();
    EXPECT_EQ(hold(), expected);
  }
}

TEST_F(TurnRule, AnUrgentItemPassesOnlyThePauseAndTheCountdown) {
  facts = {.timings = {.countdown = 1s}, .paused = true, .eligible = true, .urgent = true};
  EXPECT_EQ(hold(), "none");
  facts.editing = true;
  EXPECT_EQ(hold(), "editing");
  on_screen(agent, Screen::draft, now_ms);
  EXPECT_EQ(hold(), "draft");
  on_screen(agent, Screen::dialog, now_ms);
  EXPECT_EQ(hold(), "dialog");
}

TEST_F(TurnRule, TimedHoldsEndOnTheMillisecond) {
  facts.timings = {.countdown = 4s, .spacing = 3s, .boot_grace = 1s, .settle = 2s};
  facts.countdown_ms = agent.sent_ms = now_ms;
  on_keys(agent, Keys::typed, now_ms);
  i64 end_ms = 0;
  for (const char* expected : {"booting", "settling", "spacing", "countdown"}) {
    EXPECT_EQ(hold(end_ms), expected);
    end_ms += 1000;
    EXPECT_EQ(hold(end_ms - 1), expected);
    EXPECT_EQ(decide_hold(agent, facts, now_ms + end_ms - 1).until_ms, now_ms + end_ms);
  }
  EXPECT_EQ(hold(end_ms), "none");
}

TEST_F(TurnRule, BootingLastsUntilTheFirstRest) {
  agent = {.owner = 1};
  say({working});
  EXPECT_EQ(hold(1'000'000), "booting");
  say({idle});
  EXPECT_EQ(hold(), "none") << "starting up is no interrupted turn";
}

TEST_F(TurnRule, OnlyADraftOrAPickerExpiresAndOnlyIfAsked) {
  on_screen(agent, Screen::draft, now_ms);
  EXPECT_EQ(hold(1'000'000'000), "draft");
  facts.timings.guard_expiry = 5s;
  EXPECT_EQ(hold(4999), "draft");
  EXPECT_EQ(hold(5000), "none");
  on_screen(agent, Screen::dialog, now_ms);
  EXPECT_EQ(hold(5000), "dialog");
  EXPECT_EQ(obstacle(agent, facts.timings, now_ms + 5000), Hold::dialog);
  on_screen(agent, Screen::unknown, now_ms);
  EXPECT_EQ(hold(5000), "unknown-screen");
}

TEST_F(TurnRule, ASubmissionSettlesUntilItsTurnStartsOrTimesOut) {
  on_keys(agent, Keys::submitted, now_ms);
  EXPECT_EQ(hold(9999), "settling");
  EXPECT_EQ(hold(10000), "none");
  say({working, done});
  EXPECT_EQ(hold(300), "none");
}

TEST_F(TurnRule, GivesEachEndingItsOutcome) {
  EXPECT_EQ(turn({working, done}), Outcome::ok);
  EXPECT_EQ(turn({working, blocked, working, done}), Outcome::ok);
  EXPECT_EQ(turn({working, idle}), Outcome::interrupted);
  EXPECT_EQ(turn({working, limit}), Outcome::limit);
  EXPECT_EQ(turn({working, error}), Outcome::error);
  EXPECT_EQ(turn({limit}), Outcome::limit);
  EXPECT_EQ(turn({done}), std::nullopt);
  EXPECT_EQ(turn({idle}), std::nullopt);
}

TEST_F(TurnRule, APromptIsUnconfirmedOnlyIfNoTurnStarts) {
  agent.phase = Phase::sent;
  agent.sent_ms = now_ms;
  EXPECT_FALSE(unconfirmed(agent, facts.timings, now_ms + 9999));
  EXPECT_TRUE(unconfirmed(agent, facts.timings, now_ms + 10000));
  say({working});
  EXPECT_FALSE(unconfirmed(agent, facts.timings, now_ms + 10000));
}

TEST_F(TurnRule, AUsersBadTurnHoldsUntilAGoodOne) {
  say({working, idle});
  EXPECT_EQ(hold(), "bad-turn");
  EXPECT_FALSE(say({done}).user_ok);
  EXPECT_EQ(hold(), "bad-turn");
  EXPECT_TRUE(say({working, done}).user_ok);
  EXPECT_EQ(hold(), "none");
}

TEST_F(TurnRule, AUsersCommandMayWorkAndGoIdle) {
  on_keys(agent, Keys::command, now_ms);
  say({working, idle});
  EXPECT_EQ(hold(300), "none");
}

TEST_F(TurnRule, AnotherSourceConfirmsHoldsAndRefinesButEndsNothing) {
  agent.phase = Phase::sent;
  say({working}, Source::hook);
  EXPECT_EQ(agent.phase, Phase::started);
  say({blocked}, Source::hook);
  EXPECT_EQ(hold(), "dialog");
  for (const Signal signal : {done, idle, limit, error}) EXPECT_FALSE(say({signal}, Source::hook).item);
  EXPECT_EQ(hold(), "working");
  EXPECT_EQ(say({done}).item, Outcome::limit);
  EXPECT_EQ(turn({working, done}), Outcome::ok) << "a refinement lasts for one turn";
}

TEST_F(TurnRule, ABetterSourceTakesOverOnlyBetweenTurns) {
  turn({working});
  EXPECT_FALSE(say({done}, Source::osc7501).item);
  EXPECT_EQ(say({done}).item, Outcome::ok);
  agent.phase = Phase::sent;
  say({working}, Source::osc7501);
  EXPECT_FALSE(say({done}).item);
  EXPECT_EQ(say({done}, Source::osc7501).item, Outcome::ok);
}

TEST_F(TurnRule, AFixedAuthorityStays) {
  agent.authority_fixed = 1;
  agent.phase = Phase::sent;
  EXPECT_FALSE(say({working, done}, Source::owner).item);
  EXPECT_EQ(say({done}).item, Outcome::ok);
}

template <class T>
testing::AssertionResult refused(const Result<T>& result, std::string_view saying) {
  if (result.ok()) return testing::AssertionFailure() << "it was accepted";
  const Error& error = result.error();
  return testing::AssertionResult(error.code == Code::invalid &&
                                  error.message.find(saying) != std::string::npos)
         << error.message;
}

TEST(Text, CleansAPrompt) {
  EXPECT_EQ(clean_prompt("\xEF\xBB\xBF \n a\r\nb\rc\r\r\n\td \t\r\n").value(), "a\nb\nc\n\n\td");
  EXPECT_EQ(clean_prompt("日本語 🙂 \\").value(), "日本語 🙂 \\");
}

TEST(Text, RefusesControlCharactersSayingWhere) {
  EXPECT_TRUE(refused(clean_prompt("\nab\r\né\x1b[201~"), "U+001B, at line 3, column 2"));
  EXPECT_TRUE(refused(clean_prompt("a\x03"), "U+0003"));
  EXPECT_TRUE(refused(clean_prompt("a\x7f"), "U+007F"));
  EXPECT_TRUE(refused(clean_prompt("a\xC2\x9B"), "U+009B"));
  EXPECT_TRUE(refused(clean_prompt(std::string_view("a\0b", 3)), "U+0000"));
  EXPECT_TRUE(refused(check_prompt("a\rb"), "U+000D"));
}

TEST(Text, RefusesWhatIsNotUtf8) {
  for (const char* bad : {"a\x9B", "a\xC0\xAF", "a\xED\xA0\x80", "a\xF4\x90\x80\x80", "a\xE6\x97"}) {
    EXPECT_TRUE(refused(clean_prompt(bad), "at line 1, column 2")) << printable(bad);
  }
  EXPECT_TRUE(refused(clean_prompt("\xFF\xFEh"), "UTF-16"));
}

TEST(Text, RefusesBlankAndOverlongPrompts) {
  for (const char* blank : {"", " \t\r\n", "\xEF\xBB\xBF", "\u3000\u00A0"}) {
    EXPECT_TRUE(refused(clean_prompt(blank), "blank"));
  }
  const std::string longest(limits::prompt_bytes, 'x');
  EXPECT_TRUE(clean_prompt(longest + "\n").ok());
  EXPECT_TRUE(refused(clean_prompt(longest + "x"), "1 MiB"));
  EXPECT_TRUE(refused(check_prompt(longest + "x"), "1 MiB"));
}

TEST(Text, CountsANameInCharacters) {
  std::string longest;
  for (std::size_t i = 0; i < limits::name_chars; ++i) longest += "🙂";
  EXPECT_TRUE(check_name(longest).ok());
  EXPECT_TRUE(check_name("my tab/..").ok());
  EXPECT_TRUE(refused(check_name(longest + "x"), "80"));
  EXPECT_TRUE(refused(check_name(" "), "blank"));
  EXPECT_TRUE(refused(check_name("a\tb"), "control"));
}

TEST(Text, MakesAnyBytesSafeToShow) {
  EXPECT_EQ(printable("é\x1b[2J\xff\xC2\x9B\n\t"), "é\\x1b[2J\\xff\\u009b\\n\\t");
  EXPECT_EQ(printable(std::string{'\xE2', '\x80', '\xAE'}), "\\u202e");
  EXPECT_EQ(printable("a\n\tb\r", true), "a\n\tb\\x0d");
}

TEST(Text, ReadsAndWritesDurationsAndTimes) {
  EXPECT_EQ(parse_duration("4.5s").value(), 4500ms);
  EXPECT_EQ(parse_duration("1h30m").value(), 90min);
  for (const char* bad : {"", "5", "s", "-1s", "1 s", "1x", "1e3s", "nans", "1s5"}) {
    EXPECT_TRUE(refused(parse_duration(bad), "not a duration")) << bad;
  }
  EXPECT_TRUE(refused(parse_duration("99999999999999999999d"), "limit"));
  for (const Millis each : {0ms, 1ms, 999ms, 1001ms, 59'999ms, 60'001ms, 90'061'001ms}) {
    EXPECT_EQ(parse_duration(format_duration(each)).value(), each);
  }
  EXPECT_EQ(format_time(Time(951'782'400'007ms)), "2000-02-29T00:00:00.007Z");
}

TEST(Text, ReadsATimeOfDayOrRfc3339) {
  const auto read = [](const char* text) { return format_time(parse_time(text).value()); };
  ::setenv("TZ", "JST-9", 1);
  const Time evening = parse_time("23:30").value();
  EXPECT_EQ(format_time(evening).substr(10), "T14:30:00.000Z");
  EXPECT_TRUE(evening > tabq::clock::utc() && evening <= tabq::clock::utc() + 24h);
  EXPECT_EQ(read("2030-01-31T23:30:00+01:00"), "2030-01-31T22:30:00.000Z");
  EXPECT_EQ(read("2030-01-31 23:30:00.25z"), "2030-01-31T23:30:00.250Z");
  for (const char* bad : {"", "24:00", "7", "23:30pm", "2030-02-30T00:00:00Z", "2030-01-31T23:30:00"}) {
    EXPECT_TRUE(refused(parse_time(bad), "not a time")) << bad;
  }
}

TEST(Text, AQuestionIsInTheLastParagraph) {
  for (const char* asks : {"Shall I?", "Done.\n\n**Which one?**\n", "Which?\n1. a\n2. b", "続けますか？"}) {
    EXPECT_TRUE(ends_with_question(asks)) << asks;
  }
  for (const char* tells : {"", "Why?\n\nBecause.", "See http://localhost/a?b=1", "Use `a?.b` here."}) {
    EXPECT_FALSE(ends_with_question(tells)) << tells;
  }
}

}  // namespace
}  // namespace tabq::queue
