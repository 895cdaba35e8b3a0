/// What only the driver `codex` does. fake_codex.py has the steps that follow DO PLAY.
#include <fmt/ranges.h>

#include <filesystem>
#include <fstream>

#include "rows.hpp"
#include "support/clock.hpp"
#include "tabq/result.hpp"
#include "tools/agents/codex/codex_command.hpp"

namespace tabq::agents {
namespace {

#define EXPECT_HAS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

Command codex_words(const std::string& line) {
  std::istringstream words(line);
  return {std::istream_iterator<std::string>(words), {}};
}

std::string codex_server(const std::string& line) {
  try {
    return fmt::to_string(fmt::join(CodexCommand({codex_words(line)}).server, " "));
  } catch (const Failure& failure) {
    return std::string("refused: ") + failure.what();
  }
}

TEST(CodexCommand, IsGuessedAndBecomesTheServers) {
  unsetenv("CODEX_API_KEY");
  for (const auto& [typed, run] : std::vector<std::pair<std::string, std::string>>{
           {"codex", "codex app-server"},
           {"codex app-server --listen stdio:// -c a=1", "codex app-server -c a=1"},
           {"codex -c a=1 exec --json --color never --enable f -m exec -",
            "codex app-server -c a=1 --enable f"},
           {"npx -y @openai/codex@latest -mx --config=a=1",
            "npx -y @openai/codex@latest app-server --config=a=1"},
           {"env X=1 /opt/codex --full-auto", "env X=1 /opt/codex app-server"},
       }) {
    EXPECT_EQ(guess_driver(codex_words(typed)), "codex") << typed;
    EXPECT_EQ(codex_server(typed), run);
  }
}

TEST(CodexCommand, AWrapperKeepsItsOwnWords) {
  EXPECT_EQ(codex_server("docker exec -i box codex -m x"), "docker exec -i box codex app-server");
  EXPECT_EQ(codex_server("sh -c script name -s read-only"), "sh -c script name app-server");
}

TEST(CodexCommand, WhatCannotBeCarriedOverIsRefusedByName) {
  for (const auto& [typed, words] : std::vector<std::pair<std::string, std::string>>{
           {"codex -C/tmp", "cannot use -C: "},
           {"codex --worktree", "cannot use --worktree: "},
           {"codex exec --trust", "cannot use --trust: "},
           {"codex exec --ignore-rules", "cannot use --ignore-rules: "},
           {"codex --oss", "model_provider=ollama"},
           {"codex --novel=1", "cannot use --novel: "},
           {"codex resume --last", "the argument \"resume\""},
           {"codex exec fix", "the argument \"fix\""},
           {"codex app-server --listen off", "--listen stdio://"},
           {"codex -s all", "--sandbox read-only|"},
           {"codex -m", "-m needs a value"},
           {"codex --search=no", "--search takes no value"},
           {"codex -s read-only --yolo", "conflicts"},
           {"codex -p ../x", "needs a name"},
           {"env CODEX_API_KEY=k codex exec", "cannot use CODEX_API_KEY"},
           {"./wrapper --cd /tmp", "cannot use --cd: "},
       }) {
    EXPECT_HAS(codex_server(typed), words);
  }
}

TEST(CodexCommand, OpensAConversationWithTheFlagsThatTheTerminalHas) {
  EXPECT_EQ(interactive_command("codex", codex_words("npx codex exec --json -m x -c a=1 --full-auto"), "id"),
            codex_words("npx codex resume --cd . -m x -c a=1 --sandbox workspace-write id"));
  EXPECT_EQ(interactive_command("codex", codex_words("codex app-server --stdio"), "-x"),
            codex_words("codex resume --cd . -- -x"));
}

class Codex : public RowTest {
 protected:
  std::string play(const std::string& steps) { return agent.turn("DO PLAY\n" + steps); }

  /// Sends a request, and returns its first question.
  QuestionAsked ask(const std::string& steps) {
    agent.send("DO PLAY\n" + steps + "\nend");
    return agent.await_question();
  }

  /// Returns the response that an answer makes.
  std::string respond(const QuestionAsked& question, const Answer& answer) {
    agent.session->answer(question.request, answer);
    return agent.finish().substr(std::string_view("done: ").size());
  }

  [[nodiscard]] std::string folder() const {
    return spec().env[1].substr(std::string_view("FAKE_DIR=").size());
  }

