#include "logout.hpp"

#include <fmt/ranges.h>
#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>

#include "base/text/fail.hpp"

namespace tabq::broker {
namespace {

enum class Risk : std::uint8_t { none, no_linger, session_killed, desktop_session, unknown };

/// The units around a process, from the outermost in. Slices only group units, and are left out.
std::vector<std::string> units_of(int pid) {
  std::ifstream file(fmt::format("/proc/{}/cgroup", pid));
  std::vector<std::string> units;
  for (std::string line; units.empty() && std::getline(file, line);) {
    // systemd's hierarchy is the unified one, or has its name where cgroups are of version 1.
    if (!line.starts_with("0::") && line.find(":name=systemd:") == std::string::npos) continue;
    for (const auto& part : std::filesystem::path(line.substr(line.rfind(":/") + 1))) {
      if (part.extension() == ".service" || part.extension() == ".scope") units.push_back(part);
    }
  }
  return units;
}

using Properties = std::map<std::string, std::string>;

/// The NAME=VALUE lines that a `show` command of systemd's prints. Empty if it cannot be run.
Properties shown_by(const std::string& command) {
  Properties properties;
  FILE* output = ::popen((command + " 2>/dev/null").c_str(), "re");
  if (output == nullptr) return properties;
  for (std::array<char, 4096> buffer{}; std::fgets(buffer.data(), buffer.size(), output) != nullptr;) {
    const std::string line(buffer.data(), std::strcspn(buffer.data(), "\n"));
    if (const auto equals = line.find('='); equals != std::string::npos)
      properties[line.substr(0, equals)] = line.substr(equals + 1);
  }
  ::pclose(output);
  return properties;
}

bool has_word(const std::string& list, std::string_view word) {
  return fmt::format(" {} ", list).find(fmt::format(" {} ", word)) != std::string::npos;
}

/// For a process in a login session's own scope. logind.conf(5) gives these rules.
Risk risk_in_session() {
  Properties logind = shown_by("loginctl show-session");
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
  // No unit's name has a quote, but any cgroup's may.
  if (unit.find('\'') != std::string::npos) return Risk::unknown;
  Properties bonds = shown_by(fmt::format("systemctl --user show -p PartOf -p BindsTo -- '{}'", unit));
  const bool answered = bonds.contains("PartOf");
  if (has_word(bonds["PartOf"] + " " + bonds["BindsTo"], "graphical-session.target"))
    return Risk::desktop_session;
  Properties user = shown_by(fmt::format("loginctl show-user {}", ::geteuid()));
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
  std::map<Risk, std::vector<std::string>> endangered;
  for (const AgentGroup& group : groups) {
    if (const Risk risk = risk_of(units_of(group.pid)); risk != Risk::none)
      endangered[risk].push_back(group.name);
  }
  if (endangered.empty())
    return {{Level::ok, "logout", "systemd will not end detached agents when you log out"}};
  std::vector<Finding> findings;
  findings.reserve(endangered.size());
  for (const auto& [risk, names] : endangered)
    findings.push_back(warning_of(risk, fmt::to_string(fmt::join(names, ", and "))));
  return findings;
}

}  // namespace tabq::broker
