/// What only the driver `acp` does. fake_acp.py explains the scripts.
#include <fmt/ranges.h>

#include <filesystem>
#include <fstream>

#include "rows.hpp"
#include "tabq/result.hpp"
#include "tools/agents/acp/acp_command.hpp"

namespace tabq::agents {
namespace {

class Acp : public RowTest {
 protected:
  Acp() {
    std::filesystem::create_directories(home);
    setenv("TABQ_STATE_DIR", (home + "/state").c_str(), 1);
    std::filesystem::create_directory(home + "/state");
  }
  ~Acp() override {
    agent.session.reset();
    std::filesystem::remove_all(home);
  }

  static std::string script(std::string steps) {
    std::ranges::replace(steps, '\n', ' ');
    return "DO SCRIPT [" + steps + "]";
  }

  static bool has(const std::string& text, std::string_view part) { return text.find(part) != text.npos; }

  /// The fake agent under the program name and the habits of a real one.
  [[nodiscard]] AgentSpec spec_of(const std::string& program, const Command& flags = {}) const {
    auto named = spec(program == "gemini" ? "FAKE_NAME=gemini-cli" : "FAKE_NAME=OpenCode");
    const auto path = home + "/" + program;
    std::ofstream(path) << fmt::format("#!/bin/sh\nexec {} \"$@\"\n", fmt::join(named.command, " "));
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    named.command = {"env", "HOME=" + home, path};
    named.command.insert(named.command.end(), flags.begin(), flags.end());
    return named;
  }

  void write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(home + "/" + path).parent_path());
    std::ofstream(home + "/" + path) << text;
  }

  const std::string home = fmt::format("{}tabq-acp-{}", testing::TempDir(), getpid());
  const std::string end_turn = R"({"stopReason": "end_turn"})";
};

TEST(AcpCommands, AreGuessed) {
  for (const Command& command : {Command{"gemini"},
                                 {"npx", "-y", "@google/gemini-cli@latest", "--yolo"},
                                 {"env", "X=1", "opencode"},
                                 {"qwen", "--experimental-acp"},
                                 {"docker", "run", "-i", "image", "copilot", "--acp"},
                                 {"goose", "acp"},
                                 {"npx", "@scope/codex-acp@1.0"}}) {
    EXPECT_EQ(guess_driver(command), "acp") << command.back();
  }
  for (const Command& command :
       {Command{"gacp"}, {"echo", "gemini"}, {"sh", "-c", "acp"}, {"x", "--acp=false"}})
    EXPECT_EQ(guess_driver(command), "command") << command.back();
}

TEST(AcpCommands, GetTheProtocolsFlagOnce) {
  EXPECT_EQ(acp_command({"env", "X=1", "gemini", "-m", "pro"}).words,
            (Command{"env", "X=1", "gemini", "--acp", "-m", "pro"}));
  for (const Command& command : {Command{"gemini", "--experimental-acp"},
                                 {"opencode", "acp", "--pure"},
                                 {"other", "-p", "x", "--resume"}})
    EXPECT_EQ(acp_command(command).words, command);
  EXPECT_EQ(acp_command({"opencode", "-m", "a/b", "--pure", "acp", "--agent=plan", "--auto"}).words,
            (Command{"opencode", "acp", "--pure"}));
  EXPECT_FALSE(acp_command({"opencode", "--auto=false"}).allows_all);
}

TEST(AcpCommands, AFlagThatWouldDoNothingIsRefusedByName) {
  for (const Command& command : {Command{"gemini", "-p"},
                                 {"gemini", "--resume"},
                                 {"gemini", "--sandbox"},
                                 {"gemini", "--worktree"},
                                 {"gemini", "--yolo", "Fix it"},
                                 {"gemini", "-m", "pro", "Fix it"},
                                 {"opencode", "run"},
                                 {"opencode", "--continue"},
                                 {"opencode", "acp", "--cwd"}}) {
    try {
      acp_command(command);
      ADD_FAILURE() << command.back();
    } catch (const Failure& failure) {
      EXPECT_NE(std::string(failure.what()).find(command.back()), std::string::npos) << failure.what();
    }
  }
}

