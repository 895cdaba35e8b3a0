#include "earlier_work.hpp"

#include "base/text/fail.hpp"
#include "review.hpp"
#include "tools/runner/git/branch/taken_commits.hpp"
#include "tools/runner/git/kept_work.hpp"
#include "tools/runner/git/merging.hpp"
#include "tools/runner/recovery/recovery.hpp"

namespace tabq::runner {
namespace {

std::optional<git::Commit> newest_kept(const git::Repository& repository, const std::string& tab, Id id,
                                       const Attributes& attributes) {
  const auto kept = git::kept_work(repository, tab, id);
  if (kept.empty() || kept.back().kept_at < Time(Millis(number_of(attributes, tag::kept_since)))) return {};
  return kept.back().commit;
}

Turn queued_turn(const Item& item, const std::string& tab) {
  const std::string id = std::to_string(item.id);
  if (item.state == State::active) {
    fail(Code::conflict, "item {} is running; wait for it, or end it with {}", id, hint("cancel", tab, id));
  }
  if (!is_set_aside(item)) {
    fail(Code::conflict, "item {} is {}, and no worker has finished it yet; {} changes it, and {} removes it",
         id, name(item.state), hint("edit", tab, id), hint("rm", tab, id));
  }
  if (is_set_aside_job(item)) {
    fail(Code::conflict,
         "item {} is a consumer's job, with no work to go on from; {} changes it, and {} runs it again", id,
         hint("edit", tab, id), hint("retry", tab, id));
  }
  return turn_of_set_aside(item);
}

/// The turn of an item that has left the queue, with tag::replaces if its result stands.
Turn logged_turn(TabResults& results, Id id) {
  const std::string& tab = results.tab.name();
  const Review seen = review(results);
  const ItemResult* listed = seen.find(id);
  auto turn = listed != nullptr ? listed->turn : last_result(results, id);
  if (!turn) fail(Code::not_found, "no worker of tab \"{}\" has had an item {}", tab, id);
  if (turn->outcome == Outcome::ok && listed == nullptr)
    fail(Code::conflict, "item {} is accepted already; for a further change, use {}", id,
         hint("add", tab, "TEXT"));
  auto& tags = turn->attributes;
  for (const auto stale : {tag::revise, tag::replaces, tag::replaces_date}) tags.erase(std::string(stale));
  if (const auto commits = seen.branch.from_item(id); !commits.empty()) {
    tags.emplace(tag::replaces, commits.front().id);
    tags.emplace(tag::replaces_date, std::to_string(commits.front().author_time));
  } else if (turn->outcome == Outcome::ok && listed->standing == ItemResult::Standing::finished) {
    tags.emplace(tag::replaces, "");
  } else {
    // A worker would look for an earlier landing from there on.
    tags.erase(std::string(tag::base));
  }
  return *std::move(turn);
}

/// If `tip` has the commit that `work` was to replace, returns `work` with only what it adds to that.
git::Commit beyond_accepted(const git::Repository& repository, const std::string& tab,
                            const git::Commit& work, const git::Commit& replaced, const git::Commit& tip) {
  const auto old = git::read_commit(repository, tab, replaced);
  const auto newer = git::read_commit(repository, tab, work);
  const auto has_old = [&](const git::Commit& head) {
    return !git::taken_commits(repository, tab, {old}, head, old.parents).empty();
  };
  if (!has_old(tip) || has_old(newer.parents.at(0))) return work;
  const git::Merger merger(repository);
  const auto parent = merger.replay(old, newer.parents.at(0)).commit;
  return parent ? merger.with_parents(work, {*parent}, newer.message) : work;
}

}  // namespace

void check_continuable(const TabResults& results, const Turn& turn, bool set_aside) {
  if (!set_aside && turn.outcome == Outcome::dropped) {
    fail(Code::conflict, "item {} was dropped before any agent had it; {} runs it", turn.id,
         hint("retry", results.tab.name(), std::to_string(turn.id)));
  }
  if (turn.attributes.contains(tag::base)) results.need_repository();
}

Continued continued_item(TabResults& results, Id id) {
  const std::string& tab = results.tab.name();
  const auto queued = results.tab.item(id);
  if (!queued.ok() && queued.error().code != Code::not_found) throw Failure(queued.error());
  Continued found{queued.ok() ? queued_turn(queued.value(), tab) : logged_turn(results, id), queued.ok()};
  auto& tags = found.turn.attributes;
  const Time since = std::max(kept_since(found.turn), results.since);
  tags.insert_or_assign(std::string(tag::kept_since), std::to_string(since.time_since_epoch().count()));
  if (!found.set_aside) {
    for (const auto stale : tag::of_one_attempt) {
      // The check of its commit may have to run again meanwhile.
      if (stale != tag::subfolder) tags.erase(std::string(stale));
    }
  }
  check_continuable(results, found.turn, found.set_aside);
  found.has_new_work = results.repository && newest_kept(*results.repository, tab, id, tags);
  return found;
}

StartingPoint starting_point(const git::Repository& repository, git::ResultsBranch& branch,
                             const std::string& tab, const Item& item) {
  StartingPoint start{branch.follow_head(), newest_kept(repository, tab, item.id, item.attributes)};
  if (const git::Commit replaced(value_of(item.attributes, tag::replaces)); !replaced.empty()) {
    const auto found = branch.survey();
    if (const auto commits = found.from_item(item.id); !commits.empty()) {
      start = {commits.front().parents.at(0), start.work.value_or(commits.front().id), true};
    } else if (found.dropped.contains(item.id)) {
      start.work = newest_kept(repository, tab, item.id, item.attributes);
    } else if (start.work) {
      start.work = beyond_accepted(repository, tab, *start.work, replaced, start.base);
    }
  }
  if (!start.work) return start;
  // Done here, so that `setup` sees the files that the agent and the check will.
  if (const auto work = git::read_commit(repository, tab, *start.work); work.parents.at(0) != start.base)
    start.work = git::Merger(repository).replay(work, start.base).commit.value_or(work.id);
  return start;
}

}  // namespace tabq::runner
