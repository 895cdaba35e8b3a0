// What a shell's marks and its input prove about its line editor.
#include "tools/agents/terminal/line_editor_tracker.hpp"

#include <gtest/gtest.h>

#include "tools/term/screen/emulator.hpp"

namespace tabq::agents {
namespace {

using namespace std::chrono_literals;

class LineEditorTrackerTest : public testing::Test {
 protected:
  /// The shell prints an OSC 133 mark: B ends a prompt, C starts a command and D ends one.
  void mark(const std::string& kind) { screen.feed("\x1b]133;" + kind + ";tabq=key.1.\a"); }
  void run_command() { mark("C"), mark("D;0"), mark("B"); }

  ShellMarks marks{"key"};
  term::Emulator screen{{80, 24}, &marks};
  LineEditorTracker editor{marks};
  Instant now{1h};
};

TEST_F(LineEditorTrackerTest, TheLineIsEmptyAtTheFirstPromptUntilThereIsInput) {
  EXPECT_FALSE(editor.known_empty(0));
  mark("B");
  EXPECT_TRUE(editor.known_empty(0));
  EXPECT_FALSE(editor.known_empty(1));
}

TEST_F(LineEditorTrackerTest, TheLineIsEmptyOnceTheLastEnterHasRunItsCommand) {
  mark("B");
  editor.on_enter(3);
  EXPECT_FALSE(editor.known_empty(3));  // The shell may be asking for a continuation line.
  mark("C");
  EXPECT_FALSE(editor.known_empty(3));
  mark("D;0");
  EXPECT_TRUE(editor.known_empty(3));
  EXPECT_FALSE(editor.known_empty(4));
}

TEST_F(LineEditorTrackerTest, ASecondEnterBeforeAnyMarkProvesNothing) {
  mark("B");
  editor.on_enter(3);
  editor.on_enter(6);
  run_command();
  EXPECT_FALSE(editor.known_empty(6));
}

TEST_F(LineEditorTrackerTest, AnEnterDuringACommandProvesNothing) {
  mark("B");
  editor.on_enter(3);
  mark("C");
  editor.on_enter(6);
  mark("D;0");
  run_command();
  EXPECT_FALSE(editor.known_empty(6));
}

TEST_F(LineEditorTrackerTest, APrefilledLineIsNotEmpty) {
  mark("B");
  editor.on_enter(3);
  mark("C");
  mark("D;0;prefilled");
  EXPECT_FALSE(editor.known_empty(3));
}

TEST_F(LineEditorTrackerTest, ReadingInsideACommandIsBlockedAfterAWaitAndThenWorkingAgain) {
  mark("C");
  EXPECT_EQ(editor.advance(true, now), std::nullopt);
  EXPECT_EQ(editor.deadline(), now + LineEditorTracker::mark_time);
  EXPECT_EQ(editor.advance(true, editor.deadline()), Signal::blocked);
  EXPECT_EQ(editor.deadline(), no_deadline);
  EXPECT_EQ(editor.advance(true, now + 1h), std::nullopt);
  EXPECT_EQ(editor.advance(false, now + 1h), Signal::working);
}

TEST_F(LineEditorTrackerTest, AMarkThatEndsTheCommandLeavesNothingToReport) {
  mark("C");
  EXPECT_EQ(editor.advance(true, now), std::nullopt);
  mark("D;0");
  EXPECT_EQ(editor.advance(true, now + 1h), std::nullopt);

  mark("C");
  EXPECT_EQ(editor.advance(true, now + 1h), std::nullopt);
  EXPECT_EQ(editor.advance(true, now + 2h), Signal::blocked);
  mark("D;0");
  EXPECT_EQ(editor.advance(true, now + 2h), std::nullopt);
}

}  // namespace
}  // namespace tabq::agents
