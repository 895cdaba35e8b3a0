#include "awaited_commits.hpp"

#include <filesystem>

#include "tabq/work.hpp"
#include "tools/runner/git/branch/results_branch.hpp"
#include "tools/runner/git/branch/taken_commits.hpp"
#include "tools/runner/git/refs.hpp"
#include "tools/runner/records/work_dir.hpp"

namespace tabq::runner {
namespace {

using git::Commit;
using git::Repository;

/// The repository in which a tab's workers last ran, if it is still there.
std::optional<Repository> last_repository(const std::string& tab) {
  const auto root = WorkDir(tab).repository();
  return root && std::filesystem::is_directory(*root) ? Repository::find(*root) : std::nullopt;
}

std::string fact(const Turn& turn, std::string_view tag) {
  return std::string(value_of(turn.attributes, tag));
}

bool is_ancestor(const Repository& repository, const Commit& commit, const Commit& of) {
  return repository.try_run({"merge-base", "--is-ancestor", commit, of}).status == 0;
}

/// Whether a turn is that of the item, or of a merge that has it as a part.
bool is_turn_of(const Turn& turn, Id id) {
  return turn.id == id ||
         (' ' + fact(turn, tag::merged) + ' ').find(' ' + std::to_string(id) + ' ') != std::string::npos;
}

/// Whether `base` has a copy of the commit that `turn` made, as after a rebase or a squash.
bool has_copy(const Repository& repository, const Commit& base, const std::string& tab, const Turn& turn,
              const std::vector<Turn>& history) {
  const git::ResultsBranch branch(repository, tab);
  const Commit start = fact(turn, tag::base);
  // Rejecting another item may have given the commit a new id.
  const Commit commit = branch.find_item(turn.id, start).value_or(fact(turn, tag::commit));
  // A squash is known by the patch of a whole run of commits, so those that landed later are needed too.
  std::vector<Commit> tips{branch.tip().value_or(commit)};
  for (const Turn& later : history) {
    if (later.attributes.contains(tag::commit) && later.ended_at >= turn.ended_at)
      tips.push_back(fact(later, tag::commit));
  }
  const auto after = git::list_commits(repository, tab, tips, {commit}, {"--ancestry-path"});
  const auto run = git::list_commits(repository, tab, {after.empty() ? commit : after.back().id}, {base});
  return is_ancestor(repository, commit, base) ||
         git::taken_commits(repository, tab, run, base, {}).contains(commit);
}

/// Whether `base` has the work of an item that ended ok with a commit.
bool has_work_of(const Repository& repository, const Commit& base, const std::string& tab, Id id) {
  auto turn = WorkDir(tab).load(id);
  if (turn && is_ancestor(repository, fact(*turn, tag::commit), base)) return true;
  const auto history = Tab::open(tab, {.create = false, .spin = Spin::never}).value().history().value();
  const auto logged =
      std::find_if(history.rbegin(), history.rend(), [id](const Turn& each) { return is_turn_of(each, id); });
  if (logged != history.rend()) turn = *logged;
  const bool at_hand = turn && repository.resolve(fact(*turn, tag::commit));
  if (at_hand) return has_copy(repository, base, tab, *turn, history);

  const auto other = last_repository(tab);
  if (!other || other->common_dir() != repository.common_dir()) return true;
  // The record and the commit are kept until the user accepts it, so HEAD is where it went.
  const std::vector<std::string> with_trailer{"--fixed-strings", "--grep=" + git::trailer_line(tab, id)};
  return is_ancestor(repository, "HEAD", base) ||
         std::ranges::count(git::list_commits(repository, tab, {base}, {}, with_trailer), id,
                            &git::LoggedCommit::item) > 0;
}

/// Remembers each no for as long as the base stays the same, so that a poll starts no process.
class BaseSearch {
 public:
  bool has(const Repository& repository, const Commit& base, const std::string& tab, Id id) {
    Commit& searched = lacking_[{tab, id}];
    if (searched == base && !base.empty()) return false;
    if (!has_work_of(repository, base, tab, id)) {
      searched = base;
      return false;
    }
    lacking_.erase({tab, id});
    return true;
  }

 private:
  std::map<std::pair<std::string, Id>, Commit> lacking_;
};

}  // namespace

DependencyTracker track_on_branch(Tab& tab, const Repository& repository) {
  return DependencyTracker(
      tab, [&repository, own = tab.name(), search = BaseSearch()](const std::string& other, Id id) mutable {
        return search.has(repository, git::ResultsBranch(repository, own).follow_head(), other, id);
      });
}

DependencyTracker track_in_place(Tab& tab, const std::string& directory) {
  // Most tabs never wait for a commit, so git is not started until one does.
  return DependencyTracker(tab, [directory, repository = std::optional<Repository>(), search = BaseSearch()](
                                    const std::string& other, Id id) mutable {
    if (!repository) repository = Repository::find(directory);
    return !repository || search.has(*repository, git::read_head(*repository).commit, other, id);
  });
}

DependencyTracker track_as_last_run(Tab& tab) {
  return DependencyTracker(tab, [own = tab.name()](const std::string& other, Id id) {
    if (const auto repository = last_repository(own))
      return has_work_of(*repository, git::ResultsBranch(*repository, own).follow_head(), other, id);
    const auto repository = last_repository(other);
    return !repository || has_work_of(*repository, git::read_head(*repository).commit, other, id);
  });
}

}  // namespace tabq::runner
