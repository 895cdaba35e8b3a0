// How turns start and end: what StatusTracker reports for sequences of signals, hooks, screens and time.
#include "tools/agents/terminal/status/status_tracker.hpp"

#include <gtest/gtest.h>

#include <string>
#include <utility>

namespace tabq::agents {
namespace {

using namespace std::chrono_literals;

// Each has the keys that decide a turn's end in the built-in profile of that agent, with simpler marks.
const std::string plain = "status.limit_words = ['429']\n";
const std::string claude = plain + R"(
status.source = "osc7501"
status.quick_turns = true
status.needs_reply = true
status.tells_tools = true
)";
const std::string box_and_transcript = R"(
box = {find = "prompt", prompt = "> ", spinner = "*", frame = "╰", modes = {"Focused" = "a shell"}}
transcript = {prompt = ["> "], reply = ["+ "], error = ["x "], interrupted = ["i "], finished = ["Worked"], delay = "200ms"}
)";
const std::string codex = plain + box_and_transcript + R"(
status.source = "osc7501"
status.session = "codex"
)";
const std::string titles = plain + box_and_transcript + R"(
status.source = "title"
status.titles = {working = ["working"], blocked = ["blocked"], done = ["done"]}
status.limit_dialogs = ["Usage limit"]
)";
const std::string gemini = titles + "status.session = 'gemini'";

struct FakeSession final : SessionReader {
  void begin_turn() override { turn.reset(); }
  std::optional<RecordedTurn> read_turn(std::string_view /*sent*/) override { return turn; }

  std::optional<RecordedTurn> turn;
};

/// A tracker with a screen and a clock. Each call that returns a string gives the reports that it caused, as
/// in "working error(why)".
struct TrackedAgent {
  explicit TrackedAgent(const std::string& toml) : profile(parse_profile("test", {{{"test.toml", toml}}})) {}

  std::string reports() {
    std::string words;
    for (const auto& [signal, report, transient, resets_at] : tracker.take_reports()) {
      words.append(words.empty() ? "" : " ").append(name(signal));
      if (!report.detail.empty()) words += "(" + report.detail + ")";
    }
    return words;
  }
  /// Sends a status by the profile's source.
  std::string status(const std::string& state) {
    tracker.on_osc((profile.status.working_titles.empty() ? "7501;state=" : "0;") + state, now);
    return reports();
  }
  std::string hook(const std::string& word, const std::string& text = {}) {
    tracker.on_hook({word, text}, now);
    return reports();
  }
  std::string after(Millis time) {
    tracker.advance({start_confirmed, box_empty, typing}, now += time);
    return reports();
  }
  std::string exit() {
    tracker.flush(now);
    return reports();
  }
  void submit(std::string_view item = "fix it") { tracker.on_item_submit(item, now); }
  /// Submits an item, and starts its turn.
  void start() {
    submit();
    EXPECT_EQ(status("working"), "working");
  }
  /// Draws the rows, and leaves the cursor at the end of the last.
  void draw(const Strings& rows) {
    screen.feed("\x1b[2J\x1b[H");
    for (const auto& row : rows) screen.feed(row + (&row == &rows.back() ? "" : "\r\n"));
  }
  void draw_limit_dialog() { draw({"╭─", "│ Usage limit until 3 │", "│ │", "│ 1. Stop │", "╰─"}); }

  Profile profile;
  term::Emulator screen{{40, 8}};
  FakeSession session;
  StatusTracker tracker{profile, screen, session};
  Instant now{1h};
  bool start_confirmed = false, box_empty = true, typing = false;
};

TEST(PlainTurns, EverySignalPassesAtOnce) {
  TrackedAgent agent(plain);
  agent.submit();
  for (const auto* state : {"done", "working", "blocked", "working", "error", "limit", "idle"}) {
    EXPECT_EQ(agent.status(state), state);
    EXPECT_EQ(agent.tracker.deadline(), no_deadline);
  }
  EXPECT_EQ(agent.tracker.signal_count(), 7);
}

