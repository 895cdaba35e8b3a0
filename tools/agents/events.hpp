/// The events that an AgentSession sends to the runner. The runner applies them to the tab in order.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "tabq/types.hpp"

namespace tabq::agents {

/// The agent's status changed. These reports start and end turns: see Tab::report().
struct StatusReport {
  Signal signal;
  Report report;
};

/// The agent's input area changed. A session with no input area never sends this.
struct ScreenReport {
  Screen screen;
  std::string note;  ///< A few words on why the screen is `unknown`.
  bool operator==(const ScreenReport&) const = default;
};

/// Asks whether a hold forbids giving the item to the agent now. See AgentSession::on_check_result().
struct CheckRequest {
  Id id;
  std::optional<Sent> mark_sent;  ///< If set, and there is no hold, the item is also marked as sent.
};

/// The agent got none of the item, so it is queued again.
struct ItemReleased {
  Id id;
};

/// The session itself has decided the item's outcome, as when its text cannot be delivered.
struct ItemEnded {
  Id id;
  Outcome outcome;
  std::string detail;
};

/// The session can take another send(). The next item still waits for the current turn to end.
struct DeliveryFinished {};

/// Pauses the tab, with a reason for the user.
struct PauseRequest {
  std::string notice;
};

/// Calls `suspend`, which suspends this process, while the runner is outside the tab's lock: otherwise every
/// other client would block. This is the only event for which the EventHandler blocks.
struct SuspendRequest {
  std::function<void()> suspend;
};

/// A Keys event means that the user typed into the agent.
using SessionEvent = std::variant<StatusReport, ScreenReport, Keys, CheckRequest, ItemReleased, ItemEnded,
                                  DeliveryFinished, PauseRequest, SuspendRequest>;
using EventHandler = std::function<void(SessionEvent)>;

}  // namespace tabq::agents
