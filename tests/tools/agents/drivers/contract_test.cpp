/// What every driver must do.
#include <csignal>

#include "rows.hpp"
#include "tabq/result.hpp"

namespace tabq::agents {
namespace {

class Driver : public RowTest {
 protected:
  pid_t start_staying(const std::string& prompt) {
    agent.send(prompt);
    agent.await_transcript(".");
    return agent.said_pid();
  }

  std::string received(const std::string& prompt) {
    EXPECT_EQ(DrivenSession(GetParam().driver, spec()).turn(prompt), "done: hello");
    return take_record("prompts");
  }
};

TEST_P(Driver, IsIdleThenWorkingThenDone) {
  agent.serve_until([&] { return !agent.all<StatusReport>().empty(); });
  EXPECT_EQ(agent.all<StatusReport>().at(0).signal, Signal::idle);
  EXPECT_EQ(agent.turn("x"), "done: hello");
  EXPECT_EQ(agent.all<StatusReport>().front().signal, Signal::working);
  EXPECT_EQ(agent.all<StatusReport>().back().signal, Signal::done);
  EXPECT_NE(agent.transcript().find("hello"), std::string::npos);
}

TEST_P(Driver, RunsInTheDirectoryWithTheVariables) {
  setenv("TABQ_ITEM", "inherited", 1);
  EXPECT_EQ(agent.turn("DO PLACE"), "done: /usr /usr 7");
}

TEST_P(Driver, APromptArrivesExactAndOnce) {
  for (const std::string prompt : {"# a\n\n\"b\" \\n é 😀 \u2028 $HOME @c d", "- a"})
    EXPECT_EQ(received(prompt), prompt);
}

TEST_P(Driver, OddBytesArriveAndInvalidOnesAreReplaced) {
  if (lacks(Ability::pipes)) GTEST_SKIP();
  using namespace std::string_literals;
  for (const auto& prompt : {" a\tb\r\nc\0d\x1b[2J\x7f "s, "!a"s, "@a"s, "$a"s})
    EXPECT_EQ(received(prompt), prompt);
  EXPECT_EQ(received("a\xffz"),
            "a\ufffd"
            "z");
}

TEST_P(Driver, APathAtThePromptsStartArrives) {
  if (lacks(Ability::leading_commands)) GTEST_SKIP();
  EXPECT_EQ(received("/usr/bin/x fails"), "/usr/bin/x fails");
}

TEST_P(Driver, TakesTheLargestPrompt) {
  if (lacks(Ability::pipes)) GTEST_SKIP();
  const std::string prompt(limits::prompt_bytes, '#');
  EXPECT_TRUE(received(prompt) == prompt);
}

TEST_P(Driver, AFailureIsAnErrorAndAnotherTurnMayFollow) {
  const auto ending = agent.turn("DO FAIL 400");
  EXPECT_TRUE(ending.starts_with("error: ") && ending.find("broken") != ending.npos) << ending;
  EXPECT_EQ(agent.turn("DO SAY mended"), "done: mended");
}

TEST_P(Driver, AnIncompleteReplyIsNeverDone) {
  if (lacks(Ability::model)) GTEST_SKIP();
  EXPECT_TRUE(agent.turn("DO SAY").starts_with("error: ") && agent.ending.find("empty") != std::string::npos)
      << agent.ending;
  EXPECT_TRUE(agent.turn("DO CUTOFF Half").starts_with("error: the reply was cut off")) << agent.ending;
  EXPECT_TRUE(agent.turn("DO REFUSE No").starts_with("error: ")) << agent.ending;
}

TEST_P(Driver, AFailedRequestIsJudgedByItsStatus) {
  if (lacks(Ability::model)) GTEST_SKIP();
  EXPECT_TRUE(agent.turn("DO FAIL 500").starts_with("transient error: ")) << agent.ending;
  EXPECT_TRUE(agent.turn("DO FAIL 429").starts_with("limit: ")) << agent.ending;
  EXPECT_EQ(agent.turn("DO SAY Fixed the 429 and the 401"), "done: Fixed the 429 and the 401");
  const auto ending = agent.turn("DO FAIL 401");
  EXPECT_TRUE(ending.starts_with("pause: ") && ending.ends_with(", released")) << ending;
}

TEST_P(Driver, AResumedConversationNeedsNoRecap) {
  if (lacks(Ability::resume)) GTEST_SKIP();
  auto resumed = resuming(old_conversation);
  EXPECT_EQ(resumed.turn("Go on"), "done: hello");
  EXPECT_EQ(take_record("prompts"), "Go on");
  EXPECT_EQ(resumed.conversation().id, old_conversation);
}

TEST_P(Driver, AConversationThatCannotBeResumedGetsTheRecap) {
  for (const auto* conversation : {"", "00000000-0000-4000-8000-000000000009"}) {
    auto resumed = resuming(conversation);
    EXPECT_EQ(resumed.turn("Go on"), "done: hello");
    EXPECT_EQ(take_record("prompts"), "The recap.\n\nGo on");
    EXPECT_NE(resumed.transcript().find("cannot be resumed"), std::string::npos);
    EXPECT_EQ(resumed.conversation().id, lacks(Ability::resume) ? "" : new_conversation);
  }
}

TEST_P(Driver, ASignalEndsTheItemAsExited) {
  EXPECT_TRUE(agent.turn("DO DIE").starts_with("exited: ")) << agent.ending;
  if (!lacks(Ability::pipes)) {
    EXPECT_EQ(agent.ending, "exited: killed by SIGKILL");
  }
}

TEST_P(Driver, AProgramThatCannotStartPausesTheTab) {
  if (lacks(Ability::pipes)) GTEST_SKIP();
  auto missing = spec();
  missing.command = {"/nowhere/agent"};
  EXPECT_EQ(DrivenSession(GetParam().driver, missing).turn("x"),
            "pause: The agent cannot work: cannot run /nowhere/agent: No such file or directory., released");
  missing = spec();
  missing.directory = "/nowhere";
  EXPECT_EQ(DrivenSession(GetParam().driver, missing).turn("x"),
            "pause: The agent cannot work: cannot enter /nowhere: No such file or directory., released");
}

TEST_P(Driver, AChildThatKeepsThePipesDoesNotHoldTheTurn) {
  if (lacks(Ability::pipes)) GTEST_SKIP();
  const auto ending = agent.turn("DO CHILD");
  ASSERT_TRUE(ending.starts_with("done: ")) << ending;
  EXPECT_EQ(kill(std::stoi(ending.substr(6)), SIGKILL), 0);
}

TEST_P(Driver, CancellingBeforeTheDeliveryReleasesTheItem) {
  agent.send("x");
  agent.session->cancel();
  EXPECT_EQ(agent.finish(), "released");
}

TEST_P(Driver, CancellingATurnEndsTheProcess) {
  const pid_t pid = start_staying("DO STAY");
  agent.session->cancel();
  EXPECT_EQ(agent.finish(), "interrupted: ");
  EXPECT_EQ(kill(pid, 0), -1);
}

TEST_P(Driver, CancellingEndsAProcessThatDoesNotListen) {
  const pid_t pid = start_staying("DO DEAF");
  agent.session->cancel();
  EXPECT_EQ(agent.finish(), "interrupted: ");
  EXPECT_EQ(kill(pid, 0), -1);
}

TEST_P(Driver, DestroyingTheSessionEndsTheProcess) {
  const pid_t pid = start_staying("DO STAY");
  agent.session.reset();
  EXPECT_EQ(kill(pid, 0), -1);
  EXPECT_EQ(agent.ending, "");
}

INSTANTIATE_TEST_SUITE_P(Each, Driver, testing::ValuesIn(rows()), testing::PrintToStringParamName());

TEST(Drivers, AreGuessedFromTheProgram) {
  for (const Command& command : {Command{"claude"},
                                 {"/opt/bin/claude", "--model", "opus"},
                                 {"npx", "-y", "@anthropic-ai/claude-code@latest"},
                                 {"/usr/bin/env", "X=1", "claude"},
                                 {"timeout", "8h", "claude"}}) {
    EXPECT_EQ(guess_driver(command), "claude") << command[0];
  }
  for (const Command& command : {Command{"sh"}, {"./claude.sh"}, {"echo", "claude"}, {}})
    EXPECT_EQ(guess_driver(command), "command");
}

TEST(Drivers, ATerminalConversationIsNotResumedUnderACommandThatHasLostAFlag) {
  const Command wide{"codex", "-s", "danger-full-access"};
  EXPECT_FALSE(may_resume("terminal", wide, {"codex"}));
  EXPECT_TRUE(may_resume("terminal", {"codex"}, wide));
  EXPECT_TRUE(may_resume("codex", wide, {"codex"}));
}

TEST(Drivers, AnUnknownOneOrAnEmptyCommandIsRefused) {
  EXPECT_THROW(make_session("nosuch", {Command{"sh"}}), Failure);
  for (const auto name : driver_names()) {
    EXPECT_THROW(make_session(name, {}), Failure);
    EXPECT_THROW(make_session(name, {Command{""}}), Failure);
  }
}

}  // namespace
}  // namespace tabq::agents
