/// The handshake is initialize, config/read and thread/start, and then thread/resume if there is a
/// conversation to go on with. A thread is Codex's word for a conversation.
///
/// A turn/completed does not always end the work on a prompt. A subagent is another thread, which may outlast
/// the turn that began it, and Codex starts further turns by itself while a goal is active. So tabq's turn
/// ends once no thread has a turn running.
#include "codex_session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "codex_command.hpp"
#include "codex_denials.hpp"
#include "codex_items.hpp"
#include "codex_requests.hpp"
#include "codex_settings.hpp"
#include "codex_usage.hpp"
#include "tabq/clock.hpp"
#include "tools/agents/piped/excerpts.hpp"
#include "tools/agents/protocol/rpc_session.hpp"

namespace tabq::agents {
namespace {

using Entry = TranscriptEntry::Kind;
using Ending = TurnVerdict::Kind;

/// How long to wait for the turn with which Codex goes on towards a goal.
constexpr std::chrono::seconds goal_grace{5};
constexpr std::size_t max_running_threads = 1000;
constexpr std::size_t max_id_bytes = 200;
constexpr std::size_t max_open_edits = 64;
constexpr std::size_t max_edit_bytes = std::size_t{1} << 20;
constexpr std::size_t max_request_questions = 100;

AgentSpec server_spec(AgentSpec spec, const CodexCommand& command) {
  spec.command = command.server;
  spec.env.emplace_back("NO_COLOR=1");  // Its log goes into the transcript.
  return spec;
}

std::string id_member(const Json& object, std::string_view key) {
  return std::string(text_member(object, key).substr(0, max_id_bytes));
}

class CodexSession final : public RpcSession {
 public:
  CodexSession(const AgentSpec& spec, CodexCommand command)
      : RpcSession(server_spec(spec, command), "codex", "Codex", Envelope::bare),
        command_(std::move(command)) {}

 private:
  /// A request of the server's, while its questions are being asked.
  struct OpenRequest {
    Json id;
    CodexRequest request;
    std::vector<Answer> answers;
  };

  struct OpenEdit {
    std::string item_id;
    std::string files;
  };

  struct TurnState {
    std::string completed_id;            ///< Of the main thread's latest turn to end.
    std::string reply;                   ///< The model's words since its last tool call.
    std::optional<std::string> blocked;  ///< Why a hook kept the prompt from the model.
    std::optional<TurnVerdict> verdict;
    std::optional<Millis> goal_wait_ends;
    std::deque<OpenEdit> edits;  ///< A request to approve one does not name its files.
  };

  void on_launched() override {
    running_.clear();
    // The raw items and --add-dir are in the experimental part of the protocol.
    const Json capabilities{{"experimentalApi", true},
                            {"optOutNotificationMethods", Json::array({"turn/diff/updated"})}};
    call("initialize",
         {{"clientInfo", {{"name", "tabq"}, {"version", TABQ_VERSION}}}, {"capabilities", capabilities}},
         [this](const Json& server) {
           send_notification("initialized");
           call("config/read", {{"includeLayers", true}, {"cwd", spec().directory}},
                [this, home = std::string(text_member(server, "codexHome"))](const Json& settings) {
                  start_thread(home, settings);
                });
         });
  }

  void start_thread(const std::string& home, const Json& settings) {
    Json params;
    try {
      params = thread_start_params(command_, spec(), home, settings);
      turn_params_ = turn_params(command_, spec());
    } catch (const Failure& failure) {
      return finish({Ending::unusable, failure.what()});
    }
    // The server has just logged that an untrusted project's settings are off.
    const auto is_off = [](const Json& layer) { return !member(layer, "disabledReason").is_null(); };
    const Json& layers = array_member(settings, "layers");
    if (params["config"].contains("projects") && std::any_of(layers.begin(), layers.end(), is_off))
      notice("for this conversation, the workspace has the trust that Codex's settings give your checkout");
    call("thread/start", params, [this, params](const Json& fresh) {
      if (text_member(fresh, "modelProvider") != "openai") return resume_thread(params, fresh);
      // With no login, Codex would retry each request for a while before it failed.
      const auto on_account = [this, params, fresh](const Json& login) {
        if (member(login, "requiresOpenaiAuth") == true && member(login, "account").is_null())
          return finish({Ending::unusable, "Codex is not logged in. Run `codex login`"});
        resume_thread(params, fresh);
      };
      call("account/read", Json::object(), on_account, [on_account](const RpcError&) { on_account({}); });
    });
  }

