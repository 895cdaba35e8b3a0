/// A `result` does not always end the work on a prompt. Subagents run in the background, and when a
/// background task ends, Claude Code starts a turn of its own, with a result of its own. So tabq's turn ends
/// once the result that names its prompt has come, and Claude Code says that it is idle.
#include "claude_session.hpp"

#include <fmt/format.h>

#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <map>

#include "base/os/process_tree.hpp"
#include "claude_command.hpp"
#include "claude_result.hpp"
#include "claude_tools.hpp"
#include "claude_usage.hpp"
#include "tabq/clock.hpp"
#include "tools/agents/protocol/agent_command.hpp"
#include "tools/agents/protocol/protocol_session.hpp"
#include "tools/agents/trust/trust.hpp"

namespace tabq::agents {
namespace {

using Entry = TranscriptEntry::Kind;

/// A finished turn waits for its background commands until they have been idle this long: a build is waited
/// for, but not a server. They are then stopped, or one's end could start a turn that edits files during the
/// check.
constexpr std::chrono::seconds background_grace{15};
constexpr std::size_t max_open_calls = 1000;
constexpr std::size_t max_tasks = 1000;
constexpr std::size_t plan_bytes = 65'536;
/// The ids of the requests that come before the first prompt.
constexpr std::string_view initialize_id = "tabq-initialize";
constexpr std::string_view usage_id = "tabq-usage";

AgentSpec stream_spec(AgentSpec spec) {
  spec.command =
      with_arguments(with_stream_flags(spec.command), claude_project_rules(spec), runs_claude(spec.command));
  spec.env.emplace_back("CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS=1");
  return spec;
}

class ClaudeSession final : public ProtocolSession {
 public:
  explicit ClaudeSession(const AgentSpec& given)
      : ProtocolSession(stream_spec(given), "claude", "Claude Code"), fresh_command_(spec().command) {
    if (!conversation_to_resume().empty())
      spec().command = with_claude_resume(fresh_command_, conversation_to_resume());
  }

 private:
  struct BackgroundTask {
    std::string id;
    std::string description;
    bool subagent;
  };

  struct TurnState {
    std::string prompt_id;
    bool prompt_finished = false;         ///< Claude Code is through with it, with or without a result.
    std::optional<TurnVerdict> verdict;   ///< Set from the prompt's own result on.
    std::optional<Millis> stop_tasks_at;  ///< Set while only background commands are left.
    bool stopping_tasks = false;
    std::string last_reply;
  };

  void on_launched() override { request({{"subtype", "initialize"}}, initialize_id); }

  /// An error counts as a reply, since a version that does not know the request can still take a prompt.
  void on_response(const Json& reply) {
    const auto id = text_member(reply, "request_id");
    if (is_ready() || (id != initialize_id && id != usage_id)) return;
    if (id == initialize_id && resumes_claude(spec().command))
      return request({{"subtype", "get_usage"}, {"skip_behaviors", true}}, usage_id);
    if (id == usage_id) usage_.on_resumed(member(member(reply, "response"), "session"));
    ready();
  }

  /// Returns false if the process was not started to resume a conversation.
  bool start_afresh(std::string_view why) {
    if (is_ready() || conversation_to_resume().empty()) return false;
    resume_failed(why);
    relaunch(fresh_command_);
    return true;
  }

  void send_prompt(std::string prompt) override {
    turn_ = {.prompt_id = to_string(boost::uuids::random_generator()())};
    calls_.clear();
    Json message{{"type", "user"}, {"uuid", turn_.prompt_id}};
    // This sends the text as it is. It is not for every prompt, as it also leaves out the files of @mentions.
    if (is_local_command(prompt)) message["client_composed"] = true;
    message["message"] = {{"role", "user"}, {"content", std::move(prompt)}};
    post(message);
  }

  bool interrupt() override {
    if (!is_ready() || turn_.stop_tasks_at) return false;
    request({{"subtype", "interrupt"}});
    return true;
  }

