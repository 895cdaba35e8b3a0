#include "drivers.hpp"

#include <fmt/ranges.h>

#include <array>

#include "base/text/fail.hpp"
#include "tools/agents/claude/claude_command.hpp"
#include "tools/agents/claude/claude_session.hpp"
#include "tools/agents/command/command_session.hpp"

namespace tabq::agents {
namespace {

struct Driver {
  std::string_view name;
  bool (*recognizes)(const std::vector<std::string>& command);  ///< Null if it is never guessed.
  std::unique_ptr<AgentSession> (*make)(const ProcessSpec& spec);
};

/// The first is for any program that no other recognizes.
constexpr std::array drivers{
    Driver{"command", nullptr, make_command_session},
    Driver{"claude", runs_claude, make_claude_session},
};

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

std::unique_ptr<AgentSession> make_session(const DriverOptions& options) {
  const auto* driver = std::ranges::find(drivers, options.driver, &Driver::name);
  if (driver == drivers.end()) {
    fail(Code::invalid, "there is no driver \"{}\"; use one of {}", options.driver,
         fmt::join(driver_names(), ", "));
  }
  if (options.command.empty() || options.command[0].empty())
    fail(Code::invalid, "the agent's command is empty");
  return driver->make({options.command, options.directory, options.env});
}

}  // namespace tabq::agents