  /// Codex stores nothing of the `fresh` thread unless it gets a turn.
  void resume_thread(const Json& start_params, const Json& fresh) {
    if (conversation_to_resume().empty()) return use_thread(fresh);
    const auto start_afresh = [this, fresh](std::string_view why) {
      resume_failed(why);
      use_thread(fresh);
    };
    const auto on_resumed = [this, fresh, start_afresh](const Json& resumed) {
      for (const auto* key : {"cwd", "sandbox", "approvalPolicy"}) {
        if (member(resumed, key) != member(fresh, key))
          return start_afresh(fmt::format("Codex would keep its old {}", key));
      }
      const auto ignore = [](const auto& /*outcome*/) {};
      call("thread/unsubscribe", {{"threadId", member(member(fresh, "thread"), "id")}}, ignore, ignore);
      denials_.follow_rollout(std::string(text_member(member(resumed, "thread"), "path")));
      use_thread(resumed);
    };
    call("thread/resume", thread_resume_params(conversation_to_resume(), start_params, fresh), on_resumed,
         [start_afresh](const RpcError& error) { start_afresh(error.message); });
  }

  void use_thread(const Json& opened) {
    thread_ = id_member(member(opened, "thread"), "id");
    if (thread_.empty()) return finish({Ending::unusable, "Codex gave its conversation no id"});
    directory_ = text_member(opened, "cwd");
    denials_.set_sandbox(member(opened, "sandbox"));
    const bool stored = member(member(opened, "thread"), "ephemeral") != true;
    report_conversation(stored ? thread_ : "", text_member(opened, "model"));
    ready();
  }

  void send_prompt(std::string prompt) override {
    turn_ = {};
    usage_.forget_limits();
    send_words(std::move(prompt));
  }

  /// Starts a turn, or adds to the one that is running.
  void send_words(std::string words) {
    Json params = turn_params_;
    turn_params_["input"].clear();  // The images go with the first prompt only.
    params["threadId"] = thread_;
    params["input"].push_back({{"type", "text"}, {"text", std::move(words)}});
    ++unanswered_starts_;
    const auto on_started = [this](const Json& result) {
      --unanswered_starts_;
      const auto id = id_member(member(result, "turn"), "id");
      if (id.empty()) return end({Ending::error, "Codex gave the turn no id"});
      if (id != turn_.completed_id) {
        running_[thread_] = id;
        turn_.verdict.reset();
      }
      end_if_idle();
    };
    call("turn/start", std::move(params), on_started, [this](const RpcError& error) {
      --unanswered_starts_;
      end(judge_failure(error.code, error.message));
    });
  }

  bool interrupt() override {
    const auto ignore = [](const auto& /*outcome*/) {};
    for (const auto& [thread, turn] : running_)
      call("turn/interrupt", {{"threadId", thread}, {"turnId", turn}}, ignore, ignore);
    return !running_.empty();
  }

  Instant on_timer() override {
    if (!turn_.goal_wait_ends) return no_deadline;
    const Millis left = *turn_.goal_wait_ends - clock::monotonic();
    if (left > Millis(0)) return wake_after(left);
    turn_.goal_wait_ends.reset();
    goal_active_ = false;
    end_if_idle();
    return {};
  }

  bool can_skip(std::string_view head) override {
    const auto is = [&](std::string_view method) {
      return head.starts_with(fmt::format(R"({{"method":"{}")", method));
    };
    return is("rawResponseItem/completed") || is("item/commandExecution/outputDelta") ||
           (is("item/completed") && head.find(R"({"item":{"type":"mcpToolCall")") != head.npos);
  }

  bool on_request(const Json& id, std::string_view method, const Json& params) override {
    if (method == "item/tool/call") {
      // Only a conversation that another client began can have such a tool.
      report_denial(text_member(params, "callId"), text_member(params, "tool"));
      const Json refusal{{"type", "inputText"}, {"text", "This tool is not available here."}};
      respond(id, {{"success", false}, {"contentItems", Json::array({refusal})}});
      return true;
    }
    const auto edit = std::ranges::find(turn_.edits, id_member(params, "itemId"), &OpenEdit::item_id);
    auto request = read_request(method, params, edit != turn_.edits.end() ? edit->files : "");
    if (!request) return false;
    if (request->questions.size() > max_request_questions) request->questions.clear();
    if (request->questions.empty())
      report_denial(request->call_id, request->tool.empty() ? method : request->tool);
    denials_.on_asked(request->call_id);
    ask_next(std::make_shared<OpenRequest>(OpenRequest{id, std::move(*request)}));
    return true;
  }