TEST_P(Acp, OpensAConversationInTheAgentsOwnInterface) {
  EXPECT_EQ(interactive_command("acp", {"env", "HOME=" + home, "gemini", "--acp", "-y"}, "12345678-9"),
            (Command{"env", "HOME=" + home, "gemini", "-y", "--resume", "12345678-9"}));
  write(".gemini/tmp/old/chats/session-1-12345678.jsonl", R"({"sessionId": "12345678-9"})");
  EXPECT_EQ(interactive_command("acp", {"env", "HOME=" + home, "gemini"}, "12345678-9").back(),
            home + "/.gemini/tmp/old/chats/session-1-12345678.jsonl");
  const auto opencode =
      fmt::to_string(fmt::join(interactive_command("acp", {"opencode", "acp", "-m", "a/b"}, "s"), " "));
  EXPECT_TRUE(opencode.ends_with(" TABQ_OPENCODE_SESSION=s opencode -m a/b --session s")) << opencode;
  EXPECT_TRUE(interactive_command("acp", {"goose", "acp"}, "s").empty());
  EXPECT_TRUE(interactive_command("acp", {"gemini"}, "--yolo").empty());
}

TEST_P(Acp, ALoginThatIsNeededPausesTheTab) {
  EXPECT_EQ(DrivenSession("acp", spec("FAKE_START=login")).turn("x"),
            "pause: The agent cannot work: Sign in first., released");
  EXPECT_FALSE(has(take_record("input"), "authenticate"));
}

TEST_P(Acp, OnlyEndTurnIsDone) {
  for (const std::string reason : {"max_turn_requests", "cancelled", "novel"}) {
    EXPECT_EQ(agent.turn(script(R"("Half", {"stopReason": ")" + reason + "\"}")),
              "error: the turn ended early (" + reason + "): Half");
  }
  EXPECT_EQ(agent.turn(script(R"("Half", {})")), "error: the turn ended early (no stopReason): Half");
}

TEST_P(Acp, TheReplyIsWhatFollowsTheLastToolCall) {
  const std::string call = R"({"sessionUpdate": "tool_call", "toolCallId": "a", "title": "Look"},)";
  EXPECT_EQ(agent.turn(script(R"("Shall I?",)" + call + R"("It ", "is done.",)" + end_turn)),
            "done: It is done.");
  EXPECT_EQ(agent.transcript(), "Shall I?LookIt is done.");
  EXPECT_EQ(agent.turn(script(R"("I will look.",)" + call + end_turn)), "error: the model's reply was empty");
}

TEST_P(Acp, AReplyThatPausesReachesTheTranscript) {
  agent.send(script(R"("So ", "far")"));
  agent.await_transcript("far");
  EXPECT_EQ(agent.all<TranscriptEntry>().at(0).text, "So far");
}

TEST_P(Acp, AnErrorIsJudgedByItsCodeOrItsWords) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"("code": -32603, "message": "Internal error: Rate limit reached")", "limit: "},
      {R"("code": -32603, "message": "Internal error", "data": {"details": "503 Service Unavailable"})",
       "transient"},
      {R"("code": -32603, "message": "No", "data": {"status": 429})", "limit: HTTP 429: No"},
      {R"("code": -32603, "message": "Internal error: Invalid type")", "error: "},
      {R"("code": 400, "message": "{\"error\": {\"message\": \"Too long\"}}")", "error: HTTP 400: Too long"},
      {R"("code": -32003, "message": "No")", "limit: "},
      {R"("code": -32004, "message": "No")", "transient"},
      {R"("code": -32000, "message": "Too many requests")", "limit: "},
      {R"("code": -32000, "message": "No")", "pause: "},
      {R"("code": -32603, "message": "Internal error: Incorrect API key provided")", "pause: "},
  };
  for (const auto& [error, ending] : cases)
    EXPECT_TRUE(agent.turn(script("{" + error + "}")).starts_with(ending)) << error << ": " << agent.ending;
}

