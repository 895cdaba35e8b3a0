/// The turn rule, and what each report does to the agent's state. All of it is pure.
#pragma once

#include <optional>

#include "shm/queue/layout.hpp"

namespace tabq::queue {

/// What the rule needs to know besides the agent's state.
struct Facts {
  Timings timings;
  bool stopped = false;
  bool disk_failed = false;
  bool paused = false;
  bool editing = false;
  bool question = false;            ///< The agent asked one, and hold_on_question is set.
  bool needs_runner = false;        ///< The next item has a command that the owner would not run.
  bool dependents = false;          ///< Items wait for others.
  bool follows = false;             ///< What goes next is a later step of an item, which has no countdown.
  bool eligible = false;            ///< An item could go.
  bool urgent = false;              ///< One passes the pause and the countdown.
  std::optional<Millis> due_in;     ///< Until the next scheduled item.
  std::optional<i64> countdown_ms;  ///< When the running countdown started.
};

struct Verdict {
  std::optional<Hold> hold;
  std::optional<i64> until_ms;  ///< When time alone may change it.
  bool counting = false;        ///< An item is eligible, and nothing but the countdown holds it.
};

Verdict judge(const Agent& agent, const Facts& facts, i64 now_ms);

/// The hold from the agent or the screen that forbids typing, whatever the queue's state.
std::optional<Hold> obstacle(const Agent& agent, const Timings& timings, i64 now_ms);

/// Whether the current item's turn was seen to start.
inline bool has_started(const Agent& agent) {
  return agent.phase == Phase::started || agent.phase == Phase::checking;
}

/// Whether the agent would execute a sentence that is typed into it.
inline bool is_shell(const Agent& agent) {
  return agent.shell != 0 || agent.authority == static_cast<u8>(Source::osc133);
}

/// Whether a prompt was sent so long ago that its turn should have started.
bool unconfirmed(const Agent& agent, const Timings& timings, i64 now_ms);

/// What a signal means for the items.
struct Effect {
  std::optional<Outcome> item;  ///< The active item's turn ended so.
  bool user_ok = false;         ///< A turn that was not the item's ended well.
  bool limit = false;           ///< An error just before was really a limit.
};

/// Whether the last paragraph of an agent's reply asks something.
bool ends_with_question(std::string_view words);

Effect hear(Agent& agent, Signal signal, Source source, i64 now_ms);
void see(Agent& agent, Screen screen, i64 now_ms);
void feel(Agent& agent, Keys keys, i64 now_ms);

}  // namespace tabq::queue
