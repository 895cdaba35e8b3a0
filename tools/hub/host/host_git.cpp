#include "host_git.hpp"

#include "base/text/fail.hpp"
#include "landed_items.hpp"
#include "tabq/work.hpp"

namespace tabq::hub {
namespace {

constexpr std::chrono::seconds remote_retry{3};
/// Meanwhile the host takes no item, and passes on no answer.
constexpr std::chrono::seconds remote_timeout{60};

}  // namespace

HostGit::HostGit(const git::Repository* repository, HubView& view, HubView::ViewedTab& tab)
    : view_(view), tab_(tab) {
  if (repository == nullptr) return;
  const Backlog& backlog = tab.shared.backlog();
  repository_ = *repository;
  branch_.emplace(*repository_, backlog.tab, runner::hub_tab().value());
  branch_->fetch();
  if (!branch_->base() && backlog.has_unaccepted_commits()) {
    fail(Code::conflict,
         "the remote {} lacks the results that other hosts have landed for tab \"{}\"; give --remote the one "
         "that they use, or name another tab",
         branch_->remote(), backlog.tab);
  }
  branch_->follow_head();
  branch_->check_writable();
}

void HostGit::set_wait(Wait wait) {
  if (!repository_) return;
  repository_->wait = [this, wait = std::move(wait)](Poller& poller, Instant deadline) {
    if (Instant::clock::now() >= give_up_at_) fail(Code::timeout, "the git remote does not answer");
    wait(poller, std::min(deadline, give_up_at_));
  };
}

git::Commit HostGit::base() const { return branch_ ? branch_->base().value_or("") : ""; }

bool HostGit::try_remote(const std::function<void()>& work) {
  if (!branch_ || Instant::clock::now() < retry_at_) return false;
  give_up_at_ = Instant::clock::now() + remote_timeout;
  const bool done = attempt(work).ok();
  give_up_at_ = no_deadline;
  if (done) return true;
  retry_at_ = Instant::clock::now() + remote_retry;
  return false;
}

bool HostGit::share_kept_work(Id id) {
  const bool shared = !branch_ || try_remote([&] { branch_->push_kept(id); });
  has_leftovers_ |= !shared;
  return shared;
}

void HostGit::share_leftovers() {
  if (has_leftovers_) has_leftovers_ = !try_remote([&] { branch_->push_kept(); });
}

void HostGit::log_landed_items() {
  const Backlog& backlog = tab_.shared.backlog();
  std::set<Revision> exited;
  for (const Id id : backlog.claimed) {
    if (const StoredItem& item = *backlog.find(id); is_set_aside(item)) exited.insert(item.revision);
  }
  if (std::ranges::includes(examined_, exited)) return;
  try_remote([&] {
    branch_->fetch();
    Change change = log_landed(backlog, branch_->commits());
    if (change.turns.empty() || tab_.shared.store(std::move(change))) examined_ = exited;
  });
}

bool HostGit::has_commit_of(const std::string& tab, Id id) {
  if (!branch_) return true;
  const auto [asked, first] = asked_at_.try_emplace({tab, id}, Instant::clock::now());
  if (!first && Instant::clock::now() < asked->second + remote_retry) return false;
  asked->second = Instant::clock::now();

  const Backlog& other = view_.load({tab}).shared.backlog();
  const auto turn = std::ranges::find(other.turns.rbegin(), other.turns.rend(), id, &Turn::id);
  // A squash has the trailers of several items.
  const auto has_trailer = [line = git::trailer_line(other.tab, id) + '\n'](const git::LoggedCommit& commit) {
    return (commit.message + '\n').find(line) != std::string::npos;
  };
  bool found = false;
  try_remote([&] {
    git::RemoteBranch theirs(*repository_, other.tab, {other.uid, branch_->remote()});
    theirs.fetch();
    // A tab with no branch at this remote is another repository's, and a turn that has left the log was
    // accepted long ago.
    found = !theirs.base() || turn == other.turns.rend() ||
            std::ranges::any_of(
                git::list_commits(*repository_, other.tab, {branch_->follow_head()},
                                  {std::string(value_of(turn->attributes, tag::base))},
                                  {"--fixed-strings", "--grep=" + git::trailer_line(other.tab, id)}),
                has_trailer);
  });
  return found;
}

}  // namespace tabq::hub
