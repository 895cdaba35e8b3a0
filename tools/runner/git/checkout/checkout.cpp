#include "checkout.hpp"

#include "base/os/fd.hpp"
#include "base/text/fail.hpp"
#include "git_dir.hpp"
#include "transfer.hpp"

namespace tabq::git {
namespace {

/// git tries each pattern on each path, so a longer list is slower than none.
constexpr std::size_t max_patterns = 200;
/// A file that only tabq's git directories have.
constexpr std::string_view own_mark = "tabq-workspace";

/// A pattern of gitignore(5) for this path alone.
std::string ignore_pattern(std::string_view path) {
  std::string pattern = "/";
  for (const char c : path) {
    if (std::string_view("\\*?[ ").find(c) != std::string_view::npos) pattern += '\\';
    pattern += c == '\n' ? '?' : c;
  }
  return pattern;
}

}  // namespace

Checkout::Checkout(const Repository& user, fs::path root, fs::path folder)
    : user_(user),
      config_(user),
      folder_(std::move(folder)),
      git_{&user, root / ".git", std::move(root), folder_ / "scratch"} {}

bool Checkout::is_deleted() const {
  std::error_code closed;
  return !is_folder(root()) || fs::is_empty(root(), closed);
}

void Checkout::renew(const Commit& commit) const {
  for (const char* name : {"store", "scratch"}) remove_tree(folder_ / name);
  make_folder(store());
  fs::create_symlink(lfs_folder(user_, config_), folder_ / "store/lfs");
  make_git_dir(commit);
}

void Checkout::make_git_dir(const Commit& commit) const {
  make_folder(root());
  fs::permissions(root(), fs::perms::owner_all, fs::perm_options::add);
  remove_tree(git_.git_dir);
  write_settings(git_.git_dir, user_, config_, {store()});
  copy_hooks(git_.git_dir, user_);
  copy_refs(git_.git_dir, user_);
  set_head(git_.git_dir, commit);
  link_file(saved_index(), git_.index);
  put_file(git_.git_dir / own_mark, "");
}

void Checkout::mend(const Commit& commit) const {
  if (is_folder(root()) && access(root().c_str(), R_OK | W_OK | X_OK) != 0) restore_access(root());
  if (!is_folder(root()) || !is_folder(git_.git_dir) || !is_present(git_.git_dir / own_mark) ||
      first_line(git_.git_dir / "HEAD").empty()) {
    make_git_dir(commit);
    return;
  }
  remove_locks(git_.git_dir);
  remove_tree(git_.git_dir / "config.worktree");
  write_settings(git_.git_dir, user_, config_, {store()});
  copy_hooks(git_.git_dir, user_);
}

Paths Checkout::restore(const Commit& commit, const Paths& spared) const {
  const auto put_files = [&] {
    git_.check_out(commit);
    auto untracked = git_.untracked();
    remove_untracked(untracked, spared);
    std::erase_if(untracked, [&](const std::string& path) { return !is_present(root() / path); });
    return untracked;
  };
  set_head(git_.git_dir, commit);
  link_file(saved_index(), git_.index);
  Paths left;
  try {
    left = put_files();
  } catch (const Failure& failure) {
    if (failure.code() != Code::system) throw;
    // Either a folder is closed to us, or the index is torn.
    if (!restore_access(root())) remove_tree(git_.index);
    left = put_files();
  }
  save_index();
  return left;
}

void Checkout::remove_untracked(const Paths& untracked, const Paths& spared) const {
  std::vector<std::string> pathspecs;
  for (const auto& path : untracked) {
    if (!covers(spared, path)) pathspecs.push_back(":(literal)" + path);
  }
  if (pathspecs.empty()) return;
  std::vector<std::string> arguments{"clean", "-ffdq"};
  for (const auto& path : spared) {
    if (arguments.size() < max_patterns) arguments.push_back("--exclude=" + ignore_pattern(path));
  }
  arguments.emplace_back("--");
  if (pathspecs.size() <= max_patterns) arguments.insert(arguments.end(), pathspecs.begin(), pathspecs.end());
  git_.run(arguments);
}

void Checkout::ignore(const Paths& paths) const {
  if (paths.empty()) return;
  const auto file = git_.git_dir / "info/exclude";
  auto text = read_file(file).value_or("") + '\n';
  std::size_t count = 0;
  for (const auto& path : paths) {
    if (count++ < max_patterns) text += ignore_pattern(path) + '\n';
  }
  put_file(file, text);
}

void Checkout::save_index() const { link_file(git_.index, saved_index()); }

void Checkout::save_objects() const {
  const auto objects = git_.git_dir / "objects";
  for (const auto& name : files_under(objects)) {
    if (*name.begin() == "info" || is_present(store() / name)) continue;
    make_folder((store() / name).parent_path());
    link_file(objects / name, store() / name);
  }
  transfer_lfs(git_.git_dir / "lfs", lfs_folder(user_, config_));
}

}  // namespace tabq::git
