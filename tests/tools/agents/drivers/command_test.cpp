#include "driven_session.hpp"

namespace tabq::agents {
namespace {

std::string run_once(const Command& command, std::string prompt) {
  return DrivenSession("command", {command}).turn(std::move(prompt));
}

TEST(CommandDriver, TheDetailOfDoneIsTheEndOfStandardOutput) {
  EXPECT_EQ(run_once({"sh"}, "echo out; echo warning >&2"), "done: out");
  EXPECT_EQ(run_once({"sh"}, "true"), "done: ");
  const auto ending = run_once({"sh"}, "yes é | head -n 1000000 | tr -d '\\n'; echo end");
  EXPECT_TRUE(ending.starts_with("done: éé") && ending.ends_with("éend"));
  EXPECT_LT(ending.size(), 5000);
}

TEST(CommandDriver, EveryExitStatusButZeroIsAnError) {
  EXPECT_EQ(run_once({"sh"}, "echo why >&2; exit 127"), "error: exit status 127: why");
  EXPECT_EQ(run_once({"sh"}, "exit 137"), "error: exit status 137");
}

TEST(CommandDriver, TheTranscriptHasAllTheOutput) {
  DrivenSession agent("command", {Command{"cat"}});
  const std::string prompt(1 << 20, 'x');
  agent.turn(prompt);
  EXPECT_TRUE(agent.transcript() == prompt + "\n");
}

TEST(CommandDriver, AProgramNeedNotReadItsInput) {
  const std::string prompt(limits::prompt_bytes, 'x');
  EXPECT_EQ(run_once({"true"}, prompt), "done: ");
  EXPECT_EQ(run_once({"sh", "-c", "exec <&-; head -c 1000000 /dev/zero >&2; echo ok"}, prompt), "done: ok");
}

TEST(CommandDriver, AScriptReadsEveryLineFromAnOrdinaryPipe) {
  EXPECT_EQ(
      run_once({"sh", "-c", "test -p /dev/stdin && while read -r x; do printf '<%s>' $x; done"}, "a\nb"),
      "done: <a><b>");
  EXPECT_EQ(
      run_once({"/usr/bin/python3", "-ISc", "import os; print(os.get_blocking(0), os.get_blocking(1))"}, "x"),
      "done: True True");
}

TEST(CommandDriver, AChildThatPrintsForEverDoesNotHoldTheTurn) {
  EXPECT_EQ(run_once({"sh"}, "yes >&2 & echo ok"), "done: ok");
}

TEST(CommandDriver, ALaterTurnIsToldTheOriginalTask) {
  DrivenSession agent("command", {Command{"cat"}});
  EXPECT_EQ(agent.turn("Add a flag"), "done: Add a flag");
  agent.turn("Repair it");
  EXPECT_EQ(agent.turn("Repair it again"), "done: Repair it again\n\nThe original task was:\n\nAdd a flag");
}

TEST(CommandDriver, KnowsItsNameAndWhetherItIsAShell) {
  const auto shell = make_session("command", {Command{"env", "A=1", "/bin/sh", "-e"}})->own_options();
  EXPECT_EQ(shell.agent, "sh");
  EXPECT_TRUE(shell.shell);
  EXPECT_FALSE(make_session("command", {Command{"sh", "agent.sh"}})->own_options().shell);
}

}  // namespace
}  // namespace tabq::agents