  void write(const std::string& name, const std::string& text) const {
    const std::filesystem::path path = folder() + "/" + name;
    create_directories(path.parent_path());
    std::ofstream(path) << text;
  }

  /// An agent in the folder `ours/sub`, which stands in for `theirs/sub`. An @ in `results` is their parent.
  [[nodiscard]] AgentSpec in_workspace(const std::string& flags, std::string results = "{}") const {
    for (const auto* name : {"ours/.git/HEAD", "ours/sub/file", "theirs/.git/HEAD", "theirs/sub/file"})
      write(name, "");
    for (std::size_t at = 0; (at = results.find('@')) != results.npos;) results.replace(at, 1, folder());
    auto made = spec("FAKE_RESULTS=" + results);
    for (auto& word : codex_words(flags)) made.command.push_back(std::move(word));
    made.directory = folder() + "/ours/sub";
    made.checkout = folder() + "/theirs/sub";
    return made;
  }

  /// Runs a turn, and returns the line that called `method`, with @ for the folder. Else how the turn ended.
  std::string sent(const std::string& method, const AgentSpec& given) {
    auto ending = DrivenSession("codex", given).turn("x");
    std::istringstream input(take_record("input"));
    for (std::string line; std::getline(input, line);) {
      for (std::size_t at = 0; (at = line.find(folder())) != line.npos;)
        line.replace(at, folder().size(), "@");
      if (line.find('"' + method + '"') != line.npos) return line;
    }
    return ending;
  }
};

TEST_P(Codex, WithNoFlagsTheThreadGetsNoSettingsAndNoDirectory) {
  EXPECT_HAS(sent("thread/start", in_workspace("")),
             R"("params":{"config":{},"experimentalRawEvents":true}})");
}

TEST_P(Codex, FlagsTravelInTheRequests) {
  write("ours/sub/schema", R"({"type": "object"})");
  for (const auto& [flags, part] : std::vector<std::pair<std::string, std::string>>{
           {"-m M -s read-only -a never --search",
            R"({"approvalPolicy":"never","config":{"web_search":"live"},"experimentalRawEvents":true,)"
            R"("model":"M","sandbox":"read-only"})"},
           {"--full-auto",
            R"("on-request","config":{},"experimentalRawEvents":true,"sandbox":"workspace-write")"},
           {"exec --full-auto",
            R"("never","config":{},"experimentalRawEvents":true,"sandbox":"workspace-write")"},
           {"--yolo", R"("never","config":{},"experimentalRawEvents":true,"sandbox":"danger-full-access")"},
           {"exec --approve-for-me", R"("approvalPolicy":"on-request","approvalsReviewer":"auto_review")"},
           {"--add-dir .. --add-dir ../../theirs/../lib --add-dir /opt/",
            R"(["@/ours/sub","@/ours","@/lib","/opt"])"},
       }) {
    EXPECT_HAS(sent("thread/start", in_workspace(flags)), part);
  }
  EXPECT_HAS(sent("turn/start", in_workspace("-i file --output-schema schema")),
             R"([{"path":"@/ours/sub/file","type":"localImage"},{"text":"x","type":"text"}],)"
             R"("outputSchema":{"type":"object"})");
  EXPECT_HAS(sent("turn/start", in_workspace("-i none")), "pause: The agent cannot work: cannot read ");
}

TEST_P(Codex, TheTrustOfTheCheckoutAndItsHooksIsRepeatedForTheWorkspace) {
  const auto given = in_workspace("", R"({"config/read": {"config": {
      "projects": {"@": {"trust_level": "trusted"}, "@/theirs": {"trust_level": "trusted"},
                   "@/theirs/sub": {"trust_level": "untrusted"}},
      "hooks": {"state": {"@/theirs/.codex/hooks.json:stop:0:0": {"trusted_hash": "h"}, "/other": {}}}}}})");
  EXPECT_HAS(sent("thread/start", given),
             R"({"hooks":{"state":{"@/ours/.codex/hooks.json:stop:0:0":{"trusted_hash":"h"}}},)"
             R"("projects":{"@/ours":{"trust_level":"trusted"},"@/ours/sub":{"trust_level":"untrusted"}}})");
}

