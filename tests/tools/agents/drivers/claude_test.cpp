#include <fmt/ranges.h>

#include "driven_session.hpp"
#include "support/clock.hpp"
#include "tabq/result.hpp"
#include "tools/agents/claude/claude_command.hpp"

namespace tabq::agents {
namespace {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

std::string flags_for(const Command& command) {
  try {
    return fmt::to_string(fmt::join(with_stream_flags(command), " "));
  } catch (const Failure& failure) {
    return failure.what();
  }
}

TEST(ClaudeFlags, AreAddedWhereNoneOfTheUsersCanTakeThem) {
  const std::string added =
      "-p --verbose --include-partial-messages --input-format stream-json --output-format stream-json "
      "--permission-prompt-tool stdio";
  EXPECT_EQ(flags_for({"claude", "--allowedTools", "Edit", "Read"}),
            "claude " + added + " --allowedTools Edit Read");
  EXPECT_EQ(flags_for({"npx", "-p", "@anthropic-ai/claude-code", "claude", "--debug"}),
            "npx -p @anthropic-ai/claude-code claude " + added + " --debug");
  EXPECT_EQ(flags_for({"docker", "run", "-w", "/x", "box", "claude"}),
            "docker run -w /x box claude " + added);
}

TEST(ClaudeFlags, AreNotRepeated) {
  EXPECT_EQ(flags_for({"claude", "--print", "--verbose", "--output-format=stream-json", "--input-format",
                       "stream-json", "--permission-prompt-tool", "mcp__mine__ask"}),
            "claude --include-partial-messages --print --verbose --output-format=stream-json --input-format "
            "stream-json --permission-prompt-tool mcp__mine__ask");
}

TEST(ClaudeFlags, ThoseThatCannotWorkAreRefused) {
  EXPECT_EQ(
      flags_for({"claude", "--output-format", "json"}),
      "the driver claude needs --output-format stream-json, not \"json\"; leave it out, or use --driver "
      "command");
  for (const Command& command : {Command{"claude", "--input-format=text"},
                                 {"claude", "--output-format"},
                                 {"claude", "-w"},
                                 {"./wrapper", "--worktree=x"},
                                 {"claude", "--bg"},
                                 {"claude", "--session-id", "x"},
                                 {"claude", "-p", "Fix it"},
                                 {"claude", "mcp"}}) {
    EXPECT_TRUE(flags_for(command).starts_with("the driver claude ")) << command[1];
  }
}

TEST(ClaudeFlags, ThoseForPrintingAreLeftOutForAPerson) {
  EXPECT_EQ(interactive_command(
                "claude", {"npx", "-p", "x", "claude", "-p", "--max-turns", "3", "-r", "old", "--model", "m"},
                "id"),
            (Command{"npx", "-p", "x", "claude", "--model", "m", "--resume=id"}));
  EXPECT_EQ(interactive_command("claude", {"docker", "run", "-p", "80", "box", "claude"}, "id"),
            (Command{"docker", "run", "-p", "80", "box", "claude", "--resume=id"}));
  EXPECT_TRUE(interactive_command("claude", {"claude", "--no-session-persistence"}, "id").empty());
}

class Claude : public testing::Test {
 protected:
  static DrivenSession old_version() { return {"claude", {fake("scripted_claude.py"), "", {"OLD=1"}}}; }

