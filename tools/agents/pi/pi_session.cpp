/// No one message of pi's ends the work on a prompt. agent_end also comes between retries and before a
/// compaction, an extension can start another run after agent_settled, and a prompt that an extension takes
/// may start none. So the turn ends once pi has taken the prompt, no run is open, and get_state agrees. The
/// model's last message then decides how.
#include "pi_session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>

#include "pi_command.hpp"
#include "pi_dialog.hpp"
#include "pi_messages.hpp"
#include "pi_trust.hpp"
#include "tools/agents/protocol/protocol_session.hpp"

namespace tabq::agents {
namespace {

using Entry = TranscriptEntry::Kind;

/// An extension's command returns without waiting for the run that it starts.
constexpr Millis extension_run_grace{1000};
/// Between two looks at a pi that is busy outside a run.
constexpr Millis busy_interval{200};
constexpr std::size_t max_remembered = 1000;
constexpr std::size_t id_bytes = 200;

/// All that these events say comes in others too.
constexpr std::array repeating_events{"agent_end",      "turn_end",     "message_start",
                                      "message_update", "queue_update", "tool_execution_update"};

/// As `--model` takes it.
std::string model_name(const Json& holder, std::string_view key) {
  const auto provider = text_member(holder, "provider");
  const auto model = text_member(holder, key);
  return provider.empty() || model.empty() ? std::string(model) : fmt::format("{}/{}", provider, model);
}

class PiSession final : public ProtocolSession {
 public:
  explicit PiSession(const AgentSpec& given)
      : ProtocolSession(given, "pi", "pi"), fresh_command_(pi_rpc_command(given.command)) {
    auto trust = pi_project_trust(given);
    trust_notice_ = std::move(trust.notice);
    if (!trust.flag.empty()) fresh_command_ = with_pi_flags(fresh_command_, {trust.flag});
    const auto& conversation = conversation_to_resume();
    spec().command =
        conversation.empty() ? fresh_command_ : pi_resuming_command(fresh_command_, conversation);
  }

 private:
  struct ToolCall {
    std::string id;
    std::string tool;
    std::string description;
  };

  /// pi does not say when a dialog closes by itself.
  struct OpenDialog {
    std::optional<Instant> closes_at;
    bool during_call = false;
  };

  struct TurnState {
    std::optional<std::string> prompt;  ///< Until pi shows what the model gets.
    bool accepted = false;
    std::optional<TurnVerdict> verdict;
    std::string extension_words;  ///< Its last notice or error.
    std::optional<Instant> look_at;
    std::string look_id;  ///< Of the get_state whose answer can end the turn.
    std::optional<ToolCall> newest_call;
    std::map<std::string, std::string> calls;  ///< The start of each unfinished call's description, by id.
    std::map<std::string, OpenDialog> dialogs;
  };

  void on_launched() override {
    running_ = false;
    turn_ = {};
    notice(std::exchange(trust_notice_, {}));
    // The protocol has no version. This command came just after agent_settled, and changes nothing.
    post({{"type", "get_available_thinking_levels"}});
  }

  void send_prompt(std::string prompt) override {
    // An extension may have started a run of its own, during which pi refuses a plain prompt.
    post({{"type", "prompt"}, {"message", prompt}, {"streamingBehavior", "followUp"}});
    auto dialogs = std::move(turn_.dialogs);
    turn_ = {.prompt = std::move(prompt), .dialogs = std::move(dialogs)};
  }

  bool interrupt() override {
    if (is_ready()) post({{"type", "abort"}});
    return is_ready();
  }

  bool can_skip(std::string_view head) override {
    return std::ranges::any_of(repeating_events, [&](const char* type) {
      return head.starts_with(fmt::format(R"({{"type":"{}")", type));
    });
  }

  void on_ended(const ProcessExit& exit, const std::string& how) override {
    if (!is_ready() && exit.code == 0 && !turn_.dialogs.empty()) {
      finish({TurnVerdict::Kind::unusable,
              "an extension shows a dialog as pi starts, before pi's RPC mode can take an answer"});
    } else if (!is_ready() && exit.code && !conversation_to_resume().empty()) {
      resume_failed(how);
      relaunch(fresh_command_);
    } else if (is_ready() && exit.code == 0 && turn_.accepted && !running_ && turn_.verdict) {
      finish_turn();  // An extension has shut pi down after the run.
    }
  }

  Instant on_timer() override {
    const Instant now = Instant::clock::now();
    if (turn_.look_at && now >= *turn_.look_at) look();
    withdraw_dialogs([&](const OpenDialog& dialog) { return dialog.closes_at && now >= *dialog.closes_at; });
    Instant next = turn_.look_at.value_or(no_deadline);
    for (const auto& [id, dialog] : turn_.dialogs) next = std::min(next, dialog.closes_at.value_or(next));
    return next;
  }

