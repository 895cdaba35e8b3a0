#include "drivers.hpp"

#include <fmt/ranges.h>

#include <array>

#include "base/text/fail.hpp"
#include "tools/agents/acp/acp_command.hpp"
#include "tools/agents/acp/acp_session.hpp"
#include "tools/agents/claude/claude_command.hpp"
#include "tools/agents/claude/claude_session.hpp"
#include "tools/agents/codex/codex_command.hpp"
#include "tools/agents/codex/codex_session.hpp"
#include "tools/agents/command/command_session.hpp"
#include "tools/agents/pi/pi_command.hpp"
#include "tools/agents/pi/pi_session.hpp"
#include "tools/agents/terminal/driver/terminal_driver.hpp"

namespace tabq::agents {
namespace {

struct Driver {
  std::string_view name;
  bool (*recognizes)(const std::vector<std::string>& command);  ///< Null if it is never guessed.
  std::unique_ptr<AgentSession> (*make)(const AgentSpec& spec);
  ReportedUsage usage;
  /// As interactive_command(). Null if there is never one.
  std::vector<std::string> (*interactive)(const std::vector<std::string>& command,
                                          const std::string& conversation);
  bool watches_processor = false;
};

/// The first is for any program that no other recognizes.
constexpr std::array drivers{
    Driver{"command", nullptr, make_command_session},
    Driver{"claude", runs_claude, make_claude_session, {.tokens = true, .cost = true}, interactive_claude},
    Driver{"codex", runs_codex, make_codex_session, {.tokens = true}, codex_interactive_command},
    Driver{"pi", runs_pi, make_pi_session, {.tokens = true, .cost = true}, pi_interactive_command},
    Driver{"acp", runs_acp_agent, make_acp_session, {.tokens = true, .cost = true}, acp_interactive_command},
    Driver{"terminal",
           nullptr,
           make_terminal_driver,
           {.tokens = true, .cost = true},
           interactive_terminal_command,
           true},
};

const Driver& driver_named(std::string_view name) {
  const auto* driver = std::ranges::find(drivers, name, &Driver::name);
  if (driver == drivers.end())
    fail(Code::invalid, "there is no driver \"{}\"; use one of {}", name, fmt::join(driver_names(), ", "));
  return *driver;
}

}  // namespace

std::vector<std::string_view> driver_names() {
  std::vector<std::string_view> names(drivers.size());
  std::ranges::transform(drivers, names.begin(), &Driver::name);
  return names;
}

std::string_view guess_driver(const std::vector<std::string>& command) {
  for (const Driver& driver : drivers) {
    if (!command.empty() && driver.recognizes != nullptr && driver.recognizes(command)) return driver.name;
  }
  return drivers.front().name;
}

std::unique_ptr<AgentSession> make_session(std::string_view driver, const AgentSpec& spec) {
  const Driver& found = driver_named(driver);
  if (spec.command.empty() || spec.command[0].empty()) fail(Code::invalid, "the agent's command is empty");
  return found.make(spec);
}

ReportedUsage reported_usage(std::string_view driver) { return driver_named(driver).usage; }

bool watches_processor(std::string_view driver) { return driver_named(driver).watches_processor; }

bool may_resume(std::string_view driver, const std::vector<std::string>& earlier,
                const std::vector<std::string>& command) {
  // In a terminal, Codex keeps a conversation's sandbox unless a flag names another.
  return driver != "terminal" || std::ranges::all_of(earlier, [&](const std::string& word) {
           return std::ranges::count(command, word) != 0;
         });
}

bool opens_elsewhere(std::string_view driver, std::string_view agent) {
  // OpenCode goes back to the old directory, which a worker may be using.
  return driver == "acp" ? agent == "gemini" : driver != "terminal";
}

std::vector<std::string> interactive_command(std::string_view driver, const std::vector<std::string>& command,
                                             const std::string& conversation) {
  const auto interactive = driver_named(driver).interactive;
  if (interactive == nullptr || conversation.empty()) return {};
  return interactive(command, conversation);
}

}  // namespace tabq::agents
