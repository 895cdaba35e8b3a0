// The lines that `tabq tail -f` prints of a changing screen.
#include "tools/term/screen/line_stream.hpp"

#include <gtest/gtest.h>

namespace tabq::term {
namespace {

using namespace std::chrono_literals;

TEST(LineStream, ReturnsEachLineOnceThroughRepaintsAndScrolling) {
  Emulator agent({20, 3});
  LineStream stream;
  Instant now = Instant() + 1h;
  const auto after = [&](std::string_view output) {
    agent.feed(output);
    stream.on_output(now);
    return stream.take(agent, now = stream.due(agent));
  };
  EXPECT_EQ(after("a\r\nhalf"), "a\n");
  EXPECT_EQ(after(" done\r\n"), "half done\n");
  EXPECT_EQ(after("\x1b[2J\x1b[Ha\r\nhalf done\r\n"), "");
  EXPECT_EQ(after("y\r\ny\r\ny\r\ny\r\n"), "y\ny\ny\ny\n");
  EXPECT_EQ(after("y\r\nname? "), "y\n");
  EXPECT_EQ(stream.take(agent, stream.due(agent)), "name?\n");
  EXPECT_EQ(stream.due(agent), no_deadline);
}

TEST(LineStream, ReturnsTheCursorsLineAtOnceIfAskedForAll) {
  Emulator screen({20, 3});
  LineStream stream;
  const Instant now = Instant() + 1h;
  screen.feed("a\r\nhalf");
  stream.on_output(now);
  EXPECT_EQ(stream.take(screen, now, true), "a\nhalf\n");
  EXPECT_EQ(stream.take(screen, now, true), "");
}

TEST(LineStream, AFloodIsDueAtOnceSoThatNoLineIsLost) {
  Emulator screen({100, 3});
  LineStream stream;
  const Instant now = Instant() + 1h;
  std::string written, taken;
  for (int number = 0; written.size() < 3 * Scrollback::kept_bytes; ++number) {
    const auto line = std::string(90, 'x') + std::to_string(number);
    written += line + '\n';
    screen.feed(line + "\r\n");
    stream.on_output(now);
    if (stream.due(screen) <= now) taken += stream.take(screen, now);
  }
  EXPECT_TRUE(taken + stream.take(screen, now) == written);
}

}  // namespace
}  // namespace tabq::term
