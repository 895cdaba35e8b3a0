/// What a tab does unattended: steps, follow-ups, dependencies, repeats, the fallback, max_turns and stop_at.
#include <filesystem>

#include "fixture.hpp"

namespace tabq::test {
namespace {

class Unattended : public WithTab {
 protected:
  Unattended() { start(); }

  void start() {
    tab.own({.clear_command = "/new", .compact_command = "/compress", .runs_checks = true}).value();
    tab.report(Signal::idle).value();
  }

  Id add(std::string_view text, Attributes attributes = {}) {
    return tab.push(text, {.attributes = std::move(attributes)}).value();
  }

  /// What to type, or else the hold.
  std::string next() {
    last = tab.next().value();
    return last.item ? last.text : std::string(last.hold ? name(*last.hold) : "(none)");
  }

  void turn(Signal ending = Signal::done, std::string detail = {}) {
    tab.report(Signal::working).value();
    tab.report(ending, {.detail = std::move(detail)}).value();
  }

  Texts outcomes() {
    Texts all;
    for (const Turn& each : tab.history().value()) all.emplace_back(name(each.outcome));
    return all;
  }

  void reboot() {
    tab.sync().value();
    tab = sandbox.open("other");
    sandbox.kill_broker();
    std::filesystem::remove(sandbox.segment_path());
    tab = sandbox.open();
    start();
  }

  Next last;
};

TEST_F(Unattended, AFreshItemIsClearedForOnceAndCountsDownOnce) {
  tab.set("countdown", "12s").value();
  const Id id = add("A", {{"fresh", ""}});
  driven_clock.advance(12s);
  EXPECT_EQ(next(), "/new");
  EXPECT_TRUE(last.begins);
  tab.settle(id, Outcome::ok).value();
  EXPECT_EQ(next(), "A");
  EXPECT_FALSE(last.begins);
  turn();
  EXPECT_EQ(outcomes(), Texts{"ok"});
}

TEST_F(Unattended, ATurnOfTheUsersAfterTheClearBringsAnother) {
  const Id id = add("A", {{"fresh", ""}});
  EXPECT_EQ(next(), "/new");
  tab.settle(id, Outcome::ok).value();
  turn();
  EXPECT_EQ(next(), "/new");
}

TEST_F(Unattended, AFreshItemStopsWhereTheAgentCannotClear) {
  tab.disown().value();
  tab.own().value();
  tab.report(Signal::idle).value();
  add("A", {{"fresh", ""}});
  EXPECT_EQ(next(), "stopped");
  EXPECT_NE(status().reason.find("no clear command"), std::string::npos);
}

TEST_F(Unattended, ThePrefixGoesBeforeProseOnly) {
  tab.set("prefix", "Goal.").value();
  for (const auto& [text, typed] : std::map<std::string, std::string>{
           {"A", "Goal.\n\nA"}, {"/model x", "/model x"}, {"/a/b is wrong", "Goal.\n\n/a/b is wrong"}}) {
    add(text);
    EXPECT_EQ(next(), typed);
    turn();
    EXPECT_EQ(tab.history().value().back().data, text);
  }
}

TEST_F(Unattended, AFailedCheckIsShownSoManyTimesAndThenStops) {
  const Id id = add("A", {{"check", "make"}, {"repair", "1"}});
  add("B");
  EXPECT_EQ(next(), "A");
  turn();
  EXPECT_TRUE(status().checking);
  EXPECT_EQ(next(), "working");
  tab.settle(id, Outcome::check_failed, "\x1b[31m1 failed\n").value();
  EXPECT_FALSE(status().needs_person);
  EXPECT_TRUE(next().ends_with("1 failed"));
  EXPECT_TRUE(check_prompt(last.text).ok());
  tab.release(id).value();
  EXPECT_EQ(status().outcome, Outcome::check_failed);
  EXPECT_TRUE(next().ends_with("1 failed"));
  turn();
  tab.settle(id, Outcome::check_failed, "2 failed").value();
  EXPECT_EQ(next(), "stopped");
  EXPECT_TRUE(status().needs_person);
  tab.skip().value();
  EXPECT_EQ(outcomes(), Texts{"check-failed"});
  EXPECT_EQ(tab.history().value()[0].detail, "2 failed");
}

TEST_F(Unattended, APassedCheckKeepsTheLastWords) {
  const Id id = add("A", {{"check", "make"}});
  next();
  turn(Signal::done, "All done.");
  tab.settle(id, Outcome::ok, "9 passed").value();
  EXPECT_EQ(tab.history().value().at(0).detail, "All done.");
}

TEST_F(Unattended, ALimitIsWaitedOutWithALongerWaitEachTime) {
  tab.set("on_limit", "wait").value();
  add("A");
  EXPECT_EQ(next(), "A");
  for (const Millis wait : {1min, 2min}) {
    turn(Signal::limit);
    EXPECT_EQ(status().follow_up_at, clock::utc() + wait);
    EXPECT_EQ(next(), "stopped");
    EXPECT_EQ(last.recheck, wait);
    driven_clock.advance(wait);
    EXPECT_EQ(next(), "continue");
  }
  turn();
  EXPECT_EQ(outcomes(), Texts{"ok"});
}

TEST_F(Unattended, AContinueNeverGoesIntoADialogOrToAnotherAgent) {
  tab.set("on_limit", "wait").value();
  const Id id = add("A");
  next();
  turn(Signal::limit);
  EXPECT_TRUE(tab.follow_up(id, clock::utc() + 5h).value());
  driven_clock.advance(4h);
  EXPECT_EQ(next(), "stopped");
  tab.report(Screen::dialog).value();
  driven_clock.advance(1h);
  EXPECT_EQ(next(), "dialog");
  reboot();
  EXPECT_EQ(next(), "stopped");
  EXPECT_FALSE(tab.follow_up(id, clock::utc()).value());
}

TEST_F(Unattended, AnAgentThatGoesOnByItselfGetsNoContinue) {
  tab.set("on_limit", "wait").value();
  add("A");
  next();
  turn(Signal::limit);
  turn();
  driven_clock.advance(1h);
  EXPECT_EQ(next(), "(none)");
  EXPECT_EQ(outcomes(), Texts{"ok"});
}

TEST_F(Unattended, AQuestionHoldsUntilItIsAnswered) {
  tab.set("hold_on_question", "on").value();
  add("A");
  tab.now(add("B")).value();
  EXPECT_EQ(next(), "B");
  turn(Signal::done, "Which file?");
  EXPECT_EQ(next(), "question");
  turn(Signal::done, "And which line?");
  EXPECT_EQ(next(), "question");
  tab.resume().value();
  EXPECT_EQ(next(), "A");
}

TEST_F(Unattended, ADependentIsSkippedUntilItsDependencyIsMetAndSurvivesAReboot) {
  const Id first = add("A", {{"after", "web:7"}});
  const Id second = add("B", {{"after", "web:8"}});
  add("C");
  EXPECT_EQ(next(), "C");
  turn();
  tab.annotate(second, tag::after_failed, "it was removed").value();
  reboot();
  EXPECT_EQ(tab.dependents().value().size(), 2U);
  EXPECT_EQ(next(), "scheduled");
  EXPECT_NE(status().reason.find("web:8 to end ok, which can never happen: it was removed"),
            std::string::npos);
  tab.annotate(first, tag::after_met, "").value();
  reboot();
  EXPECT_EQ(next(), "A");
}

TEST_F(Unattended, MissedPeriodsMakeOneItemAndKeepTheSchedule) {
  const Time start = clock::utc();
  const auto id = tab.add_repeat({.period = 2h, .text = "R"}).value();
  EXPECT_EQ(status().recheck, 2h);
  tab.pause().value();
  driven_clock.advance(7h);
  EXPECT_EQ(texts(), Texts{"R"});
  reboot();
  EXPECT_EQ(tab.repeats().value().at(0).next_at, start + 8h);
  driven_clock.advance(1h);
  EXPECT_EQ(texts(), Texts{"R"});
  driven_clock.step_utc(-100h);
  EXPECT_EQ(status().recheck, 2h);
  tab.remove_repeat(id).value();
  EXPECT_TRUE(refused(tab.remove_repeat(id), Code::not_found));
}

TEST_F(Unattended, ACompactNeedsATurnSinceTheLast) {
  tab.add_repeat({.period = 2h, .compact = true}).value();
  for (int round = 0; round < 2; ++round) {
    driven_clock.advance(2h);
    EXPECT_EQ(next(), "(none)");
    turn();
    driven_clock.advance(2h);
    EXPECT_EQ(next(), "/compress");
    turn();
  }
}

TEST_F(Unattended, TheFallbackStopsAtItsLimitUntilSomethingElseIsSent) {
  tab.set("canned.2", "Go on").value();
  tab.set("fallback", "2").value();
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < 3; ++i) {
      EXPECT_EQ(next(), "Go on");
      turn();
    }
    EXPECT_EQ(next(), "(none)");
    add("A");
    EXPECT_EQ(next(), "A");
    turn();
  }
}

