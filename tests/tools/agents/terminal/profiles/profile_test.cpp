// Parsing profiles, and finding the one that a command line runs.
#include "tools/agents/terminal/profiles/profile.hpp"
#include "base/text/strings.hpp"

#include <gtest/gtest.h>

#include "tools/agents/terminal/profiles/command_line.hpp"
#include "tools/agents/terminal/profiles/json_env.hpp"
#include "tools/agents/terminal/profiles/profiles.hpp"

namespace tabq::agents {
namespace {

std::string parse_error(std::string_view toml) {
  try {
    return parse_profile("mine", {{{"mine.toml", std::string(toml)}}}).name;
  } catch (const Failure& failure) {
    return failure.what();
  }
}

/// The names of the built-in profiles that list the command's program.
std::string profiles_for(const Strings& command) {
  static const auto profiles = [] {
    std::vector<Profile> all;
    for (const auto& [name, toml] : builtin_profiles())
      all.push_back(load_profile(ProfileEntry{std::string(name), toml}));
    return all;
  }();
  std::string names;
  for (const auto& profile : profiles) names += CommandLine(command).runs(profile) ? profile.name : "";
  return names;
}

TEST(Profile, AFaultNamesItsFileAndLine) {
  EXPECT_EQ(parse_error("[box]\npromt = 'x'"), "mine.toml:2: a profile has no key box.promt");
  EXPECT_EQ(parse_error("box.find = 'guess'"),
            "mine.toml:1: box.find must be one of keys, prompt, bar, mark");
  EXPECT_EQ(parse_error("\ntimings.spacing = 3"),
            "mine.toml:2: timings.spacing must be a duration such as \"250ms\"");
  EXPECT_TRUE(parse_error("\n\n[box").starts_with("mine.toml:3: "));
}

TEST(Profile, KeysThatCannotWorkAreRefused) {
  for (const auto* toml : {"box.find = 'bar'", "status.source = 'title'", "launch.env = ['A']",
                           "programs = ['']", "launch.files.'../x' = ''", "launch.json_env.A = '[]'",
                           "paste.piece_bytes = -1", "'box.rule' = '-'"}) {
    EXPECT_TRUE(parse_error(toml).starts_with("mine.toml:1: ")) << toml;
  }
}

TEST(Profile, AnOverrideReplacesListsAndAddsToTables) {
  const std::vector<ProfileText> texts{{"a", "programs = ['a']\nbox = {rule = '-', modes = {x = '1'}}"},
                                       {"b", "programs = ['b']\nbox.modes.y = '2'"}};
  for (const auto& profile :
       {parse_profile("p", texts), parse_profile("p", {{{"merged", merge_profile(texts)}}})}) {
    EXPECT_EQ(profile.programs, Strings{"b"});
    EXPECT_EQ(profile.box.rule, "-");
    EXPECT_EQ(profile.box.modes, (StringMap{{"x", "1"}, {"y", "2"}}));
  }
}

TEST(CommandLine, TheAgentIsFoundBehindPathsAndLaunchers) {
  EXPECT_EQ(profiles_for({"/nowhere/claude", "-c"}), "claude");
  EXPECT_EQ(profiles_for({"env", "-u", "codex", "A=1", "nice", "-n", "5", "pi"}), "pi");
  EXPECT_EQ(profiles_for({"nohup", "timeout", "-s", "INT", "8h", "claude"}), "claude");
  EXPECT_EQ(profiles_for({"npx", "-y", "@openai/codex@latest"}), "codex");
  EXPECT_EQ(profiles_for({"npm", "exec", "--", "opencode-ai"}), "opencode");
  EXPECT_EQ(profiles_for({"node", "/x/node_modules/@google/gemini-cli/index.js"}), "gemini");
}

TEST(CommandLine, OtherWrappersHideTheAgent) {
  EXPECT_EQ(profiles_for({"sudo", "claude"}), "");
  EXPECT_EQ(profiles_for({"npm", "exec", "claude"}), "");
  EXPECT_EQ(profiles_for({"env", "-u", "claude"}), "");
}

bool executes_input(std::string_view line) {
  const auto words = split(line, ' ');
  const Strings command(words.begin(), words.end());
  return CommandLine(command).executes_input(command);
}

TEST(CommandLine, AnInterpreterWithNoScriptExecutesItsInput) {
  for (const auto* line : {"sh",
                           "/bin/dash",
                           "zsh -f",
                           "fish",
                           "env A=1 /bin/bash --rcfile rc -i",
                           "sh -e",
                           "sh +x",
                           "sh -",
                           "bash -s",
                           "bash -es -- one two",
                           "bash -euo pipefail",
                           "sh /dev/stdin one",
                           "busybox sh",
                           "timeout -k 1 60 bash",
                           "sudo -u sh bash",
                           "docker exec -i box sh",
                           "python",
                           "python3.12 -u",
                           "python3 -W error - one",
                           "python3 -Xutf8mode",
                           "node",
                           "node -r fs",
                           "perl -w"}) {
    EXPECT_TRUE(executes_input(line)) << line;
  }
}

TEST(CommandLine, AScriptOrAnotherProgramDoesNot) {
  for (const auto* line :
       {"sh script.sh", "sh -e script.sh -s", "sh -c cat", "bash -lc cat", "busybox cat",
        "bash -o pipefail script.sh", "sudo sh script.sh", "python3 agent.py", "python3 -m agent",
        "python3 -magent", "node agent.js", "node -e 0", "./agent.sh", "aider --shell bash", "cat", "./42"}) {
    EXPECT_FALSE(executes_input(line)) << line;
  }
}

TEST(JsonEnv, ArraysAreJoinedAndTheUsersValuesWin) {
  EXPECT_EQ(merge_json_env(R"({"a": 1, "p": ["x"]})", R"({"a": 2, "p": ["x", "{folder}"]})", "q\""),
            R"({"a":1,"p":["x","q\""]})");
  EXPECT_EQ(merge_json_env("[]", "{}"), std::nullopt);
}

}  // namespace
}  // namespace tabq::agents
