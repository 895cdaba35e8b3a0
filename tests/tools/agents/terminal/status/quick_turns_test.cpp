#include "tools/agents/terminal/status/quick_turns.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace tabq::agents {
namespace {

using namespace std::chrono_literals;

class QuickTurnsTest : public testing::Test {
 protected:
  using Signals = std::vector<Signal>;
  using enum Signal;

  static Signals signals(const std::vector<StatusReport>& reports) {
    Signals found(reports.size());
    std::ranges::transform(reports, found.begin(), &StatusReport::signal);
    return found;
  }
  Signals hear(Signal signal) { return signals(turns.hear({signal}, now)); }
  Signals after(Millis time, bool started) { return signals(turns.advance(started, now += time)); }

  QuickTurns turns{true};
  Instant now{1h};
};

TEST_F(QuickTurnsTest, DoneAloneIsOneTurnAndOnlyAfterASubmit) {
  EXPECT_EQ(hear(done), Signals{done});
  turns.submitted(false);
  EXPECT_EQ(hear(done), (Signals{working, done}));
  EXPECT_EQ(hear(done), Signals{done});
}

TEST_F(QuickTurnsTest, SilenceEndsOnlyATurnThatTheHookConfirmed) {
  hear(done);
  turns.submitted(false);
  EXPECT_EQ(after(1h, false), Signals{});
  EXPECT_EQ(after(1h, true), Signals{});
  EXPECT_EQ(after(QuickTurns::silence_time, true), Signals{done});

  turns.submitted(false);
  EXPECT_EQ(after(1ms, true), Signals{});
  EXPECT_EQ(hear(working), Signals{working});
  EXPECT_EQ(after(1h, true), Signals{});
}

TEST_F(QuickTurnsTest, AFlickerStartsNoTurnForAnUnknownCommandButLongWorkDoes) {
  turns.submitted(true);
  EXPECT_EQ(hear(working), Signals{});
  EXPECT_EQ(hear(done), Signals{done});

  turns.submitted(true);
  EXPECT_EQ(hear(working), Signals{});
  EXPECT_EQ(after(QuickTurns::flicker_time, false), Signals{working});
}

}  // namespace
}  // namespace tabq::agents