TEST(PlainTurns, AHookEndsATurnOnlyUntilTheOutputHasGivenAStatus) {
  TrackedAgent agent(plain);
  agent.submit();
  EXPECT_EQ(agent.hook("prompt", "fix it"), "working");
  agent.hook("reply", "Fixed.");
  EXPECT_EQ(agent.hook("done"), "done(Fixed.)");

  agent.start();
  agent.hook("reply", "Again.");
  EXPECT_EQ(agent.hook("error", "HTTP 429"), "limit(HTTP 429)");
  EXPECT_EQ(agent.tracker.signal(), Signal::working);
  EXPECT_EQ(agent.status("done"), "done(Again.)");
}

TEST(PlainTurns, AnEmptyReplyFailsOnlyAShortTurnOfAnItemThatDidNothing) {
  const auto ending = [](const std::string& toml, const auto& during) {
    TrackedAgent agent(toml);
    agent.start();
    agent.hook("reply", "");
    during(agent);
    return agent.status("done");
  };
  const std::string failed = "error(the agent ended its turn with an empty reply, and used no tool)";
  EXPECT_EQ(ending(plain, [](auto& agent) { agent.after(9999ms); }), failed);
  EXPECT_EQ(ending(plain, [](auto& agent) { agent.after(10s); }), "done");
  EXPECT_EQ(ending(claude, [](auto& agent) { agent.after(1h); }), failed);
  EXPECT_EQ(ending(plain, [](auto& agent) { agent.hook("tool", "Bash"); }), "done");
  EXPECT_EQ(ending(plain, [](auto& agent) { agent.status("blocked"); }), "done");
  EXPECT_EQ(ending(plain, [](auto& agent) { agent.status("working:msg=QmFzaA=="); }), "done");

  TrackedAgent agent(plain);
  agent.tracker.on_user_submit();
  agent.status("working");
  agent.hook("reply", "");
  EXPECT_EQ(agent.status("done"), "done");
}

TEST(PlainTurns, ADeniedToolFailsTheItemUnlessAnotherRanAfterIt) {
  TrackedAgent agent(plain);
  agent.start();
  agent.hook("try", "Write");
  agent.hook("reply", "I could not.");
  EXPECT_EQ(agent.status("done"),
            "error(the agent was denied Write, and ran no tool after that\n\nI could not.)");

  agent.start();
  agent.hook("try", "Write");
  agent.hook("try", "Bash");
  agent.hook("tool", "Bash");
  EXPECT_EQ(agent.status("done"), "done(Denied: Write.)");
}

TEST(PlainTurns, EvidenceSurvivesAnIdleBeforeTheStartAndAnEnterDuringTheTurn) {
  TrackedAgent agent(plain);
  agent.submit();
  agent.hook("reply", "Kept.");
  EXPECT_EQ(agent.status("idle"), "idle");
  agent.status("working");
  agent.tracker.on_user_submit();
  EXPECT_EQ(agent.status("done"), "done(Kept.)");

  agent.hook("reply", "Stale.");
  agent.start();
  EXPECT_EQ(agent.status("done"), "done");
}

TEST(QuickTurns, DoneAloneIsOneTurnAndOnlyAfterASubmit) {
  TrackedAgent agent(claude);
  EXPECT_EQ(agent.status("done"), "done");
  agent.submit();
  EXPECT_EQ(agent.status("done"), "working done");
  EXPECT_EQ(agent.status("done"), "done");
}

TEST(QuickTurns, SilenceEndsOnlyATurnThatTheHookConfirmed) {
  TrackedAgent agent(claude);
  agent.status("done");
  agent.submit();
  EXPECT_EQ(agent.after(1h), "");
  agent.start_confirmed = true;
  EXPECT_EQ(agent.after(1h), "");
  EXPECT_EQ(agent.tracker.deadline(), agent.now + 3s);
  EXPECT_EQ(agent.after(2999ms), "");
  EXPECT_EQ(agent.after(1ms), "done");

  agent.submit();
  EXPECT_EQ(agent.after(1ms), "");
  EXPECT_EQ(agent.status("working"), "working");
  EXPECT_EQ(agent.after(1h), "");
}

