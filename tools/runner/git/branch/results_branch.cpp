#include "results_branch.hpp"

#include <fmt/ranges.h>

#include <filesystem>
#include <sstream>

#include "base/text/fail.hpp"
#include "tabq/clock.hpp"
#include "taken_commits.hpp"
#include "tools/runner/git/kept_work.hpp"
#include "tools/runner/git/refs.hpp"
#include "tools/runner/records/files.hpp"

namespace tabq::git {

/// A file with a line for each field: its name, and its values with spaces between.
struct ResultsBranch::Memory {
  /// All that these have is accepted, or is the user's own.
  std::vector<Commit> bases;
  /// The acceptance_key() of each later commit that is accepted.
  std::set<std::string> accepted;
  std::set<Id> dropped;
  Time accepted_at;
  /// The branch that HEAD was on when the results branch last followed it.
  std::string home;
  /// A HEAD for which follow_head() has nothing more to do.
  std::string followed;

  explicit Memory(const std::string& folder) : path_(folder + "/state") {
    const auto text = read_file(path_);
    if (!text && errno != ENOENT) fail_errno("read", path_);
    std::istringstream lines(text.value_or(""));
    for (std::string line; std::getline(lines, line);) {
      std::istringstream words(line);
      std::string field;
      words >> field;
      for (std::string word; words >> word;) {
        if (field == "bases") bases.push_back(word);
        if (field == "accepted") accepted.insert(word);
        if (field == "dropped") dropped.insert(std::strtoull(word.c_str(), nullptr, 10));
        if (field == "accepted_at") accepted_at = Time(Millis(std::strtoll(word.c_str(), nullptr, 10)));
        if (field == "home") home = word;
        if (field == "followed") followed = word;
      }
    }
    saved_ = encode();
  }

  /// The last two are enough to tell what is accepted. A few more let find_item() see a squashed commit.
  void add_base(const Commit& commit) {
    constexpr std::size_t max_bases = 8;
    std::erase(bases, commit);
    bases.push_back(commit);
    if (bases.size() > max_bases) bases.erase(bases.begin());
  }

  void save() {
    const std::string text = encode();
    if (text != saved_) runner::write_file_synced(path_, text);
    saved_ = text;
  }

 private:
  [[nodiscard]] std::string encode() const {
    return fmt::format("bases {}\naccepted {}\ndropped {}\naccepted_at {}\nhome {}\nfollowed {}\n",
                       fmt::join(bases, " "), fmt::join(accepted, " "), fmt::join(dropped, " "),
                       accepted_at.time_since_epoch().count(), home, followed);
  }