  Instant on_timer() override {
    if (!turn_.stop_tasks_at) return no_deadline;
    const Millis now = clock::monotonic();
    if (now >= *turn_.stop_tasks_at && !turn_.stopping_tasks && tasks_were_busy())
      turn_.stop_tasks_at = now + background_grace;
    const Millis left = *turn_.stop_tasks_at - now;
    if (left > Millis(0)) {
      emit(SignOfLife{});
    } else if (!std::exchange(turn_.stopping_tasks, true)) {
      for (const auto& task : tasks_) {
        emit(TranscriptEntry{Entry::notice, "tabq stopped a background command: " + task.description});
        request({{"subtype", "stop_task"}, {"task_id", task.id}});
      }
      turn_.stop_tasks_at = clock::monotonic() + background_grace;
    } else {
      finish_turn();
      return {};
    }
    return wake_after(left);
  }

  void on_ended(const ProcessExit& exit, const std::string& how) override {
    if (start_afresh(how)) return;
    if (turn_.verdict && (turn_.verdict->kind != TurnVerdict::Kind::done || turn_.stop_tasks_at ||
                          (exit.code == 0 && !has_subagent()))) {
      finish_turn();
    }
  }

  void request(const Json& body, std::string_view id = {}) {
    post({{"type", "control_request"},
          {"request_id", id.empty() ? fmt::format("tabq-{}", ++requests_) : std::string(id)},
          {"request", body}});
  }
  void respond(const Json& body) { post({{"type", "control_response"}, {"response", body}}); }

  void on_message(const Json& message) override {
    const auto type = text_member(message, "type");
    if (type == "system") {
      on_system(message);
    } else if (type == "stream_event") {
      on_stream_event(message);
    } else if (type == "assistant") {
      on_assistant(message);
    } else if (type == "user") {
      on_tool_results(message);
    } else if (type == "control_request") {
      on_request(std::string(text_member(message, "request_id")), member(message, "request"));
    } else if (type == "control_response") {
      on_response(member(message, "response"));
    } else if (type == "conversation_reset") {
      usage_ = {};
    } else if (type == "control_cancel_request") {
      withdraw(std::string(text_member(message, "request_id")));
    } else if (type == "rate_limit_event") {
      on_rate_limit(member(message, "rate_limit_info"));
    } else if (type == "command_lifecycle" && text_member(message, "command_uuid") == turn_.prompt_id) {
      const auto state = text_member(message, "state");
      turn_.prompt_finished = state == "completed" || state == "cancelled";
    } else if (type == "result") {
      on_result(message);
    }
  }

  void on_system(const Json& message) {
    const auto subtype = text_member(message, "subtype");
    if (subtype == "init") {
      report_conversation(text_member(message, "session_id"), text_member(message, "model"));
      turn_.stop_tasks_at.reset();
      turn_.stopping_tasks = false;
    } else if (subtype == "session_state_changed") {
      idle_ = text_member(message, "state") == "idle";
      if (*idle_ && turn_.prompt_finished && !turn_.verdict)
        turn_.verdict = {TurnVerdict::Kind::error, "Claude Code ended the turn with no result"};
      finish_if_idle();
    } else if (subtype == "background_tasks_changed") {
      on_tasks(array_member(message, "tasks"));
    } else if (subtype == "permission_denied") {
      const std::string id(text_member(message, "tool_use_id"));
      const auto call = calls_.find(id);
      report_denial(id, call != calls_.end() ? call->second : text_member(message, "tool_name"));
    } else if (subtype == "api_retry") {
      const auto status = count_member(message, "error_status");
      notice(fmt::format("retry {} of {}, after {}", count_member(message, "attempt"),
                         count_member(message, "max_retries"),
                         status != 0 ? fmt::format("HTTP {}", status) : "a failed request"));
    } else if (subtype == "compact_boundary") {
      progress(TranscriptEntry{Entry::notice, "the conversation was compacted"});
    } else if (count_member(message, "compact_output_chars") > 0) {
      progress(SignOfLife{});
    } else {
      notice(text_member(message, "content"));
    }
  }

  void on_tasks(const Json& tasks) {
    tasks_.clear();
    for (const Json& task : tasks) {
      if (tasks_.size() == max_tasks) break;
      tasks_.push_back({std::string(text_member(task, "task_id")),
                        text_head(text_member(task, "description"), excerpt_bytes),
                        text_member(task, "task_type") == "local_agent"});
    }
    // A task that ends by itself is followed by a turn, but one that was stopped is not.
    if (turn_.stopping_tasks) finish_if_idle();
  }

