#include "refs.hpp"

#include <algorithm>
#include <filesystem>

#include "base/os/fd.hpp"
#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "tools/runner/records/files.hpp"

namespace tabq::git {
namespace {

constexpr std::string_view symbolic = "ref: ";
/// What the file HEAD has if refs are kept in reftables.
constexpr std::string_view head_in_reftable = "ref: refs/heads/.invalid";
constexpr std::chrono::seconds stale_lock_age{2};

bool is_object_id(std::string_view text) {
  return (text.size() == 40 || text.size() == 64) && text.find_first_not_of("0123456789abcdef") == text.npos;
}

/// The folder with the HEAD of the user's checkout. In a linked worktree, the file .git names it.
std::string own_git_dir(const Repository& repository) {
  constexpr std::string_view link = "gitdir: ";
  const std::filesystem::path root(repository.root());
  const std::string line = first_line(root / ".git");
  return root / (line.starts_with(link) ? line.substr(link.size()) : ".git");
}

}  // namespace

std::optional<Commit> read_ref(const Repository& repository, const std::string& ref) {
  const std::string line = first_line(repository.common_dir() + "/" + ref);
  return is_object_id(line) ? line : repository.resolve(ref);
}

Head read_head(const Repository& repository) {
  const std::string line = first_line(own_git_dir(repository) + "/HEAD");
  if (is_object_id(line)) return {"", line};
  if (line.starts_with(symbolic) && line != head_in_reftable) {
    const std::string branch = line.substr(symbolic.size());
    return {branch, read_ref(repository, branch).value_or("")};
  }
  return {std::string(trim_end(repository.try_run({"symbolic-ref", "--quiet", "HEAD"}).out)),
          repository.resolve("HEAD").value_or("")};
}

std::optional<std::string> branch_in_use(const Repository& repository, const std::string& ref) {
  const std::filesystem::path common(repository.common_dir());
  std::vector<std::filesystem::path> git_dirs{common};
  std::error_code none;
  for (const auto& linked : std::filesystem::directory_iterator(common / "worktrees", none)) {
    git_dirs.push_back(linked.path());
  }
  for (const auto& folder : git_dirs) {
    const auto doing = [&](std::string_view what) {
      const auto dot_git = folder == common ? common : folder / first_line(folder / "gitdir");
      return fmt::format("{} in {}", what,
                         (dot_git.filename() == ".git" ? dot_git.parent_path() : dot_git).string());
    };
    if (first_line(folder / "HEAD") == std::string(symbolic) + ref) return doing("checked out");
    for (const char* file : {"rebase-merge/head-name", "rebase-apply/head-name"}) {
      if (first_line(folder / file) == ref) return doing("being rebased");
    }
    if ("refs/heads/" + first_line(folder / "BISECT_START") == ref) return doing("being bisected");
  }
  if (first_line(common / "HEAD") != head_in_reftable) return {};
  const std::string checkout = repository.run({"for-each-ref", "--format=%(worktreepath)", ref});
  return checkout.empty() ? std::nullopt : std::optional("checked out in " + checkout);
}

RefChange last_change(const Repository& repository, const std::string& ref) {
  const std::string line = repository
                               .try_run({"log", "--walk-reflogs", "-1", "--no-show-signature", "--date=unix",
                                         "--format=%gd %gs", ref, "--"})
                               .out;
  const auto time = line.find("@{");
  if (time == std::string::npos) return {};
  return {Time(std::chrono::seconds(std::strtoll(line.c_str() + time + 2, nullptr, 10))),
          line.substr(line.find(' ') + 1)};
}

bool outlast_lock(const Repository& repository, const std::string& git_dir, const std::string& ref) {
  const std::string lock = fmt::format("{}/{}.lock", git_dir, ref);
  std::error_code gone;
  const auto made = std::filesystem::last_write_time(lock, gone);
  if (gone) return false;
  const auto age = std::chrono::file_clock::now() - made;
  const Instant stale = Instant::clock::now() + stale_lock_age - std::max(age, decltype(age)::zero());
  while (std::filesystem::last_write_time(lock, gone) == made) {
    if (Instant::clock::now() >= stale) return ::unlink(lock.c_str()) == 0;
    Poller nothing;
    repository.wait(nothing, Instant::clock::now() + Millis(20));
  }
  return true;
}

bool update_refs(const Repository& repository, const std::vector<RefUpdate>& updates,
                 const std::string& reason) {
  std::string orders;
  for (const auto& [ref, from, to] : updates) {
    if (from && to) orders += fmt::format("update {} {} {}\n", ref, *to, *from);
    if (from.has_value() != to.has_value()) {
      orders += fmt::format("{} {} {}\n", to ? "create" : "delete", ref, to ? *to : *from);
    }
  }
  if (orders.empty()) return true;
  const std::vector<std::string> arguments{"update-ref", "--no-deref", "-m", reason, "--stdin"};
  const std::filesystem::path file = repository.common_dir() + "/" + updates.front().ref;
  const bool keeps_folder = updates.front().to && is_object_id(first_line(file));
  for (Output output; (output = repository.try_run(arguments, orders)).status != 0;) {
    const auto is_at = [&](std::optional<Commit> RefUpdate::* side) {
      return [&, side](const RefUpdate& update) { return read_ref(repository, update.ref) == update.*side; };
    };
    // A git that was killed may have made the first update.
    const RefUpdate& first = updates.front();
    if (first.from != first.to && is_at(&RefUpdate::to)(first)) break;
    if (!std::ranges::all_of(updates, is_at(&RefUpdate::from))) return false;
    bool was_locked = false;
    for (const auto& update : updates)
      was_locked |= outlast_lock(repository, repository.common_dir(), update.ref);
    if (!was_locked) output_or_throw(arguments, std::move(output));
  }
  // The folders above it matter only if git has just made its own. Each sync holds up every landing.
  keeps_folder ? runner::sync_folder(file.parent_path()) : repository.sync_ref(updates.front().ref);
  return true;
}

}  // namespace tabq::git
