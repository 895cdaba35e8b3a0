#include "hub_results.hpp"

#include <filesystem>

#include "base/text/fail.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/hub/host/landed_items.hpp"
#include "tools/runner/git/branch/remote_branch.hpp"
#include "tools/runner/results/review.hpp"

namespace tabq::cli {
namespace {

/// Returns the checkout's root, or nothing if it has no such remote, or that has no results of the tab.
std::optional<std::string> fetch_branch(hub::HubView& view, hub::HubView::ViewedTab& tab,
                                        const runner::HubTab& place) {
  const auto repository = git::Repository::find(std::filesystem::current_path());
  if (!repository || !git::project_at(*repository, place.remote)) return {};
  const hub::Backlog& backlog = tab.shared.backlog();
  git::RemoteBranch branch(*repository, backlog.tab, place);
  branch.fetch();
  if (!branch.base()) return {};
  branch.fetch_kept();
  if (hub::Change landed = hub::log_landed(backlog, branch.commits()); !landed.turns.empty()) {
    tab.shared.store(std::move(landed));
    // The backlog has moved on, and the branch must be no older.
    branch.fetch();
    view.show(tab);
  }
  return repository->root();
}

/// The ring's log is bounded, and the review is not.
void save_turns(const hub::Backlog& backlog, const runner::WorkDir& work, Tab& tab) {
  std::map<Id, const Turn*> last;
  for (const Turn& turn : backlog.unaccepted_turns()) last[turn.id] = &turn;
  runner::Review cleared;
  for (const Turn& turn : tab.history().value()) {
    if (last.contains(turn.id)) {
      last[turn.id] = nullptr;
    } else {
      cleared.finished_keys += runner::attempt_key(turn) + '\n';
    }
  }
  for (const auto& [id, turn] : last) {
    if (turn != nullptr) work.save_unsynced(*turn);
  }
  runner::clear_from_review(work, cleared);
}

}  // namespace

void fetch_results(hub::HubView& view, hub::HubView::ViewedTab& tab, const std::string& remote,
                   bool required) {
  const hub::Backlog& backlog = tab.shared.backlog();
  const runner::HubTab place{backlog.uid, remote};
  runner::set_hub_tab(view.instance().state_dir, place);
  const runner::WorkDir work(backlog.tab);
  if (const auto root = fetch_branch(view, tab, place)) {
    work.set_repository(*root);
  } else if (backlog.has_unaccepted_commits()) {
    const auto problem = printable(fmt::format(
        "the commits of tab \"{}\" are not at the remote {} of this directory; run this in a clone of the "
        "workers' repository, or give --remote",
        backlog.tab, remote));
    required ? throw Failure(Code::not_found, problem) : note(problem);
  }
  save_turns(backlog, work, view.mirror_of(tab).tab());
}

}  // namespace tabq::cli