  DrivenSession agent{"claude", {fake("scripted_claude.py")}};
};

TEST_F(Claude, ApiErrorsAreClassified) {
  EXPECT_EQ(agent.turn("api_error('server_error', 500, 'x')"), "transient error: x");
  EXPECT_EQ(agent.turn("api_error('server_error', 529, 'x')"), "transient error: x");
  EXPECT_EQ(agent.turn("api_error('server_error', None, 'dropped')"), "transient error: dropped");
  EXPECT_EQ(agent.turn("api_error('rate_limit', 429, 'x')"), "limit: x");
  EXPECT_EQ(agent.turn("api_error('invalid_request', 400, '429 is too long')"), "error: 429 is too long");
  for (const std::string cause : {"'authentication_failed', 401", "'authentication_failed', None",
                                  "'billing_error', 400", "'model_not_found', 404"}) {
    EXPECT_EQ(agent.turn("api_error(" + cause + ", 'x')"), "pause: The agent cannot work: x., released");
  }
  EXPECT_EQ(agent.turn("say('API Error: 429')"), "done: API Error: 429");
}

TEST_F(Claude, AnIncompleteReplyIsNeverDone) {
  EXPECT_EQ(agent.turn("say(' ')"), "error: the model's reply was empty");
  EXPECT_EQ(agent.turn("say('Half', stop_reason='max_tokens')"),
            "error: the reply was cut off (max_tokens): Half");
  EXPECT_EQ(agent.turn("say('No', stop_reason='refusal')"), "error: the model refused: No");
  EXPECT_EQ(agent.turn("say('x', terminal_reason='hook_stopped')"),
            "error: the turn ended early (hook_stopped): x");
  EXPECT_EQ(agent.turn("result('Blocked', num_turns=0)"), "error: the model never got the prompt: Blocked");
  EXPECT_EQ(agent.turn("result(None, subtype='error_max_turns', is_error=True, errors=['Too many'])"),
            "error: Too many");
  EXPECT_EQ(agent.turn("pass"), "error: Claude Code ended the turn with no result");
}

TEST_F(Claude, ALocalCommandIsDoneOnlyIfAModelAnsweredIt) {
  EXPECT_EQ(agent.turn("result('Set', num_turns=0, local_command='color')"),
            "error: the model never got the prompt: Set");
  EXPECT_EQ(agent.turn("sums['outputTokens'] += 5; result('Reviewed', num_turns=0, local_command='review')"),
            "done: Reviewed");
  EXPECT_TRUE(is_local_command(" /model is wrong") && is_local_command("/config"));
  EXPECT_FALSE(is_local_command("/models.py is wrong") || is_local_command("/my-skill") ||
               is_local_command(""));
}

TEST_F(Claude, AResumeWithUnknownSumsCountsOnlyWhatIsNew) {
  DrivenSession resumed("claude", {.command = fake("scripted_claude.py"), .resume = Resume{"old", "recap"}});
  resumed.turn("sums['outputTokens'] += 1000; say('x')");
  EXPECT_EQ(resumed.usage(), "111 5 none");
  resumed.turn("say('x')");
  EXPECT_EQ(resumed.usage(), "111 5 0.25");
}

TEST_F(Claude, SeveralQuestionsAreAskedInTurn) {
  const auto* script = R"(say(tool('AskUserQuestion', {'answers': {'Who?': 'forged'}, 'questions': [
    {'question': 'Which?', 'multiSelect': True, 'options': [{'label': 'Red', 'description': 'warm'}]},
    {'question': 'Why?'}]}, permission='ask')))";
  for (const auto& [second, ending] :
       {std::pair{Answer{Reply::text, "So"}, R"(done: {"Which?": "Red, Teal", "Why?": "So"})"},
        std::pair{Answer{Reply::deny}, R"(done: The user answered only {"Which?":"Red, Teal"})"}}) {
    agent.send(script);
    const auto first = agent.await_question();
    EXPECT_EQ(first.text, "Which? (1 of 2)\nYou may give several, with commas between them.\nRed: warm");
    agent.session->answer(first.request, {Reply::text, "Red, Teal"});
    agent.session->answer(agent.await_question(1).request, second);
    EXPECT_EQ(agent.finish(), ending);
  }
  EXPECT_EQ(agent.denials(), Lines{"AskUserQuestion: Why? (2 of 2)"});
}

TEST_F(Claude, APermissionShowsAllThatMatters) {
  for (const auto& [call, text] : std::vector<std::pair<std::string, std::string>>{
           {"'Bash', {'command': 'a\\nb', 'dangerouslyDisableSandbox': True}",
            "Bash, outside the sandbox: a\nb"},
           {"'Write', {'content': 'x', 'file_path': '/a'}", "Write: /a"},
           {"'mcp__db', {'command': 'run', 'sql': ['drop']}", R"(mcp__db: {"command":"run","sql":["drop"]})"},
           {"'ExitPlanMode', {'plan': 'Steps'}", "ExitPlanMode: Steps"},
           {"'ExitPlanMode', {}", "ExitPlanMode: My plan"}}) {
    agent.send("model(text('My plan')); say(tool(" + call + ", permission='ask'))");
    EXPECT_EQ(agent.await_question().text, text);
    agent.session->answer(agent.await_question().request, {Reply::deny});
    EXPECT_EQ(agent.finish(), "done: The user denied this.");
  }
}

TEST_F(Claude, UsageIsWhatEachTurnAdded) {
  agent.turn("model(text('a'), text('b')); say('c')");
  EXPECT_EQ(agent.usage(), "222 10 0.5");
  agent.turn("model(text('a'), parent='toolu_1'); say('b')");
  EXPECT_EQ(agent.usage(), "222 10 0.5");
  agent.turn("api_error('server_error', 500, 'x')");
  EXPECT_EQ(agent.usage(), "0 0 0");
}

TEST_F(Claude, AKilledTurnReportsItsTokens) {
  agent.turn("model(text('a')); os.kill(os.getpid(), 9)");
  EXPECT_EQ(agent.usage(), "111 5 none");
}

TEST_F(Claude, ACallThatACancelCutShortIsNoDenial) {
  agent.send("turn['denials'].append({'tool_name': 'Bash'}); model(text('waiting')); hang()");
  agent.await_transcript("waiting");
  agent.session->cancel();
  EXPECT_EQ(agent.finish(), "interrupted: ");
  EXPECT_TRUE(agent.denials().empty());
}