  void on_stream_event(const Json& message) {
    const Json& event = member(message, "event");
    const auto type = text_member(event, "type");
    // A stream that hangs has begun too, so only its content is a sign of life.
    if (type == "content_block_delta") progress(SignOfLife{});
    if (!member(message, "parent_tool_use_id").is_null()) return;
    if (type == "message_start") streaming_id_ = text_member(member(event, "message"), "id");
    if (type == "message_delta") count_usage(streaming_id_, member(event, "usage"));
  }

  void count_usage(std::string_view message_id, const Json& usage) {
    if (const auto report = usage_.on_message(message_id, usage)) emit(*report);
  }

  void on_assistant(const Json& message) {
    const Json& body = member(message, "message");
    const auto error = text_member(message, "error");
    const bool from_subagent = !member(message, "parent_tool_use_id").is_null();
    if (!from_subagent) failure_.kind = error;  // Its text comes again in the result.
    count_usage(text_member(body, "id"), member(body, "usage"));
    for (const Json& block : array_member(body, "content")) {
      if (text_member(block, "type") == "tool_use") {
        if (calls_.size() >= max_open_calls) calls_.clear();
        auto& call = calls_[text_head(text_member(block, "id"), excerpt_bytes)];
        call = describe_call(text_member(block, "name"), member(block, "input"));
        progress(TranscriptEntry{Entry::tool_call, call});
      } else if (const auto text = text_member(block, "text"); error.empty() && !text.empty()) {
        if (!from_subagent) turn_.last_reply = text_head(text, plan_bytes);
        progress(TranscriptEntry{Entry::reply, std::string(text)});
      }
    }
  }

  void on_tool_results(const Json& message) {
    for (const Json& block : array_member(member(message, "message"), "content")) {
      if (text_member(block, "type") != "tool_result") continue;
      calls_.erase(std::string(text_member(block, "tool_use_id")));
      progress(TranscriptEntry{Entry::tool_result, describe_result(block)});
    }
  }

  void on_request(const std::string& id, const Json& body) {
    const auto subtype = text_member(body, "subtype");
    if (subtype != "can_use_tool") {
      return respond({{"subtype", "error"},
                      {"request_id", id},
                      {"error", fmt::format("tabq does not support the request {}", subtype)}});
    }
    const auto tool = text_member(body, "tool_name");
    const auto call_id = text_head(text_member(body, "tool_use_id"), excerpt_bytes);
    const Json& input = member(body, "input");
    if (tool == "AskUserQuestion" && !array_member(input, "questions").empty())
      return ask_user(id, call_id, input, 0);
    auto text = describe_request(tool, input);
    // With no plan file, the plan is in the reply.
    if (tool == "ExitPlanMode" && input.empty() && !turn_.last_reply.empty()) text += ": " + turn_.last_reply;
    const auto on_answer = [this, id](const Answer& given) {
      // With no updatedPermissions, this allows only the one call.
      given.reply == Reply::allow ? decide(id, {{"behavior", "allow"}}) : deny(id, given.text);
    };
    ask({.request = id, .text = std::move(text)}, on_answer, call_id, describe_call(tool, input));
  }

  /// Asks AskUserQuestion's questions one after another. `input` gathers the answers.
  void ask_user(const std::string& id, const std::string& call_id, const Json& input, std::size_t index) {
    auto question = user_question(input.at("questions"), index);
    question.request = id;
    const auto tool = "AskUserQuestion: " + question.text.substr(0, question.text.find('\n'));
    const auto on_answer = [=, this](const Answer& given) {
      auto answered = input;
      // Only a person may fill these in.
      if (index == 0) answered["answers"] = Json::object();
      Json& answers = answered["answers"];
      if (given.reply == Reply::deny)
        return deny(
            id, answers.empty() ? given.text : "The user answered only " + json_line(answers) + given.text);
      answers[text_member(answered["questions"][index], "question")] = given.text;
      if (index + 1 < answered["questions"].size()) return ask_user(id, call_id, answered, index + 1);
      decide(id, {{"behavior", "allow"}, {"updatedInput", std::move(answered)}});
    };
    ask(std::move(question), on_answer, call_id, tool);
  }

