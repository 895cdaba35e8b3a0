/// Workers in the ring: what they may take, what becomes of their items, and what survives their death.
#include <fmt/format.h>

#include <filesystem>

#include "fixture.hpp"

namespace tabq::test {
namespace {

class Workers : public WithTab {
 protected:
  Tab worker(const std::string& command = "agent") {
    Tab own = sandbox.open();
    own.join_workers({.agent = command, .command = command}).value();
    return own;
  }

  Id add(std::string_view text, Attributes attributes = {}) {
    return tab.push(text, {.attributes = std::move(attributes)}).value();
  }

  /// What to send, or else the hold.
  static std::string take(Tab& own) {
    const Next next = own.next().value();
    return next.item ? next.text : std::string(next.hold ? name(*next.hold) : "(none)");
  }

  static void run_one(Tab& own, Outcome outcome) {
    const Id id = own.next().value().item.value().id;
    ASSERT_TRUE(own.report(Activity::working).value());
    own.settle(id, outcome, "why").value();
  }

  /// Such as "parked error why".
  std::string state(Id id) {
    Item found = tab.item(id).value();
    return fmt::format("{} {} {}", name(found.state), found.outcome ? name(*found.outcome) : "-",
                       found.outcome ? found.attributes[std::string(tag::detail)] : "-");
  }

  void lose_the_segment() {
    tab.sync().value();
    sandbox.kill_broker();
    std::filesystem::remove(sandbox.segment_path());
    tab = sandbox.open();
  }

