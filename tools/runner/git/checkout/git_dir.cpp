#include "git_dir.hpp"

#include <array>

#include "base/os/environment.hpp"
#include "base/os/fd.hpp"
#include "base/text/fail.hpp"

namespace tabq::git {
namespace {

/// What tabq relies on, whatever the user has set. The agent's own commits are never signed, as that might
/// prompt, and they become one commit anyway.
constexpr std::string_view fixed_settings = R"([core]
bare = false
editor = :
fsmonitor = false
ignoreStat = false
logAllRefUpdates = true
safecrlf = false
sparseCheckout = false
splitIndex = false
untrackedCache = false
checkStat = default
trustctime = true
[commit]
gpgSign = false
[i18n]
commitEncoding = UTF-8
[gc]
auto = 0
[maintenance]
auto = false
[rerere]
enabled = false
[lfs]
storage = lfs
)";

std::string config_quoted(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') result += '\\';
    result += c == '\n' ? 'n' : c;
  }
  return result + '"';
}

std::string config_lines(std::string_view key, std::string_view value) {
  const auto first = key.find('.');
  const auto last = key.rfind('.');
  const auto subsection = first == last ? "" : ' ' + config_quoted(key.substr(first + 1, last - first - 1));
  return fmt::format("[{}{}]\n{} = {}\n", key.substr(0, first), subsection, key.substr(last + 1),
                     config_quoted(value));
}

/// git-lfs cannot read a quoted path, so it is quoted only if it must be.
std::string alternate_line(const std::string& path) {
  return (path.find('\n') == std::string::npos ? path : config_quoted(path)) + '\n';
}

/// Whether a key says how the user's own git directory is laid out.
bool describes_layout(std::string_view key) {
  if (key == "extensions.objectformat" || key == "extensions.partialclone") return false;
  return key == "core.worktree" || key == "core.repositoryformatversion" || key.starts_with("extensions.") ||
         key.starts_with("include.") || key.starts_with("includeif.");
}

std::optional<fs::path> hooks_path(const Repository& user, const UserConfig& config) {
  const auto value = config.get("core.hookspath");
  if (!value) return {};
  const auto path = value->starts_with("~/") ? environment("HOME") + value->substr(1) : *value;
  return (fs::path(user.root()) / path / "").lexically_normal().parent_path();
}

std::string config_text(const fs::path& git_dir, const Repository& user, const UserConfig& config) {
  std::string text = config_lines("core.repositoryformatversion", "1");
  // git reads the global files by itself, but their conditional includes may not match the workspace.
  // Those that name several values would then have them twice.
  const bool conditional = config.has_any("includeif.");
  for (const auto& entry : config.entries()) {
    const bool repeated =
        conditional && !entry.key.ends_with(".extraheader") && !entry.key.ends_with(".helper");
    if ((entry.local || repeated) && !describes_layout(entry.key))
      text += config_lines(entry.key, entry.value);
  }
  for (const auto& entry : config.missing_identity()) text += config_lines(entry.key, entry.value);
  if (const auto path = hooks_path(user, config)) {
    const fs::path elsewhere = *path == fs::path(user.common_dir()) / "hooks" ? git_dir / "hooks" : *path;
    text += config_lines("core.hookspath", hooks_among_files(user, config).value_or(elsewhere));
  }
  return text += fixed_settings;
}

}  // namespace

std::optional<std::string> hooks_among_files(const Repository& user, const UserConfig& config) {
  const auto path = hooks_path(user, config).value_or("").lexically_relative(user.root());
  if (path.empty() || *path.begin() == "." || *path.begin() == ".." || *path.begin() == ".git") return {};
  return path.string();
}

fs::path lfs_folder(const Repository& user, const UserConfig& config) {
  return fs::path(user.common_dir()) / config.get("lfs.storage").value_or("lfs");
}

void write_settings(const fs::path& git_dir, const Repository& user, const UserConfig& config,
                    const std::vector<fs::path>& stores) {
  const fs::path common = user.common_dir();
  for (const char* folder : {"refs", "objects", "info"}) make_folder(git_dir / folder);
  put_file(git_dir / "config", config_text(git_dir, user, config));

  std::string alternates;
  for (const auto& store : stores) alternates += alternate_line(store);
  put_file(git_dir / "objects/info/alternates", alternates + alternate_line(common / "objects"));
  for (const char* name : {"shallow", "info/attributes", "info/exclude", "git-crypt/keys/default"}) {
    if (is_present(git_dir / name)) continue;
    if (const auto bytes = read_file(common / name)) put_file(git_dir / name, *bytes);
  }
}

void copy_hooks(const fs::path& git_dir, const Repository& user) {
  const auto to = git_dir / "hooks";
  std::error_code none;
  if (!fs::is_empty(to, none)) remove_tree(to);
  make_folder(to);
  for (const auto& hook : fs::directory_iterator(fs::path(user.common_dir()) / "hooks", none)) {
    if (hook.path().extension() == ".sample" || !hook.exists(none)) continue;
    const auto copy = to / hook.path().filename();
    if (!hook.is_symlink()) {
      fs::copy(hook, copy, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
      continue;
    }
    // A link to a script of the project leads to the checkout's own, which may look for files beside it.
    const auto target = fs::read_symlink(hook);
    fs::create_symlink(fs::exists(to / target, none) ? target : fs::canonical(hook), copy);
  }
}

void copy_refs(const fs::path& git_dir, const Repository& user) {
  const auto refs = user.run(
      {"for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags"});
  if (!refs.empty()) put_file(git_dir / "packed-refs", refs + '\n');
}

void set_head(const fs::path& git_dir, const Commit& commit) {
  for (const char* name :
       {"logs", "rebase-merge", "rebase-apply", "sequencer", "REBASE_HEAD", "MERGE_HEAD", "MERGE_MSG",
        "MERGE_MODE", "MERGE_AUTOSTASH", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD", "AUTO_MERGE"}) {
    remove_tree(git_dir / name);
  }
  put_file(git_dir / work_branch, commit + '\n');
  put_file(git_dir / "HEAD", fmt::format("ref: {}\n", work_branch));
}

bool refs_moved(const fs::path& git_dir) { return is_present(git_dir / "logs"); }

void remove_locks(const fs::path& git_dir) {
  for (const char* name : {"index.lock", "HEAD.lock", "ORIG_HEAD.lock", "packed-refs.lock", "config.lock"}) {
    remove_tree(git_dir / name);
  }
  remove_tree(git_dir / work_branch += ".lock");
}

}  // namespace tabq::git