  void decide(const std::string& id, const Json& decision) {
    respond({{"subtype", "success"}, {"request_id", id}, {"response", decision}});
  }

  /// The reason becomes the tool's result, which the API refuses if it is empty.
  void deny(const std::string& id, const std::string& reason) {
    decide(id, {{"behavior", "deny"}, {"message", reason.empty() ? "The user denied this." : reason}});
  }

  void on_rate_limit(const Json& limit) {
    const bool rejected = text_member(limit, "status") == "rejected";
    failure_.resets_at = time_from_seconds(rejected ? count_member(limit, "resetsAt") : 0);
  }

  /// A version that names no prompts marks only the turns of its own.
  [[nodiscard]] bool answers_prompt(const Json& result) const {
    if (text_member(result, "user_message_uuid") == turn_.prompt_id) return true;
    const Json& prompts = array_member(result, "user_message_uuids");
    if (!prompts.empty())
      return std::find(prompts.begin(), prompts.end(), Json(turn_.prompt_id)) != prompts.end();
    const auto origin = text_member(member(result, "origin"), "kind");
    return origin.empty() || origin == "human";
  }

  void on_result(const Json& result) {
    using Kind = TurnVerdict::Kind;
    if (!is_ready()) {
      const auto why = judge_result(result, {}).detail;
      if (!start_afresh(why)) finish({Kind::unusable, why});
      return;
    }
    const auto used = usage_.on_result(result);
    if (used) emit(*used);
    for (const Json& denial : array_member(result, "permission_denials")) {
      if (cancelling()) break;  // The list then has the calls that were still waiting for an answer.
      report_denial(text_member(denial, "tool_use_id"),
                    describe_call(text_member(denial, "tool_name"), member(denial, "tool_input")));
    }
    auto verdict = judge_result(result, failure_);
    failure_.kind.clear();
    // As for --resume with an unknown name.
    // A skill that runs in a conversation of its own counts as a local command too.
    if (result.contains("local_command") && member(result, "is_error") != true && used &&
        used->output_tokens > 0U)
      verdict = judge_reply(text_member(result, "result"));
    // A later turn has the last word, but it mends no failure, and it need not say anything.
    if (turn_.verdict ? turn_.verdict->kind == Kind::done && verdict != judge_reply("")
                      : answers_prompt(result)) {
      turn_.verdict = std::move(verdict);
    }
    finish_if_idle();
  }

  [[nodiscard]] bool has_subagent() const { return std::ranges::any_of(tasks_, &BackgroundTask::subagent); }

  bool tasks_were_busy() {
    return process() != nullptr && processor_.was_busy(process()->pid(), clock::monotonic());
  }

  void finish_if_idle() {
    if (!in_turn() || !turn_.verdict) return;
    if (turn_.verdict->kind == TurnVerdict::Kind::unusable) return finish_turn();
    if (!idle_.value_or(!has_subagent())) {
      turn_.stop_tasks_at.reset();
    } else if (tasks_.empty()) {
      finish_turn();
    } else if (!turn_.stop_tasks_at) {
      tasks_were_busy();  // Starts the first period.
      turn_.stop_tasks_at = clock::monotonic() + background_grace;
    }
  }

  void finish_turn() {
    if (auto verdict = std::exchange(turn_, {}).verdict) finish(std::move(*verdict));
  }

  std::vector<std::string> fresh_command_;  ///< Without the conversation to resume.
  std::optional<bool> idle_;                ///< Empty if this Claude Code does not report its state.
  TurnState turn_;
  int requests_ = 0;
  ClaudeFailure failure_;
  ClaudeUsage usage_;
  std::string streaming_id_;                  ///< Of the message that the model is writing.
  std::map<std::string, std::string> calls_;  ///< The descriptions of unfinished tool calls, by id.
  std::vector<BackgroundTask> tasks_;
  ProcessorMeter processor_{clock::monotonic()};
};

}  // namespace

std::unique_ptr<AgentSession> make_claude_session(const AgentSpec& spec) {
  return std::make_unique<ClaudeSession>(spec);
}

}  // namespace tabq::agents
