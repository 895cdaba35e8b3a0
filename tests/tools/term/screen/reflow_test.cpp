// Rewrapping a screen's rows for another width.
#include <gtest/gtest.h>

#include "tools/term/screen/emulator.hpp"

namespace tabq::term {
namespace {

/// Draws `output` at the width `from`, and reflows it to `to`. Returns the rows, each followed by "+" if it
/// continues in the next and otherwise by "|", and then the cursor's row and column.
std::string rewrapped(std::string_view output, int from, int to) {
  Emulator screen({from, 6});
  screen.feed(output);
  const auto [rows, cursor] = reflow(screen.grid().rows(), screen.cursor(), to);
  std::string shown;
  for (const Row& row : rows) {
    row.encode(shown, to);
    shown += row.wrapped ? '+' : '|';
  }
  return shown + std::to_string(cursor.row) + ',' + std::to_string(cursor.column);
}

TEST(Reflow, SplitsLinesAndKeepsTheCursorOnItsCharacter) {
  EXPECT_EQ(rewrapped("abcdefg\r\nhijklm\x1b[D", 10, 4), "abcd+efg|hijk+lm|3,1");
}

TEST(Reflow, JoinsRowsOnlyAboveTheCursorsLine) {
  EXPECT_EQ(rewrapped("abcdef\r\nghijkl", 4, 10), "abcdef|ghij+kl|2,2");
}

TEST(Reflow, KeepsAWideCharacterWhole) { EXPECT_EQ(rewrapped("abc日d", 10, 4), "abc+日d|1,3"); }

TEST(Reflow, GivesACursorAfterAFullRowARowOfItsOwn) { EXPECT_EQ(rewrapped("abcd", 10, 4), "abcd+|1,0"); }

TEST(Reflow, MakesNoRowForTrailingBlanks) { EXPECT_EQ(rewrapped("ab       \r\n", 10, 4), "ab||1,0"); }

}  // namespace
}  // namespace tabq::term
