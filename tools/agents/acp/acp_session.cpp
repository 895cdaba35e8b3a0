/// One turn of tabq's may take several session/prompt requests. ACP cannot carry a person's words with a
/// denial, and some agents end their turn at one.
#include "acp_session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "acp_command.hpp"
#include "acp_form.hpp"
#include "acp_result.hpp"
#include "acp_tools.hpp"
#include "base/text/strings.hpp"
#include "gemini_chats.hpp"
#include "gemini_launch.hpp"
#include "opencode_plugin.hpp"
#include "tools/agents/protocol/agent_command.hpp"
#include "tools/agents/protocol/rpc_session.hpp"

namespace tabq::agents {
namespace {

using EntryKind = TranscriptEntry::Kind;
using VerdictKind = TurnVerdict::Kind;

constexpr int acp_version = 1;
constexpr int request_cancelled = -32800;
/// An agent that keeps asking for a denied tool must come to an end.
constexpr int max_prompts_after_denials = 5;
constexpr std::string_view after_denial =
    "That call was denied. Go on without it if you can, and otherwise say what you need.";
/// OpenCode waits as long as a provider tells it to, which for a usage limit is hours.
constexpr std::chrono::seconds max_retry_wait{60};
/// A reply comes a few words at a time. It goes to the transcript at a pause, or in parts of this size.
constexpr std::chrono::seconds reply_pause{1};
constexpr std::size_t reply_part_bytes = std::size_t{16} << 10;

std::string agent_name(const AcpCommand& command) {
  if (command.agent == AcpAgent::other) return program_name(command.words);
  return command.agent == AcpAgent::gemini ? "gemini" : "opencode";
}

std::string agent_title(const AcpCommand& command) {
  if (command.agent == AcpAgent::other) return program_name(command.words);
  return command.agent == AcpAgent::gemini ? "Gemini CLI" : "OpenCode";
}

AgentSpec acp_spec(AgentSpec spec, const AcpCommand& command) {
  spec.command = command.words;
  if (command.agent == AcpAgent::gemini) prepare_gemini(spec);
  if (command.agent == AcpAgent::opencode) add_opencode_plugin(spec);
  return spec;
}

Json text_block(std::string_view text) { return {{"type", "text"}, {"text", text}}; }

bool starts_with_any(std::string_view text, std::string_view characters) {
  const auto at = text.find_first_not_of(" \t\r\n");
  return at != text.npos && characters.find(text[at]) != characters.npos;
}

/// Returns the id of the permission option of this kind, or null. Ids differ from agent to agent.
Json option_of_kind(const Json& request, std::string_view kind) {
  for (const Json& option : array_member(request, "options")) {
    if (text_member(option, "kind") == kind) return member(option, "optionId");
  }
  return {};
}

/// With no option, the request is cancelled, which also denies the call.
Json permission_result(const Json& option) {
  if (option.is_null()) return {{"outcome", {{"outcome", "cancelled"}}}};
  return {{"outcome", {{"outcome", "selected"}, {"optionId", option}}}};
}

class AcpSession final : public RpcSession {
 public:
  AcpSession(const AgentSpec& spec, AcpCommand command)
      : RpcSession(acp_spec(spec, command), agent_name(command), agent_title(command), Envelope::versioned),
        command_(std::move(command)),
        agent_(command_.agent) {}

 private:
  /// What is known of the session/prompt that is under way.
  struct Prompt {
    Json blocks;
    TextTail reply;  ///< The text since the last tool call.
    bool called_tool = false;
    bool reached_model = false;          ///< There is more evidence of that than a reply.
    bool denied = false;                 ///< A call was denied, and the agent has said nothing since.
    bool stream_broke = false;           ///< Gemini CLI tried a request again, and none has ended since.
    std::uint64_t gemini_tokens = 0;     ///< Of the requests that have ended.
    std::string finish;                  ///< Why the model's last response was incomplete, if that is known.
    std::uint64_t status = 0;            ///< The HTTP status of OpenCode's failure.
    std::optional<TurnVerdict> verdict;  ///< Set if tabq has cancelled the prompt in order to report this.
  };

  /// A request of the agent's that waits for a person.
  struct OpenRequest {
    Json id;
    std::string call_id;
    bool is_form = false;
    Json values = Json::object();  ///< Of the form's fields that have been answered.
  };

  // The handshake.

