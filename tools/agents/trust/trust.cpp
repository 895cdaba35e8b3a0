#include "trust.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "base/os/fd.hpp"
#include "tools/agents/piped/json_lines.hpp"
#include "tools/agents/protocol/agent_command.hpp"

namespace tabq::agents {
namespace {

namespace fs = std::filesystem;

struct FolderPair {
  fs::path users;
  fs::path workspaces;
};
using FolderPairs = std::vector<FolderPair>;

fs::path real_path(const fs::path& path) {
  std::error_code missing;
  return fs::canonical(path, missing);
}

/// From the agent's directory up to the root of its checkout. Empty if there is no such root.
FolderPairs folders_up_to_root(const AgentSpec& spec) {
  FolderPairs pairs;
  std::error_code missing;
  for (FolderPair at{real_path(spec.checkout), real_path(spec.directory)};
       at.users.has_relative_path() && at.workspaces.has_relative_path();
       at = {at.users.parent_path(), at.workspaces.parent_path()}) {
    pairs.push_back(at);
    if (fs::exists(at.users / ".git", missing)) return pairs;
  }
  return {};
}

FolderPair with_main_worktree(const FolderPair& root) { return {main_worktree(root.users), root.workspaces}; }

/// The path in the agent's variable `name`, or if that is unset, `in_home` in its home.
fs::path settings_path(const AgentSpec& spec, const std::string& name, const fs::path& in_home) {
  const auto chosen = agent_variable(spec, name);
  return chosen.empty() ? agent_variable(spec, "HOME") / in_home : fs::path(chosen);
}

Json read_json(const fs::path& file) {
  return Json::parse(read_file(file).value_or(""), nullptr, false, true);
}

std::optional<std::string> trusted_by_claude(const AgentSpec& spec, FolderPairs pairs) {
  const auto settings = read_json(settings_path(spec, "CLAUDE_CONFIG_DIR", "") / ".claude.json");
  pairs.push_back(with_main_worktree(pairs.back()));
  for (const auto& [users, workspaces] : pairs) {
    if (member(member(member(settings, "projects"), users.string()), "hasTrustDialogAccepted") == true)
      return workspaces;
  }
  return {};
}

std::optional<std::string> trusted_by_codex(const AgentSpec& spec, const FolderPairs& pairs) {
  toml::table settings;
  try {
    settings =
        toml::parse(read_file(settings_path(spec, "CODEX_HOME", ".codex") / "config.toml").value_or(""));
  } catch (const toml::parse_error&) {
    return {};
  }
  for (const auto& [users, workspaces] : {pairs.front(), pairs.back(), with_main_worktree(pairs.back())}) {
    const auto level = settings["projects"][users.string()]["trust_level"].value<std::string>();
    if (level) return level == "trusted" ? std::optional(workspaces.string()) : std::nullopt;
  }
  return {};
}

/// The rule with the longest path decides, and it may be for a folder above the checkout.
std::optional<std::string> trusted_by_gemini(const AgentSpec& spec, const FolderPair& directory) {
  fs::path file = agent_variable(spec, "GEMINI_CLI_TRUSTED_FOLDERS_PATH");
  if (file.empty()) file = settings_path(spec, "GEMINI_CLI_HOME", "") / ".gemini/trustedFolders.json";
  const auto rules = read_json(file);
  if (!rules.is_object()) return {};
  std::size_t longest = 0;
  bool trusted = false;
  for (const auto& rule : rules.items()) {
    const fs::path path = rule.key();
    const bool parent = rule.value() == "TRUST_PARENT";
    const auto folder = real_path(parent ? path.parent_path() : path);
    const bool covers = !folder.empty() && std::ranges::mismatch(folder, directory.users).in1 == folder.end();
    if (!covers || rule.key().size() < longest) continue;
    longest = rule.key().size();
    trusted = parent || rule.value() == "TRUST_FOLDER";
  }
  return trusted ? std::optional(directory.workspaces.string()) : std::nullopt;
}

}  // namespace

fs::path main_worktree(const fs::path& root) {
  constexpr std::string_view label = "gitdir: ";
  std::error_code missing;
  const auto file = root / ".git";
  const auto link = fs::is_regular_file(file, missing) ? first_line(file) : "";
  if (!link.starts_with(label)) return root;
  const auto git_dir = real_path(root / link.substr(label.size()));
  // Any folder can point to a repository, so that must also point back.
  const bool linked = git_dir.parent_path().filename() == "worktrees" &&
                      fs::equivalent(git_dir / first_line(git_dir / "gitdir"), file, missing);
  return linked ? git_dir.parent_path().parent_path().parent_path() : root;
}

std::optional<std::string> trusted_folder(Profile::Trust::Settings settings, const AgentSpec& spec) {
  using Settings = Profile::Trust::Settings;
  if (settings == Settings::none || spec.checkout.empty()) return {};
  const auto pairs = folders_up_to_root(spec);
  if (pairs.empty()) return {};
  if (settings == Settings::claude) return trusted_by_claude(spec, pairs);
  return settings == Settings::codex ? trusted_by_codex(spec, pairs) : trusted_by_gemini(spec, pairs.front());
}

Strings claude_project_rules(const AgentSpec& spec) {
  const auto may_skip_project = [](const std::string& word) {
    return is_flag(word, "--setting-sources --restricted --safe-mode --bare");
  };
  if (std::ranges::any_of(spec.command, may_skip_project) ||
      !trusted_folder(Profile::Trust::Settings::claude, spec))
    return {};
  const auto settings = read_json(fs::path(spec.checkout) / ".claude/settings.json");
  Strings options;
  for (const Json& entry : array_member(member(settings, "permissions"), "allow")) {
    const auto rule = entry.is_string() ? entry.get<std::string>() : "";
    // The option splits its value at spaces and commas outside the first parentheses, which could make a
    // wider rule.
    const auto open = rule.find('(');
    const bool whole =
        rule.find_first_of(" ,") >= open && (open == rule.npos || rule.find(')') == rule.size() - 1);
    if (!rule.empty() && whole) options.push_back("--allowedTools=" + rule);
  }
  return options;
}

/// Every JSON string is a TOML string too.
std::string toml_string(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tabq::agents
