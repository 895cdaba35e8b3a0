/// The drivers on which the suite runs, each with its fake agent and what it cannot do.
#pragma once

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "driven_session.hpp"

namespace tabq::agents {

enum class Ability : std::uint8_t {
  json,         ///< Speaks lines of JSON with one process: all of protocol_test.cpp.
  pipes,        ///< Runs on pipes, so any bytes arrive and no child can hold the turn.
  model,        ///< Tells an empty, cut-off or refused reply, and one HTTP status from another.
  reset_time,   ///< Gives the time at which a limit lifts.
  permissions,  ///< Asks before a tool runs.
  withdrawals,  ///< Takes such a request back.
  questions,    ///< Asks for words or a choice.
  own_denials,  ///< Reports a tool that the agent's own settings refused.
  requests,     ///< Has an error reply for a request that it does not know.
  versions,     ///< Refuses an unknown version of the protocol.
  resume,
  leading_commands,  ///< Sends a prompt that starts with a slash as it is.
};

struct Row {
  std::string driver;
  Command command;
  std::set<Ability> lacks;
  std::string profile;
};

inline void PrintTo(const Row& row, std::ostream* out) { *out << row.driver; }

inline std::vector<Row> rows() {
  using enum Ability;
  std::vector<Row> all;
  all.push_back({"command", fake("fake_command.py"), {json, model, resume}});

  all.push_back({"claude", fake("fake_claude.py"), {versions}});

  all.push_back({"codex", fake("fake_codex.py")});

  all.push_back({"acp", fake("fake_acp.py"), {reset_time}});
  all.push_back({"terminal",
                 {TABQ_FAKE_AGENTS "fake_terminal.py"},
                 {json, pipes},
                 TABQ_FAKE_AGENTS "fake_terminal.toml"});

  all.push_back({"pi", fake("fake_pi.py"), {reset_time}});

  return all;
}

inline std::vector<Row> rows_with(Ability ability) {
  auto able = rows();
  std::erase_if(able, [&](const Row& row) { return row.lacks.contains(ability); });
  return able;
}

/// Runs a test on a row's fake agent. fake_agent.py has the words of the prompts.
class RowTest : public testing::TestWithParam<Row> {
 protected:
  static constexpr std::string_view new_conversation = "00000000-0000-4000-8000-000000000001";
  static constexpr std::string_view old_conversation = "00000000-0000-4000-8000-000000000002";

  ~RowTest() override {
    agent.session.reset();  // A live agent could add a file meanwhile.
    std::filesystem::remove_all(folder_);
  }

  static bool lacks(Ability ability) { return GetParam().lacks.contains(ability); }

  [[nodiscard]] AgentSpec spec(const std::string& variable = "FAKE_START=") const {
    return {.command = GetParam().command,
            .directory = "/usr",
            .env = {"TABQ_ITEM=7", "FAKE_DIR=" + folder_, variable},
            .profile = GetParam().profile};
  }

  [[nodiscard]] DrivenSession resuming(std::string_view conversation) const {
    auto resumed = spec();
    resumed.resume = {std::string(conversation), "The recap."};
    return {GetParam().driver, resumed};
  }

  /// Returns one of the fake agent's records, and starts it afresh.
  [[nodiscard]] std::string take_record(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(folder_ + "/" + name).rdbuf();
    std::filesystem::remove(folder_ + "/" + name);
    return text.str();
  }

 private:
  static std::string make_folder() {
    std::string path = testing::TempDir() + "tabq-fake-XXXXXX";
    return mkdtemp(path.data());
  }

  std::string folder_ = make_folder();

 protected:
  DrivenSession agent{GetParam().driver, spec()};
};

}  // namespace tabq::agents
