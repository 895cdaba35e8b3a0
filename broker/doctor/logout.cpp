// Checks whether logging out ends detached agents. A detached process leaves its terminal, but stays in the
// systemd unit that it was started in, and ends when systemd stops that unit.
#include <fmt/ranges.h>
#include <pwd.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <sstream>

#include "base/os/proc.hpp"
#include "base/os/process.hpp"
#include "base/text/fail.hpp"
#include "checks.hpp"

namespace tabq::broker {
namespace {

enum class Risk : std::uint8_t { none, no_linger, session_killed, desktop_session, unknown };

/// Returns the systemd services and scopes that contain a process, outermost first.
std::vector<std::string> units_of(int pid) {
  std::vector<std::string> units;
  for (const std::string& line : proc_records(pid, "cgroup", '\n')) {
    if (!units.empty()) break;
    // systemd uses the unified hierarchy of cgroup v2, or a named hierarchy of v1.
    if (!line.starts_with("0::") && line.find(":name=systemd:") == std::string::npos) continue;
    for (const auto& part : std::filesystem::path(line.substr(line.rfind(":/") + 1))) {
      if (part.extension() == ".service" || part.extension() == ".scope") units.push_back(part);
    }
  }
  return units;
}

using Properties = std::map<std::string, std::string>;

/// Runs a `show` command of systemd's, and returns its NAME=VALUE lines, or none if it cannot be run.
Properties systemd_properties(const std::vector<std::string>& command) {
  Pipe output;
  const pid_t child = try_spawn({.path = command[0],
                                 .argv = command,
                                 .output = output.write_end.get(),
                                 .isolation = Isolation::signal_mask});
  output.write_end = Fd();
  std::istringstream lines(read_all(output.read_end.get()).value_or(""));
  wait_exit(child);
  Properties properties;
  for (std::string line; std::getline(lines, line);) {
    if (const auto equals = line.find('='); equals != std::string::npos)
      properties[line.substr(0, equals)] = line.substr(equals + 1);
  }

  return properties;
}

bool has_word(const std::string& list, std::string_view word) {
  return fmt::format(" {} ", list).find(fmt::format(" {} ", word)) != std::string::npos;
}

/// For a process in a login session's own scope. logind.conf(5) gives these rules.
Risk risk_in_session() {
  Properties logind = systemd_properties({"loginctl", "show-session"});
  const passwd* user = ::getpwuid(::geteuid());
  if (!logind.contains("KillUserProcesses") || user == nullptr) return Risk::unknown;
  const std::string& excluded = logind["KillExcludeUsers"];
  if (has_word(excluded.empty() ? "root" : excluded, user->pw_name)) return Risk::none;
  const std::string& only = logind["KillOnlyUsers"];
  const bool killed = only.empty() ? logind["KillUserProcesses"] == "yes" : has_word(only, user->pw_name);
  return killed ? Risk::session_killed : Risk::none;
}

/// For a process in a unit of the user's own systemd manager.
Risk risk_under_user_manager(const std::string& unit) {
  Properties dependencies =
      systemd_properties({"systemctl", "--user", "show", "-p", "PartOf", "-p", "BindsTo", "--", unit});
  const bool answered = dependencies.contains("PartOf");
  if (has_word(dependencies["PartOf"] + " " + dependencies["BindsTo"], "graphical-session.target"))
    return Risk::desktop_session;
  Properties user = systemd_properties({"loginctl", "show-user", std::to_string(::geteuid())});
  if (!user.contains("Linger")) return Risk::unknown;
  if (user["Linger"] != "yes") return Risk::no_linger;
  return answered ? Risk::none : Risk::unknown;
}

Risk risk_of(const std::vector<std::string>& units) {
  if (units.empty()) return Risk::none;
  if (units[0].starts_with("session-")) return risk_in_session();
  if (units[0].starts_with("user@"))
    return risk_under_user_manager(units.size() > 1 ? units[1] : "init.scope");
  return Risk::none;
}

Finding warning_of(Risk risk, const std::string& agents) {
  const auto warning = [](std::string text, std::string fix) {
    return Finding{Level::warning, "logout", std::move(text), std::move(fix)};
  };
  const auto ends = [&](std::string_view why) { return fmt::format("logging out ends {}: {}", agents, why); };
  const std::string own_scope =
      "run loginctl enable-linger, and put systemd-run --user --scope before tabq run --detach and tabq "
      "broker start";
  switch (risk) {
    case Risk::no_linger:
      return warning(ends("your systemd user manager holds them, and stops when your last session ends"),
                     "run loginctl enable-linger");
    case Risk::session_killed:
      return warning(ends("logind is set to kill what a login session leaves running"), own_scope);
    case Risk::desktop_session:
      return warning(ends("their systemd unit stops with the desktop"), own_scope);
    default:
      return warning(
          fmt::format("logging out may end {}: systemd holds them, and systemctl or loginctl did not answer",
                      agents),
          own_scope);
  }
}

}  // namespace

std::vector<Finding> check_logout(std::span<const AgentGroup> groups) {
  std::map<Risk, std::vector<std::string>> at_risk;
  for (const AgentGroup& group : groups) {
    if (const Risk risk = risk_of(units_of(group.pid)); risk != Risk::none)
      at_risk[risk].push_back(group.name);
  }
  if (at_risk.empty())
    return {{Level::ok, "logout", "systemd will not end detached agents when you log out"}};
  std::vector<Finding> findings;
  findings.reserve(at_risk.size());
  for (const auto& [risk, names] : at_risk)
    findings.push_back(warning_of(risk, fmt::to_string(fmt::join(names, ", and "))));
  return findings;
}

}  // namespace tabq::broker