  void on_launched() override {
    session_.clear();
    // The agent is to use its own tools, under its own rules, so no file or terminal method is offered.
    const Json capabilities{{"fs", {{"readTextFile", false}, {"writeTextFile", false}}},
                            {"terminal", false},
                            {"elicitation", {{"form", Json::object()}}}};
    call(
        "initialize", {{"protocolVersion", acp_version}, {"clientCapabilities", capabilities}},
        [this](const Json& result) { on_initialized(result); },
        [this](const RpcError& error) { on_error(error); });
  }

  void on_initialized(const Json& result) {
    initialized_ = true;
    if (const Json& version = member(result, "protocolVersion"); version != acp_version) {
      return finish({VerdictKind::unusable,
                     fmt::format("{} speaks version {} of the Agent Client Protocol, and tabq version {}",
                                 agent_title(command_), text_head(version.dump(), 20), acp_version)});
    }
    // Behind a wrapper, an agent is known only by what it says.
    const auto name = text_member(member(result, "agentInfo"), "name");
    if (name == "gemini-cli") agent_ = AcpAgent::gemini;
    if (name == "OpenCode") agent_ = AcpAgent::opencode;

    const Json& capabilities = member(result, "agentCapabilities");
    const bool can_resume = member(member(capabilities, "sessionCapabilities"), "resume").is_object();
    const std::string method = can_resume ? "session/resume" : "session/load";
    if (conversation_to_resume().empty()) return start_conversation();
    if (!can_resume && member(capabilities, "loadSession") != true)
      return start_instead("the agent cannot load a conversation");
    if (agent_ == AcpAgent::gemini) bring_gemini_chat(spec(), conversation_to_resume());
    if (agent_ != AcpAgent::opencode) return resume(method);
    // OpenCode would resume a conversation of another directory, and run its tools there.
    call(
        "session/list", {{"cwd", directory()}},
        [this, method](const Json& list) {
          for (const Json& each : array_member(list, "sessions")) {
            if (text_member(each, "sessionId") == conversation_to_resume()) return resume(method);
          }
          start_instead("OpenCode has no such conversation in this directory");
        },
        [this](const RpcError& error) { start_instead(error.message); });
  }

  [[nodiscard]] std::string directory() const {
    std::error_code error;
    const auto path = std::filesystem::canonical(spec().directory.empty() ? "." : spec().directory, error);
    return error ? spec().directory : path.string();
  }

  [[nodiscard]] Json session_parameters() const {
    return {{"cwd", directory()}, {"mcpServers", Json::array()}};
  }

  void resume(const std::string& method) {
    auto parameters = session_parameters();
    parameters["sessionId"] = conversation_to_resume();
    replayed_reply_ = false;
    call(
        method, std::move(parameters),
        [this](const Json& state) {
          // Gemini CLI forgets a prompt that failed, so the task itself may be missing.
          if (agent_ == AcpAgent::gemini && !replayed_reply_) return start_instead("it is empty");
          on_session(conversation_to_resume(), state);
        },
        [this](const RpcError& error) { start_instead(judge_acp_error(error, 0).detail); });
  }

  void start_instead(std::string_view why) {
    resume_failed(why);
    start_conversation();
  }

  /// tabq never calls `authenticate`, which may open a browser or write to the user's settings.
  void start_conversation() {
    call(
        "session/new", session_parameters(),
        [this](const Json& state) {
          total_cost_ = 0.0;
          on_session(std::string(text_member(state, "sessionId")), state);
        },
        [this](const RpcError& error) { on_error(error); });
  }

  void on_session(const std::string& id, const Json& state) {
    if (id.empty()) return finish({VerdictKind::unusable, agent_title(command_) + " gave its session no id"});
    const auto mode = text_member(member(state, "modes"), "currentModeId");
    if (!command_.mode.empty() && !mode.empty() && mode != command_.mode) {
      return finish(
          {VerdictKind::unusable,
           fmt::format("Gemini CLI ignores the approval mode {} in a folder that it does not trust. "
                       "Trust your checkout in Gemini CLI, or add --skip-trust to the command",
                       command_.mode)});
    }
    session_ = id;
    report_conversation(id, named_model(state));
    set_options(0);
  }

  void set_options(std::size_t next) {
    if (next == command_.options.size()) return ready();
    const auto& option = command_.options[next];
    call(
        "session/set_config_option",
        {{"sessionId", session_}, {"configId", option.id}, {"value", option.value}},
        [this, next](const Json& state) {
          report_conversation("", named_model(state));
          set_options(next + 1);
        },
        [this, &option](const RpcError& error) {
          finish(
              {VerdictKind::unusable, fmt::format("{} refused {} {}: {}", agent_title(command_), option.flag,
                                                  option.value, judge_acp_error(error, 0).detail)});
        });
  }

