// Parsing the session files of Codex and Gemini CLI.
#include "tools/agents/terminal/outcome/session_records.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <utility>

namespace tabq::agents {
namespace {

using Format = Profile::Status::Session;

PreviousLine backwards(Strings lines) {
  return [lines = std::move(lines)]() mutable -> std::optional<std::string> {
    if (lines.empty()) return {};
    auto line = lines.back();
    lines.pop_back();
    return line;
  };
}

/// A record from after the turn's start, or from `year`.
std::string record(const std::string& fields, const std::string& year = "2030") {
  return R"({"timestamp": ")" + year + R"(-01-01T00:00:00.000Z", )" + fields + "}";
}

/// The turn as text, as in "prompt:go reply:Fixed. done".
std::string summary(Format format, Strings lines) {
  const auto turn = recorded_turn(format, backwards(std::move(lines)),
                                  std::chrono::sys_days(std::chrono::year(2025) / 1 / 1));
  if (!turn) return "none";
  std::string text;
  for (const auto& prompt : turn->prompts) text += "prompt:" + prompt + ' ';
  for (const auto& event : turn->events) text += event.word + ':' + event.text + ' ';
  text += turn->ending ? name(*turn->ending) : "unfinished";
  return turn->error.empty() ? text : text + ':' + turn->error;
}

std::string codex_event(const std::string& payload, const std::string& year = "2030") {
  return record(R"("type": "event_msg", "payload": {)" + payload + "}", year);
}
std::string codex_item(const std::string& item) {
  return codex_event(R"("type": "item_completed", "item": {)" + item + "}");
}

TEST(CodexRecords, ATurnHasItsPromptToolsAndReply) {
  EXPECT_EQ(summary(Format::codex,
                    {codex_item(R"("type": "UserMessage", "content": [{"text": "g"}, {"text": "o"}])"),
                     codex_item(R"("type": "Reasoning")"), codex_item(R"("type": "Shell")"),
                     codex_item(R"("type": "Patch", "status": "declined")"),
                     codex_event(R"("type": "task_complete", "last_agent_message": "Fixed.")")}),
            "prompt:go try:Shell tool:Shell try:Patch reply:Fixed. done");
}

TEST(CodexRecords, TheLastTaskDecidesTheEnding) {
  const auto aborted = codex_event(R"("type": "turn_aborted")");
  EXPECT_EQ(summary(Format::codex, {aborted}), "idle");
  EXPECT_EQ(summary(Format::codex, {aborted, codex_event(R"("type": "task_started")")}), "unfinished");
  EXPECT_EQ(summary(Format::codex, {codex_event(R"("type": "task_complete", "error": {"message": "Bad"})")}),
            "reply: error:Bad");
}

TEST(CodexRecords, OldAndMalformedLinesAreSkipped) {
  const Strings junk{codex_event(R"("type": "turn_aborted")", "2020"), "", "[1]", R"({"timestamp": 5})",
                     R"({"cut)"};
  EXPECT_EQ(summary(Format::codex, junk), "none");
  EXPECT_EQ(summary(Format::codex, {record(R"("type": "event_msg", "payload": 3)")}), "unfinished");
}

TEST(CodexRecords, OnlyAChangeToAnOlderConversationIsASwitch) {
  const std::string reset = R"({"variant": "ResetTranscriptForThreadSwitch"})",
                    fresh = R"({"kind": "new_session"})";
  CodexUiLog log;
  EXPECT_FALSE(log.switches(fresh));
  EXPECT_FALSE(log.switches(reset));
  EXPECT_TRUE(log.switches(reset));
  log.switches(fresh);
  log.switches(R"({"variant": "OpenResumePicker"})");
  EXPECT_TRUE(log.switches(reset));
}

std::string gemini_message(int id, const std::string& type, const std::string& text,
                           const std::string& more = {}) {
  return record(R"("id": ")" + std::to_string(id) + R"(", "type": ")" + type + R"(", "content": ")" + text +
                '"' + more);
}

TEST(GeminiRecords, OnlyTheLastCopyOfAMessageCounts) {
  const std::string calls =
      R"(, "toolCalls": [{"name": "ls", "status": "error"}, {"name": "rm", "status": "error", "result": "denied by policy"}])";
  EXPECT_EQ(summary(Format::gemini,
                    {gemini_message(0, "user", "<session_context>"), gemini_message(1, "user", "go"),
                     gemini_message(2, "gemini", "Fi"), gemini_message(2, "gemini", "Fixed.", calls)}),
            "prompt:go reply:Fixed. try:ls tool:ls try:rm reply: done");
}

TEST(GeminiRecords, NoticesGiveTheEnding) {
  const auto reply = gemini_message(9, "gemini", "Half");
  const auto truncated = gemini_message(1, "info", "Response truncated");
  const auto blocked = gemini_message(1, "warning", "Blocked");
  EXPECT_EQ(summary(Format::gemini, {gemini_message(1, "error", "Bad")}), "error:Bad");
  EXPECT_EQ(summary(Format::gemini, {gemini_message(1, "info", "Request cancelled.")}), "idle");
  EXPECT_EQ(summary(Format::gemini, {truncated, reply}), "reply:Half reply: error:Response truncated");
  EXPECT_EQ(summary(Format::gemini, {truncated, gemini_message(2, "user", ""), reply}),
            "reply:Half reply: done");
  EXPECT_EQ(summary(Format::gemini, {blocked, gemini_message(2, "info", "This request failed.")}),
            "reply: error:Blocked");
  EXPECT_EQ(summary(Format::gemini, {blocked, reply}), "reply:Half reply: done");
}

TEST(GeminiRecords, AResumeCountsUntilTheNextMessage) {
  const std::string resume = R"({"$set": {"sessionId": "a"}})";
  EXPECT_TRUE(gemini_resumed(backwards({resume, gemini_message(1, "user", "<session_context>")})));
  EXPECT_FALSE(gemini_resumed(backwards({resume, gemini_message(1, "user", "go")})));
  EXPECT_FALSE(gemini_resumed(backwards({})));
}

}  // namespace
}  // namespace tabq::agents
