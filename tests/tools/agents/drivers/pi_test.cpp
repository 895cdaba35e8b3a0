/// What only the driver `pi` does. fake_pi.py has the words of the prompts.
#include <fmt/ranges.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "rows.hpp"
#include "tabq/result.hpp"

namespace tabq::agents {
namespace {

class Pi : public RowTest {
 protected:
  /// Runs a turn in which an extension shows the dialog, and returns the response that it got.
  std::string response_to(const std::string& request, const Answer& answer) {
    agent.send("DO DIALOG " + request);
    agent.session->answer(agent.await_question().request, answer);
    return agent.finish();
  }

  [[nodiscard]] std::filesystem::path home() const { return spec().env.at(1).substr(strlen("FAKE_DIR=")); }

  void write(const std::string& file, const std::string& text) const {
    std::filesystem::create_directories((home() / file).parent_path());
    std::ofstream(home() / file) << text;
  }

  /// Runs a program named pi in a workspace, and returns its arguments and whether a notice warns of trust.
  std::string arguments_of(const Command& before, const Command& after) {
    write("bin/pi", fmt::format("#!/bin/sh\nexec '{}' \"$@\"\n", fmt::join(GetParam().command, "' '")));
    std::filesystem::permissions(home() / "bin/pi", std::filesystem::perms::owner_all);
    write("user/project/README", "");
    write("workspace/README", "");
    AgentSpec given{before, home() / "workspace", {"HOME=" + home().string(), "PI_CODING_AGENT_DIR="}};
    given.checkout = home() / "user/project";
    given.command.push_back(home() / "bin/pi");
    given.command.insert(given.command.end(), after.begin(), after.end());
    DrivenSession session("pi", given);
    const auto ending = session.turn("DO ARGUMENTS");
    return ending + (session.transcript().find("does not trust") != std::string::npos ? " (warned)" : "");
  }

