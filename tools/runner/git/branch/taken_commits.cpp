#include "taken_commits.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"

namespace tabq::git {
namespace {

/// How far behind the clock may be on the machine that made a copy.
constexpr std::int64_t clock_skew_seconds = 86'400;

struct ChangedPath {
  std::string path;
  std::string before;  ///< The mode and the object's id.
  std::string after;
};
using ChangedPaths = std::map<Commit, std::vector<ChangedPath>>;

ChangedPaths changed_paths(const Repository& repository, const std::string& commit_lines) {
  ChangedPaths changes;
  const auto fields = records(repository.run(
      {"diff-tree", "--stdin", "-r", "-z", "--raw", "--no-renames", "--diff-merges=first-parent"},
      commit_lines));
  // A commit's id is followed by ":MODE MODE ID ID STATUS" and the path, for each file.
  Commit commit;
  for (std::size_t at = 0; at < fields.size(); ++at) {
    if (!fields[at].starts_with(':')) {
      commit = fields[at];
      continue;
    }
    const auto words = split(std::string_view(fields[at]).substr(1), ' ');
    changes[commit].push_back({fields.at(++at), fmt::format("{} {}", words.at(0), words.at(2)),
                               fmt::format("{} {}", words.at(1), words.at(3))});
  }
  return changes;
}

/// The paths that a run of commits leaves changed.
class NetPaths {
 public:
  NetPaths& add(const std::vector<ChangedPath>& changes) {
    for (const auto& change : changes) {
      const std::string& original = originals_.try_emplace(change.path, change.before).first->second;
      if ((change.before == original) != (change.after == original))
        hash_ ^= std::hash<std::string>{}(change.path);
    }
    return *this;
  }
  /// Equal for equal sets of paths, and 0 for none.
  [[nodiscard]] std::size_t hash() const { return hash_; }

 private:
  std::map<std::string, std::string> originals_;
  std::size_t hash_ = 0;
};

/// Returns the patch id of each "COMMIT PARENT" line, by its commit.
std::map<Commit, std::string> patch_ids(const Repository& repository, const std::set<std::string>& lines) {
  std::map<Commit, std::string> ids;
  if (lines.empty()) return ids;
  const std::string patches =
      repository.run({"diff-tree", "--stdin", "-p", "--binary", "--full-index", "--no-renames"},
                     fmt::format("{}\n", fmt::join(lines, "\n")));
  for (const auto& line : records(repository.run({"patch-id", "--stable"}, patches + "\n"), '\n')) {
    ids[line.substr(line.find(' ') + 1)] = line.substr(0, line.find(' '));
  }
  return ids;
}

/// Narrows a list of commits to those that a head has not taken, by one kind of evidence after another.
class TakenSearch {
 public:
  TakenSearch(const Repository& repository, std::string_view tab, std::vector<LoggedCommit> wanted,
              Commit head)
      : repository_(repository), tab_(tab), left_(std::move(wanted)), head_(std::move(head)) {}

  std::set<Commit> run(std::vector<Commit> bases) {
    const Commit tip = left_.back().id;
    take_ancestors(bases);
    if (left_.empty()) return taken_;
    bases.push_back(tip);
    const auto oldest = std::ranges::min(left_, {}, &LoggedCommit::author_time).author_time;
    copies_ =
        list_commits(repository_, tab_, {head_}, bases,
                     {fmt::format("--max-age={}", std::max<std::int64_t>(oldest - clock_skew_seconds, 0))});
    std::erase_if(copies_, [](const LoggedCommit& copy) { return copy.parents.empty(); });
    if (copies_.empty()) return taken_;
    take_by_message();
    if (left_.empty()) return taken_;

    std::string lines;
    for (const auto* commits : {&left_, &copies_}) {
      for (const auto& commit : *commits) lines += commit.id + "\n";
    }
    changes_ = changed_paths(repository_, lines);
    for (const auto& copy : copies_)
      copies_by_paths_.emplace(NetPaths().add(changes_[copy.id]).hash(), &copy);
    copies_by_paths_.erase(0);
    take_picked();
    while (!left_.empty() && take_squashed()) {
    }
    take_if_merge_is_empty();
    return taken_;
  }

 private:
  template <class Test>
  void take_if(Test test) {
    std::erase_if(left_, [&](const LoggedCommit& commit) {
      if (!test(commit)) return false;
      taken_.insert(commit.id);
      return true;
    });
  }

  void take_ancestors(const std::vector<Commit>& bases) {
    std::string lines = fmt::format("^{}\n", head_);
    for (const auto& commit : left_) lines += commit.id + "\n";
    for (const auto& base : bases) lines += fmt::format("^{}\n", base);
    const auto listed = records(repository_.run({"rev-list", "--ignore-missing", "--stdin"}, lines), '\n');
    const std::set<Commit> absent(listed.begin(), listed.end());
    take_if([&](const LoggedCommit& commit) { return !absent.contains(commit.id); });
  }