  void on_message(const Json& message) override {
    const auto type = text_member(message, "type");
    if (type == "response") return on_response(message);
    if (type == "extension_ui_request") return on_ui_request(message);
    if (type == "message_update" || type == "tool_execution_update") return progress(SignOfLife{});
    if (type == "message_end") return on_message_end(member(message, "message"));
    if (type == "tool_execution_start") return on_call_start(message);
    if (type == "tool_execution_end") return on_call_end(message);
    if (type == "turn_end") return withdraw_dialogs([](const OpenDialog& open) { return open.during_call; });
    if (type == "agent_start") return on_run_start();
    if (type == "agent_settled") return on_settled(message);
    if (type == "entry_appended") return count_usage(member(message, "entry"));
    if (type == "compaction_end") return on_compaction_end(message);
    if (type == "auto_retry_start") {
      notice(fmt::format("retry {} of {}, after {}", count_member(message, "attempt"),
                         count_member(message, "maxAttempts"), text_member(message, "errorMessage")));
    } else if (type == "extension_error") {
      on_extension_words(fmt::format("the extension {} failed: {}", text_member(message, "extensionPath"),
                                     text_member(message, "error")));
    }
  }

  void on_response(const Json& response) {
    const auto command = text_member(response, "command");
    const bool success = member(response, "success") == true;
    if (command == "get_available_thinking_levels" && !is_ready()) {
      if (success) return post({{"type", "get_state"}});
      finish({TurnVerdict::Kind::unusable,
              "this pi is too old for the driver pi, which needs version 1.1 or "
              "later of @earendil-works/pi-coding-agent"});
    } else if (command == "abort") {
      if (cancelling()) finish_turn();
    } else if (command == "steer") {
      if (!success) notice(fmt::format("pi did not take the answer: {}", text_member(response, "error")));
    } else if (command == "prompt" || command == "get_state") {
      if (!success) return on_refusal(text_member(response, "error"));
      command == "prompt" ? on_accepted(member(response, "data")) : on_state(response);
    }
  }

  void on_refusal(std::string_view error) {
    auto verdict = judge_failure(0, fmt::format("pi refused: {}", error));
    if (!is_ready()) verdict.kind = TurnVerdict::Kind::unusable;
    turn_.verdict = std::move(verdict);
    finish_turn();
  }

  void on_accepted(const Json& data) {
    turn_.accepted = true;
    const auto disposition = text_member(data, "disposition");
    if (disposition == "started" || disposition == "queued") {
      running_ = true;
      turn_.verdict.reset();  // It can only be that of an extension's earlier run.
    } else if (!running_) {
      turn_.look_at = Instant::clock::now() + extension_run_grace;
    }
  }

  void on_run_start() {
    running_ = true;
    turn_.look_at.reset();
    turn_.look_id.clear();
  }

  void on_settled(const Json& event) {
    running_ = false;
    if (member(event, "aborted") == true)
      turn_.verdict = {TurnVerdict::Kind::error, "an extension aborted the turn"};
    if (turn_.accepted) look();
  }

  void look() {
    turn_.look_at.reset();
    turn_.look_id = std::to_string(++looks_);
    post({{"type", "get_state"}, {"id", turn_.look_id}});
  }

  void on_state(const Json& response) {
    const Json& state = member(response, "data");
    // With --no-session there is no file, and so nothing to resume.
    const bool saved = !text_member(state, "sessionFile").empty();
    report_conversation(saved ? text_member(state, "sessionId") : "",
                        model_name(member(state, "model"), "id"));
    if (!is_ready()) return ready();
    if (turn_.look_id.empty() || text_member(response, "id") != turn_.look_id) return;
    if (member(state, "isStreaming") != true && member(state, "isCompacting") != true) return finish_turn();
    turn_.look_at = Instant::clock::now() + busy_interval;
  }

  void finish_turn() {
    const auto ended = std::exchange(turn_, {});
    finish(ended.verdict.value_or(swallowed_prompt(ended.extension_words)));
  }

  void count_usage(const Json& holder) {
    if (const auto usage = pi_usage(holder)) emit(*usage);
  }