  std::string path_;
  std::string saved_;
};

namespace {

/// Stays the same when an item's commit is replayed on another parent.
std::string acceptance_key(const LoggedCommit& commit) {
  return commit.item != 0 ? fmt::format("{}@{}", commit.item, commit.author_time) : commit.id;
}

/// The commits to which the user may have taken results, by their refs. A HEAD that was only pointed at the
/// results, to look at them, has taken nothing.
std::map<std::string, Commit> accepting_heads(const Repository& repository, const std::string& home,
                                              const std::string& results_ref) {
  std::map<std::string, Commit> heads;
  if (const auto commit = home.empty() ? std::nullopt : read_ref(repository, home)) heads[home] = *commit;
  const Head head = read_head(repository);
  if (head.commit.empty() || head.branch == results_ref || heads.contains(head.branch)) return heads;
  if (head.branch.empty()) {
    if (home.empty() && !last_change(repository, "HEAD").reason.starts_with("checkout: "))
      heads["HEAD"] = head.commit;
  } else if (!last_change(repository, head.branch).reason.starts_with("branch: ")) {
    heads[head.branch] = head.commit;
  }
  return heads;
}

}  // namespace

std::span<const LoggedCommit> Results::from_item(Id id) const {
  return {std::ranges::find_if(commits,
                               [&](const LoggedCommit& commit) {
                                 return commit.item == id && unaccepted.contains(commit.id);
                               }),
          commits.end()};
}

ResultsBranch::ResultsBranch(const Repository& repository, std::string tab)
    : repository_(repository),
      tab_(std::move(tab)),
      landed_ref_("refs/tabq/landed/" + results_key(tab_)),
      folder_(results_folder(repository, results_key(tab_))) {
  if (const auto hub = runner::hub_tab()) remote_.emplace(repository, tab_, *hub);
  ref_ = remote_ ? remote_->tracking_ref() : "refs/heads/" + name();
}

std::string ResultsBranch::name() const {
  return (remote_ ? remote_->remote() + "/tabq/" : "tabq/") + ref_name(tab_);
}

std::optional<Commit> ResultsBranch::tip() const { return read_ref(repository_, ref_); }

void ResultsBranch::check_movable() const {
  if (const auto use = branch_in_use(repository_, ref_)) {
    fail(Code::conflict,
         "the branch {} is {}, so tabq cannot move it; leave it there, as with `git switch --detach`", name(),
         *use);
  }
}

Fd ResultsBranch::lock() const { return runner::lock_file(folder_ + "/lock", repository_.wait); }

Commit ResultsBranch::follow_head() {
  if (remote_) return remote_->follow_head();
  check_movable();
  for (Fd held;;) {
    const Head head = read_head(repository_);
    const std::string seen = head.commit + ":" + head.branch;
    Memory memory(folder_);
    if (memory.followed == seen) {
      const auto found = tip();
      if (found && found == read_ref(repository_, landed_ref_)) return *found;
    }
    if (!held) {
      held = lock();
      continue;
    }

    const Results results = survey(memory);
    if (results.tip && (!results.unaccepted.empty() || head.commit.empty())) {
      memory.followed = seen;
      memory.save();
      return *results.tip;
    }
    if (head.commit.empty()) {
      fail(Code::invalid, "{} has no commit to start from; make one with `git commit`", repository_.root());
    }
    if (!results.tip && read_ref(repository_, "refs/heads/tabq")) {
      fail(Code::conflict,
           "git cannot have the branch {} beside one named tabq; rename that, as with `git branch -m tabq "
           "tabq-old`",
           name());
    }
    // Saved first, so that it is true wherever a kill leaves the branch.
    if (results.tip) memory.add_base(*results.tip);
    memory.add_base(head.commit);
    memory.accepted.clear();
    memory.home = head.branch;
    memory.followed.clear();
    memory.save();
    const std::vector<RefUpdate> updates{{ref_, results.tip, head.commit},
                                         {landed_ref_, results.tip, head.commit}};
    if (!update_refs(repository_, updates, "tabq: follow HEAD")) continue;
    memory.followed = seen;
    memory.save();
    return head.commit;
  }
}

bool ResultsBranch::advance(const Commit& from, const Commit& to) {
  if (remote_) return remote_->move(from, to);
  const Fd held = lock();
  check_movable();
  const std::vector<RefUpdate> updates{{ref_, from, to}, {landed_ref_, from, to}};
  if (update_refs(repository_, updates, "tabq: land")) return true;
  Memory memory(folder_);
  return survey(memory).tip == from && update_refs(repository_, updates, "tabq: land");
}

bool ResultsBranch::rewrite(const Commit& from, const Commit& to, std::string_view reason) {
  const Fd held = lock();
  check_movable();
  // The branch moves alone, as if the user had moved it. Whichever survey comes next keeps what it lost.
  if (remote_ ? !remote_->move(from, to)
              : !update_refs(repository_, {{ref_, from, to}}, fmt::format("tabq: {}", reason)))
    return false;
  if (remote_) remote_->fetch();
  Memory memory(folder_);
  survey(memory);
  return true;
}

std::optional<Commit> ResultsBranch::find_item(Id id, const Commit& since, std::int64_t replaces_date) const {
  // The user may have squashed or deleted the branch since the item landed.
  std::vector<Commit> tips = Memory(folder_).bases;
  tips.insert(tips.end(), {ref_, landed_ref_});
  // Those may still have a commit that was rejected on another machine.
  if (remote_) tips = {ref_};
  const auto commits =
      list_commits(repository_, tab_, tips, {since}, {"--fixed-strings", "--grep=" + trailer_line(tab_, id)});
  const auto found = std::find_if(commits.rbegin(), commits.rend(), [&](const LoggedCommit& commit) {
    return commit.item == id && (replaces_date == 0 || commit.author_time > replaces_date);
  });
  return found != commits.rend() ? std::optional(found->id) : std::nullopt;
}

Results ResultsBranch::survey() {
  const Fd held = lock();
  Memory memory(folder_);
  return survey(memory);
}

/// The base moves only when all before it is accepted, so nothing that the branch had until then is lost.
void ResultsBranch::follow_remote_base(Memory& memory) const {
  const auto base = remote_->base();
  if (!base || (!memory.bases.empty() && memory.bases.back() == *base)) return;
  update_refs(repository_, {{landed_ref_, read_ref(repository_, landed_ref_), tip()}}, "tabq: accepted");
  memory.add_base(*base);
  memory.dropped.clear();
}

Results ResultsBranch::survey(Memory& memory) {
  if (remote_) follow_remote_base(memory);
  // The branch is changed first, so read in this order it never seems to have gone back.
  const auto landed = read_ref(repository_, landed_ref_);
  Results results{.tip = tip()};
  const auto heads = accepting_heads(repository_, memory.home, ref_);
  if (memory.bases.empty() && results.tip) {
    // The user made the branch. What it has beyond HEAD is theirs to accept.
    const Head head = read_head(repository_);
    if (!head.commit.empty() && (head.commit != results.tip || !heads.empty())) memory.add_base(head.commit);
  }

  std::optional<Time> taken_at;
  const auto unaccepted_of = [&](std::vector<LoggedCommit> commits) {
    std::erase_if(commits,
                  [&](const auto& commit) { return memory.accepted.contains(acceptance_key(commit)); });
    for (const auto& [ref, head] : heads) {
      if (std::ranges::count(memory.bases, head) > 0) continue;
      const auto taken = taken_commits(repository_, tab_, commits, head, memory.bases);
      if (taken.empty()) continue;
      std::erase_if(commits, [&](const LoggedCommit& commit) {
        if (taken.contains(commit.id)) memory.accepted.insert(acceptance_key(commit));
        return taken.contains(commit.id);
      });
      const auto changed = last_change(repository_, ref).at;
      taken_at = changed ? std::min(*changed + Millis(999), clock::utc()) : clock::utc();
    }
    return commits;
  };

  if (results.tip) results.commits = list_commits(repository_, tab_, {*results.tip}, memory.bases);
  for (const auto& commit : unaccepted_of(results.commits)) results.unaccepted.insert(commit.id);
  std::set<Id> present;
  for (const auto& commit : results.commits) present.insert(commit.item);
  std::erase_if(memory.dropped, [&](Id id) { return present.contains(id); });

  if (landed && landed != results.tip) {
    auto others = memory.bases;
    if (results.tip) others.push_back(*results.tip);
    for (const auto& commit : unaccepted_of(list_commits(repository_, tab_, {*landed}, others))) {
      if (commit.item == 0 || present.contains(commit.item)) continue;
      // Another machine has kept it already, if that rejected it.
      if (!remote_ ||
          std::ranges::count(kept_work(repository_, tab_, commit.item), commit.id, &KeptWork::commit) == 0)
        keep_commit(repository_, tab_, commit.item, commit.id);
      memory.dropped.insert(commit.item);
    }
  }
  if (taken_at && results.unaccepted.empty()) memory.accepted_at = std::max(memory.accepted_at, *taken_at);
  if (taken_at || landed != results.tip) memory.followed.clear();
  memory.save();
  if (landed != results.tip) update_refs(repository_, {{landed_ref_, landed, results.tip}}, "tabq: moved");
  results.dropped = memory.dropped;
  results.home = memory.home;
  results.accepted_at = memory.accepted_at;
  return results;
}

void ResultsBranch::mark_accepted(const std::optional<Commit>& tip) {
  const Fd held = lock();
  if (remote_ && tip) remote_->mark_accepted(*tip);
  Memory memory(folder_);
  if (tip) memory.add_base(*tip);
  memory.dropped.clear();
  memory.followed.clear();
  memory.save();
}

std::optional<std::string> ResultsBranch::retire() {
  const Fd held = lock();
  Memory memory(folder_);
  const Results results = survey(memory);
  std::optional<std::string> renamed;
  std::vector<RefUpdate> updates;
  if (results.tip) check_movable();
  if (results.tip && !results.unaccepted.empty()) {
    // No tab's branch has a comma.
    renamed = fmt::format("{},dropped-{}", name(), results.tip->substr(0, 8));
    const std::string ref = "refs/heads/" + *renamed;
    updates.push_back({ref, read_ref(repository_, ref), results.tip});
  }
  updates.insert(updates.end(), {{ref_, results.tip, {}}, {landed_ref_, results.tip, {}}});
  if (!update_refs(repository_, updates, "tabq: drop")) {
    fail(Code::conflict, "the branch {} has just been moved; try again", name());
  }
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
  return renamed;
}

}  // namespace tabq::git
