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
  /// The error is a 5xx, an overload or a lost connection, so a later turn may work.
  bool transient = false;
  /// With Signal::limit: when it lifts, if the protocol says. Otherwise the worker looks for a time in the
  /// detail.
  std::optional<Time> resets_at;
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

/// A part of the conversation, for the item's transcript. Untrusted text.
struct TranscriptEntry {
  enum class Kind : std::uint8_t {
    reply,
    tool_call,
    tool_result,
    output,  ///< Raw bytes that the program printed, cut anywhere.
    notice,  ///< From the agent or tabq, such as that a request is being retried.
    prompt,
    check,  ///< A check's command and output.
  };
  Kind kind;
  std::string text;
};

/// What the agent has used since its last UsageReport. A figure that it does not report is empty, and
/// never 0. Input tokens include those read from a cache, and output tokens those of reasoning.
struct UsageReport {
  std::optional<std::uint64_t> input_tokens;
  std::optional<std::uint64_t> output_tokens;
  std::optional<double> cost_usd;
};

/// What the agent has said about its conversation. An empty field keeps its last value. Untrusted text.
struct ConversationReport {
  std::string id;  ///< As Resume::conversation takes it.
  std::string model;
};

/// The agent waits for a permission or an answer. See AgentSession::answer(). A request with several
/// questions is sent as one of these for each.
struct QuestionAsked {
  std::string request;  ///< Identifies it within the session.
  QuestionKind kind = QuestionKind::permission;
  /// All that a person needs in order to decide, such as "Bash: rm -rf build". A command is never cut, and a
  /// file is named. Untrusted, as are the choices.
  std::string text;
  std::vector<std::string> choices;
};

/// The agent no longer waits for the answer. The end of a turn withdraws every question by itself.
struct QuestionWithdrawn {
  std::string request;
};

/// The agent was refused a tool, by its own settings or by an answer. Sent before the turn ends.
struct ToolDenied {
  std::string tool;  ///< One line, such as "Bash: rm -rf build". Untrusted.
};

/// The agent printed something for which there is no other event.
struct SignOfLife {};

/// A Keys event means that the user typed into the agent.
using SessionEvent =
    std::variant<StatusReport, ScreenReport, Keys, CheckRequest, ItemReleased, ItemEnded, DeliveryFinished,
                 PauseRequest, SuspendRequest, TranscriptEntry, UsageReport, ConversationReport,
                 QuestionAsked, QuestionWithdrawn, ToolDenied, SignOfLife>;
using EventHandler = std::function<void(SessionEvent)>;

}  // namespace tabq::agents
