#include "accept.hpp"

#include <fmt/ranges.h>

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "housekeeping.hpp"
#include "review.hpp"
#include "tools/runner/git/branch/taken_commits.hpp"
#include "tools/runner/git/merging.hpp"
#include "tools/runner/git/refs.hpp"
#include "tools/runner/records/attempts.hpp"

namespace tabq::runner {
namespace {

std::string short_branch(const std::string& ref) {
  constexpr std::string_view heads = "refs/heads/";
  return ref.starts_with(heads) ? ref.substr(heads.size()) : "HEAD";
}

void check_head(const git::Head& head, const git::Results& found, const std::string& branch) {
  if (short_branch(head.branch) != branch && !head.commit.empty() &&
      (!head.branch.empty() || found.home.empty())) {
    return;
  }
  fail(Code::conflict, "HEAD is {}; first switch to the branch that should get the results{}",
       head.branch.empty()   ? "detached"
       : head.commit.empty() ? "on a branch with no commit"
                             : "on " + branch + " itself",
       found.home.empty() ? "" : ", such as " + short_branch(found.home));
}

/// `incoming` is what a merge would bring.
void check_only_items(const std::vector<git::LoggedCommit>& incoming, const git::Results& found,
                      const git::Head& head, const std::string& branch) {
  std::set<git::Commit> of_items;
  for (const auto& commit : found.commits) {
    if (commit.item != 0) of_items.insert(commit.id);
  }
  const auto is_other = [&](const git::LoggedCommit& commit) { return !of_items.contains(commit.id); };
  const auto other = std::ranges::find_if(incoming, is_other);
  if (other == incoming.end()) return;
  const auto count = std::ranges::count_if(incoming, is_other);
  const bool moved = !found.home.empty() && found.home != head.branch;
  fail(Code::conflict, "{} would also bring {} no item's, {}{} \"{}\"; {}take it all with `git merge {}`",
       branch, count == 1 ? "a commit that is" : grouped(count) + " commits that are",
       count == 1 ? "" : "such as ", other->id.substr(0, 8), other->subject(),
       moved ? fmt::format("switch to {}, where the work began, or ", short_branch(found.home)) : "", branch);
}

/// The last of the first commits that `head` has copied, as by a squash. Merged again, they would conflict
/// with later ones that change the same lines.
std::optional<git::Commit> last_copied(const git::Repository& checkout, const std::string& tab,
                                       const git::Results& found, const git::Head& head) {
  const git::LoggedCommit& first = found.commits.front();
  if (found.unaccepted.contains(first.id)) return {};
  // They may have been accepted into another branch.
  const auto taken = git::taken_commits(checkout, tab, found.commits, head.commit, first.parents);
  std::optional<git::Commit> last;
  for (const auto& commit : found.commits) {
    if (!taken.contains(commit.id)) break;
    last = commit.id;
  }
  return last;
}

git::Commit merge_commit(const TabResults& results, const git::Repository& checkout,
                         const git::Results& found, const git::Head& head) {
  const std::string branch = results.branch->name();
  const auto taken = last_copied(checkout, results.tab.name(), found, head);
  const auto merged = git::Merger(checkout).merge(head.commit, found.tip.value(), taken,
                                                  fmt::format("Merge branch '{}'\n", branch));
  if (merged.commit) return *merged.commit;
  fail(Code::conflict, "nothing was accepted: {} conflicts with {} in {}; resolve that with `git merge {}`",
       branch, short_branch(head.branch), fmt::join(merged.conflicts, ", "), branch);
}

/// A fast-forward checks every file before it writes one, and keeps the changes that it does not touch.
void fast_forward(git::Repository checkout, const git::Head& head, const git::Commit& to) {
  checkout.env.emplace_back("GIT_REFLOG_ACTION=tabq accept");
  const auto output = checkout.try_run({"merge", "--quiet", "--ff-only", "--commit", "--no-squash",
                                        "--no-autostash", "--no-overwrite-ignore", to});
  if (git::read_head(checkout).commit != head.commit) return;
  throw Failure(Code::conflict,
                fmt::format("nothing was accepted, as git cannot update {}:\n{}", printable(checkout.root()),
                            printable(trim_end(output.errors), true)));
}

void merge_results(const TabResults& results, const git::Results& found, const AcceptPlan& plan) {
  const git::Repository& checkout = plan.checkout.value();
  if (plan.incoming > 0) {
    fast_forward(checkout, plan.head,
                 plan.fast_forward ? found.tip.value() : merge_commit(results, checkout, found, plan.head));
  }
  if (!plan.head.branch.empty()) checkout.sync_ref(plan.head.branch);
}

}  // namespace

AcceptPlan plan_accept(const TabResults& results, const Review& seen, const std::string& directory) {
  for (const auto& item : seen.items) {
    if (!item.being_revised || !item.landed) continue;
    const std::string id = std::to_string(item.turn.id);
    fail(Code::conflict, "item {} is being revised; wait for that, or give it up with {} or, if it runs, {}",
         id, hint("rm", results.tab.name(), id), hint("cancel", results.tab.name(), id));
  }
  const git::Results& found = seen.branch;
  if (found.unaccepted.empty()) return {};
  const bool elsewhere = !directory.empty() && directory != results.repository->root();
  auto checkout = elsewhere ? git::Repository::find(directory) : std::nullopt;
  if (!checkout || checkout->common_dir() != results.repository->common_dir()) checkout = results.repository;
  const std::string branch = results.branch->name();
  const git::Head head = git::read_head(*checkout);
  check_head(head, found, branch);
  const auto incoming = git::list_commits(*checkout, results.tab.name(), {*found.tip}, {head.commit});
  check_only_items(incoming, found, head, branch);
  const bool is_ahead = std::ranges::any_of(incoming, [&](const git::LoggedCommit& commit) {
    return std::ranges::count(commit.parents, head.commit) > 0;
  });
  return {checkout, head, short_branch(head.branch), incoming.size(), is_ahead || incoming.empty()};
}

Accepted accept(TabResults& results, const std::string& directory,
                const std::function<void(const Review&, const AcceptPlan&)>& guard) {
  if (results.work.repository()) results.need_repository();
  const Fd lock = results.lock_branch();
  Review seen = review(results);
  const auto planned = attempt([&] { return plan_accept(results, seen, directory); });
  if (!planned.ok()) fail(planned.error().code, "nothing was accepted, as {}", planned.error().message);
  const AcceptPlan& plan = planned.value();
  if (guard) guard(seen, plan);
  measure(results, seen.items);
  if (plan.checkout) merge_results(results, seen.branch, plan);
  Accepted accepted{seen.branch.unaccepted.size(), plan.into, plan.fast_forward};

  clear_from_review(results.work, seen);
  mark_attempts_accepted(results.work);
  if (results.branch) results.branch->mark_accepted(seen.branch.tip);
  // If the branch cannot move now, the next worker says why. At a remote, that would publish this HEAD.
  if (seen.branch.tip && results.branch->remote() == nullptr)
    (void)attempt([&] { results.branch->follow_head(); });
  for (const auto& item : seen.items) {
    if (item.standing == ItemResult::Standing::set_aside) ++accepted.set_aside;
    if (item.has_unmerged_work()) {
      results.tell(fmt::format("item {} has newer work, which is not merged; {} shows it for 30 days",
                               item.turn.id, hint("diff", results.tab.name(), std::to_string(item.turn.id))));
    }
    if (item.standing != ItemResult::Standing::dropped) continue;
    results.tell(
        fmt::format("item {} was no longer on the branch, so it is not merged; {} shows it for 30 days",
                    item.turn.id, hint("diff", results.tab.name(), std::to_string(item.turn.id))));
  }
  prune_results(results);
  return accepted;
}

}  // namespace tabq::runner
