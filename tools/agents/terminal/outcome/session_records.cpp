#include "session_records.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "tabq/text.hpp"

namespace tabq::agents {
namespace {

using Record = nlohmann::json;

Record parse_record(const std::string& line) { return Record::parse(line, nullptr, false); }

/// Returns JSON null if the member is missing, or `object` is not an object.
const Record& member(const Record& object, const char* name) {
  static const Record null;
  const auto found = object.find(name);
  return found == object.end() ? null : *found;
}

std::string string_of(const Record& value) { return value.is_string() ? value.get<std::string>() : ""; }
std::string string_at(const Record& object, const char* name) { return string_of(member(object, name)); }

/// A message's content is a string, or a list of parts.
std::string content_of(const Record& message) {
  const auto& content = member(message, "content");
  if (!content.is_array()) return string_of(content);
  std::string text;
  for (const auto& part : content) text += string_at(part, "text");
  return text;
}

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != text.npos; });
}

void add_event(RecordedTurn& turn, std::string_view word, std::string text) {
  turn.events.push_back({std::string(word), std::move(text)});
}

void add_call(RecordedTurn& turn, const std::string& tool, bool ran) {
  add_event(turn, HookEvent::try_tool, tool);
  if (ran) add_event(turn, HookEvent::tool, tool);
}

void end_turn(RecordedTurn& turn, Signal ending, std::string error = {}) {
  turn.ending = ending;
  turn.error = std::move(error);
}

RecordedTurn codex_turn(const std::vector<Record>& records) {
  RecordedTurn turn;
  for (const auto& record : records) {
    if (string_at(record, "type") != "event_msg") continue;
    const auto& payload = member(record, "payload");
    const auto type = string_at(payload, "type");
    if (type == "task_started") {
      turn.ending.reset();
    } else if (type == "turn_aborted") {
      end_turn(turn, Signal::idle);
    } else if (type == "task_complete") {
      const auto& error = member(payload, "error");
      add_event(turn, HookEvent::reply, string_at(payload, "last_agent_message"));
      end_turn(turn, error.is_null() ? Signal::done : Signal::error, string_at(error, "message"));
    } else if (type == "item_completed") {
      const auto& item = member(payload, "item");
      const auto kind = string_at(item, "type");
      if (kind == "UserMessage") {
        turn.prompts.push_back(content_of(item));
      } else if (kind != "AgentMessage" && kind != "Reasoning" && kind != "ContextCompaction") {
        add_call(turn, kind, string_at(item, "status") != "declined");
      }
    }
  }
  return turn;
}

/// Gemini CLI opens each conversation with a message of its own in the user's role.
bool is_gemini_preamble(std::string_view text) { return text.starts_with("<session_context>"); }

/// Gemini CLI appends a message again each time that it changes. Returns the last copy of each, in the order
/// of the first copies.
std::vector<const Record*> latest_copies(const std::vector<Record>& records) {
  std::vector<const Record*> messages;
  std::map<std::string, std::size_t> indexes;
  for (const auto& record : records) {
    const auto [index, is_new] = indexes.emplace(string_at(record, "id"), messages.size());
    if (is_new) messages.emplace_back();
    messages[index->second] = &record;
  }
  return messages;
}

void add_gemini_reply(RecordedTurn& turn, const Record& message) {
  add_event(turn, HookEvent::reply, content_of(message));
  for (const auto& call : member(message, "toolCalls")) {
    const auto status = string_at(call, "status");
    const auto result = member(call, "result").dump(-1, ' ', false, Record::error_handler_t::replace);
    const bool ran = status == "success" || (status == "error" && !has_any(result, {"denied by policy"}));
    add_call(turn, string_at(call, "name"), ran);
  }
}

/// Gemini CLI does not record the end of a turn, so the outcome is inferred from the notices that it shows.
RecordedTurn gemini_turn(const std::vector<Record>& records) {
  RecordedTurn turn{.ending = Signal::done};
  // The notice that a reply was cut short comes before that reply, so only a new user message clears it.
  std::string cut_short, last_notice;
  for (const auto* message : latest_copies(records)) {
    const auto type = string_at(*message, "type");
    auto text = content_of(*message);
    if (type == "user") {
      if (!text.empty() && !is_gemini_preamble(text)) turn.prompts.push_back(std::move(text));
      cut_short.clear();
      last_notice.clear();
      turn.answered = false;
    } else if (type == "gemini") {
      add_gemini_reply(turn, *message);
      end_turn(turn, Signal::done);
      turn.answered = member(*message, "toolCalls").empty();
    } else if (type == "error") {
      end_turn(turn, Signal::error, std::move(text));
    } else if (text.starts_with("Request cancelled") || text.starts_with("User cancelled")) {
      end_turn(turn, Signal::idle);
    } else if (has_any(text, {"Response truncated", "Response stopped", "potential loop",
                              "maximum number of turns", "Agent execution stopped"})) {
      cut_short = std::move(text);
    } else if (!text.starts_with("This request failed")) {
      last_notice = std::move(text);
    }
  }
  if (turn.ending != Signal::done) return turn;
  if (!cut_short.empty()) {
    end_turn(turn, Signal::error, cut_short);
  } else if (!turn.answered && !last_notice.empty()) {
    end_turn(turn, Signal::error, last_notice);
  }
  add_event(turn, HookEvent::reply, "");
  return turn;
}

}  // namespace

std::optional<RecordedTurn> recorded_turn(Profile::Status::Session format, const PreviousLine& lines,
                                          Time since) {
  std::vector<Record> records;
  while (const auto line = lines()) {
    auto record = parse_record(*line);
    const auto time = parse_time(string_at(record, "timestamp"));
    if (!time.ok()) continue;
    if (time.value() < since) break;
    records.push_back(std::move(record));
  }
  if (records.empty()) return {};
  std::ranges::reverse(records);
  return format == Profile::Status::Session::codex ? codex_turn(records) : gemini_turn(records);
}

std::string recorded_conversation(Profile::Status::Session format, const std::string& first_line) {
  const auto record = parse_record(first_line);
  if (format == Profile::Status::Session::gemini)
    return string_at(record, "kind") == "subagent" ? "" : string_at(record, "sessionId");
  const auto& payload = member(record, "payload");
  return member(payload, "source").contains("subagent") ? "" : string_at(payload, "id");
}

bool gemini_resumed(const PreviousLine& lines) {
  while (const auto line = lines()) {
    const auto record = parse_record(*line);
    if (member(record, "$set").contains("sessionId")) return true;
    if (record.contains("type") && !is_gemini_preamble(content_of(record))) break;
  }
  return false;
}

bool CodexUiLog::switches(const std::string& line) {
  const auto record = parse_record(line);
  const auto kind = string_at(record, "kind");
  if (kind == "clear_ui" || kind == "new_session") starting_new_ = true;
  const auto variant = string_at(record, "variant");
  if (variant == "OpenResumePicker") starting_new_ = false;
  return variant == "ResetTranscriptForThreadSwitch" && !std::exchange(starting_new_, false);
}

}  // namespace tabq::agents
