#include "pi_trust.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/os/fd.hpp"
#include "base/text/strings.hpp"
#include "pi_command.hpp"
#include "tools/agents/piped/json_lines.hpp"
#include "tools/agents/protocol/agent_command.hpp"

namespace tabq::agents {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view files_that_need_trust =
    ".pi/settings.json .pi/mcp.json .pi/extensions .pi/skills .pi/prompts .pi/themes .pi/SYSTEM.md "
    ".pi/APPEND_SYSTEM.md .agents/skills";
constexpr std::size_t max_settings_bytes = std::size_t{4} << 20;

fs::path settings_folder(const AgentSpec& spec) {
  const auto given = flag_values(agent_arguments(spec.command), "--agent-dir");
  auto folder = given.empty() ? agent_variable(spec, "PI_CODING_AGENT_DIR") : std::string(given.back());
  if (folder.empty()) folder = "~/.pi/agent";
  if (folder == "~" || folder.starts_with("~/")) folder.replace(0, 1, agent_variable(spec, "HOME"));
  return fs::path(spec.directory) / folder;
}

Json read_settings(const fs::path& file) {
  return Json::parse(read_file(file, max_settings_bytes).value_or(""), nullptr, false);
}

/// The decision about the folder, or else about the nearest one above it.
std::optional<bool> saved_decision(const Json& decisions, const std::string& folder) {
  std::error_code missing;
  for (auto path = fs::canonical(folder, missing); !path.empty(); path = path.parent_path()) {
    if (const Json& decision = member(decisions, path.native()); decision.is_boolean())
      return decision.get<bool>();
    if (!path.has_relative_path()) break;
  }
  return {};
}

}  // namespace

PiTrust pi_project_trust(const AgentSpec& spec) {
  const auto is_there = [&](std::string_view file) {
    std::error_code unreadable;
    return fs::exists(fs::path(spec.directory) / file, unreadable);
  };
  if (std::ranges::none_of(split(files_that_need_trust, ' '), is_there) ||
      !flag_values(agent_arguments(spec.command), "-a --approve -na --no-approve").empty()) {
    return {};
  }
  const auto folder = settings_folder(spec);
  const Json decisions = read_settings(folder / "trust.json");
  const auto here = saved_decision(decisions, spec.directory);
  // Behind an unknown wrapper, pi may have other settings than these.
  const auto wanted = runs_pi(spec.command) ? saved_decision(decisions, spec.checkout) : std::nullopt;
  if (wanted && wanted != here) return {.flag = *wanted ? "--approve" : "--no-approve"};
  const Json settings = read_settings(folder / "settings.json");
  const auto by_default = text_member(settings, "defaultProjectTrust");
  if (here || by_default == "always" || by_default == "never") return {};
  return {.notice =
              "pi does not trust this project, so it skips the project's own settings, extensions and "
              "skills. Use /trust in pi in your checkout, or add --approve to the command."};
}

}  // namespace tabq::agents