TEST_P(Codex, ALinkedWorktreeHasTheTrustOfItsMainCheckout) {
  auto given = in_workspace(
      "", R"({"config/read": {"config": {"projects": {"@/theirs": {"trust_level": "trusted"}}}}})");
  write("linked/.git", "gitdir: ../theirs/.git/worktrees/linked\n");
  given.checkout = folder() + "/linked";
  EXPECT_HAS(sent("thread/start", given), R"("config":{})");
  write("theirs/.git/worktrees/linked/gitdir", folder() + "/linked/.git\n");
  EXPECT_HAS(sent("thread/start", given), R"({"projects":{"@/ours":{"trust_level":"trusted"}}})");
}

TEST_P(Codex, AProfileYieldsToFlagsAndToATrustedProject) {
  write("night.config.toml", R"(model = "p"
    approval_policy = "never"
    sandbox_mode = "danger-full-access"
    model_instructions_file = "words.md"
    features = {a = true, b = true})");
  const std::string layers = R"("layers": [
      {"name": {"type": "sessionFlags"}, "config": {"model": "c", "features": {"b": false, "c": true}}},
      {"name": {"type": "project"}, "config": {"default_permissions": "x"}, "disabledReason": "untrusted"},
      {"name": {"type": "user"}, "config": {"approval_policy": "untrusted"}}]}})";
  const std::string kept = R"({"approval_policy":"never","features":{"a":true,"b":false,"c":true},)"
                           R"("model_instructions_file":"@/words.md",)";
  EXPECT_HAS(sent("thread/start", in_workspace("-p night", R"({"config/read": {)" + layers)),
             kept + R"("sandbox_mode":"danger-full-access"})");
  const std::string trusted =
      R"({"config/read": {"config": {"projects": {"@/theirs": {"trust_level": "trusted"}}},)";
  EXPECT_HAS(sent("thread/start", in_workspace("-p night", trusted + layers)),
             kept + R"("projects":{"@/ours":{"trust_level":"trusted"}}})");
}

TEST_P(Codex, AProfileThatCannotBeCarriedOverPausesTheTab) {
  write("broken.config.toml", "\nmodel =");
  write("login.config.toml", "forced_login_method = 'api'");
  EXPECT_HAS(sent("thread/start", in_workspace("-p none")),
             "none.config.toml, for Codex's --profile: No such");
  EXPECT_HAS(sent("thread/start", in_workspace("-p broken")), "broken.config.toml:2: ");
  EXPECT_HAS(sent("thread/start", in_workspace("-p login")), "cannot carry over `forced_login_method`");
}

TEST_P(Codex, NoLoginPausesTheTabBeforeThePrompt) {
  const auto given = in_workspace("", R"({"thread/start": {"modelProvider": "openai"},
                                          "account/read": {"requiresOpenaiAuth": true}})");
  EXPECT_HAS(sent("turn/start", given), "Codex is not logged in. Run `codex login`., released");
}

TEST_P(Codex, AResumedThreadGetsTheDirectoryAndPermissionsOfANewOne) {
  auto given = in_workspace("");
  given.resume = {std::string(old_conversation), "The recap."};
  EXPECT_HAS(sent("thread/resume", given),
             R"({"approvalPolicy":"on-request","config":{},"cwd":"@/ours/sub",)"
             R"("excludeTurns":true,"model":"fake-model","sandbox":"workspace-write")");
  given.env.back() = R"(FAKE_RESULTS={"thread/resume": {"sandbox": {"type": "dangerFullAccess"}}})";
  const auto turn = sent("turn/start", given);
  EXPECT_HAS(turn, "The recap.");
  EXPECT_HAS(turn, std::string(new_conversation));
}