  // Prompts.

  void send_prompt(std::string text) override {
    prompts_after_denials_ = 0;
    auto block = text_block(text);
    if (std::find(unsent_.begin(), unsent_.end(), block) == unsent_.end())
      unsent_.push_back(std::move(block));
    post_prompt();
  }

  void post_prompt() {
    prompt_ = Prompt{.blocks = std::exchange(unsent_, Json::array())};
    calls_ = {};
    call(
        "session/prompt", {{"sessionId", session_}, {"prompt", prompt_->blocks}},
        [this](const Json& result) { on_result(result); },
        [this](const RpcError& error) { on_error(error); });
  }

  Prompt end_prompt(const Json& result) {
    flush_reply();
    cancel_requests();
    Prompt prompt = std::exchange(prompt_, {}).value_or(Prompt{});
    if (const auto tokens = prompt_tokens(result, agent_)) {
      prompt.reached_model = true;
      if (!has_plugin_) emit(*tokens);
    } else if (prompt.gemini_tokens > 0) {
      // After a failure or a cancel there is only the sum of input and output, which is nearly all input.
      emit(UsageReport{.input_tokens = prompt.gemini_tokens});
    }
    report_conversation("", named_model(result));
    return prompt;
  }

  void on_result(const Json& result) {
    auto prompt = end_prompt(result);
    if (prompt.verdict) return finish(*std::move(prompt.verdict));
    std::string_view stop = text_member(result, "stopReason");
    if (stop == "end_turn" && !prompt.finish.empty()) stop = prompt.finish;
    const auto reply = prompt.reply.text();
    const bool stopped_at_denial = prompt.denied && (stop == "end_turn" || stop == "cancelled");
    if (cancelling() || (stop != "end_turn" && !stopped_at_denial)) return finish(judge_stop(stop, reply));

    if (unsent_.empty() && stopped_at_denial) {
      if (prompts_after_denials_++ == max_prompts_after_denials)
        return finish({VerdictKind::done, "the agent stopped at a denied tool"});
      unsent_.push_back(text_block(after_denial));
    }
    if (!unsent_.empty()) {
      for (const Json& block : unsent_)
        emit(TranscriptEntry{EntryKind::prompt, std::string(text_member(block, "text"))});
      return post_prompt();
    }
    if (prompt.stream_broke && !reply.empty()) return finish(cut_off_reply("the stream broke", reply));
    if (!prompt.reached_model && took_as_command(prompt, result)) return on_swallowed(std::move(prompt));
    finish(judge_reply(reply));
  }

  /// An agent runs a command of its own in place of the model. It shows only by the lack of tokens, so an
  /// agent that never counts them gets the benefit of the doubt.
  [[nodiscard]] bool took_as_command(const Prompt& prompt, const Json& result) const {
    const bool counts_tokens = agent_ != AcpAgent::other || result.contains("usage");
    return counts_tokens && !prompt.blocks.empty() &&
           starts_with_any(text_member(prompt.blocks.front(), "text"),
                           agent_ == AcpAgent::gemini ? "/$" : "/");
  }

  void on_swallowed(Prompt prompt) {
    if (agent_ != AcpAgent::opencode || !prompt.reply.text().empty())
      return finish(swallowed_prompt(prompt.reply.text()));
    // OpenCode drops a prompt that begins like a command and is none, such as a path. It does not if another
    // block comes first, and it keeps a block that is for the user from the model.
    auto first = text_block("tabq:");
    first["annotations"] = {{"audience", Json::array({"user"})}};
    unsent_ = std::move(prompt.blocks);
    unsent_.insert(unsent_.begin(), std::move(first));
    post_prompt();
  }

  void on_error(const RpcError& error) {
    auto prompt = end_prompt({});
    auto verdict = prompt.verdict.value_or(judge_acp_error(error, prompt.status));
    // Gemini CLI forgets a prompt whose first request fails, so a bare "continue" would find no task.
    if (agent_ == AcpAgent::gemini && is_ready() && !prompt.called_tool) {
      prompt.blocks.insert(prompt.blocks.end(), unsent_.begin(), unsent_.end());
      unsent_ = std::move(prompt.blocks);
    }
    finish(std::move(verdict));
  }

