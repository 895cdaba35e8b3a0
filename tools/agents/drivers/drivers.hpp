/// The drivers that `tabq work` can use, and the choice among them.
///
/// A worker makes one session for each item, and so one conversation. Such a session has no screen to guard,
/// so it sends no CheckRequest, ScreenReport or Keys, and needs no on_tab_update():
///
///     worker                      session
///     start(emit)             ->
///                             <-  StatusReport: idle
///     send(item)              ->
///                             <-  StatusReport: working
///                             <-  ConversationReport, TranscriptEntry, QuestionAsked, ToolDenied,
///                                 UsageReport, SignOfLife
///                             <-  one of the three ends below
///
/// - StatusReport with done, error or limit. Its detail is the agent's last words, or what went wrong. The
///   worker may then send() more to the same conversation.
/// - ItemEnded, if the turn ended otherwise, as when a signal killed the program.
/// - PauseRequest and then ItemReleased, if no item can run: the login is refused, or the program cannot
///   start.
///
/// The end of a process is one of these events too, so handle_ready() never returns a SessionExit. After
/// cancel(), keep serving the session: within about a second it reports what the turn used, and ItemEnded.
/// The session reaps the agent's own process, so the worker must not.
///
/// Destroying the session ends the agent's own process. The worker ends what that process has started.
#pragma once

#include <memory>

#include "tools/agents/agent_session.hpp"
#include "tools/agents/agent_spec.hpp"

namespace tabq::agents {

/// The figures that a driver may report. An agent can still leave one out.
struct ReportedUsage {
  bool tokens = false;
  bool cost = false;
};

std::vector<std::string_view> driver_names();
std::string_view guess_driver(const std::vector<std::string>& command);

/// Starts nothing, so own_options() can be read at no cost: it has the agent's name, and whether it is a
/// shell. Throws Code::invalid for an unknown driver, or a command that the driver cannot use.
std::unique_ptr<AgentSession> make_session(std::string_view driver, const AgentSpec& spec);

ReportedUsage reported_usage(std::string_view driver);

/// Whether the session itself reports a busy processor as a SignOfLife, so that the worker must not.
bool watches_processor(std::string_view driver);

/// Whether a conversation that ran under `earlier` may be resumed under `command`, and then has no permission
/// that `command` does not give.
bool may_resume(std::string_view driver, const std::vector<std::string>& earlier,
                const std::vector<std::string>& command);

/// Whether interactive_command() is known to work in another directory than the conversation ran in. `agent`
/// is the OwnOptions::agent.
bool opens_elsewhere(std::string_view driver, std::string_view agent);

/// The command that opens `conversation` for a person in a terminal, from the `command` that a worker ran.
/// Empty if the driver knows of none.
std::vector<std::string> interactive_command(std::string_view driver, const std::vector<std::string>& command,
                                             const std::string& conversation);

}  // namespace tabq::agents