TEST_P(Codex, EachKindOfApprovalSaysWhatItIsForAndGrantsNoMore) {
  struct Case {
    std::string steps, text, allowed, denied;
  };
  const std::string accept = R"({"decision":"accept"})";
  const std::string decline = R"({"decision":"decline"})";
  const std::string approved = R"({"decision":"approved"})";
  const std::string rejected = R"({"decision":{"denied":{"rejection":"rejected by user"}}})";
  const std::vector<Case> cases{
      {R"(?item/commandExecution/requestApproval {"command": "/tmp/bin/bash -lc 'ls'", "cwd": "/w", "reason": "r"})",
       "Shell: /tmp/bin/bash -lc 'ls'\nIn: /w\nReason: r", accept, decline},
      {R"(?item/commandExecution/requestApproval {"command": "/bin/sh -c 'a' 'b'", "additionalPermissions": {"x": 1}})",
       "Shell: /bin/sh -c 'a' 'b'\nWith the permissions: {\"x\":1}", accept, decline},
      {R"(?item/commandExecution/requestApproval {"networkApprovalContext": {"host": "example.com"}})",
       "Network: example.com", accept, decline},
      {R"(item/started {"item": {"type": "fileChange", "id": "e", "changes": [{"path": "a", "kind": {"type": "add"}},)"
       R"( {"path": "b", "kind": {"type": "update", "move_path": "c"}}]}})"
       "\n"
       R"(?item/fileChange/requestApproval {"itemId": "e"})",
       "Edit: add a, update b and move it to c", accept, decline},
      {R"(?item/permissions/requestApproval {"permissions": {"network": {"enabled": true}, "fileSystem": null}})",
       R"(Permissions until the turn ends: {"network":{"enabled":true}})",
       R"({"permissions":{"network":{"enabled":true}},"scope":"turn"})",
       R"({"permissions":{},"scope":"turn"})"},
      {R"(?execCommandApproval {"command": ["rm", "a b"]})", R"(Shell: rm "a b")", approved, rejected},
      {R"(?applyPatchApproval {"fileChanges": {"a": {"type": "delete"}}})", "Edit: delete a", approved,
       rejected},
      {R"(?mcpServer/elicitation/request {"serverName": "s", "mode": "form", "message": "Paint?",)"
       R"( "_meta": {"persist": ["always"], "tool_params": {"a": 1}}})",
       "s: Paint?\nWith: {\"a\":1}", R"({"action":"accept","content":{}})",
       R"({"action":"decline","content":null})"},
      {R"(?mcpServer/elicitation/request {"serverName": "s", "mode": "url", "message": "Sign in", "url": "u"})",
       "s: Sign in\nOpen: u", R"({"action":"accept","content":null})",
       R"({"action":"decline","content":null})"},
      {R"(?item/tool/requestUserInput {"questions": [{"id": "mcp_tool_call_approval_1", "question": "Paint?"}]})",
       "Paint?", R"({"answers":{"mcp_tool_call_approval_1":{"answers":["Allow"]}}})",
       R"({"answers":{"mcp_tool_call_approval_1":{"answers":["Cancel"]}}})"},
  };
  for (const auto& [steps, text, allowed, denied] : cases) {
    const auto question = ask(steps);
    EXPECT_EQ(question.text, text);
    EXPECT_EQ(respond(question, {Reply::allow}), allowed);
    EXPECT_EQ(agent.denials().size(), 0) << text;
    EXPECT_EQ(respond(ask(steps), {Reply::text, "Allow for this session"}), denied);
    EXPECT_EQ(agent.denials().size(), 1) << text;
  }
}

TEST_P(Codex, SeveralQuestionsAreAskedInTurnUntilOneIsDenied) {
  const auto first = ask(R"(?item/tool/requestUserInput {"questions": [{"id": "a", "question": "A?"},)"
                         R"( {"id": "b", "question": "B?"}, {"id": "c", "question": "C?"}]})");
  agent.session->answer(first.request, {Reply::text, "one"});
  EXPECT_EQ(respond(agent.await_question(1), {Reply::deny}), R"({"answers":{"a":{"answers":["one"]}}})");
  EXPECT_EQ(agent.denials(), Command{"B?"});
}

TEST_P(Codex, AFormIsFilledByTypeOrDeclinedWithItsWordsPassedOn) {
  const std::string form =
      R"(?mcpServer/elicitation/request {"serverName": "s", "mode": "form", "message": "m",)"
      R"( "requestedSchema": {"properties": {"a": {"type": "boolean", "title": "Sure?"},)"
      R"( "b": {"type": "array", "items": {"enum": ["x", "y"]}}, "c": {"type": "integer"}}}})";
  const auto fill = [&](const std::string& count) {
    const auto first = ask(form);
    EXPECT_EQ(first.text, "s: m\nSure?");
    agent.session->answer(first.request, {Reply::text, "no"});
    EXPECT_EQ(agent.await_question(1).choices, (Command{"x", "y"}));
    agent.session->answer(agent.await_question(1).request, {Reply::text, "y, x"});
    return respond(agent.await_question(2), {Reply::text, count});
  };
  EXPECT_EQ(fill("3"), R"({"action":"accept","content":{"a":false,"b":["y","x"],"c":3}})");
  EXPECT_EQ(fill("a few"), R"({"action":"decline","content":null})");
  EXPECT_HAS(take_record("input"), "a few");
}