TEST_P(Acp, AQuestionGathersTheCallFromEarlierUpdates) {
  agent.send(script(R"(
      {"sessionUpdate": "tool_call", "toolCallId": "a", "title": "Edit", "kind": "edit", "rawInput": {"mode": 7}},
      {"sessionUpdate": "tool_call_update", "toolCallId": "a", "content": [
         {"type": "diff", "path": "/x/y.c", "oldText": "top\nold line\nend\n", "newText": "top\nnew line\nend\n"}]},
      {"toolCall": {"toolCallId": "a"}, "options": null})"));
  EXPECT_EQ(agent.await_question().text, "edit: Edit (/x/y.c)\nmode: 7\n-old line\n+new line");
}

TEST_P(Acp, AnAlwaysOptionIsNeverChosen) {
  const auto request = [&](const std::string& allow) {
    return script(
        R"({"toolCall": {"toolCallId": "a", "title": "rm x"}, "options": [{"optionId": "yes", "kind": ")" +
        allow + R"("}, {"optionId": "never", "kind": "reject_always"}]}, "Then not.",)" + end_turn);
  };
  EXPECT_EQ(agent.turn(request("allow_always")), "done: Then not.");
  EXPECT_TRUE(agent.all<QuestionAsked>().empty());
  EXPECT_EQ(agent.denials(), Command{"rm x"});
  EXPECT_TRUE(has(take_record("input"), R"({"outcome":{"outcome":"cancelled"}})"));

  agent.send(request("allow_once"));
  agent.session->answer(agent.await_question().request, {Reply::deny});
  agent.finish();
  EXPECT_TRUE(has(take_record("input"), R"({"outcome":{"outcome":"cancelled"}})"));
}

TEST_P(Acp, CancellingAnswersAWaitingPermissionAsCancelled) {
  agent.send("DO PERMISSION rm x");
  agent.await_question();
  agent.session->cancel();
  agent.finish();
  const auto input = take_record("input");
  EXPECT_TRUE(has(input, "session/cancel") && has(input, R"("outcome":"cancelled")")) << input;
}

TEST_P(Acp, ATurnThatEndsAtADenialGoesOnButNotForEver) {
  agent.send(script(R"({"toolCall": {"toolCallId": "a", "title": "rm x"}, "options": null},)" + end_turn));
  agent.session->answer(agent.await_question().request, {Reply::deny});
  EXPECT_EQ(agent.finish(), "done: hello");
  EXPECT_TRUE(has(take_record("prompts"), "Go on without it"));

  agent.send("DO INSIST rm x");
  for (std::size_t asked = 0; asked < 6; ++asked)
    agent.session->answer(agent.await_question(asked).request, {Reply::deny});
  EXPECT_EQ(agent.finish(), "done: the agent stopped at a denied tool");
  EXPECT_EQ(agent.denials().size(), 6);
}

TEST_P(Acp, AFormIsAskedFieldByField) {
  agent.send(
      script(R"({"message": "Release", "requestedSchema": {"required": ["a", "b", "c", "d"], "properties": {
      "a": {"type": "boolean", "title": "Sign?"}, "b": {"type": "integer"}, "e": {"type": "string"},
      "c": {"type": "array", "items": {"anyOf": [{"const": "x", "title": "Linux"}, {"const": "y", "title": "BSD"}]}},
      "d": {"type": "string"}}}}, "Thanks",)" +
             end_turn));
  EXPECT_EQ(agent.await_question().text, "Release\nSign?");
  std::size_t asked = 0;
  for (const auto* words : {"Yes", "3", "bsd, Linux", "3"})
    agent.session->answer(agent.await_question(asked++).request, {Reply::text, words});
  EXPECT_EQ(agent.finish(), "done: Thanks");
  EXPECT_TRUE(
      has(take_record("input"), R"({"action":"accept","content":{"a":true,"b":3,"c":["y","x"],"d":"3"}})"));
}

TEST_P(Acp, WordsThatAFormCannotCarryFollowAsAPrompt) {
  agent.send("DO QUESTION Which colour?");
  agent.session->answer(agent.await_question().request, {Reply::text, "Dark green"});
  EXPECT_EQ(agent.finish(), "done: hello");
  EXPECT_TRUE(take_record("prompts").ends_with("The user answers: Dark green"));
  EXPECT_TRUE(agent.denials().empty());
}

TEST_P(Acp, TokensAreReadAsEachAgentCountsThem) {
  const auto used = [&](DrivenSession& session, const std::string& fields) {
    session.turn(script(R"("x", {"stopReason": "end_turn", )" + fields + "}"));
    return session.usage();
  };
  const std::string tokens = R"("usage": {"inputTokens": 100, "outputTokens": 10, "cachedReadTokens": 60,
                                          "thoughtTokens": 4, "totalTokens": )";
  EXPECT_EQ(used(agent, tokens + "174}"), "160 14 none");
  EXPECT_EQ(used(agent, tokens + "110}"), "100 10 none");
  DrivenSession gemini("acp", spec_of("gemini"));
  EXPECT_EQ(used(gemini, tokens + "110}"), "100 14 none");
  EXPECT_EQ(used(gemini, R"("_meta": {"quota": {"token_count": {"input_tokens": 3, "output_tokens": 2},
                                               "model_usage": [{"model": "pro"}]}})"),
            "3 2 none");
  EXPECT_EQ(gemini.conversation().model, "pro");
  gemini.turn(script(R"({"sessionUpdate": "usage_update", "used": 15}, {"code": 400, "message": "No"})"));
  EXPECT_EQ(gemini.usage(), "15 none none");
}

