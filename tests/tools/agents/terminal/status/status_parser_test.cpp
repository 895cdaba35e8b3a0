// Reading an agent's status from OSC sequences.
#include "tools/agents/terminal/status/status_parser.hpp"

#include <gtest/gtest.h>

#include "tools/term/screen/emulator.hpp"

namespace tabq::agents {
namespace {

/// The names of the signals that these payloads give, joined by spaces.
std::string signals_of(const Strings& payloads, const Profile::Status& rules = {}) {
  StatusParser parser(rules);
  std::string words;
  for (const auto& payload : payloads) {
    for (const auto& status : parser.feed(payload)) {
      words.append(words.empty() ? "" : " ").append(name(status.signal));
    }
  }
  return words;
}

TEST(StatusParser, ASequenceMayBeSplitAnywhere) {
  const std::string bytes = "a\x1b]1337;SetAgentStatus=working\a\x1b]1337;SetAgentStatus=finished\x1b\\";
  term::Emulator screen({});
  Strings payloads;
  for (const char& byte : bytes) {
    for (const auto& payload : screen.feed({&byte, 1}).osc_payloads) payloads.push_back(payload);
  }
  EXPECT_EQ(signals_of(payloads), "working done");
}

TEST(StatusParser, AChildBlocksButEndsNoTurn) {
  EXPECT_EQ(signals_of({"7501;state=working", "7501;state=done:id=a", "7501;state=blocked:id=a/b",
                        "7501;state=clear:id=a"}),
            "working blocked working");
  EXPECT_EQ(signals_of({"7501;state=blocked:id=trust", "7501;state=idle", "7501;state=clear:id=trust"}),
            "blocked idle blocked idle");
}

TEST(StatusParser, OnlyACommandThatRanCanFail) {
  EXPECT_EQ(signals_of({"133;A", "133;B", "133;D;130", "133;C", "133;D;1", "133;D;1", "133;C", "133;D;0"}),
            "idle idle working error idle working done");
}

TEST(StatusParser, OtherSourcesThanTheProfilesAreIgnored) {
  EXPECT_EQ(signals_of({"133;C", "7501;state=idle", "7501;?", "7501;state=new"}, {.source = Source::osc7501}),
            "idle");
}

TEST(StatusParser, AnotherProgramsRecordsAreIgnored) {
  EXPECT_EQ(
      signals_of({"7501;state=working:app=a", "7501;state=done:app=b", "7501;state=blocked"}, {.app = "a"}),
      "working blocked");
}

TEST(StatusParser, AMessageIsBase64AndMayBeCutShort) {
  const auto detail = [](const std::string& base64) {
    return StatusParser({}).feed("7501;state=error:msg=" + base64).at(0).report.detail;
  };
  EXPECT_EQ(detail("SFRUUCA0Mjk="), "HTTP 429");
  EXPECT_EQ(detail("SFRUUCA0M"), "HTTP 4");
  EXPECT_EQ(detail("!"), "");
}

TEST(StatusParser, TheMessageCanTurnAnErrorIntoALimitAndWorkIntoDone) {
  const Strings payloads{"7501;state=error:msg=SFRUUCA0Mjk=", "7501;state=working:msg=MSBzaGVsbA=="};
  EXPECT_EQ(signals_of(payloads), "error working");
  EXPECT_EQ(signals_of(payloads, {.limit_words = {"429"}, .resting = {"[1-9] shell"}}), "limit done");
}

TEST(StatusParser, TitlesCountOnlyIfTheProfileSaysSo) {
  const auto signals = [](const std::string& source) {
    const auto toml =
        "[status]\ntitles = {working = ['W'], blocked = ['B'], done = ['D']}\nsource = " + source;
    return signals_of({"0;W x", "2;B", "0;other", "1;D", "2;D"},
                      parse_profile("test", {{{"test.toml", toml}}}).status);
  };
  EXPECT_EQ(signals("'title'"), "working blocked done");
  EXPECT_EQ(signals("'any'"), "");
}

}  // namespace
}  // namespace tabq::agents