TEST(QuickTurns, AnIdleAgentGetsLongerToStart) {
  TrackedAgent agent(claude);
  agent.submit();
  agent.start_confirmed = true;
  agent.after(0s);
  EXPECT_EQ(agent.after(9999ms), "");
  EXPECT_EQ(agent.after(1ms), "idle");
}

TEST(QuickTurns, AFlickerStartsNoTurnForAnUnknownCommandButLongWorkDoes) {
  TrackedAgent agent(claude);
  agent.submit("/nosuch");
  EXPECT_EQ(agent.status("working"), "");
  EXPECT_EQ(agent.status("done"), "done");

  agent.submit("/review");
  EXPECT_EQ(agent.status("working"), "");
  EXPECT_EQ(agent.after(999ms), "");
  EXPECT_EQ(agent.after(1ms), "working");
}

TEST(QuickTurns, ACommandThatOpensADialogHasStarted) {
  TrackedAgent agent(claude);
  agent.submit("/review");
  agent.status("working");
  EXPECT_EQ(agent.status("blocked"), "working blocked");
}

TEST(QuickTurns, AnEnterDuringATurnStartsNoOther) {
  TrackedAgent agent(claude);
  agent.start();
  agent.tracker.on_user_submit();
  EXPECT_EQ(agent.status("done"), "done");
}

class MissingReply : public testing::Test {
 protected:
  /// Shows that the reply hook works, and then starts a turn.
  MissingReply() {
    agent.hook("reply", "Earlier.");
    agent.start();
    agent.hook("prompt", "fix it");
  }

  const std::string blocked = "error(the agent did not answer the prompt; a hook may have blocked it)";
  TrackedAgent agent{claude};
};

TEST_F(MissingReply, DoneWaitsForALateReply) {
  EXPECT_EQ(agent.status("done"), "");
  EXPECT_EQ(agent.after(1s), "");
  EXPECT_EQ(agent.tracker.deadline(), agent.now + 100ms);
  EXPECT_EQ(agent.status("idle"), "");
  agent.hook("reply", "Late.");
  EXPECT_EQ(agent.after(100ms), "done(Late.)");
}

TEST_F(MissingReply, NoReplyInTimeIsAnError) {
  agent.status("done");
  EXPECT_EQ(agent.after(2900ms), "");
  EXPECT_EQ(agent.after(100ms), blocked);
}

TEST_F(MissingReply, TheNextTurnEndsTheWait) {
  agent.status("done");
  EXPECT_EQ(agent.status("working"), blocked + " working");
}

TEST_F(MissingReply, TheAgentsExitEndsTheWait) {
  agent.status("done");
  EXPECT_EQ(agent.exit(), blocked);
  EXPECT_EQ(agent.exit(), "");
}

TEST_F(MissingReply, AnErrorThatOnlyRepeatsTheLastOneIsNoAnswer) {
  EXPECT_EQ(agent.status("error"), "error");
  agent.submit();
  agent.hook("prompt", "fix it");
  EXPECT_EQ(agent.status("error"), "");
  EXPECT_EQ(agent.after(3s), blocked);
}

TEST(RecordedEnds, TheSessionFileOverridesTheStatus) {
  const auto ending = [](const std::string& state, RecordedTurn turn) {
    TrackedAgent agent(codex);
    agent.start();
    agent.session.turn = std::move(turn);
    EXPECT_EQ(agent.status(state), "");
    EXPECT_EQ(agent.after(199ms), "");
    return agent.after(1ms);
  };
  EXPECT_EQ(ending("done", {.events = {{"reply", "Fixed."}}, .ending = Signal::done}), "done(Fixed.)");
  EXPECT_EQ(ending("done", {.ending = Signal::error, .error = "HTTP 429"}), "limit(HTTP 429)");
  EXPECT_EQ(ending("done", {.ending = Signal::idle}), "idle");
  EXPECT_EQ(ending("idle", {.ending = Signal::done}), "done");
}