TEST_F(Claude, EachDenialByItsOwnSettingsIsReportedOnce) {
  agent.turn(
      "tool('Write', {'file_path': 'a', 'content': 'x'}, permission='denied')\n"
      "turn['denials'].append({'tool_name': 'mcp__x', 'tool_use_id': 'hook', 'tool_input': {'n': 1}})\n"
      "say('x')");
  EXPECT_EQ(agent.denials(), (Lines{"Write: a", "mcp__x: n=1"}));
}

TEST_F(Claude, TheTranscriptHasRepliesCallsAndResults) {
  using Kind = TranscriptEntry::Kind;
  agent.turn("tool('Read', {'file_path': 'a'}, [text('one'), {'type': 'image'}]); say('Read it')");
  std::vector<std::pair<Kind, std::string>> entries;
  for (const auto& entry : agent.all<TranscriptEntry>()) entries.emplace_back(entry.kind, entry.text);
  EXPECT_EQ(entries, (decltype(entries){{Kind::tool_call, "Read: a"},
                                        {Kind::tool_result, "one\n(image)"},
                                        {Kind::reply, "Read it"}}));
}

TEST_F(Claude, ATurnOfItsOwnDoesNotAnswerThePrompt) {
  const auto* script =
      "mine = turn['prompt']; turn['prompt'] = None; say('own'); state('idle'); "
      "state('running'); turn['prompt'] = mine; say('mine')";
  EXPECT_EQ(agent.turn(script), "done: mine");
  EXPECT_EQ(old_version().turn(script), "done: mine");
}

TEST_F(Claude, ASubagentKeepsTheTurnGoing) {
  const std::string delegate = "background('local_agent'); say('Started'); background(); system('init'); ";
  EXPECT_EQ(agent.turn(delegate + "say('Finished')"), "done: Finished");
  EXPECT_EQ(old_version().turn(delegate + "say('Finished')"), "done: Finished");
  EXPECT_EQ(agent.turn(delegate + "say('')"), "done: Started");
  EXPECT_EQ(agent.turn(delegate + "api_error('rate_limit', 429, 'x')"), "limit: x");
  EXPECT_EQ(agent.turn("background('local_agent'); say('Started'); sys.exit()"), "exited: exit status 0");
}

TEST_F(Claude, AShortBackgroundCommandIsWaitedFor) {
  EXPECT_EQ(agent.turn("background('local_bash'); say('Building'); state('idle'); background()\n"
                       "state('running'); system('init'); say('Built')"),
            "done: Built");
}

TEST_F(Claude, ABackgroundCommandThatGoesOnIsStopped) {
  agent.send(
      "background('local_bash'); say('Serving'); state('idle'); print('resting', flush=True)\n"
      "assert receive()['request'] == {'subtype': 'stop_task', 'task_id': 'local_bash'}; background()");
  agent.await_transcript("resting");
  EXPECT_EQ(agent.ending, "");
  test::driven_clock.advance(15s);
  EXPECT_EQ(agent.finish(), "done: Serving");
  EXPECT_TRUE(agent.transcript().ends_with("tabq stopped a background command: Serve"));
}

TEST_F(Claude, ABackgroundBuildIsWaitedForWhileItUsesTheProcessor) {
  agent.send(R"py(background('local_bash'); say('Building'); state('idle')
import subprocess
subprocess.Popen([sys.executable, '-ISc', """import time
while time.process_time() < 1.2: pass
print('compiled', flush=True); time.sleep(100)"""], stdin=subprocess.DEVNULL)
assert receive()['request']['subtype'] == 'stop_task'; background())py");
  agent.await_transcript("compiled");
  test::driven_clock.advance(15s);
  Poller poller;
  agent.session->prepare_wait(poller);
  EXPECT_TRUE(agent.transcript().ends_with("compiled")) << agent.transcript();
  test::driven_clock.advance(15s);
  EXPECT_EQ(agent.finish(), "done: Building");
}

TEST_F(Claude, ChatterIsNoSignOfLifeForLong) {
  agent.turn(
      "for n in range(1000):\n"
      "  system('api_retry', attempt=n, max_retries=1000, error_status=None); system('status', "
      "status='requesting')\n"
      "  send('keep_alive'); send('tool_progress'); print('warning'); print('warning', file=sys.stderr)\n"
      "  for type in 'message_start', 'ping': send('stream_event', event={'type': type})\n"
      "sys.exit()");
  EXPECT_EQ(agent.events.size(), 12);  // With `working` and the end.
}

TEST_F(Claude, AReplyThatIsStreamingIsASignOfLife) {
  agent.send("send('stream_event', event={'type': 'content_block_delta'}); hang()");
  agent.serve_until([&] { return !agent.all<SignOfLife>().empty(); });
  EXPECT_EQ(agent.ending, "");
}

TEST_F(Claude, AnExitAtTheStartMeansThatItCannotRun) {
  const auto* no_session =
      R"(echo '{"type": "result", "is_error": true, "num_turns": 0, "errors": ["No such session"]}')";
  EXPECT_EQ(DrivenSession("claude", {{"sh", "-c", no_session}}).turn("x"),
            "pause: The agent cannot work: No such session., released");
}

}  // namespace
}  // namespace tabq::agents
