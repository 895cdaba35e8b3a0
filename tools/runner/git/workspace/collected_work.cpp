#include "collected_work.hpp"

#include <fcntl.h>

#include "base/os/fd.hpp"
#include "base/text/fail.hpp"
#include "commit_message.hpp"
#include "tools/runner/git/checkout/git_dir.hpp"
#include "tools/runner/git/checkout/staging.hpp"
#include "tools/runner/git/checkout/transfer.hpp"
#include "work_selection.hpp"

namespace tabq::git {
namespace {

/// How much of a checkout is used, besides its files. A power cut can have torn any part.
enum class Trust : std::uint8_t { everything, store, nothing };

class Collector {
 public:
  Collector(const Checkout& checkout, const Commit& base, Trust trust)
      : checkout_(checkout),
        folder_(checkout.git().scratch),
        git_{&checkout.user(), folder_.path() / "git", checkout.root(), folder_.path()} {
    const auto& own = checkout.git().git_dir;
    std::vector<fs::path> stores;
    if (trust == Trust::everything && is_folder(own / "objects")) stores.push_back(own / "objects");
    if (trust != Trust::nothing && is_folder(checkout.store())) stores.push_back(checkout.store());
    make_folder(git_.git_dir / "info");
    link_file(own / "info/exclude", git_.git_dir / "info/exclude");
    write_settings(git_.git_dir, checkout.user(), checkout.config(), stores);
    set_head(git_.git_dir, base);
  }

  [[nodiscard]] const Plumbing& git() const { return git_; }

  /// Whether every object of these revisions can be read. Writes nothing, so a full disk does not pass for
  /// damage.
  [[nodiscard]] bool is_whole(const std::string& revisions) const {
    const auto input = revisions + '\n';
    const Fd nowhere = Fd::open("/dev/null", O_WRONLY);
    return git_.try_call({.arguments = {"pack-objects", "--revs", "--stdout", "--quiet", "--window=0"},
                          .input = input,
                          .output_fd = nowhere.get()})
               .status == 0;
  }

  void transfer(const Commit& commit) const {
    for (const auto& git_dir : {git_.git_dir, checkout_.git().git_dir}) {
      transfer_lfs(git_dir / "lfs", lfs_folder(checkout_.user(), checkout_.config()));
    }
    transfer_commit(git_, checkout_.user(), commit);
  }

  [[nodiscard]] Commit transfer_tree(const Tree& tree, const Commit& base, const CommitFor& item) const {
    auto commit = git_.commit_tree(tree, base, commit_message(item));
    transfer(commit);
    return commit;
  }

 private:
  const Checkout& checkout_;
  ScratchFolder folder_;
  Plumbing git_;
};

/// Whether git or the file system failed, as opposed to a time limit or the caller's wish to stop.
bool may_be_damage(const Failure& failure) { return failure.code() == Code::system; }

std::optional<Commit> collect_files(const Checkout& checkout, Progress progress, const CommitFor& item,
                                    Trust trust) {
  const Collector collector(checkout, progress.base, trust);
  const auto& git = collector.git();
  if (trust == Trust::everything) link_file(checkout.git().index, git.index);
  if (!adopt_index(git)) {
    remove_tree(git.index);
    git.stage_tree(progress.base);
  }
  if (trust == Trust::nothing) {
    progress.after_setup.clear();
    progress.commit.clear();
  }
  const auto work = select_work(git, progress, add_files(git).skipped,
                                trust == Trust::everything ? head_if_moved(checkout.git()) : std::nullopt);
  if (!work.has_changes && work.repositories.empty()) return {};
  stage_files_of(git, work.repositories);
  if (!work.repositories.empty()) exclude_others(git, progress);
  const auto tree = git.write_tree();
  if (tree == progress.with_markers) return {};
  return collector.transfer_tree(tree, progress.base, item);
}

std::vector<SideWork> find_side_work(const Checkout& checkout, const Progress& progress) {
  const auto& git = checkout.git();
  if (!refs_moved(git.git_dir)) return {};
  const auto lines = [&](std::vector<std::string> arguments) {
    return records(git.try_run(std::move(arguments)).out, '\n');
  };
  std::vector<SideWork> found;
  std::vector<std::string> unmerged{"for-each-ref", "--format=%(objectname) %(refname:short)", "refs/heads"};
  if (git.try_run({"rev-parse", "--verify", "HEAD"}).status == 0) unmerged.emplace_back("--no-merged=HEAD");
  // One call tells which of them the user has, who may have thousands of branches.
  const auto branches = lines(unmerged);
  std::string questions;
  for (const auto& line : branches) questions += line + '\n';
  for (const auto& answer :
       records(checkout.user().run({"cat-file", "--batch-check=%(rest)"}, questions), '\n')) {
    if (!answer.ends_with(" missing")) continue;
    const auto commit = answer.substr(0, answer.find(' '));
    const auto line =
        std::ranges::find_if(branches, [&](const auto& each) { return each.starts_with(commit); });
    if (commit != progress.commit) found.push_back({"the branch" + line->substr(commit.size()), commit});
  }
  for (auto& commit : lines({"rev-list", "--walk-reflogs", "refs/stash", "--"})) {
    found.push_back({"the stash", std::move(commit)});
  }
  return found;
}

}  // namespace

std::vector<SideWork> collect_side_work(const Checkout& checkout, const Progress& progress,
                                        const CommitFor& item) {
  std::vector<SideWork> collected;
  for (const auto& [place, commit] : find_side_work(checkout, progress)) {
    const Collector collector(checkout, progress.base, Trust::everything);
    const auto& git = collector.git();
    if (!collector.is_whole(fmt::format("{}\n^{}", commit, progress.base))) continue;
    // A stash has its untracked files in a third parent.
    if (git.try_run({"read-tree", commit, commit + "^3"}).status != 0) git.stage_tree(commit);
    exclude_missing_history(git, progress.base, commit);
    if (exclude_others(git, progress).empty()) continue;
    collected.push_back({place, collector.transfer_tree(git.write_tree(), progress.base, item)});
  }
  return collected;
}

std::optional<Commit> collect_commit(const Checkout& checkout, const Progress& progress) {
  if (progress.commit.empty()) return {};
  const Collector collector(checkout, progress.base, Trust::everything);
  if (!collector.is_whole(progress.commit + "^!")) return {};
  collector.transfer(progress.commit);
  return progress.commit;
}

std::optional<Commit> collect_work(const Checkout& checkout, const Progress& progress,
                                   const CommitFor& item) {
  if (checkout.is_deleted()) return collect_commit(checkout, progress);
  if (progress.phase == Progress::Phase::check) {
    if (auto commit = collect_commit(checkout, progress); commit || progress.commit.empty()) return commit;
  }
  for (const auto trust : {Trust::everything, Trust::store}) {
    try {
      return collect_files(checkout, progress, item, trust);
    } catch (const Failure& failure) {
      if (!may_be_damage(failure)) throw;
    }
  }
  return collect_files(checkout, progress, item, Trust::nothing);
}

}  // namespace tabq::git