TEST_F(Unattended, MaxTurnsAndStopAtPauseOnceAndSayWhy) {
  tab.set("max_turns", "2").value();
  tab.set_defaults({{"stop_at", format_time(clock::utc() + 1h)}}).value();
  for (const char* text : {"A", "B", "C"}) add(text);
  for (const char* text : {"A", "B"}) {
    EXPECT_EQ(next(), text);
    turn();
  }
  EXPECT_EQ(next(), "paused");
  EXPECT_NE(status().reason.find("max_turns"), std::string::npos);
  tab.resume().value();
  driven_clock.advance(1h);
  EXPECT_EQ(next(), "paused");
  EXPECT_NE(status().reason.find("stop_at"), std::string::npos);
  tab.resume().value();
  EXPECT_EQ(next(), "C");
}

TEST_F(Unattended, ASettingOverridesItsDefaultAndABadValueChangesNothing) {
  tab.set_defaults({{"countdown", "90s"}, {"replay", "Yes"}}).value();
  tab.set("countdown", "5s").value();
  tab.set_attribute("countdown", "mine").value();
  EXPECT_TRUE(refused(tab.set("max_turns", "many"), Code::invalid, "max_turns"));
  EXPECT_TRUE(refused(tab.set_defaults({{"nosuch", "1"}}), Code::invalid, "nosuch"));
  reboot();
  EXPECT_EQ(tab.setting("replay").value(), "true");
  EXPECT_EQ(status().timings.countdown, 5s);
  tab.set("countdown", "default").value();
  EXPECT_EQ(tab.setting("countdown").value(), "1m30s");
  EXPECT_EQ(tab.attributes().value(), (Attributes{{"countdown", "mine"}}));
}

}  // namespace
}  // namespace tabq::test