TEST_P(Codex, RequestsThatNobodyCanAnswerAreRefused) {
  EXPECT_HAS(play("?account/chatgptAuthTokens/refresh {}\nend"), "-32601");
  EXPECT_HAS(play("?item/tool/call {\"tool\": \"paint\"}\nend"), R"("success":false)");
  EXPECT_EQ(agent.denials(), Command{"paint"});
  EXPECT_HAS(play("?mcpServer/elicitation/request {\"mode\": \"openai/userVerification\"}\nend"), "decline");
  EXPECT_EQ(agent.denials().size(), 1);
}

TEST_P(Codex, WhatTheSandboxStopsIsADenialUnlessItLaterGetsThrough) {
  play(
      R"(raw ["touch /a", "Process exited with code 1\nOutput:\ntouch: Read-only file system"]
          raw ["touch /b", "Process exited with code 1\nOutput:\ntouch: Read-only file system"]
          item/completed {"item": {"type": "commandExecution", "command": "/bin/sh -c 'touch /b'", "status": "completed"}}
          raw ["cat log", "Process exited with code 0\nOutput:\npatch rejected: Read-only file system"]
          raw ["false", "Process exited with code 1\nOutput:\n"])"
      "\n"
      R"(item/completed {"item": {"type": "commandExecution", "id": "c", "command": "curl x", "status": "failed",)"
      R"( "aggregatedOutput": "Could not resolve host"}})"
      "\nend");
  EXPECT_EQ(agent.denials(), (Command{"Shell: touch /a", "Shell: curl x"}));
  EXPECT_HAS(agent.transcript(), "touch: Read-only file system");
}

TEST_P(Codex, AResumedThreadsDenialsComeFromWhatItsRolloutGains) {
  write("rollout",
        R"({"type": "response_item", "payload": {"type": "function_call", "call_id": "old", "name": "n"}}
      {"type": "response_item", "payload": {"type": "function_call_output", "call_id": "old", "output": "patch rejected"}}
      )");
  auto resumed = resuming(old_conversation);
  resumed.turn("DO PLAY\nstored [\"rm x\", \"Command blocked by PreToolUse hook: no\"]\nend");
  EXPECT_EQ(resumed.denials(), Command{"Shell: rm x"});
}

TEST_P(Codex, AnErrorIsJudgedByItsCodeThenItsStatusThenItsWords) {
  for (const auto& [error, ending] : std::vector<std::pair<std::string, std::string>>{
           {R"("m", "codexErrorInfo": "serverOverloaded")", "transient error: m"},
           {R"("m", "codexErrorInfo": "projectSpendLimitExceeded")", "limit: m"},
           {R"("rate limit", "codexErrorInfo": "cyberPolicy")", "error: rate limit"},
           {R"("m", "codexErrorInfo": {"responseTooManyFailedAttempts": {"httpStatusCode": 429}})",
            "limit: m"},
           {R"("m", "codexErrorInfo": {"httpConnectionFailed": {"httpStatusCode": 400}})", "error: m"},
           {R"("m", "codexErrorInfo": {"responseStreamDisconnected": {}})", "transient error: m"},
           {R"("stream disconnected", "codexErrorInfo": "other")", "transient error: stream disconnected"},
           {R"("m", "codexErrorInfo": "novel", "additionalDetails": "d")", "error: m (d)"},
           {R"("m", "codexErrorInfo": "unauthorized")", "pause: The agent cannot work: m., released"},
       }) {
    EXPECT_EQ(play(R"(end {"message": )" + error + "}"), ending);
  }
}

TEST_P(Codex, AnErrorThatIsRetriedIsOnlyANotice) {
  EXPECT_EQ(
      play(
          R"(error {"willRetry": true, "error": {"message": "Reconnecting", "codexErrorInfo": "unauthorized"}}
                    say "fine"
                    end)"),
      "done: fine");
  EXPECT_HAS(agent.transcript(), "Reconnecting");
}