  bool interrupt() override {
    if (!prompt_) return false;
    flush_reply();
    send_notification("session/cancel", {{"sessionId", session_}});
    cancel_requests();
    return true;
  }

  void on_ended(const ProcessExit& /*exit*/, const std::string& /*how*/) override {
    end_prompt({});
    // The flag is not documented, so another version may refuse it.
    auto words = spec().command;
    if (!initialized_ && !cancelling() && std::erase(words, gemini_record_flag) > 0)
      relaunch(std::move(words));
  }

  // Notifications.

  bool can_skip(std::string_view head) override {
    const auto has = [&](std::string_view word) { return head.find(word) != head.npos; };
    return has(R"("session/update")") &&
           (!prompt_ || has(R"("tool_call_update")") || has(R"("user_message_chunk")"));
  }

  void on_message(const Json& message) override {
    if (!prompt_ || text_member(message, "method") != gemini_record_method)
      return RpcSession::on_message(message);
    // A subagent's responses come too, but the turn's last one is never a subagent's.
    prompt_->finish = recorded_finish(message);
  }

  void on_notification(std::string_view method, const Json& params) override {
    const bool own = text_member(params, "sessionId") == session_;
    if (method == "$/cancel_request") {
      const Json& id = member(params, "requestId");
      if (close_request(id.dump())) respond_error(id, request_cancelled, "Request cancelled");
    } else if (method == "session/update" && prompt_) {
      on_update(*prompt_, member(params, "update"), own);
    } else if (method == "session/update") {
      on_history(member(params, "update"));
    } else if (method == "_tabq/step" && prompt_) {
      on_step(*prompt_, params, own);
    } else if (method == "_tabq/retry" && prompt_) {
      on_retry(*prompt_, params);
    } else if (method == "_tabq/error" && prompt_ && own) {
      prompt_->status = count_member(params, "status");
    }
  }

  /// Outside a prompt, updates are the replay of a loaded conversation, or come too late for their turn.
  void on_history(const Json& update) {
    const auto kind = text_member(update, "sessionUpdate");
    if (kind == "agent_message_chunk" || kind == "tool_call") replayed_reply_ = true;
    if (const auto cost = dollars(update); cost && !is_ready()) total_cost_ = cost;
  }

  /// `own` is false for a subagent's session.
  void on_update(Prompt& prompt, const Json& update, bool own) {
    const auto kind = text_member(update, "sessionUpdate");
    const auto text = text_member(member(update, "content"), "text");
    if (kind == "tool_call" || kind == "tool_call_update") {
      on_tool_call(prompt, update, own);
    } else if (kind == "agent_message_chunk" && own) {
      on_reply(prompt, text);
    } else if (kind == "agent_thought_chunk" && member(member(update, "_meta"), "retry") == true) {
      flush_reply();
      prompt.reply = {};
      prompt.stream_broke = agent_ == AcpAgent::gemini;
    } else if (kind == "agent_thought_chunk" && agent_ == AcpAgent::gemini && text.starts_with("[Retry ")) {
      notice(text);
    } else if (kind == "usage_update" && own) {
      on_usage(prompt, update);
    } else if (kind == "config_option_update" && own) {
      report_conversation("", named_model(update));
    } else if (kind == "notice") {
      notice(TextTail(text_member(update, "description")).after(std::string(text_member(update, "title"))));
    } else if (kind.starts_with("agent_") || kind.starts_with("plan") || kind.starts_with("compaction")) {
      if (own) flush_reply();
      progress(SignOfLife{});
    }
  }

  void on_reply(Prompt& prompt, std::string_view text) {
    if (text.empty() || (agent_ == AcpAgent::gemini && text.starts_with("[MODE_UPDATE] "))) return;
    prompt.reply.append(text);
    if (!trim_end(text).empty()) prompt.denied = false;
    reply_part_ += text;
    flush_at_ = Instant::clock::now() + reply_pause;
    if (reply_part_.size() >= reply_part_bytes) flush_reply();
    progress(SignOfLife{});
  }

  Instant on_timer() override {
    if (Instant::clock::now() < flush_at_) return flush_at_;
    flush_reply();
    return {};
  }

  void flush_reply() {
    flush_at_ = no_deadline;
    auto text = std::exchange(reply_part_, {});
    if (!trim_end(text).empty()) progress(TranscriptEntry{EntryKind::reply, std::move(text)});
  }

