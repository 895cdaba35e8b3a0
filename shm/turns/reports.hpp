/// What each report does to the Agent state: a signal from the agent, its screen, or the user's keys.
/// These functions are pure. reports.cpp has the table of how a turn ends.
#pragma once

#include "shm/types/turn_state.hpp"

namespace tabq::queue {

/// What the caller must do to the tab's items after a signal.
struct Effect {
  std::optional<Outcome> item;  ///< If set, the active item's turn has ended with this outcome.
  bool user_ok = false;         ///< A turn that did not come from the queue has ended ok.
  bool limit = false;           ///< The error that was reported just before was really a usage limit.
};

/// The state of an agent that has just started, with no owner or times yet.
Agent new_agent(const OwnOptions& options);

Effect on_signal(Agent& agent, Signal signal, Source source, i64 now_ms);
void on_screen(Agent& agent, Screen screen, i64 now_ms);
void on_keys(Agent& agent, Keys keys, i64 now_ms);
/// The current item is about to be submitted.
void on_sent(Agent& agent, Sent as, i64 now_ms);

}  // namespace tabq::queue
