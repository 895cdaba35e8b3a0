#include "remote_branch.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "tabq/printable.hpp"
#include "taken_commits.hpp"
#include "tools/runner/git/kept_work.hpp"
#include "tools/runner/records/files.hpp"

namespace tabq::git {
namespace {

/// A push also fails while another has the ref locked, and a fetch while the user's own does.
constexpr int transfer_tries = 4;
constexpr Millis transfer_pause{100};

void pause_for(const Repository& repository, Millis time) {
  for (const Instant until = Instant::clock::now() + time; Instant::clock::now() < until;) {
    Poller nothing;
    repository.wait(nothing, until);
  }
}

std::string complaint(const std::vector<std::string>& arguments, Output output) {
  return attempt([&] { return output_or_throw(arguments, std::move(output)); }).error().message;
}

std::optional<std::string> url_of(const Repository& repository, const std::string& remote) {
  const Output output = repository.try_run({"remote", "get-url", "--", remote});
  return output.status == 0 ? std::optional(std::string(trim_end(output.out))) : std::nullopt;
}

}  // namespace

std::optional<std::string> project_at(const Repository& repository, const std::string& remote) {
  auto url = url_of(repository, remote);
  if (!url) return {};
  for (const std::string_view end : {"/", ".git", "/"}) {
    if (url->ends_with(end)) url->resize(url->size() - end.size());
  }
  return url->substr(url->find_last_of("/:") + 1);
}

RemoteBranch::RemoteBranch(const Repository& repository, std::string tab, const runner::HubTab& hub)
    : repository_(repository),
      tab_(std::move(tab)),
      remote_(hub.remote),
      key_(results_key(tab_, hub)),
      branch_ref_("refs/heads/tabq/" + ref_name(tab_)),
      tracking_ref_(fmt::format("refs/remotes/{}/tabq/{}", remote_, ref_name(tab_))),
      base_ref_("refs/tabq/base/" + key_),
      folder_(results_folder(repository, key_)) {}

/// Runs a fetch or a push, of which this checkout makes one at a time: both write the tracking ref.
Output RemoteBranch::transfer(std::vector<std::string> arguments) const {
  const Fd held = runner::lock_file(folder_ + "/transfer.lock", repository_.wait);
  arguments.insert(arguments.begin() + 1, {"--quiet", "--recurse-submodules=no", remote_});
  arguments.insert(arguments.begin(), {"-c", "fetch.pruneTags=false", "-c", "push.followTags=false", "-c",
                                       fmt::format("remote.{}.mirror=false", remote_)});
  try {
    return repository_.try_run(arguments);
  } catch (const Failure& failure) {
    if (failure.code() != Code::timeout) throw;
    return {.status = 1, .errors = "it did not end within " + format_duration(repository_.time_limit)};
  }
}

void RemoteBranch::fetch_refs(const std::vector<std::string>& arguments) const {
  std::vector<std::string> all{"fetch", "--no-tags", "--no-write-fetch-head", "--refmap="};
  all.insert(all.end(), arguments.begin(), arguments.end());
  for (int tries = 1;; ++tries) {
    Output output = transfer(all);
    if (output.status == 0) return;
    // git's messages are translated, but name the ref that it could not update.
    if (tries == transfer_tries || output.errors.find("refs/") == std::string::npos) {
      throw RemoteDown(Code::system, fmt::format("cannot reach the git remote {}: {}", printable(remote_),
                                                 complaint(all, std::move(output))));
    }
    for (const std::string& ref : {tracking_ref_, base_ref_})
      outlast_lock(repository_, repository_.common_dir(), ref);
  }
}

/// With a star, a ref that the remote lacks is no error, and is deleted here.
void RemoteBranch::fetch() {
  fetch_refs(
      {"--prune", fmt::format("+{}*:{}*", branch_ref_, tracking_ref_), fmt::format("+{0}*:{0}*", base_ref_)});
}

std::optional<Commit> RemoteBranch::tip() const { return read_ref(repository_, tracking_ref_); }

std::optional<Commit> RemoteBranch::base() const { return read_ref(repository_, base_ref_); }

std::vector<LoggedCommit> RemoteBranch::commits() const {
  return base() ? list_commits(repository_, tab_, {tracking_ref_}, {base_ref_}) : std::vector<LoggedCommit>();
}

/// Makes all of the updates or none. Returns false, having fetched, if a ref is not at its `from`.
bool RemoteBranch::push(const std::vector<RefUpdate>& updates) {
  std::vector<std::string> arguments{"push"};
  if (updates.size() > 1) arguments.emplace_back("--atomic");
  for (const auto& [ref, from, to] : updates) {
    arguments.push_back(fmt::format("--force-with-lease={}:{}", ref, from.value_or("")));
    arguments.push_back(fmt::format("{}:{}", to.value(), ref));
  }
  const auto is_unmoved = [&](const RefUpdate& update) {
    return (update.ref == branch_ref_ ? tip() : base()) == update.from;
  };
  for (int tries = 1;; ++tries) {
    Output output = transfer(arguments);
    if (output.status == 0) return true;
    fetch();
    if (!std::ranges::all_of(updates, is_unmoved)) return false;
    if (tries == transfer_tries)
      fail(Code::conflict, "the git remote {} refuses it: {}", remote_,
           complaint(arguments, std::move(output)));
    pause_for(repository_, transfer_pause * tries * tries);
    // A remote that is a folder is served by a child of this git, which may have been killed with its host.
    const std::filesystem::path folder =
        std::filesystem::path(repository_.root()) / url_of(repository_, remote_).value_or("-");
    for (const RefUpdate& update : updates) outlast_lock(repository_, folder, update.ref);
  }
}

bool RemoteBranch::move(const Commit& from, const Commit& to) { return push({{branch_ref_, from, to}}); }

bool RemoteBranch::is_taken_by(const Head& head, const Commit& tip) const {
  // A HEAD that is detached, or on a copy of the branch, is only looking at the results.
  if (head.branch.empty() || head.branch == branch_ref_ ||
      repository_.try_run({"merge-base", "--is-ancestor", head.commit, tip}).status == 0)
    return false;
  const auto lacked = list_commits(repository_, tab_, {tip}, {head.commit});
  return lacked.empty() ||
         taken_commits(repository_, tab_, lacked, head.commit, lacked.front().parents).size() ==
             lacked.size();
}

/// Commits of another tab of this name would pass for those of this tab's items.
void RemoteBranch::check_adoptable(const Head& head, const Commit& tip) const {
  if (std::ranges::none_of(list_commits(repository_, tab_, {tip}, {head.commit}), &LoggedCommit::item))
    return;
  fail(Code::conflict,
       "{0}/tabq/{1} has results of an earlier tab of this name; merge them, or delete the branch with `git "
       "push "
       "{0} --delete tabq/{1}`, or name another tab",
       remote_, ref_name(tab_));
}

Commit RemoteBranch::follow_head() {
  const std::string followed = folder_ + "/followed";
  for (fetch();;) {
    const Head head = read_head(repository_);
    const auto found = tip();
    const auto accepted = base();
    if (found && accepted && first_line(followed) == head.commit) return *found;
    if (head.commit.empty())
      fail(Code::invalid, "{} has no commit to start from; make one with `git commit`", repository_.root());

    if (!found || is_taken_by(head, *found)) {
      if (push({{branch_ref_, found, head.commit}, {base_ref_, accepted, head.commit}})) fetch();
    } else if (!accepted) {
      check_adoptable(head, *found);
      if (push({{base_ref_, accepted, found}})) fetch();
    } else {
      runner::write_file_synced(followed, head.commit);
      return *found;
    }
  }
}

void RemoteBranch::mark_accepted(const Commit& tip) {
  // If another machine has moved the base meanwhile, it has accepted a later tip.
  if (base() != tip && push({{base_ref_, base(), tip}})) fetch();
}

void RemoteBranch::push_refs(const std::vector<std::string>& arguments) const {
  std::vector<std::string> all{"push"};
  all.insert(all.end(), arguments.begin(), arguments.end());
  if (Output output = transfer(all); output.status != 0)
    fail(Code::system, "cannot push to the git remote {}: {}", remote_, complaint(all, std::move(output)));
}

void RemoteBranch::check_writable() const {
  push_refs({"--dry-run", "--no-verify", "--force", fmt::format("{0}:{0}", base_ref_)});
}

void RemoteBranch::push_kept(std::optional<Id> id) const {
  if (id ? kept_work(repository_, tab_, *id).empty() : last_kept_work(repository_, tab_).empty()) return;
  push_refs({fmt::format("+{0}{1}/{2}*:{0}{1}/{2}*", kept_refs, key_, id ? std::to_string(*id) + '/' : "")});
}

void RemoteBranch::fetch_kept() const {
  fetch_refs({"--no-prune", fmt::format("+{0}{1}/*:{0}{1}/*", kept_refs, key_)});
}

void RemoteBranch::delete_kept(const std::vector<std::string>& refs) const {
  std::vector<std::string> deletions;
  for (const std::string& ref : refs) {
    if (ref.starts_with(fmt::format("{}{}/", kept_refs, key_))) deletions.push_back(':' + ref);
  }
  if (!deletions.empty()) push_refs(deletions);
}

}  // namespace tabq::git