TEST_P(Codex, ALimitLiftsWhenItsLastFullWindowDoes) {
  const auto resets_at = [&](int percent) {
    play(
        R"(account/rateLimits/updated {"rateLimits": {"primary": {"usedPercent": 100, "resetsAt": 1900000000},)"
        R"( "secondary": {"resetsAt": 1900500000, "usedPercent": )" +
        std::to_string(percent) + "}}}\nend {\"codexErrorInfo\": \"usageLimitExceeded\"}");
    return agent.all<StatusReport>().back().resets_at;
  };
  EXPECT_EQ(resets_at(100), Time(std::chrono::seconds(1'900'500'000)));
  EXPECT_EQ(resets_at(99), Time(std::chrono::seconds(1'900'000'000)));
  EXPECT_HAS(
      play(
          R"(account/rateLimits/updated {"rateLimits": {"rateLimitReachedType": "workspace_owner_credits_depleted"}}
                     end {"message": "m", "codexErrorInfo": "usageLimitExceeded"})"),
      "pause: ");
}

TEST_P(Codex, WordsBeforeTheLastToolCallAreNoReply) {
  const std::string empty = "error: the model's reply was empty";
  EXPECT_EQ(play("say \"First I look\"\nitem/started {\"item\": {\"type\": \"commandExecution\"}}\nend"),
            empty);
  EXPECT_EQ(play(R"(item/completed {"item": {"type": "agentMessage", "text": "Next", "phase": "commentary"}}
                    end)"),
            empty);
}

TEST_P(Codex, APromptThatAHookBlocksIsAnError) {
  EXPECT_EQ(
      play(
          R"(hook/completed {"run": {"eventName": "userPromptSubmit", "status": "blocked", "entries": [{"text": "no"}]}}
                    end)"),
      "error: the model never got the prompt: a userPromptSubmit hook intervened: no");
}

TEST_P(Codex, ASubagentIsWaitedForAndCountedButHasNotTheLastWord) {
  const std::string start = R"(turn/started {"threadId": "sub", "turn": {"id": "t"}}
                               say "mine"
                               end
                               )";
  EXPECT_EQ(
      play(start + R"(item/completed {"threadId": "sub", "item": {"type": "agentMessage", "text": "its own"}}
      thread/tokenUsage/updated {"threadId": "sub", "turnId": "t", "tokenUsage": {"total": {"inputTokens": 90}, "last": {"inputTokens": 7, "outputTokens": 2}}}
      turn/completed {"threadId": "sub", "turn": {"id": "t", "status": "completed"}})"),
      "done: mine");
  EXPECT_EQ(agent.usage(), "7 2 none");
  EXPECT_EQ(play(start + R"(turn/completed {"threadId": "sub", "turn": {"id": "t", "status": "failed"}})"),
            "error: the turn failed");
}

TEST_P(Codex, TheEndOfAnotherTurnOrThreadEndsNothing) {
  EXPECT_EQ(play(R"(turn/completed {"threadId": "other", "turn": {"id": "t", "status": "failed"}}
                    turn/completed {"turn": {"id": "earlier", "status": "failed"}}
                    say "fine"
                    end)"),
            "done: fine");
}

TEST_P(Codex, TurnsTowardsAGoalAreWaitedFor) {
  const std::string start = "thread/goal/updated {\"goal\": {\"status\": \"active\"}}\nsay \"half\"\nend\n";
  EXPECT_EQ(
      play(start + "turn\nthread/goal/updated {\"goal\": {\"status\": \"complete\"}}\nsay \"all\"\nend"),
      "done: all");
  agent.send("DO PLAY\n" + start + "warning {\"message\": \"idle\"}");
  agent.await_transcript("idle");
  test::driven_clock.advance(std::chrono::seconds(5));
  EXPECT_EQ(agent.finish(), "done: half");
}

TEST_P(Codex, SumsThatAreRepeatedOrResetAreCountedOnce) {
  std::string steps;
  for (const auto& [total, last] : {std::pair{10, 0}, {10, 0}, {30, 20}, {0, 0}, {4, 4}}) {
    steps += fmt::format(
        R"(thread/tokenUsage/updated {{"tokenUsage": {{"total": {{"inputTokens": {0}, "outputTokens": {0}}},)"
        R"( "last": {{"inputTokens": {1}, "outputTokens": {1}}}}}}})"
        "\n",
        total, last);
  }
  play(steps + "end");
  EXPECT_EQ(agent.usage(), "34 34 none");
}

INSTANTIATE_TEST_SUITE_P(Only, Codex, testing::Values(Row{"codex", fake("fake_codex.py")}),
                         testing::PrintToStringParamName());

#undef EXPECT_HAS

}  // namespace
}  // namespace tabq::agents