TEST_P(Acp, OnlyDollarsThatAreSurelyNewAreReported) {
  agent.turn(
      script(R"({"sessionUpdate": "usage_update", "cost": {"amount": 3, "currency": "EUR"}},)" + end_turn));
  EXPECT_EQ(agent.usage(), "none none none");
  auto costless = spec("FAKE_START=costless");
  costless.resume = {std::string(old_conversation)};
  DrivenSession resumed("acp", costless);
  resumed.turn("x");
  EXPECT_EQ(resumed.usage(), "100 5 none");
  resumed.turn("x");
  EXPECT_EQ(resumed.usage(), "100 5 0.25");
}

TEST_P(Acp, ReplayedHistoryIsNoPartOfTheTurn) {
  auto resumed = resuming(old_conversation);
  EXPECT_EQ(resumed.turn("DO SAY"), "error: the model's reply was empty");
  EXPECT_EQ(resumed.transcript(), "");
  EXPECT_TRUE(resumed.denials().empty());
}

TEST_P(Acp, AConversationIsResumedOnlyWhereTheAgentCan) {
  const auto prompts = [&](AgentSpec launch, const std::string& start) {
    launch.env.push_back("FAKE_START=" + start);
    launch.resume = {std::string(old_conversation), "The recap."};
    DrivenSession("acp", launch).turn("Go on");
    return take_record("prompts");
  };
  EXPECT_EQ(prompts(spec("X="), "forgetful"), "The recap.\n\nGo on");
  EXPECT_EQ(prompts(spec_of("opencode"), "elsewhere"), "The recap.\n\nGo on");
  EXPECT_EQ(prompts(spec_of("opencode"), ""), "Go on");

  write(".gemini/tmp/old/chats/session-1-00000000.jsonl",
        fmt::format(R"({{"sessionId": "{}"}})", old_conversation));
  write(".gemini/tmp/old/chats/session-2-00000000.jsonl",
        fmt::format(R"({{"sessionId": "{}"}})", new_conversation));
  write(".gemini/tmp/new/.project_root", "/usr");
  EXPECT_EQ(prompts(spec_of("gemini"), ""), "Go on");
  EXPECT_TRUE(std::filesystem::exists(home + "/.gemini/tmp/new/chats/session-1-00000000.jsonl"));
  EXPECT_FALSE(std::filesystem::exists(home + "/.gemini/tmp/new/chats/session-2-00000000.jsonl"));
}

TEST_P(Acp, ACommandThatNoModelSawIsNotDone) {
  EXPECT_EQ(agent.turn("/about\nDO NOUSAGE Version 1"), "error: the model never got the prompt: Version 1");
  EXPECT_EQ(agent.turn("/review\nDO SAY Fine"), "done: Fine");
}

TEST_P(Acp, GeminiGetsAFailedPromptAgainUnlessItKeptIt) {
  DrivenSession gemini("acp", spec_of("gemini"));
  for (const auto* prompt : {"Task\nDO FAIL 500", "continue", "continue"}) gemini.turn(prompt);
  EXPECT_EQ(take_record("prompts"),
            "Task\nDO FAIL 500"
            "Task\nDO FAIL 500\ncontinue"
            "Task\nDO FAIL 500\ncontinue");

  DrivenSession busy("acp", spec_of("gemini"));
  busy.turn(script(R"({"sessionUpdate": "tool_call", "toolCallId": "a", "title": "Look"}, {"code": 500})"));
  EXPECT_EQ(busy.turn("continue"), "done: hello");
}

TEST_P(Acp, AReplyThatGeminiGaveUpIsCutOff) {
  DrivenSession gemini("acp", spec_of("gemini"));
  const std::string retried =
      R"("First", {"sessionUpdate": "agent_thought_chunk", "_meta": {"retry": true}}, "Second",)";
  EXPECT_EQ(gemini.turn(script(retried + end_turn)),
            "error: the reply was cut off (the stream broke): Second");
  EXPECT_EQ(gemini.turn(script(retried + R"({"sessionUpdate": "usage_update"},)" + end_turn)),
            "done: Second");
}