TEST(RecordedEnds, TheWaitIsLongerOnceTheTurnHasARecord) {
  TrackedAgent agent(codex);
  agent.start();
  agent.status("done");
  EXPECT_EQ(agent.after(900ms), "");
  EXPECT_EQ(agent.after(100ms), "done");

  agent.start();
  agent.session.turn.emplace();
  agent.status("done");
  EXPECT_EQ(agent.after(2900ms), "");
  EXPECT_EQ(agent.after(100ms), "done");
}

TEST(RecordedEnds, TheRecordedPromptIsTheOneThatMatchesTheItem) {
  TrackedAgent agent(codex);
  agent.start();
  agent.session.turn = {.prompts = {"<context>", "fix  it "}, .ending = Signal::done};
  agent.status("done");
  EXPECT_EQ(agent.exit(), "done");
  EXPECT_EQ(agent.tracker.take_prompt(), "fix  it ");
  EXPECT_EQ(agent.tracker.take_prompt(), std::nullopt);
}

TEST(RecordedEnds, WithNoFileTheScreenGivesTheReplyAndTellsAFinishedTurnFromAnInterruptedOne) {
  TrackedAgent agent(codex);
  agent.start();
  agent.draw({"+ Fixed.", "  Worked for 2s", "> "});
  agent.status("idle");
  EXPECT_EQ(agent.after(1s), "done(Fixed.)");

  agent.start();
  agent.draw({"+ Half", "> "});
  agent.status("idle");
  EXPECT_EQ(agent.after(1s), "idle");
}

TEST(TitleEnds, TheLastEntryDecidesTheOutcome) {
  const auto ending = [](const std::string& entry) {
    TrackedAgent agent(titles);
    agent.start();
    agent.draw({entry, "> "});
    EXPECT_EQ(agent.status("done"), "");
    EXPECT_EQ(agent.status("done"), "");
    return agent.after(200ms);
  };
  EXPECT_EQ(ending("+ Fixed."), "done(Fixed.)");
  EXPECT_EQ(ending("x HTTP 429"), "limit(HTTP 429)");
  EXPECT_EQ(ending("i Cancelled"), "idle");
}

TEST(TitleEnds, APauseBetweenStepsEndsNoTurn) {
  TrackedAgent agent(titles);
  agent.start();
  agent.draw({"+ Step one.", "> "});
  agent.status("done");
  EXPECT_EQ(agent.status("blocked"), "blocked");
  agent.status("done");
  EXPECT_EQ(agent.status("working"), "working");
  EXPECT_EQ(agent.after(1s), "");
}

TEST(TitleEnds, TheEndWaitsForABoxWithNoSpinner) {
  TrackedAgent agent(titles);
  agent.start();
  agent.status("done");
  EXPECT_EQ(agent.after(1h), "");
  EXPECT_EQ(agent.tracker.deadline(), no_deadline);
  agent.draw({"* Thinking", "> "});
  EXPECT_EQ(agent.after(1h), "");
  agent.draw({"+ Fixed.", "> "});
  EXPECT_EQ(agent.after(0s), "done(Fixed.)");
}

TEST(TitleEnds, AnEndThatNeitherTheScreenNorAFileShowsIsAnError) {
  TrackedAgent agent(gemini);
  agent.start();
  agent.draw({"  the last rows of an entry", "> "});
  agent.status("done");
  EXPECT_TRUE(agent.after(1s).starts_with("error(tabq cannot tell how the turn ended"));
}

TEST(StaleTitle, AStillScreenEndsTheTurnOnceItsSpinnerHasGone) {
  TrackedAgent agent(titles);
  agent.start();
  agent.draw({"> "});
  agent.after(0s);
  EXPECT_EQ(agent.after(1h), "");
  agent.draw({"* Thinking", "> "});
  agent.after(0s);
  agent.draw({"Focused", "> "});
  agent.after(0s);
  agent.after(1h);
  EXPECT_EQ(agent.tracker.signal(), Signal::working);

  agent.draw({"+ Fixed.", "> "});
  agent.after(0s);
  agent.after(2999ms);
  EXPECT_EQ(agent.tracker.signal(), Signal::working);
  agent.after(1ms);
  EXPECT_EQ(agent.after(200ms), "done(Fixed.)");
}