  void ask_next(const std::shared_ptr<OpenRequest>& open) {
    auto& [id, request, answers] = *open;
    if (answers.size() < request.questions.size() &&
        (answers.empty() || answers.back().reply != Reply::deny)) {
      auto question = std::move(request.questions[answers.size()]);
      question.request = compact_json(id);
      const auto on_answer = [this, open](const Answer& answer) {
        open->answers.push_back(answer);
        ask_next(open);
      };
      return ask(std::move(question), on_answer, request.call_id, request.tool);
    }
    // The words go first, so that the model reads them together with the denial.
    std::string words;
    for (const Answer& answer : answers) {
      if (answer.reply == Reply::text) words.append(words.empty() ? "" : "\n").append(answer.text);
    }
    if (!words.empty() && request.drops_words(answers)) send_words(std::move(words));
    respond(id, request.response(answers));
  }

  void on_notification(std::string_view method, const Json& params) override {
    const auto thread = id_member(params, "threadId");
    if (method == "item/started") {
      on_item_started(member(params, "item"), thread == thread_);
    } else if (method == "item/completed") {
      on_item_completed(member(params, "item"), thread == thread_);
    } else if (method == "rawResponseItem/completed") {
      denials_.on_raw_item(member(params, "item"));
    } else if (method == "turn/started") {
      on_turn_started(thread, id_member(member(params, "turn"), "id"));
    } else if (method == "turn/completed") {
      on_turn_completed(thread, member(params, "turn"));
    } else if (method == "thread/closed" && thread != thread_) {
      running_.erase(thread);
      end_if_idle();
    } else if (method == "thread/tokenUsage/updated") {
      on_tokens(thread, params);
    } else if (method == "account/rateLimits/updated") {
      usage_.on_rate_limits(member(params, "rateLimits"));
    } else if (method == "serverRequest/resolved") {
      withdraw(compact_json(member(params, "requestId")));
    } else if (method.starts_with("thread/goal/") && thread == thread_) {
      goal_active_ = text_member(member(params, "goal"), "status") == "active";
      end_if_idle();
    } else if (method == "model/rerouted" && thread == thread_) {
      report_conversation("", text_member(params, "toModel"));
    } else if (method == "hook/completed") {
      on_hook(member(params, "run"), thread == thread_);
    } else if (method == "error" && member(params, "willRetry") == true) {
      notice(usage_.judge_error(member(params, "error"))
                 .detail);  // The last error comes again with the turn's end.
    } else if (method == "warning" || method == "guardianWarning") {
      notice(text_member(params, "message"));
    } else if (method == "mcpServer/startupStatus/updated") {
      notice(text_member(params, "error"));
    } else if (method.starts_with("item/") && in_turn()) {
      progress(SignOfLife{});
    }
  }

  void on_tokens(const std::string& thread, const Json& params) {
    const auto turn = running_.find(thread);
    const auto id = id_member(params, "turnId");
    const bool running = turn != running_.end() && turn->second == id;
    if (const auto used = usage_.on_tokens(params, running || (!id.empty() && id == turn_.completed_id))) {
      usage_.forget_limits();
      progress(*used);
    }
  }

  void on_hook(const Json& run, bool main_thread) {
    const auto status = text_member(run, "status");
    if (status != "blocked" && status != "stopped") return;
    const auto event = text_member(run, "eventName");
    const auto text = TextTail(content_text(array_member(run, "entries")))
                          .after(fmt::format("a {} hook intervened", event));
    if (main_thread && (event == "userPromptSubmit" || event == "sessionStart")) turn_.blocked = text;
    notice(text);
  }

  void on_item_started(const Json& item, bool main_thread) {
    const auto tool = describe_tool_item(item, directory_);
    if (tool.empty()) return;
    if (main_thread) turn_.reply.clear();
    // A search has its query only when it ends.
    if (text_member(item, "type") != "webSearch")
      progress(TranscriptEntry{Entry::tool_call, text_head(tool, excerpt_bytes)});
    if (text_member(item, "type") != "fileChange") return;
    if (turn_.edits.size() >= max_open_edits) turn_.edits.pop_back();
    turn_.edits.push_front({id_member(item, "id"), text_head(tool, max_edit_bytes)});
  }

