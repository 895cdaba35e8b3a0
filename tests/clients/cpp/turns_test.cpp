/// Turns, as an owner and the other clients of a tab see them.
#include "fixture.hpp"

namespace tabq::test {
namespace {

class Turns : public WithTab {
 protected:
  Turns() {
    tab.own().value();
    tab.report(Signal::idle).value();
  }

  /// The item's text, or else the hold.
  std::string next() {
    const Next result = tab.next().value();
    return result.item ? result.item->data : std::string(result.hold ? name(*result.hold) : "(none)");
  }

  void finish(Signal ending = Signal::done) {
    tab.report(Signal::working).value();
    tab.report(ending).value();
  }

  std::vector<Turn> history() { return tab.history().value(); }
};

TEST_F(Turns, OneIdlePeriodGivesOneItemAndOnlyToTheOwner) {
  tab.push("A").value();
  tab.push("B").value();
  Child other([&] {
    Tab stranger = sandbox.open();
    EXPECT_TRUE(refused(stranger.next(), Code::conflict));
    EXPECT_TRUE(refused(stranger.own(), Code::conflict, std::to_string(::getppid())));
  });
  EXPECT_EQ(other.wait(), 0);
  EXPECT_EQ(next(), "A");
  EXPECT_EQ(next(), "working");
  tab.report(Signal::idle).value();
  EXPECT_EQ(next(), "working");
  EXPECT_EQ(tab.items().value().items.at(1).state, State::queued);
}

TEST_F(Turns, DoneTwiceEndsOneItem) {
  tab.push("A").value();
  tab.push("B").value();
  EXPECT_EQ(next(), "A");
  finish();
  EXPECT_EQ(next(), "B");
  tab.report(Signal::done).value();
  EXPECT_EQ(history().size(), 1U);
  EXPECT_EQ(texts(), Texts{"B"});
}

TEST_F(Turns, AClientThatJoinsSeesThePauseAndWhatIsLeftOfTheCountdown) {
  tab.set("countdown", "12s").value();
  tab.pause().value();
  tab.push("A").value();
  EXPECT_EQ(Child([&] { EXPECT_EQ(sandbox.open().status().value().hold, Hold::paused); }).wait(), 0);
  driven_clock.advance(1min);
  tab.resume().value();
  driven_clock.advance(8s);
  Child joiner([&] {
    const Status seen = sandbox.open().status().value();
    EXPECT_EQ(seen.hold, Hold::countdown);
    EXPECT_EQ(seen.deadline, clock::utc() + 4s);
    EXPECT_EQ(seen.recheck, 4s);
    EXPECT_EQ(seen.hold_age, 8s);
  });
  EXPECT_EQ(joiner.wait(), 0);
  driven_clock.advance(4s - 1ms);
  EXPECT_EQ(next(), "countdown");
  driven_clock.advance(1ms);
  EXPECT_EQ(next(), "A");
}

TEST_F(Turns, NowSendsOneItemPastThePauseWhenItIsSafe) {
  tab.pause().value();
  tab.push("A").value();
  tab.report(Screen::dialog).value();
  sandbox.open().now(tab.push("B").value()).value();
  EXPECT_EQ(next(), "dialog");
  tab.report(Screen::empty).value();
  EXPECT_EQ(next(), "settling");
  driven_clock.advance(1s);
  EXPECT_EQ(next(), "B");
  finish();
  EXPECT_EQ(next(), "paused");
  EXPECT_EQ(texts(), Texts{"A"});
}

TEST_F(Turns, APromptThatStartsNoTurnStopsUntilAPersonDecides) {
  const Id id = tab.push("A").value();
  EXPECT_EQ(next(), "A");
  driven_clock.advance(10s);
  EXPECT_EQ(next(), "stopped");
  finish();
  EXPECT_EQ(status().outcome, Outcome::unconfirmed);
  EXPECT_EQ(tab.retry().value(), id);
  EXPECT_EQ(next(), "A");
}

TEST_F(Turns, TheEditingHoldEndsWithItsClient) {
  tab.push("A").value();
  {
    Tab editor = sandbox.open();
    editor.editing(true).value();
    EXPECT_EQ(next(), "editing");
  }
  EXPECT_EQ(status().hold, std::nullopt);
  Child editor = client_that([](Tab& own) { own.editing(true).value(); });
  sandbox.kill_broker();
  EXPECT_EQ(next(), "editing");
  EXPECT_TRUE(tab.next().value().recheck) << "nothing else would tell the owner of the editor's death";
  kill(editor);
  EXPECT_EQ(next(), "A");
}

TEST_F(Turns, ADeadOwnersItemStopsAsExitedWithTheBrokerDown) {
  tab.disown().value();
  tab.push("A").value();
  Child owner = client_that([](Tab& own) {
    own.own().value();
    own.report(Signal::idle).value();
    own.next().value();
  });
  sandbox.kill_broker();
  EXPECT_EQ(status().hold, Hold::working);
  kill(owner);
  EXPECT_EQ(status().outcome, Outcome::exited);
  tab.skip().value();
  EXPECT_EQ(status().hold, Hold::no_agent);
}

TEST_F(Turns, ABacklogDrainsOnceWhateverTheClockDoes) {
  tab.set("countdown", "5s").value();
  tab.push("A").value();
  tab.push("B").value();
  tab.push("C", {.due_at = clock::utc() + 1h}).value();
  driven_clock.step_utc(-24h);
  EXPECT_EQ(next(), "countdown");
  driven_clock.advance(5s);
  EXPECT_EQ(next(), "A");
  finish();

  driven_clock.advance(8h);
  EXPECT_EQ(next(), "B");
  finish();
  EXPECT_EQ(next(), "scheduled");

  driven_clock.step_utc(48h);
  EXPECT_EQ(next(), "countdown");
  driven_clock.advance(5s);
  EXPECT_EQ(next(), "C");
  finish();
  driven_clock.step_utc(-48h);
  driven_clock.advance(48h);
  EXPECT_EQ(next(), "(none)");
  EXPECT_EQ(history().size(), 3U);
}

TEST_F(Turns, TheHistoryKeepsTheNewestThousandTurns) {
  for (int i = 0; i < 1100; ++i) {
    tab.push(std::to_string(i)).value();
    next();
    finish();
  }
  const std::vector<Turn> turns = history();
  ASSERT_EQ(turns.size(), limits::history_turns);
  EXPECT_EQ(turns.front().data, "100");
  EXPECT_EQ(turns.back().data, "1099");
}

TEST_F(Turns, TheHistoryKeepsTheNewest32MiB) {
  Id last = 0;
  for (int i = 0; i < 35; ++i) {
    last = tab.push(std::string(1 << 20, 'x')).value();
    next();
    finish();
  }
  const std::vector<Turn> turns = history();
  ASSERT_EQ(turns.size(), 32U);
  EXPECT_EQ(turns.back().id, last);
}

}  // namespace
}  // namespace tabq::test
