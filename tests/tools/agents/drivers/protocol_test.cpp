/// What every driver that speaks lines of JSON must do.
#include <dlfcn.h>

#include <csignal>

#include "rows.hpp"
#include "support/clock.hpp"

namespace tabq::agents {
namespace {

using namespace std::chrono_literals;

class Protocol : public RowTest {
 protected:
  /// Runs a turn, and checks by how much it raised this process's peak memory.
  std::string turn_within(std::size_t megabytes, const std::string& prompt) {
    DrivenSession unrecorded(GetParam().driver, spec("FAKE_DIR="));
    std::ofstream("/proc/self/clear_refs") << "5";
    const auto before = peak_kilobytes();
    auto ending = unrecorded.turn(prompt);
    const auto used = (peak_kilobytes() - before) / 1024;
    RecordProperty("megabytes", static_cast<int>(used));
    // A sanitizer keeps freed memory.
    if (dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") == nullptr) {
      EXPECT_LT(used, megabytes);
    }
    return ending;
  }

  /// Lets the session see what is due now, and then lets time pass.
  static void wait_out(DrivenSession& session, Millis time) {
    for (int pass = 0; pass < 2; ++pass) {
      Poller poller;
      session.session->prepare_wait(poller);
    }
    test::driven_clock.advance(time);
  }

