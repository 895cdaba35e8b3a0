// Telling the shell's own OSC 133 marks from those that its commands print.
#include "tools/agents/terminal/status/shell_marks.hpp"

#include <gtest/gtest.h>

#include <initializer_list>

namespace tabq::agents {
namespace {

/// A "y" for each mark that is accepted, and an "n" for each that is not.
std::string accepted(std::initializer_list<std::string_view> marks, std::string key = "k") {
  ShellMarks shell(std::move(key));
  std::string answers;
  for (const auto mark : marks) answers += shell.accept(mark) ? 'y' : 'n';
  return answers;
}

TEST(ShellMarks, MarksWithoutTheKeyCountUntilOneHasIt) {
  EXPECT_EQ(accepted({"B", "D;0;tabq=k.7.1", "B", "C;tabq=other.7.2", "C;tabq=k.7.1"}), "yynny");
  EXPECT_EQ(accepted({"D;0;tabq=k.7.1", "B"}, ""), "yy");
}

TEST(ShellMarks, EarlierMarksThatACommandPrintsAreRejected) {
  EXPECT_EQ(accepted({"C;tabq=k.7.5", "D;0;tabq=k.7.4", "D;0;tabq=k.7.5", "B;tabq=k.7.", "D;0;tabq=k.7.6"}),
            "ynnny");
}

TEST(ShellMarks, ANewShellCountsFromTheStart) {
  EXPECT_EQ(accepted({"D;0;tabq=k.7.5", "D;0;tabq=k.8.1"}), "yy");
}

TEST(ShellMarks, AMalformedOptionIsRejected) {
  EXPECT_EQ(accepted({"B;tabq=k.7", "B;tabq=k.7.1.2", "B;tabq=k.7.x"}), "nnn");
}

TEST(ShellMarks, FollowsCommandsAndPrefilledPrompts) {
  ShellMarks shell("k");
  shell.accept("C;tabq=k.7.1");
  EXPECT_TRUE(shell.in_command());
  shell.accept("D;0;tabq=k.7.2;prefilled");
  EXPECT_FALSE(shell.in_command());
  EXPECT_TRUE(shell.prefilled());
  EXPECT_EQ(shell.commands(), 1);
}

TEST(ShellMarks, TheStatusQueryIsAnsweredUnlessAShellPrintsIt) {
  ShellMarks shell("k");
  term::Emulator screen({}, &shell);
  const std::string query = "\x1b]7501;?\x1b\\";
  EXPECT_EQ(screen.feed(query).replies, query);
  EXPECT_EQ(screen.feed("\x1b]133;C;tabq=k.7.1\a" + query).replies, "");
}

}  // namespace
}  // namespace tabq::agents
