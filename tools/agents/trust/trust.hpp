/// Carries the trust that a user has given their own checkout over to a workspace. Only reads their settings.
///
/// A workspace is a repository of its own, so no agent takes it for the user's, and Claude Code and Codex do
/// not extend a parent folder's trust to it either.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "tools/agents/agent_spec.hpp"
#include "tools/agents/terminal/profiles/profile.hpp"

namespace tabq::agents {

/// Returns the main worktree if `root` is a linked one, and else `root`. Claude Code and Codex record trust
/// there.
std::filesystem::path main_worktree(const std::filesystem::path& root);

/// If that agent's settings trust `spec.checkout`, returns the workspace's folder that stands for the trusted
/// one: `spec.directory`, or the workspace's root. Settings that cannot be read trust nothing.
std::optional<std::string> trusted_folder(Profile::Trust::Settings settings, const AgentSpec& spec);

/// Claude Code obeys the allow rules of .claude/settings.json only in a folder whose trust is on record. If
/// the user's checkout is one, returns its rules as options. They are never read from the workspace, where
/// one item could widen them for the next.
Strings claude_project_rules(const AgentSpec& spec);

/// Quotes `text` for TOML, as in a value of Codex's -c.
std::string toml_string(const std::string& text);

}  // namespace tabq::agents