  void on_message_end(const Json& message) {
    count_usage(message);  // A tool's result has some too, if the tool used a model.
    const auto role = text_member(message, "role");
    if (role == "assistant") {
      report_conversation("", model_name(message, "model"));
      turn_.verdict = judge_pi_message(message);
      if (auto text = pi_content_text(message); !text.empty())
        progress(TranscriptEntry{Entry::reply, std::move(text)});
    } else if (role == "user" && turn_.prompt) {
      const auto text = pi_content_text(message);
      // Both are written alike, since invalid UTF-8 was replaced on the way.
      if (json_line(text) != json_line(*std::exchange(turn_.prompt, {})))
        notice("A template, a skill or an extension gave the model this prompt: " + text);
    }
  }

  void on_compaction_end(const Json& event) {
    count_usage(member(event, "result"));
    if (!member(event, "result").is_object()) return notice(text_member(event, "errorMessage"));
    progress(TranscriptEntry{Entry::notice, "the conversation was compacted"});
  }

  void on_call_start(const Json& event) {
    const auto tool = text_member(event, "toolName");
    const ToolCall& call =
        turn_.newest_call.emplace(ToolCall{text_head(text_member(event, "toolCallId"), id_bytes),
                                           std::string(tool), describe_pi_call(tool, member(event, "args"))});
    auto excerpt = text_head(call.description, excerpt_bytes);
    if (turn_.calls.size() < max_remembered) turn_.calls[call.id] = excerpt;
    progress(TranscriptEntry{Entry::tool_call, std::move(excerpt)});
  }

  void on_call_end(const Json& event) {
    const auto id = text_head(text_member(event, "toolCallId"), id_bytes);
    const auto call = turn_.calls.extract(id);
    if (turn_.newest_call && turn_.newest_call->id == id) turn_.newest_call.reset();
    const Json& result = member(event, "result");
    const auto text = text_head(pi_content_text(result), excerpt_bytes);
    progress(TranscriptEntry{Entry::tool_result, text});
    const bool denied = is_pi_denial(event);
    if (denied) report_denial(id, call.empty() ? text_member(event, "toolName") : call.mapped());
    // Such a tool ends the run in place of a reply.
    if (member(result, "terminate") == true && (denied || member(event, "isError") != true))
      turn_.verdict = {TurnVerdict::Kind::done, text};
  }

  void on_extension_words(std::string_view text) {
    turn_.extension_words = text_head(text, excerpt_bytes);
    notice(text);
  }

  void on_ui_request(const Json& request) {
    const auto method = text_member(request, "method");
    if (method == "notify") return on_extension_words(text_member(request, "message"));
    if (method == "setStatus" || method == "setWidget" || method == "setTitle" || method == "set_editor_text")
      return;
    const auto dialog = PiDialog::from(request);
    // An unknown method may be a dialog too, and pi ignores a response that it does not wait for.
    if (!dialog) return post(PiDialog::dismissal(text_member(request, "id")));
    ask_person(*dialog, count_member(request, "timeout"));
  }

  void ask_person(const PiDialog& dialog, std::uint64_t timeout_ms) {
    auto question = dialog.question();
    // pi vets calls one at a time, so a dialog that guards one is about the newest. It need not name it.
    const auto& call = turn_.newest_call;
    const bool guards = call && (question.kind == QuestionKind::permission || is_default_pi_tool(call->tool));
    if (guards) question.text = fmt::format("{}\n{}", call->description, question.text);
    if (turn_.dialogs.size() < max_remembered && question.request.size() <= id_bytes) {
      OpenDialog& open = turn_.dialogs[question.request];
      open.during_call = !turn_.calls.empty();
      if (timeout_ms > 0 && timeout_ms <= INT32_MAX)
        open.closes_at = Instant::clock::now() + Millis(timeout_ms);
    }
    ask(
        std::move(question),
        [this, dialog](const Answer& answer) {
          turn_.dialogs.erase(dialog.question().request);
          const auto response = dialog.respond(answer);
          if (!response.words.empty()) post({{"type", "steer"}, {"message", response.words}});
          post(response.message);
        },
        call ? std::string_view(call->id) : "", guards ? std::string_view(call->description) : "");
  }

  void withdraw_dialogs(const std::function<bool(const OpenDialog&)>& is_closed) {
    std::erase_if(turn_.dialogs, [&](const auto& dialog) {
      if (!is_closed(dialog.second)) return false;
      withdraw(dialog.first);
      // If it is still open after all, nothing else would ever close it.
      post(PiDialog::dismissal(dialog.first));
      return true;
    });
  }

  std::vector<std::string> fresh_command_;  ///< The one that resumes nothing.
  std::string trust_notice_;
  bool running_ = false;  ///< From the start of a run until agent_settled.
  std::uint64_t looks_ = 0;
  TurnState turn_;
};

}  // namespace

std::unique_ptr<AgentSession> make_pi_session(const AgentSpec& spec) {
  return std::make_unique<PiSession>(spec);
}

}  // namespace tabq::agents
