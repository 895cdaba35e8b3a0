/// The rules by which a tab follows its owner's agent, for a program that has an agent and owns no tab, such
/// as a worker. Does no I/O. All times are monotonic.
#pragma once

#include <memory>
#include <optional>

#include "tabq/types.hpp"

namespace tabq {

namespace queue {
struct Agent;
}

/// Nobody is at the agent's terminal. So there is no countdown, a draft or picker never stops holding, and a
/// failed turn that was no item's holds nothing.
class AgentTurns {
 public:
  struct Held {
    std::optional<Hold> hold;     ///< Empty if an item may be sent.
    std::optional<Millis> until;  ///< When the hold may end with no other event.
  };

  AgentTurns(const OwnOptions& options, const Timings& timings);
  AgentTurns(const AgentTurns&) = delete;
  AgentTurns& operator=(const AgentTurns&) = delete;
  ~AgentTurns();

  /// Returns the outcome if the item's turn has ended, or `limit` if the last error was really one.
  std::optional<Outcome> report(Signal signal, Source source, Millis now);
  void report(Screen screen, Millis now);

  // The steps of one item, as Tab::next(), Tab::obstacle(), Tab::sent() and Tab::settle().
  void begin(Id item);
  [[nodiscard]] std::optional<Hold> obstacle(Millis now) const;
  void sent(Sent as, Millis now);
  void end();

  [[nodiscard]] Held held(Millis now) const;
  /// Whether the prompt was sent so long ago that its turn should have started.
  [[nodiscard]] bool unconfirmed(Millis now) const;
  [[nodiscard]] bool in_dialog() const;
  /// Whether a source that does not end turns has reported a usage limit in the running one.
  [[nodiscard]] bool met_limit() const;
  /// Has only `current`, `started`, `signal`, `screen` and `timings`.
  [[nodiscard]] Status status() const;

 private:
  std::unique_ptr<queue::Agent> agent_;
  Id item_ = 0;
};

}  // namespace tabq
