#include "housekeeping.hpp"

#include <filesystem>

#include "base/text/fail.hpp"
#include "review.hpp"
#include "tools/runner/git/files.hpp"
#include "tools/runner/git/kept_work.hpp"
#include "tools/runner/recovery/lease.hpp"

namespace tabq::runner {
namespace {

namespace fs = std::filesystem;

/// A time, which the tab has as this attribute and the folder in this file, with the tab's name on the next
/// line. Any client can drop a tab, so only the pair shows that the folder is the present tab's.
constexpr std::string_view since_attribute = "work.since";
constexpr std::string_view owner_file = "owner";

/// A tab's name matches in any case, but its branch has the name as it was first spelled.
std::string spelling_of(const std::string& tab, const WorkDir& work) {
  const std::string owner = read_file(work / owner_file).value_or("");
  return owner.empty() ? tab : owner.substr(owner.find('\n') + 1);
}

void retire_branch(git::ResultsBranch& branch, const Tell& tell) {
  if (const auto renamed = branch.retire()) {
    tell(
        printable(fmt::format("the unaccepted commits of a dropped tab are now on the branch {}", *renamed)));
  }
}

/// Guards the change of a folder from one tab to the next. It is outside the folder, which may be deleted.
Fd lock_owners() { return lock_file(state_dir().value() + "/work.lock", plain_wait); }

void claim_folder(TabResults& results, const git::Repository* repository) {
  const Fd lock = lock_owners();
  const std::string& name = results.tab.name();
  if (!read_file(results.work / owner_file)) {
    results.since = clock::utc();
    const std::string since = std::to_string(results.since.time_since_epoch().count());
    results.tab.set_attribute(since_attribute, since).value();
    results.tab.sync().value();
    write_file_synced(results.work / owner_file, since + "\n" + name);
  }
  if (repository == nullptr) return;
  if (!results.work.repository() && !hub_tab()) {
    // The tab has landed nothing, so commits with its trailer are from another tab of its name.
    git::ResultsBranch branch(*repository, name);
    const auto found = branch.survey();
    if (!found.dropped.empty() || std::ranges::any_of(found.commits, &git::LoggedCommit::item)) {
      retire_branch(branch, results.tell);
    }
  }
  results.work.set_repository(repository->root());
}

/// A repository that git cannot read must not keep a tab from being dropped by force.
std::optional<git::Repository> readable_repository(const WorkDir& work) {
  auto repository = attempt([&] { return recorded_repository(work); });
  return repository.ok() ? std::move(repository).value() : std::nullopt;
}

}  // namespace

std::optional<git::Repository> recorded_repository(const WorkDir& work) {
  const auto root = work.repository();
  std::error_code missing;
  if (!root || !fs::is_directory(*root, missing)) return {};
  auto repository = git::Repository::find(*root);
  return repository && repository->root() == *root ? repository : std::nullopt;
}

std::optional<Time> check_owner(Tab& tab, const Tell& tell) {
  for (Fd lock;; lock = lock_owners()) {
    const std::string since = first_line(WorkDir(tab.name()) / owner_file);
    if (since.empty()) return {};
    if (since == value_of(tab.attributes().value(), since_attribute)) {
      return Time(Millis(std::strtoll(since.c_str(), nullptr, 10)));
    }
    if (lock) {
      remove_results(tab.name(), tell);
      return {};
    }
  }
}

std::vector<std::string> start_results(Tab& tab, const git::Repository* repository) {
  std::vector<std::string> sentences;
  TabResults results(tab, [&](std::string_view sentence) { sentences.emplace_back(sentence); });
  if (repository != nullptr && results.repository &&
      results.repository->common_dir() != repository->common_dir() && !results.survey().unaccepted.empty()) {
    fail(Code::conflict, "tab \"{}\" has unaccepted results in {}; see {}, or name another tab", tab.name(),
         results.repository->root(), hint("review", tab.name()));
  }
  claim_folder(results, repository);
  prune_results(results);
  if (repository == nullptr) return sentences;
  const auto expired = git::expire_kept_work(*repository);
  if (const auto hub = hub_tab())
    (void)attempt([&] { git::RemoteBranch(*repository, tab.name(), *hub).delete_kept(expired); });
  return sentences;
}

void prune_results(Tab& tab) {
  TabResults results(tab, [](std::string_view) {});
  prune_results(results);
}

void prune_results(TabResults& results) {
  // Listed first, as an item that gets its files meanwhile may not be in the review.
  const auto stored = results.work.items();
  if (stored.empty()) return;
  const Review seen = review(results);
  std::set<Id> wanted;
  for (const auto& [id, queued] : seen.queue) wanted.insert(id);
  for (const auto& item : seen.items) wanted.insert(item.turn.id);
  for (const auto& turn : seen.history) wanted.insert(turn.id);
  for (const Id id : stored) {
    if (!wanted.contains(id)) results.work.forget(id);
  }
}

void check_removable(const std::string& tab, bool force, const Tell& tell) {
  const WorkDir work(tab);
  if (std::error_code missing; !fs::exists(work.path(), missing)) return;
  // A killed worker's files must be kept before its workspace goes.
  if (auto opened = Tab::open(tab, {.create = false, .spin = Spin::never}); opened.ok()) {
    const auto recovered = attempt([&] { return TabResults(opened.value(), tell).recovered; });
    if (!force && !recovered.value()) {
      fail(Code::conflict, "a workspace of tab \"{}\" has work that is not kept yet; --force deletes it",
           tab);
    }
  }
  for (const int number : Lease::numbers(work)) {
    if (force || !Lease::opened_item(work, number)) continue;
    fail(Code::conflict, "{}/{} is in use by `tabq open`; leave it, or delete it with --force",
         work.workspaces(), number);
  }
  const auto repository = force ? readable_repository(work) : recorded_repository(work);
  if (!repository) return;
  git::ResultsBranch branch(*repository, spelling_of(tab, work));
  const auto unaccepted = branch.survey().unaccepted.size();
  if (unaccepted > 0 && !force) {
    fail(Code::conflict,
         "tab \"{}\" has {} unaccepted commit{} on {}; see {}, and accept or reject them, or drop it with "
         "--force, which leaves them on another branch",
         tab, grouped(unaccepted), unaccepted == 1 ? "" : "s", branch.name(), hint("review", tab));
  }
  branch.check_movable();
}

void remove_results(const std::string& tab, const Tell& tell) {
  const WorkDir work(tab);
  if (const auto repository = readable_repository(work)) {
    git::ResultsBranch branch(*repository, spelling_of(tab, work));
    retire_branch(branch, tell);
  }
  // The owner file goes last, so that what a kill leaves is not taken for a new tab's.
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(work.path(), missing)) {
    if (entry.path().filename() != owner_file) git::remove_tree(entry.path());
  }
  git::remove_tree(work.path());
}

}  // namespace tabq::runner