 private:
  static std::size_t peak_kilobytes() {
    std::ifstream status("/proc/self/status");
    std::size_t size = 0;
    for (std::string word; status >> word && word != "VmHWM:";) {
    }
    status >> size;
    return size;
  }
};

TEST_P(Protocol, ReportsTheConversationAndTheModelBeforeTheTurnEnds) {
  agent.send("DO STAY");
  agent.await_transcript(".");
  EXPECT_EQ(agent.conversation().id, new_conversation);
  agent.session->cancel();
  agent.finish();
  EXPECT_TRUE(agent.conversation().model.ends_with("fake-model")) << agent.conversation().model;
}

TEST_P(Protocol, ASecondTurnGoesToTheSameProcess) {
  agent.turn("one");
  EXPECT_EQ(agent.turn("two"), "done: hello");
  EXPECT_EQ(take_record("prompts"), "onetwo");
  EXPECT_EQ(agent.turn("DO SAY"), "error: the model's reply was empty");
}

TEST_P(Protocol, UsageIsWhatEachTurnAdded) {
  const std::string each = reported_usage(GetParam().driver).cost ? "100 5 0.25" : "100 5 none";
  for (int turn = 0; turn < 2; ++turn) {
    agent.turn("x");
    EXPECT_EQ(agent.usage(), each);
  }
  auto resumed = resuming(old_conversation);
  resumed.turn("x");
  EXPECT_EQ(resumed.usage(), each);
}

TEST_P(Protocol, UsageThatIsNotReportedIsNotZero) {
  EXPECT_EQ(agent.turn("DO NOUSAGE hello"), "done: hello");
  EXPECT_EQ(agent.usage(), "none none none");
}

TEST_P(Protocol, ALimitSaysWhenItLifts) {
  if (lacks(Ability::reset_time)) GTEST_SKIP();
  agent.turn("DO FAIL 429");
  EXPECT_EQ(agent.all<StatusReport>().back().resets_at, Time(1'900'000'000s));
}

TEST_P(Protocol, APermissionIsAllowedOnceAndOnlyByAnAnswer) {
  if (lacks(Ability::permissions)) GTEST_SKIP();
  const std::string command = "rm " + std::string(20'000, 'x') + " -rf";
  agent.send("DO PERMISSION " + command);
  const auto first = agent.await_question();
  EXPECT_EQ(first.kind, QuestionKind::permission);
  EXPECT_NE(first.text.find(command), std::string::npos);
  agent.session->answer("another", {Reply::deny});
  agent.session->answer(first.request, {Reply::allow});
  EXPECT_EQ(agent.finish(), "done: allowed");
  EXPECT_TRUE(agent.denials().empty());

  agent.send("DO PERMISSION rm y");
  const auto second = agent.await_question();
  agent.session->answer(first.request, {Reply::allow});
  agent.session->answer(second.request, {Reply::deny});
  agent.session->answer(second.request, {Reply::allow});
  EXPECT_EQ(agent.finish(), "done: denied");
  ASSERT_EQ(agent.denials().size(), 1);
  EXPECT_NE(agent.denials()[0].find("rm y"), std::string::npos);
}

TEST_P(Protocol, WordsForAPermissionDenyItAndReachTheAgent) {
  if (lacks(Ability::permissions)) GTEST_SKIP();
  agent.send("DO PERMISSION rm x");
  agent.session->answer(agent.await_question().request, {Reply::text, "Use the bin"});
  EXPECT_TRUE(agent.finish().starts_with("done: ")) << agent.ending;
  EXPECT_TRUE(agent.transcript().find("allowed") == std::string::npos) << agent.transcript();
  EXPECT_EQ(agent.denials().size(), 1);
  EXPECT_NE(take_record("input").find("Use the bin"), std::string::npos);
}

TEST_P(Protocol, AQuestionHasItsChoicesAndTakesWordsOrADenial) {
  if (lacks(Ability::questions)) GTEST_SKIP();
  agent.send("DO QUESTION Which colour?");
  const auto question = agent.await_question();
  EXPECT_EQ(question.kind, QuestionKind::text);
  EXPECT_NE(question.text.find("Which colour?"), std::string::npos);
  EXPECT_EQ(question.choices, (std::vector<std::string>{"Red", "Blue"}));
  agent.session->answer(question.request, {Reply::text, "Blue"});
  EXPECT_EQ(agent.finish(), "done: Blue");
  EXPECT_TRUE(agent.denials().empty());

  agent.send("DO QUESTION Which colour?");
  agent.session->answer(agent.await_question().request, {Reply::deny});
  EXPECT_EQ(agent.finish(), "done: denied");
  EXPECT_EQ(agent.denials().size(), 1);
}

TEST_P(Protocol, AWithdrawnQuestionTakesNoAnswer) {
  if (lacks(Ability::withdrawals)) GTEST_SKIP();
  agent.send("DO WITHDRAW rm x");
  agent.serve_until([&] { return !agent.all<QuestionWithdrawn>().empty(); });
  const auto request = agent.await_question().request;
  EXPECT_EQ(agent.all<QuestionWithdrawn>()[0].request, request);
  agent.session->answer(request, {Reply::text, "Too late"});
  agent.session->cancel();
  EXPECT_EQ(agent.finish(), "interrupted: ");
  EXPECT_TRUE(agent.denials().empty());
  EXPECT_EQ(take_record("input").find("Too late"), std::string::npos);
}

TEST_P(Protocol, ADenialByTheAgentsOwnSettingsIsReported) {
  if (lacks(Ability::own_denials)) GTEST_SKIP();
  EXPECT_EQ(agent.turn("DO DENIED rm x"), "done: hello");
  ASSERT_EQ(agent.denials().size(), 1);
  EXPECT_NE(agent.denials()[0].find("rm x"), std::string::npos);
}

TEST_P(Protocol, UnknownMessagesAndFieldsAreIgnored) {
  EXPECT_EQ(agent.turn("DO UNKNOWN"), "done: hello");
  EXPECT_EQ(agent.turn("DO DEEP"), "done: hello");
}

TEST_P(Protocol, AnUnknownRequestGetsAnError) {
  if (lacks(Ability::requests)) GTEST_SKIP();
  EXPECT_EQ(agent.turn("DO REQUEST"), "done: hello");
}

TEST_P(Protocol, AnUnknownVersionPausesTheTab) {
  if (lacks(Ability::versions)) GTEST_SKIP();
  const auto ending = DrivenSession(GetParam().driver, spec("FAKE_START=version")).turn("x");
  EXPECT_TRUE(ending.starts_with("pause: ") && ending.ends_with(", released")) << ending;
  EXPECT_EQ(take_record("prompts"), "");
}

TEST_P(Protocol, FieldsOfAWrongTypeDoNoHarm) {
  agent.turn("DO MISTYPE");
  EXPECT_EQ(agent.ends, 1);
}

TEST_P(Protocol, NoiseIsSurvivedAndOnlyItsStartIsKept) {
  EXPECT_EQ(agent.turn("DO NOISE"), "done: cut \ufffd");
  EXPECT_LT(agent.events.size(), 40);
}

TEST_P(Protocol, ALineOfManyMegabytesIsRead) {
  const auto ending = agent.turn("DO LONG 3");
  EXPECT_TRUE(ending.starts_with("done: xxx") && ending.ends_with("x end")) << ending.substr(0, 200);
  EXPECT_LT(ending.size(), 5000);
}

TEST_P(Protocol, AnOversizedMessageFailsTheTurnInBoundedMemory) {
  for (const auto* prompt : {R"(DO ENDLESS {"novel": ")", "DO TREE"}) {
    const auto ending = turn_within(80, prompt);
    EXPECT_TRUE(ending.starts_with("error: ") && ending.find("too large") != ending.npos) << ending;
  }
}

TEST_P(Protocol, OversizedNoiseIsSkippedInBoundedMemory) {
  EXPECT_EQ(turn_within(80, "DO ENDLESS"), "done: hello");
}

TEST_P(Protocol, AFloodOfRequestsWithNoReaderEndsInBoundedMemory) {
  if (lacks(Ability::requests)) GTEST_SKIP();
  const auto ending = turn_within(80, "DO FLOOD");
  EXPECT_TRUE(ending.starts_with("exited: ") && ending.ends_with("stopped reading its input")) << ending;
}

TEST_P(Protocol, AProcessThatStopsReadingEndsTheItem) {
  EXPECT_EQ(agent.turn("DO CLOSE"), "done: hello");
  agent.send("x");
  wait_out(agent, 1min);
  EXPECT_TRUE(agent.finish().ends_with("stopped reading its input")) << agent.ending;
}

TEST_P(Protocol, AnExitAtTheStartPausesTheTab) {
  const auto ending = DrivenSession(GetParam().driver, spec("FAKE_START=exit")).turn("x");
  EXPECT_TRUE(ending.starts_with("pause: ") && ending.find("error: unknown option") != ending.npos) << ending;
}

TEST_P(Protocol, AHandshakeThatNeverEndsPausesTheTab) {
  DrivenSession mute(GetParam().driver, spec("FAKE_START=hang"));
  mute.send("x");
  wait_out(mute, 5min);
  EXPECT_NE(mute.finish().find("did not answer within 5 minutes"), std::string::npos) << mute.ending;
  EXPECT_TRUE(mute.ending.ends_with(", released"));
}

TEST_P(Protocol, AnExitInATurnEndsTheItemWithItsLastWords) {
  EXPECT_EQ(agent.turn("DO EXIT out of memory"), "exited: exit status 1: out of memory");
  EXPECT_TRUE(agent.turn("x").ends_with("between two turns: exit status 1: out of memory")) << agent.ending;
}

TEST_P(Protocol, CancellingDuringTheHandshakeEndsTheProcess) {
  DrivenSession mute(GetParam().driver, spec("FAKE_START=hang"));
  mute.send("x");
  mute.await_transcript(".");
  const pid_t pid = mute.said_pid();
  mute.session->cancel();
  EXPECT_EQ(mute.finish(), "interrupted: ");
  EXPECT_EQ(kill(pid, 0), -1);
}

TEST_P(Protocol, CancellingAtAQuestionAllowsNothing) {
  if (lacks(Ability::permissions)) GTEST_SKIP();
  agent.send("DO PERMISSION rm x");
  const auto question = agent.await_question();
  agent.session->cancel();
  agent.session->answer(question.request, {Reply::allow});
  EXPECT_EQ(agent.finish(), "interrupted: ");
  EXPECT_EQ(take_record("output").find("\"allowed\""), std::string::npos);
}

TEST_P(Protocol, ACancelledTurnReportsWhatItUsed) {
  agent.send("DO STAY");
  agent.await_transcript(".");
  agent.session->cancel();
  EXPECT_EQ(agent.finish(), "interrupted: ");
  EXPECT_TRUE(agent.usage().starts_with("100 5 ")) << agent.usage();
}

INSTANTIATE_TEST_SUITE_P(Each, Protocol, testing::ValuesIn(rows_with(Ability::json)),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace tabq::agents
