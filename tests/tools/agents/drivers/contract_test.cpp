/// What every driver must do. Each gets its own prompts for the same cases.
#include <csignal>

#include "driven_session.hpp"
#include "tabq/result.hpp"

namespace tabq::agents {
namespace {

struct Dialect {
  std::string driver;
  Command command;
  std::string hello;        ///< Replies "hello".
  std::string place;        ///< Replies with its directory, $PWD and $TABQ_ITEM.
  std::string fail;         ///< Fails, saying "broken".
  std::string die;          ///< Gets SIGKILL.
  std::string stay;         ///< Says its pid and a dot, and does not finish.
  std::string stay_deaf;    ///< The same, and it ignores its input and SIGTERM.
  std::string leave_child;  ///< Replies with the pid of a child that keeps its pipes.
};

void PrintTo(const Dialect& dialect, std::ostream* out) { *out << dialect.driver; }

class Driver : public testing::TestWithParam<Dialect> {
 protected:
  static DriverOptions options() { return {GetParam().driver, GetParam().command, "/usr", {"TABQ_ITEM=7"}}; }

  pid_t start_staying(const std::string& prompt) {
    agent.send(prompt);
    agent.await_transcript(".");
    return std::stoi(agent.transcript());
  }

  DrivenSession agent{options()};
};

TEST_P(Driver, IsIdleThenWorkingThenDone) {
  ASSERT_EQ(agent.events.size(), 1);
  EXPECT_EQ(agent.all<StatusReport>().at(0).signal, Signal::idle);
  EXPECT_EQ(agent.turn(GetParam().hello), "done: hello");
  EXPECT_EQ(std::get<StatusReport>(agent.events.front()).signal, Signal::working);
  EXPECT_EQ(std::get<StatusReport>(agent.events.back()).signal, Signal::done);
  EXPECT_TRUE(agent.transcript().starts_with("hello"));
}

TEST_P(Driver, RunsInTheDirectoryWithTheVariables) {
  setenv("TABQ_ITEM", "inherited", 1);
  EXPECT_EQ(agent.turn(GetParam().place), "done: /usr /usr 7");
}

TEST_P(Driver, AFailureIsAnErrorAndAnotherTurnMayFollow) {
  const auto ending = agent.turn(GetParam().fail);
  EXPECT_TRUE(ending.starts_with("error: ") && ending.ends_with("broken")) << ending;
  EXPECT_EQ(agent.turn(GetParam().hello), "done: hello");
}

TEST_P(Driver, ASignalEndsTheItemAsExited) {
  EXPECT_EQ(agent.turn(GetParam().die), "exited: killed by SIGKILL");
}

TEST_P(Driver, AProgramThatCannotStartPausesTheTab) {
  auto missing = options();
  missing.command = {"/nowhere/agent"};
  EXPECT_EQ(DrivenSession(missing).turn("x"),
            "pause: The agent cannot work: cannot run /nowhere/agent: No such file or directory., released");
  missing = options();
  missing.directory = "/nowhere";
  EXPECT_EQ(DrivenSession(missing).turn("x"),
            "pause: The agent cannot work: cannot enter /nowhere: No such file or directory., released");
}

TEST_P(Driver, AChildThatKeepsThePipesDoesNotHoldTheTurn) {
  const auto ending = agent.turn(GetParam().leave_child);
  ASSERT_TRUE(ending.starts_with("done: ")) << ending;
  EXPECT_EQ(kill(std::stoi(ending.substr(6)), SIGKILL), 0);
}

TEST_P(Driver, TakesTheLargestPrompt) {
  std::string prompt = "\n" + GetParam().hello;
  prompt.insert(0, limits::prompt_bytes - prompt.size(), '#');
  EXPECT_EQ(agent.turn(prompt), "done: hello");
}

TEST_P(Driver, CancellingBeforeTheDeliveryReleasesTheItem) {
  agent.send(GetParam().hello);
  agent.session->cancel();
  EXPECT_EQ(agent.ending, "released");
}

TEST_P(Driver, CancellingATurnEndsTheProcess) {
  const pid_t pid = start_staying(GetParam().stay);
  agent.session->cancel();
  EXPECT_EQ(agent.finish(), "interrupted: ");
  EXPECT_EQ(kill(pid, 0), -1);
}

TEST_P(Driver, CancellingEndsAProcessThatDoesNotListen) {
  const pid_t pid = start_staying(GetParam().stay_deaf);
  agent.session->cancel();
  EXPECT_EQ(agent.finish(), "interrupted: ");
  EXPECT_EQ(kill(pid, 0), -1);
}

TEST_P(Driver, DestroyingTheSessionEndsTheProcess) {
  const pid_t pid = start_staying(GetParam().stay);
  agent.session.reset();
  EXPECT_EQ(kill(pid, 0), -1);
  EXPECT_EQ(agent.ending, "");
}

INSTANTIATE_TEST_SUITE_P(
    Each, Driver,
    testing::Values(
        Dialect{.driver = "command",
                .command = {"sh"},
                .hello = "echo hello; exit",
                .place = "echo $(pwd -P) $PWD $TABQ_ITEM",
                .fail = "echo broken >&2; exit 3",
                .die = "kill -9 $$",
                .stay = "echo $$.; exec sleep 100",
                .stay_deaf = "trap '' TERM; echo $$.; exec sleep 100",
                .leave_child = "sleep 100 & echo $!"},
        Dialect{.driver = "claude",
                .command = scripted_claude(),
                .hello = "say('hello')",
                .place = "say(' '.join([os.getcwd(), os.getenv('PWD'), os.getenv('TABQ_ITEM')]))",
                .fail = "api_error('unknown', 400, 'broken')",
                .die = "os.kill(os.getpid(), 9)",
                .stay = "model(text(f'{os.getpid()}.')); hang()",
                .stay_deaf = "import signal; signal.signal(15, signal.SIG_IGN)\n"
                             "model(text(f'{os.getpid()}.')); signal.pause()",
                .leave_child = "say(str(os.spawnlp(os.P_NOWAIT, 'sleep', 'sleep', '100'))); sys.exit()"}),
    testing::PrintToStringParamName());

TEST(Drivers, AreGuessedFromTheProgram) {
  for (const Command& command : {Command{"claude"},
                                 {"/opt/bin/claude", "--model", "opus"},
                                 {"npx", "-y", "@anthropic-ai/claude-code@latest"},
                                 {"/usr/bin/env", "X=1", "claude"},
                                 {"timeout", "8h", "claude"}}) {
    EXPECT_EQ(guess_driver(command), "claude") << command[0];
  }
  for (const Command& command : {Command{"sh"}, {"codex"}, {"./claude.sh"}, {"echo", "claude"}, {}})
    EXPECT_EQ(guess_driver(command), "command");
}

TEST(Drivers, AnUnknownOneOrAnEmptyCommandIsRefused) {
  EXPECT_THROW(make_session({"nosuch", {"sh"}}), Failure);
  for (const auto name : driver_names()) {
    EXPECT_THROW(make_session({std::string(name), {}}), Failure);
    EXPECT_THROW(make_session({std::string(name), {""}}), Failure);
  }
}

}  // namespace
}  // namespace tabq::agents