  void on_item_completed(const Json& item, bool main_thread) {
    const auto type = text_member(item, "type");
    const auto tool = describe_tool_item(item, directory_);
    if (type == "agentMessage" || type == "plan") {
      auto text = message_text(item);
      // Commentary only announces more work.
      if (main_thread)
        turn_.reply = text_member(item, "phase") == "commentary" ? "" : TextTail(trim_end(text)).text();
      if (!text.empty())
        progress(TranscriptEntry{main_thread ? Entry::reply : Entry::tool_result, std::move(text)});
    } else if (type == "contextCompaction") {
      progress(TranscriptEntry{Entry::notice, "the conversation was compacted"});
    } else if (type == "webSearch") {
      progress(TranscriptEntry{Entry::tool_call, text_head(tool, excerpt_bytes)});
    } else if (!tool.empty()) {
      denials_.on_finished_item(item, tool);
      progress(TranscriptEntry{Entry::tool_result, text_head(tool_item_result(item), excerpt_bytes)});
    } else if (type == "reasoning") {
      progress(SignOfLife{});
    }
  }

  void on_turn_started(const std::string& thread, std::string turn) {
    if (thread.empty() || (thread != thread_ && running_.size() >= max_running_threads)) return;
    running_[thread] = std::move(turn);
    if (thread != thread_) return;
    turn_.reply.clear();
    turn_.goal_wait_ends.reset();
  }

  void on_turn_completed(const std::string& thread, const Json& turn) {
    const auto id = id_member(turn, "id");
    const auto running = running_.find(thread);
    if (running != running_.end() ? running->second != id : thread != thread_ || unanswered_starts_ == 0)
      return;
    running_.erase(thread);
    const auto status = text_member(turn, "status");
    if (thread == thread_) {
      turn_.completed_id = id;
      // A turn that Codex began by itself need not say anything.
      if (status != "completed" || !is_done() || !turn_.reply.empty()) turn_.verdict = judge_turn(turn);
    } else if (status == "failed" && is_done() && !running_.contains(thread_)) {
      turn_.verdict = judge_turn(turn);  // The agent that began the subagent is no longer there to notice.
    }
    end_if_idle();
  }

  [[nodiscard]] bool is_done() const { return turn_.verdict && turn_.verdict->kind == Ending::done; }

  [[nodiscard]] TurnVerdict judge_turn(const Json& turn) const {
    const auto status = text_member(turn, "status");
    const Json& error = member(turn, "error");
    // Codex has no code for an incomplete reply, only these words and the API's reason.
    constexpr std::string_view incomplete = "Incomplete response returned, reason: ";
    const auto message = text_member(error, "message");
    if (const auto at = message.find(incomplete); at != message.npos) {
      const auto reason = message.substr(at + incomplete.size());
      return reason == "content_filter" ? refused_reply(turn_.reply) : cut_off_reply(reason, turn_.reply);
    }
    if (status == "failed" || !error.is_null()) return usage_.judge_error(error);
    if (status != "completed")
      return {Ending::error, fmt::format("Codex ended the turn as \"{}\"", text_head(status, max_id_bytes))};
    return turn_.blocked && turn_.reply.empty() ? swallowed_prompt(*turn_.blocked) : judge_reply(turn_.reply);
  }

  void end_if_idle() {
    if (!is_ready() || !in_turn() || !turn_.verdict || unanswered_starts_ > 0 || running_.contains(thread_))
      return;
    if (is_done() && !running_.empty()) return;
    if (is_done() && goal_active_ && !cancelling()) {
      if (!turn_.goal_wait_ends) turn_.goal_wait_ends = clock::monotonic() + goal_grace;
      return;
    }
    end(*turn_.verdict);
  }

  void end(TurnVerdict verdict) {
    interrupt();  // After a failure, subagents must not go on changing files.
    report_silent_denials();
    finish(std::move(verdict));
  }

  void on_ended(const ProcessExit& /*exit*/, const std::string& /*how*/) override {
    running_.clear();
    report_silent_denials();
  }

  void report_silent_denials() {
    for (auto& [call_id, tool, reason] : denials_.take()) {
      if (!reason.empty()) {
        progress(TranscriptEntry{Entry::tool_call, tool});
        progress(TranscriptEntry{Entry::tool_result, std::move(reason)});
      }
      report_denial(call_id, tool);
    }
  }

  CodexCommand command_;
  Json turn_params_;
  std::string directory_;                       ///< As Codex writes it.
  int unanswered_starts_ = 0;                   ///< The calls of turn/start that have no result yet.
  std::string thread_;                          ///< The main one.
  std::map<std::string, std::string> running_;  ///< The id of each thread's running turn.
  bool goal_active_ = false;
  TurnState turn_;
  CodexUsage usage_;
  CodexDenials denials_;
};

}  // namespace

std::unique_ptr<AgentSession> make_codex_session(const AgentSpec& spec) {
  return std::make_unique<CodexSession>(spec, CodexCommand(spec));
}

}  // namespace tabq::agents
