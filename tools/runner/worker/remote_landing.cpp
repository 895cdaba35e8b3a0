/// The steps that an Attempt at a hub's item adds, since other hosts land on the same branch.
#include "attempt.hpp"
#include "base/text/fail.hpp"

namespace tabq::runner {
namespace {

constexpr Millis first_remote_wait{250};
constexpr Millis longest_remote_wait{10'000};

}  // namespace

/// Runs `work` again for as long as the git remote is out of reach.
void Attempt::reach_remote(const std::function<void()>& work) {
  for (Millis wait = first_remote_wait;; wait = std::min(2 * wait, longest_remote_wait)) {
    try {
      work();
      if (wait == first_remote_wait) return;
      context_.attempts.set_wait(std::nullopt);
      tab_.report(begun_ ? Activity::landing : Activity::preparing).value();
      return;
    } catch (const git::RemoteDown& down) {
      context_.attempts.set_wait(WaitKind::other);
      tab_.report(Activity::waiting, down.what()).value();
    }
    context_.waiter.interruptible = true;
    for (const Instant until = Instant::clock::now() + wait; Instant::clock::now() < until;) {
      Poller none;
      context_.waiter.wait(none, until);
    }
  }
}

/// Ends the attempt if the branch has a commit of the item. That is its own, if the answer to its push was
/// lost, or else that of a host which was silent for a while. The push that follows this look replaces `tip`
/// or fails, so no two results land.
void Attempt::check_sole_result(const git::Commit& tip) {
  const auto added = git::list_commits(*context_.repository, tab_.name(), {tip}, {base_});
  if (const auto own = std::ranges::find(added, item_.id, &git::LoggedCommit::item); own != added.end()) {
    annotate(tag::commit, own->id);
    if (own->id == commit_) throw ItemOver{{Outcome::ok, last_words_}};
    workspace_->keep({tab_.name(), item_.id, item_.data});
    throw ItemOver{{Outcome::ok, "another attempt had landed first, so this one's work is only kept"}};
  }
  const bool only_grew = std::ranges::any_of(
      added, [&](const git::LoggedCommit& commit) { return std::ranges::count(commit.parents, base_) != 0; });
  // A squash may have hidden such a commit, and a reject may have taken away what the item depends on.
  if (!only_grew) await_hub();
}

/// Returns once the hub has said that the item is still this host's. If it is not, it is cancelled.
void Attempt::await_hub() {
  tab_.report(Activity::waiting, "the branch was rewritten, so the hub must confirm the item").value();
  tab_.annotate(item_.id, confirm_tag, "").value();
  while (tab_.item(item_.id).value().attributes.contains(confirm_tag)) context_.waiter.sleep();
  tab_.report(Activity::landing).value();
}

}  // namespace tabq::runner
