/// What only the driver `terminal` does. tests/tools/agents/terminal/driver has its tests through `tabq
/// work`.
#include "driven_session.hpp"

namespace tabq::agents {
namespace {

TEST(TerminalDriver, OpensAConversationByItsProfile) {
  EXPECT_EQ(interactive_command("terminal", {"env", "X=1", "claude", "--model", "m"}, "abc"),
            (Command{"env", "X=1", "claude", "--resume=abc", "--model", "m"}));
  EXPECT_EQ(interactive_command("terminal", {"codex", "-m", "m"}, "abc"),
            (Command{"codex", "resume", "abc", "-c", "tui.resume_cwd=\"current\"", "-m", "m"}));
  // OpenCode would go back to the directory in which the conversation began.
  for (const Command& command : {Command{"opencode"}, {"bash"}, {"claude", "--continue"}, {"./wrapper"}})
    EXPECT_EQ(interactive_command("terminal", command, "abc"), Command{}) << command[0];
  EXPECT_EQ(interactive_command("terminal", {"codex"}, "--yolo"), Command{});
}

}  // namespace
}  // namespace tabq::agents
