#include "session_log.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "base/os/fd.hpp"
#include "base/text/strings.hpp"
#include "tabq/text.hpp"
#include "tools/agents/claude/claude_result.hpp"
#include "tools/agents/claude/claude_tools.hpp"
#include "tools/agents/codex/codex_items.hpp"
#include "tools/agents/piped/excerpts.hpp"
#include "tools/agents/protocol/protocol_session.hpp"

namespace tabq::agents {
namespace {

using Entry = TranscriptEntry::Kind;
using LogFormat = Profile::Status::Session;

constexpr std::size_t log_piece_bytes = std::size_t{64} << 10;
constexpr std::size_t max_open_calls = 64;

std::string excerpt(std::string_view text) {
  return text_head(trim_end(text), ProtocolSession::excerpt_bytes);
}

}  // namespace

SessionLog::SessionLog(LogFormat format, EventHandler emit)
    : format_(format),
      emit_(std::move(emit)),
      since_(std::chrono::floor<Millis>(std::chrono::system_clock::now())) {}

void SessionLog::begin_turn() {
  turn_ = {};
  failed_calls_.clear();
  codex_denials_.take();
}

Strings SessionLog::take_denials(const Strings& unrun_tools) {
  Strings calls;
  for (auto& denial : codex_denials_.take()) calls.push_back(std::move(denial.tool));
  if (!calls.empty()) return calls;
  for (const auto& tool : unrun_tools)
    calls.push_back(failed_calls_.contains(tool) ? failed_calls_.at(tool) : tool);
  return calls;
}

void SessionLog::read(const std::filesystem::path& file) {
  if (file.empty()) return;
  read_file_end(file, false);
  if (format_ != LogFormat::claude) return;
  std::error_code error;
  for (std::filesystem::directory_iterator at(file.parent_path() / file.stem() / "subagents", error), end;
       !error && at != end; at.increment(error)) {
    if (at->path().extension() == ".jsonl") read_file_end(at->path(), true);
  }
}

void SessionLog::read_file_end(const std::filesystem::path& file, bool subagent) {
  const auto on_record = [&](const Json& record) {
    const auto time = parse_time(text_member(record, "timestamp"));
    if (!time.ok() || time.value() < since_) return;
    if (format_ == LogFormat::claude) on_claude(record, subagent || member(record, "isSidechain") == true);
    if (format_ == LogFormat::codex) on_codex(record);
    if (format_ == LogFormat::gemini) on_gemini(record);
  };
  const auto skip = [](std::string_view /*line*/) {};
  const Fd opened = Fd::try_open(file, O_RDONLY | O_NONBLOCK);
  auto& [offset, lines] = files_[file];
  std::string piece(log_piece_bytes, '\0');
  for (ssize_t count = 0; (count = pread(opened.get(), piece.data(), piece.size(), offset)) > 0;
       offset += count)
    lines.feed({piece.data(), static_cast<std::size_t>(count)}, on_record, skip, skip);
}

void SessionLog::on_hook(const HookEvent& event) {
  if (event.word == HookEvent::try_tool && format_ == LogFormat::none)
    emit_(TranscriptEntry{Entry::tool_call, excerpt(event.text)});
  if (event.word != HookEvent::usage) return;
  const auto usage = Json::parse(event.text, nullptr, false);
  const Json& cost = member(usage, "cost_usd");
  set_model(text_member(usage, "model"));
  add_usage({optional_count(usage, "input_tokens"), optional_count(usage, "output_tokens"),
             cost.is_number() && cost >= 0 ? std::optional(cost.get<double>()) : std::nullopt});
}

void SessionLog::on_claude(const Json& record, bool subagent) {
  const auto type = text_member(record, "type");
  const Json& message = member(record, "message");
  if (type == "assistant") {
    if (const auto usage = claude_usage_.on_message(text_member(message, "id"), member(message, "usage")))
      add_usage(*usage);
    if (!subagent) on_claude_reply(record);
  }
  if (subagent) return;
  if (type == "system" && text_member(record, "subtype") == "turn_duration") turn_.closed = true;
  if (type != "user") return;
  turn_.closed = false;
  turn_.failure.reset();
  for (const Json& block : array_member(message, "content")) {
    if (text_member(block, "type") == "tool_result")
      add_result(text_member(block, "tool_use_id"), describe_result(block),
                 member(block, "is_error") == true);
  }
}

void SessionLog::on_claude_reply(const Json& record) {
  const Json& message = member(record, "message");
  const auto text = content_text(array_member(message, "content"));
  const auto stop = text_member(message, "stop_reason");
  turn_.closed = !stop.empty() && stop != "tool_use";
  if (member(record, "isApiErrorMessage") == true) {
    turn_.failure =
        judge_api_error(count_member(record, "apiErrorStatus"), text_member(record, "error"), text);
    return;
  }
  turn_.failure = judge_stop_reason(stop, text);
  if (const auto model = text_member(message, "model"); !model.starts_with('<')) set_model(model);
  add_reply(text);
  for (const Json& block : array_member(message, "content")) {
    if (text_member(block, "type") == "tool_use")
      add_call(text_member(block, "id"), describe_call(text_member(block, "name"), member(block, "input")));
  }
}

void SessionLog::on_codex(const Json& record) {
  const auto type = text_member(record, "type");
  const Json& payload = member(record, "payload");
  const auto kind = text_member(payload, "type");
  if (type == "turn_context") on_codex_context(payload);
  if (type == "token_usage_record")
    on_codex_tokens(member(payload, "thread_token_usage"), member(payload, "usage"));
  if (const Json& info = member(payload, "info"); kind == "token_count")
    on_codex_tokens(member(info, "total_token_usage"), member(info, "last_token_usage"));
  if (type != "response_item") return;
  codex_denials_.on_raw_item(payload);
  const auto call = text_member(payload, "call_id");
  if (kind == "message" && text_member(payload, "role") == "assistant") {
    add_reply(content_text(member(payload, "content")));
  } else if (kind == "function_call" || kind == "custom_tool_call") {
    add_call(call, describe_raw_call(payload));
  } else if (kind == "function_call_output" || kind == "custom_tool_call_output") {
    add_result(call, content_text(member(payload, "output")), false);
  }
}

void SessionLog::on_codex_context(const Json& context) {
  set_model(text_member(context, "model"));
  const Json& permissions = member(context, "permission_profile");
  const bool sandboxed = text_member(member(permissions, "file_system"), "type") == "restricted";
  codex_denials_.set_sandbox({{"type", sandboxed ? "workspaceWrite" : "none"},
                              {"networkAccess", text_member(permissions, "network") == "enabled"}});
}

/// Codex records a request's tokens as it ends, again after its tools, and whenever its rate limits change.
void SessionLog::on_codex_tokens(const Json& total, const Json& last) {
  const auto sum = count_member(total, "total_tokens");
  if (sum <= codex_total_) return;
  codex_total_ = sum;
  add_usage({optional_count(last, "input_tokens"), optional_count(last, "output_tokens")});
}

void SessionLog::on_gemini(const Json& record) {
  if (text_member(record, "type") != "gemini") return;
  const auto is_new = [&](std::string_view part) {
    return gemini_parts_.insert(fmt::format("{} {}", text_member(record, "id"), part)).second;
  };
  set_model(text_member(record, "model"));
  if (const auto text = content_text(member(record, "content")); !text.empty() && is_new("text"))
    add_reply(text);
  if (const Json& tokens = member(record, "tokens"); tokens.is_object() && is_new("tokens")) {
    add_usage({count_member(tokens, "input") + count_member(tokens, "tool"),
               count_member(tokens, "output") + count_member(tokens, "thoughts")});
  }
  for (const Json& call : array_member(record, "toolCalls")) {
    const auto id = text_member(call, "id");
    if (!is_new(id)) continue;
    add_call(id, describe_call(text_member(call, "name"), member(call, "args")));
    add_result(id, text_member(call, "resultDisplay"), text_member(call, "status") != "success");
  }
}

void SessionLog::add_reply(std::string_view text) {
  if (trim_end(text).empty()) return;
  turn_.replied = true;
  emit_(TranscriptEntry{Entry::reply, std::string(text)});
}

void SessionLog::add_call(std::string_view id, std::string description) {
  emit_(TranscriptEntry{Entry::tool_call, excerpt(description)});
  if (turn_.open_calls.size() < max_open_calls) turn_.open_calls[std::string(id)] = std::move(description);
}

void SessionLog::add_result(std::string_view id, std::string_view text, bool failed) {
  if (!trim_end(text).empty()) emit_(TranscriptEntry{Entry::tool_result, excerpt(text)});
  const auto call = turn_.open_calls.extract(std::string(id));
  if (call && failed)
    failed_calls_[call.mapped().substr(0, call.mapped().find(':'))] = excerpt(call.mapped());
}

/// An agent writes zeros for what its provider did not tell it.
void SessionLog::add_usage(const UsageReport& usage) {
  if (usage.input_tokens > 0U || usage.output_tokens > 0U || usage.cost_usd > 0) emit_(usage);
}

void SessionLog::set_model(std::string_view model) {
  if (model.empty() || model == model_) return;
  model_ = model;
  emit_(ConversationReport{.model = model_});
}

}  // namespace tabq::agents
