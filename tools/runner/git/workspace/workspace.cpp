#include "workspace.hpp"

#include "base/os/fd.hpp"
#include "base/text/fail.hpp"
#include "collected_work.hpp"
#include "commit_message.hpp"
#include "conflicts.hpp"
#include "item_commit.hpp"
#include "rebasing.hpp"
#include "tools/runner/git/checkout/copied_files.hpp"
#include "tools/runner/git/checkout/git_dir.hpp"
#include "tools/runner/git/checkout/staging.hpp"
#include "tools/runner/git/checkout/submodules.hpp"
#include "tools/runner/git/checkout/transfer.hpp"
#include "work_selection.hpp"

namespace tabq::git {
namespace {

using Phase = Progress::Phase;

[[noreturn]] void fail_as_deleted(const std::string& path) {
  fail(Code::not_found, "the workspace {} was deleted while in use", path);
}

Progress progress_of_item(const Checkout& checkout) {
  auto progress = Progress::load(checkout.folder());
  if (!progress || progress->base.empty()) fail_as_deleted(checkout.folder());
  return *std::move(progress);
}

/// For keeping work. If the record is torn, all that differs from the item's likely base counts.
Progress progress_or_guess(const Repository& user, const fs::path& folder, const fs::path& root) {
  if (auto progress = Progress::load(folder)) return *std::move(progress);
  const auto head = user.resolve(first_line(root / ".git" / work_branch));
  return {.phase = Phase::turn, .base = head ? *head : user.resolve("HEAD").value_or("")};
}

/// From now on, changes count as a turn's. No ignored file has changed since `quiet_since`.
void begin_turn(const Checkout& checkout, Progress& progress, Paths ignored,
                std::chrono::system_clock::time_point quiet_since) {
  progress.phase = Phase::turn;
  progress.ignored = std::move(ignored);
  if (!progress.ignored.empty()) progress.turn_began = time_between_changes(quiet_since);
  progress.save(checkout.folder());
}

/// From now on, the work is the commit in `progress`, if it has one. The index must be as that.
void begin_check(const Checkout& checkout, Progress& progress) {
  progress.phase = Phase::check;
  progress.conflicts.clear();
  progress.with_markers.clear();
  set_head(checkout.git().git_dir, progress.head());
  checkout.save_objects();
  checkout.save_index();
  progress.save(checkout.folder());
}

/// Changes the files, which are as `tree`, as `setup` did.
void put_leftovers(const Plumbing& git, const Progress& progress, const Tree& tree) {
  if (progress.after_setup.empty()) return;
  const ScratchFolder folder(git.scratch);
  const auto apart = git.with_copied_index(folder);
  apart.stage_tree(tree);
  apart.run({"update-index", "-q", "--refresh"});
  apart.check_out(git.apply_changes(progress.base, progress.after_setup, tree));
}

/// Makes the files as the item's commit or the base, with what `setup` left. Returns what is ignored.
Paths restore_head(const Checkout& checkout, Progress& progress) {
  auto ignored = checkout.restore(progress.head(), progress.private_paths);
  restore_submodules(checkout, progress, SubmoduleReset::spare_setup);
  put_leftovers(checkout.git(), progress, progress.head());
  return ignored;
}

/// Makes the parent of the item's commit the base, and carries over what `setup` left.
void base_on_parent(const Plumbing& git, Progress& progress) {
  const Commit parent = git.run({"rev-parse", progress.commit + '^'});
  if (!progress.after_setup.empty())
    progress.after_setup = git.apply_changes(progress.base, progress.after_setup, parent);
  progress.base = parent;
}

/// Stages the files, on top of what the agent has staged. Returns the repositories that git cannot add.
Paths stage_files(const Checkout& checkout) {
  const auto& git = checkout.git();
  std::error_code missing;
  const auto left_out = fs::equivalent(git.index, checkout.saved_index(), missing) ? "" : adopt_index(git);
  if (!left_out) link_file(checkout.saved_index(), git.index);
  if (left_out && !left_out->empty()) {
    git.run({"update-index", "--no-skip-worktree", "-z", "--stdin"}, *left_out);
    git.run({"checkout-index", "--force", "-z", "--stdin"}, *left_out);
  }
  try {
    auto added = add_files(git);
    if (!added.warned || !restore_access(git.files)) return std::move(added.skipped);
  } catch (const Failure& failure) {
    if (failure.code() != Code::system) throw;
    if (!restore_access(git.files)) {
      if (adopt_index(git)) throw;
      remove_tree(git.index);
      git.stage_tree("HEAD");
    }
  }
  return add_files(git).skipped;
}

}  // namespace

Workspace::Workspace(const Repository& repository, std::string folder)
    : repository_(repository), folder_(fs::absolute(std::move(folder))) {}

std::string Workspace::root() const { return folder_ + "/checkout"; }

const Checkout& Workspace::checkout() const {
  if (!checkout_) checkout_ = std::make_shared<Checkout>(repository_, root(), folder_);
  return *checkout_;
}

void Workspace::reset(const Commit& base, const std::vector<std::string>& copy) {
  const auto started = std::chrono::system_clock::now();
  checkout_.reset();
  const auto& checkout = this->checkout();
  auto earlier = Progress::load(folder_).value_or(Progress());
  earlier.phase = Phase::no_work;
  earlier.save(folder_);

  checkout.renew(base);
  for (const auto& path : earlier.private_paths) {
    if (!leaves_folder(root(), path)) remove_tree(checkout.root() / path);
  }
  auto ignored = checkout.restore(base, {});
  Progress progress{.base = base, .submodules = earlier.submodules};
  restore_submodules(checkout, progress, SubmoduleReset::all);

  auto patterns = copy;
  if (auto hooks = hooks_among_files(repository_, checkout.config())) patterns.push_back(*std::move(hooks));
  progress.private_paths = copy_files(checkout, files_to_copy(repository_, patterns), ignored);
  checkout.ignore(progress.private_paths);
  begin_turn(checkout, progress, std::move(ignored), started);
}

void Workspace::begin_setup() {
  auto progress = progress_of_item(checkout());
  progress.phase = Phase::no_work;
  progress.save(folder_);
}

void Workspace::exclude_leftovers() {
  const auto started = std::chrono::system_clock::now();
  const auto& checkout = this->checkout();
  auto progress = progress_of_item(checkout);
  if (!is_folder(checkout.git().git_dir)) checkout.mend(progress.base);
  const ScratchFolder folder(checkout.git().scratch);
  const auto git = checkout.git().with_empty_index(folder);
  link_file(checkout.saved_index(), git.index);

  auto repositories = add_files(git).skipped;
  TreeEntries not_leftovers;
  const auto changes = git.staged_changes(progress.base);
  for (const auto& [path, change] : changes) {
    if (change.from.exists()) continue;
    if (change.to.is_gitlink()) repositories.insert(path);
    if (change.to.is_gitlink() || covers(progress.private_paths, path)) not_leftovers[path] = change.from;
  }
  git.stage(not_leftovers);
  progress.after_setup = changes.size() > not_leftovers.size() ? git.write_tree() : "";
  checkout.ignore(repositories);
  progress.private_paths.merge(repositories);
  note_dirty_submodules(git, progress);
  checkout.save_objects();
  begin_turn(checkout, progress, git.untracked(), started);
}

Workspace::Committed Workspace::commit(const CommitFor& item) {
  using Result = Committed::Result;
  const auto& checkout = this->checkout();
  const auto& git = checkout.git();
  auto progress = progress_of_item(checkout);
  if (checkout.is_deleted()) fail_as_deleted(root());
  checkout.mend(progress.head());
  if (const auto paths = unresolved(git, progress); !paths.empty())
    return {Result::markers, {}, list_paths(paths)};

  const auto staged = select_work(git, progress, stage_files(checkout), head_if_moved(git));
  if (!staged.repositories.empty()) {
    return {Result::would_lose,
            {},
            "they are in a nested repository or a changed submodule: " + list_paths(staged.repositories)};
  }
  const auto side_work = collect_side_work(checkout, progress, item);
  if (!staged.has_changes && !side_work.empty())
    return {Result::would_lose, {}, "the agent left them in " + side_work.back().place};
  for (const auto& work : side_work) keep_commit(repository_, item.tab, item.id, work.commit);

  // Once HEAD is at the base, nothing would tell that the files lack some of it.
  if (staged.lacked_history) {
    const auto tree = git.write_tree();
    stage_files(checkout);
    git.check_out(tree);
    put_leftovers(git, progress, tree);
  }
  set_head(git.git_dir, progress.base);
  auto committed = staged.has_changes ? commit_staged(checkout, progress, item) : Committed{Result::nothing};
  if (committed.result == Result::refused) return committed;
  if (committed.result == Result::nothing && !progress.conflicts.empty()) {
    if (const auto dropped = collect_commit(checkout, progress))
      keep_commit(repository_, item.tab, item.id, *dropped);
  }

  progress.commit = committed.commit;
  progress.item = item_trailer(item.tab, item.id);
  begin_check(checkout, progress);
  if (has_hooks(checkout) || staged.lacked_history) restore_head(checkout, progress);
  return committed;
}

void Workspace::undo_check() {
  const auto started = std::chrono::system_clock::now();
  const auto& checkout = this->checkout();
  auto progress = progress_of_item(checkout);
  if (progress.phase != Phase::check) return;
  checkout.mend(progress.head());
  auto ignored = restore_head(checkout, progress);
  note_dirty_submodules(checkout.git(), progress);
  begin_turn(checkout, progress, std::move(ignored), started);
}

Workspace::Rebased Workspace::rebase(const Commit& tip) {
  const auto started = std::chrono::system_clock::now();
  const auto& checkout = this->checkout();
  const auto& git = checkout.git();
  auto progress = progress_of_item(checkout);
  if (progress.commit.empty()) fail(Code::invalid, "the workspace {} has no commit to rebase", folder_);
  // Until the rebase has ended, the work is the commit, and not the files.
  if (std::exchange(progress.phase, Phase::check) != Phase::check) progress.save(folder_);
  checkout.mend(progress.commit);
  if (!progress.after_setup.empty())
    progress.after_setup = git.apply_changes(progress.base, progress.after_setup, tip);
  progress.base = tip;

  auto head = rebase_in_memory(checkout, progress.commit, tip);
  Paths ignored;
  if (!head) {
    ignored = checkout.restore(progress.commit, progress.private_paths);
    progress.conflicts = rebase_files(checkout, tip);
    // The check had changed what the merge reads, such as .gitattributes.
    if (progress.conflicts.empty()) head = rebase_in_memory(checkout, progress.commit, tip);
    if (!head && progress.conflicts.empty())
      fail(Code::system, "git cannot apply the item's commit on {}", tip);
  }
  if (head) {
    progress.commit = *head == tip ? "" : *head;
    restore_head(checkout, progress);
    begin_check(checkout, progress);
    return {*head == tip ? std::nullopt : head};
  }

  restore_submodules(checkout, progress, SubmoduleReset::spare_setup);
  const ScratchFolder folder(git.scratch);
  const auto apart = git.with_copied_index(folder);
  apart.run({"add", "--update"});
  progress.with_markers = apart.write_tree();
  put_leftovers(git, progress, progress.with_markers);
  checkout.save_objects();
  Rebased rebased;
  for (auto& [path, conflict] : progress.conflicts) {
    conflict.fingerprint = fingerprint_of(checkout.root() / path);
    rebased.conflicts.push_back(path);
  }
  note_dirty_submodules(git, progress);
  begin_turn(checkout, progress, std::move(ignored), started);
  return rebased;
}

std::vector<std::string> Workspace::continue_work(const Commit& base, const CommitFor& item) {
  const auto& git = checkout().git();
  auto progress = progress_of_item(checkout());
  progress.commit = progress.base;
  progress.item = item_trailer(item.tab, item.id);
  base_on_parent(git, progress);
  const auto message = commit_message(item);
  const auto left = left_conflicts(git, progress.commit, message.substr(0, message.find('\n')));
  std::vector<std::string> paths;
  if (progress.base != base) {
    progress.save(folder_);
    paths = rebase(base).conflicts;
    undo_check();
    progress = progress_of_item(checkout());
  }
  for (const auto& [path, conflict] : left) {
    if (progress.conflicts.insert_or_assign(path, conflict).second) paths.push_back(path);
  }
  progress.save(folder_);
  return paths;
}

void Workspace::publish(const Commit& commit) {
  const auto& checkout = this->checkout();
  checkout.mend(progress_of_item(checkout).head());
  transfer_commit(checkout.git(), repository_, commit);
}

std::optional<Commit> Workspace::snapshot(const CommitFor& item) const {
  auto progress = progress_or_guess(repository_, folder_, root());
  if (progress.phase == Phase::no_work || progress.phase == Phase::kept) return {};
  if (!progress.item.empty() && progress.item != item_trailer(item.tab, item.id)) return {};
  // A person's work is known only from snapshots, so they follow what became of a conflict.
  if (const auto& git = checkout().git(); !progress.with_markers.empty()) {
    (void)attempt([&] {
      if (is_aborted(git, progress)) {
        base_on_parent(git, progress);
      } else if (unresolved(git, progress).empty()) {
        progress.conflicts.clear();
        progress.with_markers.clear();
      }
    });
  }
  const auto commit = collect_work(checkout(), progress, item);
  return commit || progress.conflicts.empty() ? commit : collect_commit(checkout(), progress);
}

std::optional<KeptWork> Workspace::keep(const CommitFor& item) {
  auto progress = progress_or_guess(repository_, folder_, root());
  const auto trailer = item_trailer(item.tab, item.id);
  if (progress.phase == Phase::kept) {
    const auto kept =
        progress.item == trailer ? kept_work(repository_, item.tab, item.id) : std::vector<KeptWork>();
    return kept.empty() ? std::nullopt : std::optional(kept.back());
  }
  if (progress.phase == Phase::no_work) return {};
  if (progress.phase == Phase::check &&
      (progress.commit.empty() || (progress.item != trailer && repository_.resolve(progress.commit))))
    return {};

  const auto& checkout = this->checkout();
  restore_access(root());
  std::vector<Commit> commits;
  const auto work = collect_work(checkout, progress, item);
  if (progress.phase == Phase::turn) {
    for (const auto& side : collect_side_work(checkout, progress, item)) commits.push_back(side.commit);
  }
  if (work) commits.push_back(*work);
  // The commit from before a conflict comes last, as it shows best what the item did.
  if (!progress.conflicts.empty() && work != progress.commit) {
    if (const auto before = collect_commit(checkout, progress)) commits.push_back(*before);
  }

  std::optional<KeptWork> kept;
  for (const auto& commit : commits) kept = keep_commit(repository_, item.tab, item.id, commit);
  if (kept) {
    progress.phase = Phase::kept;
    progress.item = trailer;
    progress.save(folder_);
  }
  return kept;
}

bool Workspace::keep_side_work(const CommitFor& item) {
  const auto side_work = collect_side_work(checkout(), progress_or_guess(repository_, folder_, root()), item);
  for (const auto& work : side_work) keep_commit(repository_, item.tab, item.id, work.commit);
  return !side_work.empty();
}

}  // namespace tabq::git