TEST_P(Acp, GeminisRecordedResponsesTellAnIncompleteReply) {
  const auto ending = [&](const std::string& reason, const std::string& start = "") {
    auto launch = spec_of("gemini");
    launch.env.push_back("FAKE_START=" + start);
    return DrivenSession("acp", launch).turn("DO RECORDED " + reason);
  };
  EXPECT_EQ(ending("STOP"), "done: Half");
  EXPECT_EQ(ending("MAX_TOKENS"), "error: the reply was cut off (max_tokens): Half");
  EXPECT_EQ(ending("SAFETY"), "error: the model refused: Half");
  EXPECT_EQ(ending("STOP", "unrecorded"), "done: Half");
  write(".gemini/settings.json", R"({"security": {"auth": {"selectedType": "oauth-personal"}}} // Mine)");
  EXPECT_EQ(ending("MAX_TOKENS"), "done: Half");
}

TEST_P(Acp, GeminisApprovalModeNeedsATrustedCheckout) {
  auto launch = spec_of("gemini", {"--yolo"});
  write("checkout/.git/HEAD", "");
  launch.checkout = home + "/checkout";
  const auto ending = DrivenSession("acp", launch).turn("x");
  EXPECT_TRUE(ending.starts_with("pause: ") && has(ending, "--skip-trust")) << ending;
  write(".gemini/trustedFolders.json", fmt::format(R"({{"{}": "TRUST_FOLDER"}})", launch.checkout));
  EXPECT_EQ(DrivenSession("acp", launch).turn("x"), "done: hello");
  launch.command.insert(launch.command.begin() + 1, "GEMINI_CLI_TRUST_WORKSPACE=false");
  EXPECT_TRUE(DrivenSession("acp", launch).turn("x").starts_with("pause: "));
}

TEST_P(Acp, OpenCodesFlagsAreCarriedOver) {
  DrivenSession opencode("acp", spec_of("opencode", {"--agent", "plan", "--model=a/b", "--auto"}));
  EXPECT_EQ(opencode.turn("DO PERMISSION rm x"), "done: allowed");
  const auto input = take_record("input");
  EXPECT_TRUE(has(input, R"("value":"plan")") && has(input, R"("value":"a/b")")) << input;
  EXPECT_EQ(DrivenSession("acp", spec_of("opencode", {"-m", "unknown"})).turn("x"),
            "pause: The agent cannot work: OpenCode refused --model unknown: Not found., released");
}

TEST_P(Acp, APathAtTheStartReachesOpenCodesModel) {
  EXPECT_EQ(DrivenSession("acp", spec_of("opencode")).turn("/usr/bin/x fails"), "done: hello");
  EXPECT_EQ(take_record("prompts"), "/usr/bin/x fails");
}

TEST_P(Acp, OpenCodesPluginTellsWhatTheProtocolDoesNot) {
  DrivenSession opencode("acp", spec_of("opencode"));
  EXPECT_EQ(opencode.turn(script(R"(
      {"method": "_tabq/step", "params": {"finish": "tool-calls", "inputTokens": 10, "outputTokens": 5, "cost": 0.5}},
      "Half", {"method": "_tabq/step", "params": {"finish": "length", "inputTokens": 10, "outputTokens": 5, "cost": 0}},
      {"method": "_tabq/step", "params": {"sessionId": "subagent", "finish": "stop", "inputTokens": 1}},
      {"sessionUpdate": "usage_update", "cost": {"amount": 0.5, "currency": "USD"}},
      {"stopReason": "end_turn", "usage": {"inputTokens": 10, "outputTokens": 5}})")),
            "error: the reply was cut off (length): Half");
  EXPECT_EQ(opencode.usage(), "21 10 0.5");
  EXPECT_EQ(opencode.turn(script(R"({"method": "_tabq/error", "params": {"status": 502}},
                                    {"code": -32603, "message": "No"})")),
            "transient error: HTTP 502: No");
  EXPECT_EQ(opencode.turn(
                script(R"({"method": "_tabq/retry", "params": {"message": "Used up", "at": 4000000000}})")),
            "limit: Used up");
  EXPECT_EQ(opencode.all<StatusReport>().back().resets_at, Time(std::chrono::seconds(4'000'000'000)));
}

INSTANTIATE_TEST_SUITE_P(Only, Acp, testing::Values(Row{"acp", fake("fake_acp.py"), {}}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace tabq::agents