  AcpToolCall& update_call(Prompt& prompt, const Json& fields, bool own) {
    if (own && !calls_.contains(fields) && (fields.contains("title") || fields.contains("kind"))) {
      flush_reply();
      prompt.reply = {};
      prompt.stream_broke = false;
    }
    prompt.called_tool = prompt.reached_model = true;
    return calls_.update(fields);
  }

  void show_call(AcpToolCall& tool) {
    if (!std::exchange(tool.in_transcript, true))
      progress(TranscriptEntry{EntryKind::tool_call, text_head(tool.summary(), excerpt_bytes)});
  }

  void on_tool_call(Prompt& prompt, const Json& update, bool own) {
    auto& tool = update_call(prompt, update, own);
    const auto status = text_member(update, "status");
    // The model may still be writing a pending call's input.
    if (status != "pending" || !update.contains("rawInput")) show_call(tool);
    if (status != "completed" && status != "failed") return progress(SignOfLife{});
    const auto id = text_member(update, "toolCallId");
    if (!tool.content.empty() || status == "failed")
      progress(TranscriptEntry{EntryKind::tool_result, tool.content.empty() ? "failed" : tool.content});
    if (was_denied(tool, status == "failed")) {
      report_denial(id, tool.summary());
      prompt.denied |= own;
    }
    calls_.erase(update);
    // When one request is rejected, OpenCode gives up the others with no word to the client.
    if (status == "failed" && !id.empty()) cancel_requests(id);
  }

  static std::optional<double> dollars(const Json& update) {
    const Json& cost = member(update, "cost");
    const Json& amount = member(cost, "amount");
    if (text_member(cost, "currency") != "USD" || !amount.is_number()) return {};
    return amount.get<double>();
  }

  void on_usage(Prompt& prompt, const Json& update) {
    prompt.stream_broke = false;
    if (agent_ == AcpAgent::gemini) {
      prompt.reached_model = true;
      prompt.gemini_tokens += count_member(update, "used");
    }
    const auto total = dollars(update);
    if (!total || has_plugin_) return;
    if (total_cost_ && *total > *total_cost_) emit(UsageReport{.cost_usd = *total - *total_cost_});
    total_cost_ = std::max(*total, total_cost_.value_or(0.0));
  }

  /// Over ACP, OpenCode gives only the tokens of a turn's last request, and nothing of its subagents'.
  void on_step(Prompt& prompt, const Json& step, bool own) {
    has_plugin_ = prompt.reached_model = true;
    const auto why = text_member(step, "finish");
    if (own) prompt.finish = is_listed("length content-filter error", why) ? why : "";
    auto usage = prompt_tokens({{"usage", step}}, agent_).value_or(UsageReport{});
    if (const Json& cost = member(step, "cost"); cost.is_number() && cost > 0)
      usage.cost_usd = cost.get<double>();
    if (usage.input_tokens || usage.cost_usd) emit(usage);
    progress(SignOfLife{});
  }

  void on_retry(Prompt& prompt, const Json& retry) {
    const auto message = text_member(retry, "message");
    notice(fmt::format("OpenCode will try again: {}", message));
    const auto at = time_from_seconds(count_member(retry, "at"));
    if (!at || *at - std::chrono::system_clock::now() <= max_retry_wait || prompt.verdict) return;
    auto verdict = judge_failure(0, message);
    if (verdict.kind != VerdictKind::transient) verdict = {VerdictKind::limit, verdict.detail, at};
    prompt.verdict = std::move(verdict);
    interrupt();
  }

  // Requests.

  bool on_request(const Json& id, std::string_view method, const Json& params) override {
    const bool is_form = method == "elicitation/create";
    if (!is_form && method != "session/request_permission") return false;
    close_request(id.dump());
    if (!prompt_ || cancelling() || prompt_->verdict) {
      respond_cancelled({.id = id, .is_form = is_form});
    } else if (is_form) {
      on_form(id, params);
    } else {
      on_permission(*prompt_, id, params);
    }
    return true;
  }

