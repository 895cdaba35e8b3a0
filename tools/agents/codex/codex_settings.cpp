#include "codex_settings.hpp"

#include <toml++/toml.h>

#include <array>
#include <filesystem>
#include <sstream>
#include <string_view>
#include <utility>
#include <vector>

#include "base/os/fd.hpp"
#include "base/text/fail.hpp"
#include "tools/agents/trust/trust.hpp"

namespace tabq::agents {
namespace {

using Path = std::filesystem::path;

constexpr std::size_t max_settings_bytes = std::size_t{4} << 20;

/// The server reads these once, before any thread's settings. It trusts a hook by the file that defines it.
constexpr std::array startup_keys{"analytics",
                                  "chatgpt_base_url",
                                  "cli_auth_credentials_store",
                                  "forced_chatgpt_workspace_id",
                                  "forced_login_method",
                                  "hooks",
                                  "log_dir",
                                  "model_catalog_json",
                                  "otel",
                                  "sqlite_home"};

/// Without symbolic links, as Codex writes a path, and without a final slash.
Path real_path(const Path& path) {
  std::error_code unreadable;
  auto real = std::filesystem::weakly_canonical(path, unreadable);
  if (unreadable) real = path.lexically_normal();
  return real.has_filename() ? real : real.parent_path();
}

/// Returns the nearest folder at or above `directory` that has a .git, or else `directory`.
Path repository_root(const Path& directory) {
  std::error_code unreadable;
  for (Path at = directory; at.has_relative_path(); at = at.parent_path()) {
    if (exists(at / ".git", unreadable)) return at;
  }
  return directory;
}

/// A relative path means the workspace's own file, unless it leads out of the repository, as ../lib does.
std::string flag_path(const AgentSpec& spec, const std::string& given) {
  const auto directory = real_path(spec.directory);
  const auto path = (directory / given).lexically_normal();
  const auto inside = path.lexically_relative(repository_root(directory));
  const bool leaves = !spec.checkout.empty() && !inside.empty() && *inside.begin() == "..";
  return real_path(leaves ? Path(spec.checkout) / given : path);
}

std::string read_settings_file(const std::string& path, std::string_view flag) {
  auto text = read_file(path, max_settings_bytes);
  if (!text) fail(Code::invalid, "cannot read {}, for Codex's {}: {}", path, flag, errno_text());
  return std::move(*text);
}

/// Codex takes a relative path in a file of settings from that file's folder.
void anchor_paths(Json& value, std::string_view key, const Path& folder) {
  if (value.is_structured()) {
    for (const auto& each : value.items())
      anchor_paths(each.value(), value.is_object() ? std::string_view(each.key()) : key, folder);
  } else if (value.is_string() && (key.ends_with("_file") || key == "writable_roots" || key == "path")) {
    const auto path = value.get<std::string>();
    if (!path.starts_with('~')) value = (folder / path).string();
  }
}

/// The server refuses --profile, so the profile's file goes into the thread's own settings.
Json read_profile(const std::string& name, const Path& home) {
  const std::string path = home / (name + ".config.toml");
  std::ostringstream json;
  try {
    json << toml::json_formatter(toml::parse(read_settings_file(path, "--profile"), std::string_view(path)));
  } catch (const toml::parse_error& error) {
    fail(Code::invalid, "{}:{}: {}", path, error.source().begin.line, error.description());
  }
  Json profile = Json::parse(json.str(), nullptr, false);
  if (!profile.is_object()) fail(Code::invalid, "{} has a value that Codex's server cannot take", path);
  for (const auto* key : startup_keys) {
    if (profile.contains(key)) {
      fail(
          Code::invalid,
          "the driver codex cannot carry over `{}` from {}. Move it to config.toml, or use --driver terminal",
          key, path);
    }
  }
  for (const auto& each : profile.items()) {
    if (each.key() != "mcp_servers" && each.key() != "shell_environment_policy")  // Their keys are variables.
      anchor_paths(each.value(), each.key(), home);
  }
  return profile;
}

void erase_overridden(Json& lower, const Json& higher) {
  if (!higher.is_object()) return;
  for (const auto& each : higher.items()) {
    const auto found = lower.find(each.key());
    if (found == lower.end()) continue;
    if (found->is_object() && each.value().is_object()) {
      erase_overridden(*found, each.value());
    } else {
      lower.erase(found);
    }
  }
}

/// A thread's settings outrank all others, but a profile must yield to -c and to a trusted project's file.
void yield_to_layers(Json& profile, const Json& settings, bool trusted) {
  for (const Json& layer : array_member(settings, "layers")) {
    const auto type = text_member(member(layer, "name"), "type");
    const bool enabled = trusted || member(layer, "disabledReason").is_null();
    if (type != "sessionFlags" && (type != "project" || !enabled)) continue;
    const Json& higher = member(layer, "config");
    erase_overridden(profile, higher);
    // These are two ways to choose the sandbox.
    if (higher.contains("sandbox_mode")) profile.erase("default_permissions");
    if (higher.contains("default_permissions")) profile.erase("sandbox_mode");
  }
}

/// A table in a thread's settings replaces the one that -c made, so it must have those values too.
void keep_flag_tables(Json& config, const Json& settings) {
  for (const Json& layer : array_member(settings, "layers")) {
    if (text_member(member(layer, "name"), "type") != "sessionFlags") continue;
    for (const auto& each : config.items()) {
      Json table = member(member(layer, "config"), each.key());
      if (!table.is_object() || !each.value().is_object()) continue;
      table.merge_patch(each.value());
      each.value() = std::move(table);
    }
  }
}

/// Codex keeps the user's trust in a project, and in each of its hooks, by path. That decides the default
/// sandbox, whether every command needs approval, and whether the project's rules apply. Returns the settings
/// that repeat those decisions for the workspace, and make no new one.
Json repeated_trust(const AgentSpec& spec, const Json& known) {
  Json repeated = Json::object();
  if (spec.checkout.empty()) return repeated;
  const auto checkout = real_path(spec.checkout);
  const auto from = repository_root(checkout);
  const auto to = repository_root(real_path(spec.directory));
  std::vector<std::pair<Path, Path>> folders{{main_worktree(from), to}, {from, to}};
  for (const auto& part : checkout.lexically_relative(from)) {
    if (part != ".") folders.emplace_back(folders.back().first / part, folders.back().second / part);
  }
  const Json& hooks = member(member(known, "hooks"), "state");
  for (const auto& [theirs, ours] : folders) {
    const auto level = text_member(member(member(known, "projects"), theirs.string()), "trust_level");
    if (!level.empty()) repeated["projects"][ours.string()]["trust_level"] = level;
    // A hook's state has the hash of its definition, so one that has changed stays untrusted.
    const std::string folder = theirs / ".codex/";
    for (const auto& hook : hooks.items()) {
      if (hook.key().starts_with(folder))
        repeated["hooks"]["state"][(ours / ".codex/").string() + hook.key().substr(folder.size())] =
            hook.value();
    }
  }
  return repeated;
}

Json thread_config(const CodexCommand& command, const AgentSpec& spec, const std::string& home,
                   const Json& settings) {
  Json config = command.profile.empty() ? Json::object() : read_profile(command.profile, home);
  Json known = member(settings, "config");
  Json projects{{"projects", config.value("projects", Json::object())}};
  yield_to_layers(projects, settings, false);
  known.merge_patch(projects);
  const Json trust = repeated_trust(spec, known);
  bool trusted = false;
  for (const Json& project : member(trust, "projects"))
    trusted = text_member(project, "trust_level") == "trusted";
  yield_to_layers(config, settings, trusted);
  config.merge_patch(trust);
  keep_flag_tables(config, settings);
  if (command.search) config["web_search"] = "live";
  if (command.bypass_hook_trust) config["bypass_hook_trust"] = true;
  return config;
}

}  // namespace

Json thread_start_params(const CodexCommand& command, const AgentSpec& spec, const std::string& home,
                         const Json& settings) {
  // There is no "cwd", as Codex would then write to config.toml that it is trusted. It uses its own.
  Json params{{"config", thread_config(command, spec, home, settings)}, {"experimentalRawEvents", true}};
  const auto set = [&](const char* key, const std::string& value) {
    if (!value.empty()) params[key] = value;
  };
  const auto reviewer = text_member(
      params["config"].contains("approvals_reviewer") ? params["config"] : member(settings, "config"),
      "approvals_reviewer");
  // `codex exec` asks nobody but a reviewer that the settings name.
  if (command.exec && (reviewer.empty() || reviewer == "user")) params["approvalPolicy"] = "never";
  set("approvalPolicy", command.approval_policy);
  set("model", command.model);
  set("sandbox", command.sandbox);
  set("threadSource", command.thread_source);
  if (command.auto_review) params["approvalsReviewer"] = "auto_review";
  if (command.ephemeral) params["ephemeral"] = true;
  if (!command.added_directories.empty()) {
    Json& roots = params["runtimeWorkspaceRoots"] = Json::array({real_path(spec.directory).string()});
    for (const auto& directory : command.added_directories) roots.push_back(flag_path(spec, directory));
  }
  return params;
}

Json thread_resume_params(const std::string& conversation, const Json& start_params, const Json& fresh) {
  Json params{{"threadId", conversation}, {"excludeTurns", true}, {"config", member(start_params, "config")}};
  for (const auto* key :
       {"cwd", "runtimeWorkspaceRoots", "model", "modelProvider", "approvalPolicy", "approvalsReviewer"}) {
    if (const Json& value = member(fresh, key); !value.is_null()) params[key] = value;
  }
  const auto sandbox = text_member(member(fresh, "sandbox"), "type");
  if (const auto profile = text_member(member(fresh, "activePermissionProfile"), "id"); !profile.empty()) {
    params["permissions"] = profile;
  } else if (sandbox == "dangerFullAccess") {
    params["sandbox"] = "danger-full-access";
  } else {
    params["sandbox"] = sandbox == "workspaceWrite" ? "workspace-write" : "read-only";
  }
  return params;
}

Json turn_params(const CodexCommand& command, const AgentSpec& spec) {
  Json params{{"input", Json::array()}};
  for (const auto& image : command.images) {
    const auto path = flag_path(spec, image);
    // Codex would only tell the model that the image is missing.
    if (!read_file(path, 1))
      fail(Code::invalid, "cannot read {}, for Codex's --image: {}", path, errno_text());
    params["input"].push_back({{"type", "localImage"}, {"path", path}});
  }
  if (!command.output_schema.empty()) {
    const auto path = flag_path(spec, command.output_schema);
    const auto shallow = [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
      if (std::cmp_greater(depth, JsonLineReader::max_depth))
        fail(Code::invalid, "Codex's --output-schema is nested too deeply");
      return true;
    };
    params["outputSchema"] = Json::parse(read_settings_file(path, "--output-schema"), shallow, false);
    if (!params["outputSchema"].is_object())
      fail(Code::invalid, "{}, for Codex's --output-schema, is not a JSON object", path);
  }
  return params;
}

}  // namespace tabq::agents