TEST(StaleTitle, ARecordedAnswerStandsInForTheSpinner) {
  TrackedAgent agent(gemini);
  agent.start();
  agent.draw({"+ Fixed.", "> "});
  agent.session.turn = {.ending = Signal::done, .answered = true};
  agent.after(0s);
  agent.after(3s);
  EXPECT_EQ(agent.tracker.signal(), Signal::working);
  agent.session.turn->is_ours = true;
  agent.after(3s);
  EXPECT_EQ(agent.after(200ms), "done(Fixed.)");
}

TEST(MissedTurn, AnAnswerOnTheScreenIsAWholeTurn) {
  TrackedAgent agent(titles);
  agent.draw({"> "});
  agent.submit();
  EXPECT_EQ(agent.after(1s), "");
  agent.draw({"> fix it", "+ Fixed.", "> "});
  EXPECT_EQ(agent.after(0s), "working");
  EXPECT_EQ(agent.after(200ms), "done(Fixed.)");
  EXPECT_EQ(agent.after(1h), "");
}

TEST(MissedTurn, AnEarlierAnswerToTheSameTextDoesNotCountButARecordDoes) {
  TrackedAgent agent(gemini);
  agent.draw({"> fix it", "+ Fixed.", "> "});
  agent.submit();
  agent.session.turn = {
      .events = {{"reply", "Again."}}, .ending = Signal::done, .answered = true, .is_ours = true};
  EXPECT_EQ(agent.after(2999ms), "");
  EXPECT_EQ(agent.after(1ms), "working");
  EXPECT_EQ(agent.after(200ms), "done(Again.)");
}

class LimitDialogs : public testing::Test {
 protected:
  LimitDialogs() {
    agent.start();
    agent.draw_limit_dialog();
    EXPECT_EQ(agent.after(0s), "limit(Usage limit until 3) blocked");
  }

  TrackedAgent agent{titles};
};

TEST_F(LimitDialogs, TheTurnGoesOnIfTheDialogStaysClosed) {
  EXPECT_EQ(agent.after(1h), "");
  agent.draw({"> "});
  agent.after(0s);
  agent.draw_limit_dialog();
  EXPECT_EQ(agent.after(2s), "");
  agent.draw({"> "});
  agent.after(0s);
  EXPECT_EQ(agent.after(1999ms), "");
  EXPECT_EQ(agent.after(1ms), "working");
}

TEST_F(LimitDialogs, TheLimitIsNotReportedTwice) {
  agent.draw({"x HTTP 429", "> "});
  agent.status("done");
  EXPECT_EQ(agent.after(200ms), "idle");
}

TEST_F(LimitDialogs, AnyOtherEndFollowsANewStart) {
  agent.draw({"+ Fixed.", "> "});
  agent.status("done");
  EXPECT_EQ(agent.after(200ms), "working done(Fixed.)");
}

TEST(Silence, AScreenThatChangesIsWorkAndOneThatStopsIsDone) {
  TrackedAgent agent("status = {source = 'quiet', quiet = '2s'}");
  EXPECT_EQ(agent.after(0s), "");
  EXPECT_EQ(agent.after(2s), "idle");

  agent.typing = true;
  agent.draw({"an echo"});
  EXPECT_EQ(agent.after(0s), "");

  agent.submit();
  agent.draw({"output"});
  EXPECT_EQ(agent.after(0s), "working");
  agent.draw({"more output"});
  EXPECT_EQ(agent.after(1s), "");
  EXPECT_EQ(agent.after(1999ms), "");
  agent.box_empty = false;
  EXPECT_EQ(agent.after(1h), "");
  agent.box_empty = true;
  EXPECT_EQ(agent.after(0s), "done");
}

}  // namespace
}  // namespace tabq::agents