  void on_permission(Prompt& prompt, const Json& id, const Json& request) {
    const Json& fields = member(request, "toolCall");
    const auto call_id = text_head(text_member(fields, "toolCallId"), excerpt_bytes);
    auto& tool = update_call(prompt, fields, text_member(request, "sessionId") == session_);
    flush_reply();
    show_call(tool);
    const Json allow = option_of_kind(request, "allow_once");
    const Json reject = option_of_kind(request, "reject_once");
    if (allow.is_null()) {
      notice("tabq denied the call, as the agent offers no way to allow it just once");
      report_denial(call_id, tool.summary());
      note_denial({Reply::deny}, {});
      return respond(id, permission_result(reject));
    }
    if (command_.allows_all) return respond(id, permission_result(allow));
    const auto key = id.dump();
    open_[key] = {.id = id, .call_id = call_id};
    ask(
        {.request = key, .text = tool.question()},
        [this, id, key, allow, reject](const Answer& given) {
          close_request(key);
          if (given.reply != Reply::allow) note_denial(given, "That call was denied. The user says:");
          respond(id, permission_result(given.reply == Reply::allow ? allow : reject));
        },
        call_id, tool.summary());
  }

  void on_form(const Json& id, const Json& request) {
    if (text_member(request, "mode") != "form")
      return respond_error(id, invalid_params, "tabq takes only forms");
    const auto fields = form_fields(request);
    if (!fields) return respond_error(id, invalid_params, "the form has too many fields");
    flush_reply();
    const auto key = id.dump();
    open_[key] = {.id = id, .is_form = true};
    if (fields->empty()) {
      ask({.request = key, .text = std::string(text_member(request, "message"))},
          [this, key](const Answer& given) {
            if (given.reply != Reply::allow) note_denial(given, "The user declined, and says:");
            end_form(key, given.reply == Reply::allow);
          });
    }
    for (const auto& field : *fields) {
      if (!open_.contains(key)) break;
      ask({key, QuestionKind::text, field.question, field.choices},
          [this, key, field, count = fields->size()](const Answer& given) {
            on_field(key, field, count, given);
          });
    }
  }

  void on_field(const std::string& key, const AcpFormField& field, std::size_t count, const Answer& given) {
    const auto form = open_.find(key);
    if (form == open_.end()) return;
    Json& values = form->second.values;
    if (const auto value = given.reply == Reply::text ? field.parse(given.text) : std::nullopt) {
      values[field.name] = *value;
      if (values.size() == count) end_form(key, true);
      return;
    }
    if (!values.empty())
      unsent_.push_back(text_block("The user filled in part of the form: " + json_line(values)));
    note_denial(given,
                fmt::format("You asked: {}\n\nThe user answers:", text_head(field.question, excerpt_bytes)));
    end_form(key, false);
  }

  void end_form(const std::string& key, bool accepted) {
    const auto form = close_request(key);
    if (!form) return;
    respond(form->id,
            accepted ? Json{{"action", "accept"}, {"content", form->values}} : Json{{"action", "decline"}});
  }

  /// Keeps a person's words for the next prompt.
  void note_denial(const Answer& given, std::string_view heading) {
    if (prompt_) prompt_->denied = true;
    if (given.reply == Reply::text) unsent_.push_back(text_block(fmt::format("{} {}", heading, given.text)));
  }

  std::optional<OpenRequest> close_request(const std::string& key) {
    auto request = open_.extract(key);
    if (request.empty()) return {};
    withdraw(request.key());
    return std::move(request.mapped());
  }

  void respond_cancelled(const OpenRequest& request) {
    respond(request.id, request.is_form ? Json{{"action", "cancel"}} : permission_result({}));
  }

  /// Cancels the requests about one call, or all.
  void cancel_requests(std::string_view call_id = {}) {
    std::vector<std::string> keys;
    for (const auto& [key, request] : open_) {
      if (call_id.empty() || request.call_id == call_id) keys.push_back(key);
    }
    for (const auto& key : keys) {
      if (const auto request = close_request(key)) respond_cancelled(*request);
    }
  }

  AcpCommand command_;
  AcpAgent agent_;
  std::string session_;
  bool initialized_ = false;
  bool replayed_reply_ = false;
  bool has_plugin_ = false;  ///< OpenCode's plugin reports the usage.
  /// The conversation's dollars so far. Empty after a resume until the agent says, so that none counts twice.
  std::optional<double> total_cost_;
  std::optional<Prompt> prompt_;
  Json unsent_ = Json::array();  ///< The blocks for the next prompt.
  int prompts_after_denials_ = 0;
  std::string reply_part_;  ///< Not yet in the transcript.
  Instant flush_at_ = no_deadline;
  AcpToolCalls calls_;
  std::map<std::string, OpenRequest> open_;  ///< By the JSON of the id.
};

}  // namespace

std::unique_ptr<AgentSession> make_acp_session(const AgentSpec& spec) {
  return std::make_unique<AcpSession>(spec, acp_command(spec.command));
}

}  // namespace tabq::agents