  const std::string cut_off = "parked exited its worker or the machine ended before the item did";
};

TEST_F(Workers, EachTakesAnotherItemWithThePrefixAndNoCountdown) {
  tab.set("prefix", "Be brief.").value();
  tab.set("countdown", "1h").value();
  Tab first = worker(), second = worker("other");
  EXPECT_FALSE(status().hold);
  add("A", {{"check", "make"}});
  add("B");
  add("C");
  EXPECT_EQ(take(first), "Be brief.\n\nA");
  EXPECT_EQ(take(first), "working");
  EXPECT_EQ(take(second), "Be brief.\n\nB");
  second.report(Activity::working).value();
  second.ask({.text = "May I\x1b?"}).value();
  const Status now = status();
  EXPECT_EQ(now.hold, Hold::dialog);
  EXPECT_EQ(now.reason, "The agent of item 2 asks: May I\\x1b?");
  ASSERT_EQ(now.workers.size(), 2U);
  EXPECT_EQ(now.workers[0].item, 1U);
  EXPECT_EQ(now.workers[1].agent, "other");
  first.settle(1, Outcome::ok).value();
  EXPECT_EQ(take(first), "Be brief.\n\nC") << "a question holds only its own worker";
  EXPECT_TRUE(refused(first.settle(2, Outcome::ok), Code::conflict));
  EXPECT_TRUE(refused(first.ack(3), Code::conflict));
}

TEST_F(Workers, TheQueuesHoldsApplyWhileOthersAreBusy) {
  Tab busy = worker(), own = worker();
  add("A");
  ASSERT_EQ(take(busy), "A");
  const Id id = tab.push("B", {.due_at = clock::utc() + 1min}).value();
  EXPECT_EQ(take(own), "scheduled");
  EXPECT_TRUE(tab.has_work().value());
  driven_clock.advance(1min);
  tab.editing(true).value();
  EXPECT_EQ(take(own), "editing");
  tab.editing(false).value();
  tab.set("spacing", "2m").value();
  EXPECT_EQ(take(own), "spacing");
  driven_clock.advance(1min);
  tab.pause().value();
  EXPECT_EQ(take(own), "paused");
  tab.now(id).value();
  EXPECT_EQ(take(own), "B");
  EXPECT_FALSE(tab.has_work().value());
}

TEST_F(Workers, AnOwnerAndWorkersExcludeEachOther) {
  const Id id = add("A");
  tab.own().value();
  tab.report(Signal::idle).value();
  tab.next().value();
  tab.settle(id, Outcome::error, "why").value();
  Tab own = sandbox.open();
  EXPECT_TRUE(refused(own.join_workers({}), Code::conflict, "runner"));
  tab.disown().value();
  own.join_workers({}).value();
  EXPECT_EQ(state(id), "parked error why") << "a stopped item must not hold the night";
  EXPECT_TRUE(refused(tab.own(), Code::conflict, "has workers"));
}

TEST_F(Workers, ASetAsideItemOutlivesClearUndoAndAReboot) {
  const Id id = add("A");
  add("B");
  {
    Tab own = worker();
    run_one(own, Outcome::timeout);
  }
  EXPECT_EQ(tab.clear().value(), 1U);
  tab.remove(std::array{id}).value();
  lose_the_segment();
  tab.undo().value();
  lose_the_segment();
  EXPECT_EQ(state(id), "parked timeout why");
  EXPECT_EQ(status().set_aside, 1U);
  EXPECT_TRUE(status().needs_person);

  tab.act(status().actions.at(0)).value();
  EXPECT_EQ(state(id), "queued - -");
  Tab own = worker();
  run_one(own, Outcome::blocked);
  tab.act({Verb::skip, "", id}).value();
  const Turn turn = tab.history().value().at(0);
  EXPECT_EQ(turn.outcome, Outcome::blocked);
  EXPECT_EQ(turn.detail, "why");
}

TEST_F(Workers, ADeadWorkersItemIsNeverTakenAgain) {
  const Id id = add("A");
  Child child = client_that([](Tab& own) {
    own.join_workers({}).value();
    own.next().value();
  });
  kill(child);
  Tab own = worker();
  EXPECT_EQ(take(own), "(none)");
  EXPECT_EQ(state(id), cut_off);
  EXPECT_EQ(status().workers.size(), 1U);
}

TEST_F(Workers, ALiveWorkerGetsItsItemBackFromARebuiltTabUnlessItWasRetried) {
  add("A");
  add("B");
  Tab first = worker(), second = worker();
  take(first);
  take(second);
  lose_the_segment();
  EXPECT_EQ(state(1), cut_off);
  EXPECT_TRUE(refused(tab.own(), Code::conflict));
  tab.act({Verb::retry, "", 2}).value();
  EXPECT_FALSE(first.orders().value().cancel);
  EXPECT_EQ(state(1), "active - -");
  EXPECT_TRUE(second.orders().value().cancel);
  first.settle(1, Outcome::ok).value();
}

TEST_F(Workers, ALoggedItemComesBackUnderItsIdAndSurvivesAReboot) {
  const Id id = tab.push("A", {.key = "k"}).value();
  {
    Tab own = worker();
    run_one(own, Outcome::ok);
  }
  Turn turn = tab.history().value().at(0);
  turn.outcome = Outcome::rejected;
  tab.log(turn).value();
  tab.push("B", {.key = "k"}).value();
  tab.requeue(turn).value();
  EXPECT_TRUE(refused(tab.requeue(turn), Code::conflict));
  EXPECT_TRUE(refused(tab.requeue({.id = 9}), Code::not_found));
  for (int reboots = 0; reboots < 2; ++reboots) {
    lose_the_segment();
    EXPECT_EQ(texts(), (Texts{"A", "B"}));
    EXPECT_EQ(tab.item(id).value().data, "A");
    EXPECT_EQ(tab.history().value().at(1).outcome, Outcome::rejected);
  }
}

TEST_F(Workers, AQuestionTakesOneAnswerAndNoneOnceItIsClosed) {
  const Id id = add("A");
  Tab own = worker();
  take(own);
  EXPECT_TRUE(refused(own.ask({.text = "before its turn"}), Code::conflict));
  own.report(Activity::working).value();
  const Revision first = own.ask({.text = std::string(limits::question_bytes + 7, 'x')}).value();
  EXPECT_TRUE(status().questions.at(0).text.ends_with("x\n[7 more bytes are not shown]"));
  EXPECT_TRUE(refused(tab.answer(id, first, {Reply::text, " "}), Code::invalid));
  tab.answer(id, first, {Reply::text, "No"}).value();
  EXPECT_TRUE(refused(tab.answer(id, first, {Reply::allow}), Code::conflict));
  EXPECT_EQ(own.close_question().value().value_or(Answer{}).text, "No");

  const Revision second = own.ask({.kind = QuestionKind::dialog, .text = "Trust?"}).value();
  EXPECT_TRUE(refused(tab.answer(id, second, {Reply::allow}), Code::invalid));
  EXPECT_FALSE(own.close_question().value());
  EXPECT_TRUE(refused(tab.answer(id, second, {Reply::deny}), Code::conflict));
}

TEST_F(Workers, ARebuiltTabHasNoQuestionUntilTheWorkerAsksAgain) {
  const Id id = add("A");
  Tab own = worker();
  take(own);
  own.report(Activity::working).value();
  const Revision number = own.ask({.text = "May I?"}).value();
  lose_the_segment();
  EXPECT_EQ(own.orders().value().question, 0U);
  EXPECT_TRUE(refused(tab.answer(id, number, {Reply::allow}), Code::conflict));
  EXPECT_FALSE(own.close_question().value());
  EXPECT_NE(own.ask({.text = "May I?"}).value(), number);
}

TEST_F(Workers, OnlyFailuresInARowPauseTheTab) {
  using enum Outcome;
  Tab own = worker();
  for (const Outcome outcome : {error, timeout, ok, error, interrupted, dropped, conflict}) {
    add("A");
    run_one(own, outcome);
  }
  EXPECT_FALSE(status().paused);
  add("A");
  run_one(own, blocked);
  EXPECT_EQ(status().notice, "It has had its max_failures of 3 items set aside in a row.");
  tab.resume().value();
  add("A");
  run_one(own, error);
  EXPECT_FALSE(status().paused);
}

TEST_F(Workers, HoldOnQuestionIsABrakeForThemToo) {
  tab.set("hold_on_question", "true").value();
  add("A");
  add("B");
  Tab own = worker();
  take(own);
  own.settle(1, Outcome::ok, "Shall I go on?").value();
  EXPECT_EQ(take(own), "question");
  tab.resume().value();
  EXPECT_EQ(take(own), "B");
}

TEST_F(Workers, ManyWorkersDoNotOvershootMaxTurns) {
  tab.set("max_turns", "2").value();
  add("A", {{"repair", "1"}, {"check", "make"}});
  add("B");
  add("C");
  Tab first = worker(), second = worker(), third = worker();
  take(first);
  take(second);
  EXPECT_EQ(take(third), "working");
  first.report(Activity::working).value();
  first.report(Activity::checking).value();
  EXPECT_FALSE(first.report(Activity::working).value()) << "a repair is a turn";
  second.report(Activity::working).value();
  second.settle(2, Outcome::ok).value();
  EXPECT_EQ(take(third), "paused");
  tab.resume().value();
  EXPECT_TRUE(first.report(Activity::working).value());
  EXPECT_EQ(take(third), "C");
}

TEST_F(Workers, ALimitHoldsTheWorkersOfItsCommandAlone) {
  for (const auto* text : {"A", "B", "C"}) add(text);
  Tab limited = worker(), same = worker(), other = worker("other");
  take(limited);
  const FollowUp follow_up = limited.plan_follow_up(Outcome::limit, "").value().value();
  EXPECT_EQ(follow_up.text, "continue");
  EXPECT_EQ(follow_up.at, clock::utc() + 1min);
  limited.report(Activity::limited, "", follow_up.at).value();
  EXPECT_EQ(same.next().value().recheck, 1min);
  EXPECT_EQ(take(other), "B");
  driven_clock.advance(1min);
  EXPECT_EQ(take(same), "C");
}

TEST_F(Workers, CancelReachesOneWorkerForOneItem) {
  add("A");
  add("B");
  Tab own = worker();
  take(own);
  EXPECT_TRUE(refused(tab.cancel(2), Code::conflict, "it is queued"));
  tab.cancel(1).value();
  EXPECT_TRUE(own.orders().value().cancel);
  own.settle(1, Outcome::interrupted).value();
  take(own);
  EXPECT_FALSE(own.orders().value().cancel);
  EXPECT_EQ(tab.dismiss_workers().value(), 1U);
  own.release(2).value();
  EXPECT_TRUE(own.orders().value().quit);
  EXPECT_EQ(take(own), "working");
}

}  // namespace
}  // namespace tabq::test