  /// A message shows a copy even if the user resolved a conflict in it. The times tell it from a copy of an
  /// earlier attempt at the item.
  void take_by_message() {
    std::set<std::pair<Id, std::int64_t>> picked;
    std::multimap<std::string_view, const LoggedCommit*> quoted;
    for (const auto& copy : copies_) picked.emplace(copy.item, copy.author_time);
    for (const auto& copy : copies_) {
      for (auto line : split(copy.message, '\n')) {
        // `git merge --squash` indents the messages that it quotes.
        if (line.starts_with("    ")) line.remove_prefix(4);
        if (line.starts_with("Tabq-Item: ")) quoted.emplace(trim_end(line), &copy);
      }
    }
    take_if([&](const LoggedCommit& commit) {
      if (commit.item == 0) return false;
      const auto [first, last] = quoted.equal_range(trailer_line(tab_, commit.item));
      return picked.contains({commit.item, commit.author_time}) ||
             std::any_of(first, last, [&](const auto& entry) {
               const LoggedCommit& squash = *entry.second;
               return squash.author_time >= commit.author_time &&
                      squash.message.find(commit.subject()) != std::string::npos;
             });
    });
  }

  struct Change {
    Commit from;
    Commit to;
    std::size_t paths;  ///< NetPaths::hash().
  };
  /// Returns the `to` of each change whose patch a copy has. Only patches of the same paths are compared, so
  /// a head with much other work costs little.
  std::set<Commit> with_copied_patch(const std::vector<Change>& candidates) {
    std::set<std::string> lines;
    std::set<std::size_t> paths;
    for (const auto& change : candidates) {
      if (!copies_by_paths_.contains(change.paths)) continue;
      lines.insert(change.to + " " + change.from);
      paths.insert(change.paths);
    }
    for (const auto& [hash, copy] : copies_by_paths_) {
      if (paths.contains(hash)) lines.insert(copy->id + " " + copy->parents.front());
    }
    const auto ids = patch_ids(repository_, lines);
    // Each copy counts once, as two commits can have the same patch.
    std::multimap<std::string, Commit> copied;
    for (const auto& copy : copies_) {
      // A copy with a trailer is of that item alone.
      if (ids.contains(copy.id) && copy.item == 0 && !spent_.contains(copy.id))
        copied.emplace(ids.at(copy.id), copy.id);
    }
    std::set<Commit> found;
    for (const auto& change : candidates) {
      if (!ids.contains(change.to)) continue;
      const auto copy = copied.extract(ids.at(change.to));
      if (!copy) continue;
      found.insert(change.to);
      spent_.insert(copy.mapped());
    }
    return found;
  }

  /// Takes the oldest commits, if one copy has their combined patch.
  bool take_squashed() {
    if (left_.front().parents.empty()) return false;
    std::vector<Change> runs;
    runs.reserve(left_.size());
    NetPaths paths;
    for (const auto& commit : left_) {
      runs.push_back({left_.front().parents.front(), commit.id, paths.add(changes_[commit.id]).hash()});
    }
    const auto found = with_copied_patch(runs);
    std::size_t ends_left = found.size();
    take_if([&](const LoggedCommit& commit) {
      if (ends_left == 0) return false;
      ends_left -= found.count(commit.id);
      return true;
    });
    return !found.empty();
  }

  void take_picked() {
    std::vector<Change> singles;
    for (const auto& commit : left_) {
      if (commit.parents.size() != 1) continue;
      singles.push_back({commit.parents.front(), commit.id, NetPaths().add(changes_[commit.id]).hash()});
    }
    const auto found = with_copied_patch(singles);
    take_if([&](const LoggedCommit& commit) { return found.contains(commit.id); });
  }

  /// Finds a squash to which the user added changes of their own.
  void take_if_merge_is_empty() {
    NetPaths paths;
    for (const auto& commit : left_) paths.add(changes_[commit.id]);
    // Commits that undo each other merge to nothing anywhere.
    if (paths.hash() == 0) return;
    const Output merged = repository_.try_run({"merge-tree", "--write-tree", head_, left_.back().id});
    if (merged.status != 0 || trim_end(merged.out) != repository_.run({"rev-parse", head_ + "^{tree}"}))
      return;
    take_if([](const LoggedCommit&) { return true; });
  }

  const Repository& repository_;
  std::string_view tab_;
  std::vector<LoggedCommit> left_;
  Commit head_;
  std::set<Commit> taken_;
  std::vector<LoggedCommit> copies_;  ///< The head's commits that are new enough to be copies.
  std::multimap<std::size_t, const LoggedCommit*> copies_by_paths_;
  std::set<Commit> spent_;  ///< The copies that have been matched.
  ChangedPaths changes_;
};

}  // namespace

std::set<Commit> taken_commits(const Repository& repository, std::string_view tab,
                               std::vector<LoggedCommit> wanted, const Commit& head,
                               const std::vector<Commit>& bases) {
  if (wanted.empty()) return {};
  return TakenSearch(repository, tab, std::move(wanted), head).run(bases);
}

}  // namespace tabq::git