  [[nodiscard]] std::string decision(const std::string& folder, bool trusted) const {
    return fmt::format(R"("{}": {})", std::filesystem::canonical(home() / folder).string(), trusted);
  }
};

TEST_P(Pi, IsGuessedUnderBothPackagesNames) {
  for (const Command& command : {Command{"pi"},
                                 {"env", "X=1", "pi", "--mode", "rpc"},
                                 {"npx", "-y", "@earendil-works/pi-coding-agent@1.11.0"},
                                 {"npx", "@mariozechner/pi-coding-agent"}}) {
    EXPECT_EQ(guess_driver(command), "pi");
  }
  EXPECT_EQ(guess_driver({"pip"}), "command");
}

TEST_P(Pi, FlagsArriveUnchanged) {
  EXPECT_EQ(arguments_of({}, {"-p", "--model", "a/b", "--mode", "rpc", "-t", "read", "--own", "@value"}),
            "done: --mode rpc -p --model a/b -t read --own @value");
}

TEST_P(Pi, AnArgumentThatWouldBeLostOrShareAConversationIsRefusedByName) {
  for (const Command& command : {Command{"pi", "hello"},
                                 {"pi", "-p", "hello"},
                                 {"pi", "--model", "m", "@file"},
                                 {"pi", "--no-tools", "hello"},
                                 {"pi", "--", "hello"},
                                 {"pi", "--mode", "json"},
                                 {"pi", "-c"},
                                 {"pi", "--session-id"},
                                 {"pi", "--list-models"}}) {
    try {
      make_session("pi", {command});
      ADD_FAILURE() << command.back();
    } catch (const Failure& failure) {
      EXPECT_NE(std::string(failure.what()).find(command.back()), std::string::npos) << failure.what();
    }
  }
}

TEST_P(Pi, APersonGetsACopyOfTheConversationWithTheSameFlags) {
  EXPECT_EQ(interactive_command(
                "pi", {"env", "X=1", "pi", "--mode", "rpc", "-p", "--fork", "a", "-t", "read"}, "b"),
            (Command{"env", "X=1", "pi", "--fork", "b", "-t", "read"}));
}

TEST_P(Pi, AnUnsavedConversationHasNoId) {
  auto unsaved = spec();
  unsaved.command.emplace_back("--no-session");
  DrivenSession session("pi", unsaved);
  EXPECT_EQ(session.turn("x"), "done: hello");
  EXPECT_EQ(session.conversation().id, "");
  EXPECT_EQ(session.conversation().model, "fake/fake-model");
}

TEST_P(Pi, AWorkspaceGetsTheDecisionAboutTheCheckoutAndNoMore) {
  EXPECT_EQ(arguments_of({}, {}), "done: --mode rpc");
  write("workspace/.pi/extensions/guard.js", "");
  EXPECT_EQ(arguments_of({}, {}), "done: --mode rpc (warned)");

  write(".pi/agent/trust.json", "{" + decision("user", true) + "}");
  EXPECT_EQ(arguments_of({}, {}), "done: --approve --mode rpc");
  EXPECT_EQ(arguments_of({}, {"-na"}), "done: --mode rpc -na");
  EXPECT_EQ(arguments_of({}, {"--agent-dir", "~/other"}), "done: --mode rpc --agent-dir ~/other (warned)");
  EXPECT_EQ(arguments_of({"env", "PI_CODING_AGENT_DIR=/nowhere"}, {}), "done: --mode rpc (warned)");

  write(".pi/agent/trust.json", "{" + decision(".", true) + "," + decision("user/project", false) + "}");
  EXPECT_EQ(arguments_of({}, {}), "done: --no-approve --mode rpc");

  write(".pi/agent/trust.json", "{damaged");
  write(".pi/agent/settings.json", R"({"defaultProjectTrust": "always"})");
  EXPECT_EQ(arguments_of({}, {}), "done: --mode rpc");
}

TEST_P(Pi, ARetryOrACompactionDoesNotEndTheTurn) {
  EXPECT_EQ(agent.turn("DO RETRY"), "done: mended");
  EXPECT_EQ(agent.usage(), "200 10 0.5");
  EXPECT_NE(agent.transcript().find("retry 1 of 3, after 500: down"), std::string::npos);
}

TEST_P(Pi, WhatAnExtensionStartsAfterTheRunBelongsToTheTurn) {
  EXPECT_EQ(agent.turn("DO AGAIN"), "done: second");
}

TEST_P(Pi, AnErrorIsJudgedByTheStatusAtItsStartOrElseByItsWords) {
  for (const auto& [error, ending] : std::vector<std::pair<std::string, std::string>>{
           {R"(529 {"type":"error"})", "transient error"},
           {"OpenAI API error (503): busy", "transient error"},
           {"OpenAI API error (400): the stream ended, as 429 is no size", "error"},
           {"terminated", "transient error"},
           {"Anthropic stream ended before message_stop", "transient error"},
           {"You have hit your ChatGPT usage limit (plus plan). Try again in ~42 min.", "limit"},
           {"500abc is no model", "error"}}) {
    EXPECT_EQ(agent.turn("DO ERROR " + error), fmt::format("{}: {}", ending, error));
  }
}

TEST_P(Pi, OnlyAReplyOrAToolThatEndsTheRunIsDone) {
  for (const std::string reason : {"aborted", "toolUse", "deferred", "novel"})
    EXPECT_EQ(agent.turn("DO STOP " + reason), fmt::format("error: the turn ended early ({}): Half", reason));
  EXPECT_EQ(agent.turn("DO ABORTED"), "error: an extension aborted the turn");
  EXPECT_EQ(agent.turn("DO TERMINATE"), "done: Submitted");
}

TEST_P(Pi, ARefusedPromptIsAnErrorOrAMissingLogin) {
  EXPECT_EQ(agent.turn("DO REJECT Busy"), "error: pi refused: Busy");
  EXPECT_EQ(agent.turn("DO REJECT No API key found for x."),
            "pause: The agent cannot work: pi refused: No API key found for x., released");
}

TEST_P(Pi, APromptThatAnExtensionTakesIsDoneOnlyIfTheModelReplies) {
  EXPECT_EQ(agent.turn("DO HANDLE Reviewed"), "done: Reviewed");
  EXPECT_EQ(agent.turn("DO HANDLE"), "error: the model never got the prompt: Noted");
}

TEST_P(Pi, TheTranscriptShowsAPromptOnlyIfPiChangedIt) {
  agent.turn("Fix $1");
  EXPECT_NE(agent.transcript().find("this prompt: Fix one"), std::string::npos);
  agent.turn("Fix \xff");
  EXPECT_EQ(agent.transcript().find("this prompt"), std::string::npos);
}

TEST_P(Pi, OnlyAToolThatWasBlockedOrTurnedOffIsDenied) {
  for (const std::string result :
       {"write ran Permission denied", "write unrun Validation failed for tool \"write\"",
        "write unrun Operation aborted",
        "write unrun Tool call \"write\" was not executed: the response hit the limit",
        "grep unrun Tool grep not found"}) {
    EXPECT_EQ(agent.turn("DO RESULT " + result), "done: hello");
    EXPECT_TRUE(agent.denials().empty()) << result;
  }
  agent.turn("DO RESULT write unrun Tool write not found");
  EXPECT_EQ(agent.denials(), Command{"write: a"});
  agent.turn("DO RESULT deploy unrun Not on a Friday");
  EXPECT_EQ(agent.denials(), Command{R"(deploy: {"path":"a"})"});
}

TEST_P(Pi, AChoiceOfYesOrNoIsAPermission) {
  const std::string gate = R"({"method": "select", "title": "Go?", "options": ["Block", "Allow"]})";
  EXPECT_EQ(response_to(gate, {Reply::allow}), "done: value=Allow");
  EXPECT_EQ(response_to(gate, {Reply::deny}), "done: value=Block");
  EXPECT_EQ(response_to(gate, {Reply::text, "Allow"}), "done: value=Block");

  const std::string wider = R"({"method": "select", "title": "Go?", "options": ["Allow always", "No"]})";
  EXPECT_EQ(response_to(wider, {Reply::deny}), "done: cancelled=True");
  EXPECT_EQ(agent.await_question().kind, QuestionKind::text);
}

TEST_P(Pi, WordsThatAreNoChoiceGoToTheModel) {
  const std::string colours = R"({"method": "select", "title": "Colour?", "options": ["Red", "Dark\nblue"]})";
  EXPECT_EQ(response_to(colours, {Reply::text, "Dark blue"}), "done: value=Dark\nblue");
  EXPECT_EQ(take_record("input").find("steer"), std::string::npos);
  EXPECT_EQ(response_to(colours, {Reply::text, "Teal"}), "done: cancelled=True");
  EXPECT_NE(take_record("input").find(R"(said: Teal","type":"steer")"), std::string::npos);
}

TEST_P(Pi, AnInputAndAnEditorTakeWords) {
  EXPECT_EQ(response_to(R"({"method": "input", "title": "Name?"})", {Reply::text, "Ada"}), "done: value=Ada");
  EXPECT_EQ(response_to(R"({"method": "editor", "title": "Edit", "prefill": "old"})", {Reply::deny}),
            "done: cancelled=True");
  EXPECT_EQ(agent.await_question().text, "Edit\nold");
}

TEST_P(Pi, ADialogThatOutlivesItsToolIsWithdrawn) {
  agent.send("DO DISMISSED");
  agent.await_transcript(".");
  EXPECT_EQ(agent.all<QuestionWithdrawn>().size(), 1);
}

TEST_P(Pi, ADialogThatEndsPiAtItsStartIsNamed) {
  const auto ending = DrivenSession("pi", spec("FAKE_START=dialog")).turn("x");
  EXPECT_TRUE(ending.starts_with("pause: ") && ending.find("dialog as pi starts") != ending.npos) << ending;
}

TEST_P(Pi, WhatAnExtensionOnlyDisplaysGetsNoResponse) {
  EXPECT_EQ(agent.turn("DO DISPLAY"), "done: hello");
  EXPECT_TRUE(agent.all<QuestionAsked>().empty());
  EXPECT_EQ(take_record("input").find("extension_ui_response"), std::string::npos);
  EXPECT_TRUE(agent.transcript().starts_with("Shownhello")) << agent.transcript();
}

TEST_P(Pi, EveryUseOfAModelCountsAndNoPriceIsNoCost) {
  EXPECT_EQ(agent.turn("DO SPEND"), "done: hello");
  EXPECT_EQ(agent.usage(), "300 15 none");
}

TEST_P(Pi, AnOversizedEventThatOnlyRepeatsIsSkipped) { EXPECT_EQ(agent.turn("DO SUMMARY"), "done: hello"); }

INSTANTIATE_TEST_SUITE_P(Only, Pi, testing::Values(Row{"pi", fake("fake_pi.py"), {}}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace tabq::agents
