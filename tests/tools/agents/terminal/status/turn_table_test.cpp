// Properties of the table of transitions. status_tracker_test.cpp has the sequences that it must get right.
#include "tools/agents/terminal/status/turn_table.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

namespace tabq::agents::turn_table {
namespace {

constexpr std::array<unsigned, 3> stages{no_submit | prompt_sent | command_sent | maybe_working,
                                         between_turns | running | ending,
                                         no_dialog | dialog_open | dialog_closed};

/// Calls `visit(state, event, conditions, row)` for every input.
template <class Visit>
void for_each_input(const Visit& visit) {
  for (unsigned state = 1; state <= dialog_closed; state *= 2) {
    for (unsigned event = 1; event <= dialog_hidden; event *= 2) {
      for (unsigned conditions = 0; conditions < more_evidence * 2U; ++conditions) {
        visit(state, event, conditions,
              find_transition(static_cast<State>(state), static_cast<Event>(event), conditions));
      }
    }
  }
}

TEST(TurnTable, NoRowIsHiddenByEarlierOnes) {
  std::set<const Transition*> used;
  for_each_input([&](auto, auto, auto, const Transition* row) { used.insert(row); });
  for (const auto& row : transitions()) EXPECT_TRUE(used.contains(&row)) << &row - transitions().data();
}

TEST(TurnTable, EveryStateHasARowForEverySignal) {
  for_each_input([](unsigned state, unsigned event, auto, const Transition* row) {
    const bool is_signal = (event & (working | done | blocked | error | limit | idle)) != 0;
    ASSERT_TRUE(!is_signal || row != nullptr) << state << ' ' << event;
  });
}

TEST(TurnTable, NoRowLeavesItsStage) {
  for (const auto& row : transitions()) {
    EXPECT_TRUE(
        std::ranges::any_of(stages, [&](unsigned stage) { return ((row.from | row.to) & ~stage) == 0; }));
  }
}

TEST(TurnTable, ARetryIsNotRetriedAgain) {
  const auto retries = [](const Transition* row) {
    return row != nullptr && std::ranges::count(row->actions, retry) > 0;
  };
  for_each_input([&](auto, unsigned event, unsigned conditions, const Transition* row) {
    ASSERT_FALSE(retries(row) && retries(find_transition(row->to, static_cast<Event>(event), conditions)));
  });
}

}  // namespace
}  // namespace tabq::agents::turn_table
