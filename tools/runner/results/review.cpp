#include "review.hpp"

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "branch_stats.hpp"
#include "shm/types/stored_text.hpp"
#include "tabq/item_rules.hpp"
#include "tabq/work.hpp"
#include "tools/runner/git/workspace/workspace.hpp"
#include "tools/runner/recovery/recovery.hpp"

namespace tabq::runner {
namespace {

using Standing = ItemResult::Standing;

/// A file with the attempt_key() of each record that the last accept cleared.
constexpr std::string_view cleared_file = "cleared";

Time time_of(const Attributes& attributes, std::string_view tag) {
  return Time(Millis(number_of(attributes, tag)));
}

/// The log has the text as it was last edited, and a later turn under `tabq run`. The record lasts longer.
std::optional<Turn> later_of(std::optional<Turn> record, const Turn* logged) {
  if (!record)
    return logged != nullptr && logged->attributes.contains(tag::started) ? std::optional(*logged)
                                                                          : std::nullopt;
  const bool record_is_later =
      logged == nullptr || (logged->ended_at <= record->started_at && logged->outcome != record->outcome);
  if (record_is_later) return standing_result(*std::move(record));
  return *logged;
}

std::map<Id, const Turn*> last_turns(const std::vector<Turn>& history) {
  std::map<Id, const Turn*> last;
  for (const auto& turn : history) last[turn.id] = &turn;
  return last;
}

/// The last turn of each item that a worker has had, but for those in the queue.
std::map<Id, Turn> finished_turns(const TabResults& results, const Review& review) {
  auto logged = last_turns(review.history);
  for (const Id id : results.work.items()) logged.try_emplace(id, nullptr);
  std::map<Id, Turn> turns;
  for (const auto& [id, turn] : logged) {
    if (review.queue.contains(id)) continue;
    if (auto last = later_of(results.work.load(id), turn)) turns.emplace(id, std::move(*last));
  }
  return turns;
}

/// The result that stands while `item` is queued or running to replace it.
ItemResult result_being_revised(const TabResults& results, const Review& review, const Item& item) {
  Turn turn = standing_result(turn_of_set_aside(item));
  const auto earlier =
      later_of(results.work.load(item.id), last_turns(review.history)[item.id]).value_or(turn);
  if (earlier.outcome == Outcome::ok) turn = earlier;
  turn.attributes.erase(std::string(tag::revise));
  if (const auto text = work_facts(item).revise) turn.attributes.emplace(tag::revise, *text);
  const auto commits = review.branch.from_item(item.id);
  if (commits.empty()) return {.turn = std::move(turn), .being_revised = true};
  return {std::move(turn), Standing::on_branch, commits.front().id, commits.front().id, true};
}

/// A worker logs an item only after it has landed, and accept would merge its commit meanwhile.
ItemResult result_not_yet_logged(const Item& item, const git::Commit& commit) {
  Turn turn = turn_of_set_aside(item);
  turn.outcome = Outcome::ok;
  return {std::move(turn), Standing::on_branch, commit, commit};
}

bool can_run_afresh(const Turn& turn, const git::Results& branch) {
  return turn.outcome != Outcome::ok || branch.dropped.contains(turn.id);
}

}  // namespace

std::string attempt_key(const Turn& turn) {
  return fmt::format("{} {} {}", turn.id, name(turn.outcome), turn.ended_at.time_since_epoch().count());
}

const ItemResult* Review::find(Id id) const {
  const auto found = std::ranges::find(items, id, [](const ItemResult& item) { return item.turn.id; });
  return found != items.end() ? &*found : nullptr;
}

bool is_set_aside_job(const Item& item) {
  if (!is_set_aside(item) || item.attributes.contains(tag::started)) return false;
  return stored_text::is_failed_or_cancelled_job(item.failures, value_of(item.attributes, tag::detail));
}

Turn turn_of_set_aside(const Item& item) {
  const Time started = std::max(time_of(item.attributes, tag::started), item.added_at);
  return {.id = item.id,
          .data = item.data,
          .outcome = item.outcome.value_or(Outcome::error),
          .started_at = started,
          .ended_at = std::max(time_of(item.attributes, tag::ended), started),
          .detail = std::string(set_aside_detail(item).value_or("")),
          .attributes = item.attributes};
}

Time kept_since(const Turn& turn) {
  if (turn.outcome == Outcome::ok) return turn.ended_at + Millis(1);
  const bool goes_on = turn.outcome != Outcome::rejected && turn.attributes.contains(tag::kept_since);
  return time_of(turn.attributes, goes_on ? tag::kept_since : tag::started);
}

Review review(TabResults& results) {
  Review found;
  // An item goes from the queue to the branch and the log, so read in this order it is missed in none.
  std::vector<Item> revised;
  results.tab.packed_items().value().each([&](const Item& item) {
    found.queue[item.id] = {item.state == State::active, std::string(value_of(item.attributes, tag::after)),
                            is_set_aside_job(item)};
    if (is_set_aside(item)) {
      found.items.push_back({turn_of_set_aside(item), Standing::set_aside});
    } else if (item.attributes.contains(tag::replaces)) {
      revised.push_back(item);
    }
  });
  found.branch = results.survey();
  found.history = results.tab.history().value();
  for (auto& item : found.items) {
    if (const auto commits = found.branch.from_item(item.turn.id); !commits.empty())
      item.landed = commits.front().id;
  }
  for (const Item& item : revised) found.items.push_back(result_being_revised(results, found, item));

  auto turns = finished_turns(results, found);
  for (const auto& [id, turn] : turns) found.finished_keys += attempt_key(turn) + '\n';
  for (const auto& commit : found.branch.commits) {
    if (commit.item == 0 || !found.branch.unaccepted.contains(commit.id)) continue;
    auto known = turns.extract(commit.item);
    if (found.queue.contains(commit.item)) {
      if (found.find(commit.item) != nullptr) continue;
      // Read again, as it has changed since the queue was read if it landed meanwhile.
      if (const auto item = results.tab.item(commit.item); item.ok()) {
        found.items.push_back(result_not_yet_logged(item.value(), commit.id));
        continue;
      }
      if (auto turn = last_result(results, commit.item)) {
        found.items.push_back({*std::move(turn), Standing::on_branch, commit.id, commit.id});
        found.queue.erase(commit.item);
        continue;
      }
    }
    const Time made{std::chrono::seconds(commit.author_time)};
    Turn turn = known ? std::move(known.mapped())
                      : Turn{commit.item, std::string(commit.subject()), Outcome::ok, made, made};
    found.items.push_back({std::move(turn), Standing::on_branch, commit.id, commit.id});
  }
  const std::string cleared_text = read_file(results.work / cleared_file).value_or("");
  const auto cleared_lines = split(cleared_text, '\n');
  const std::set<std::string_view> cleared(cleared_lines.begin(), cleared_lines.end());
  for (auto& [id, turn] : turns) {
    if (work_facts(turn).commit && results.branch) {
      if (found.branch.dropped.contains(id)) found.items.push_back({std::move(turn), Standing::dropped});
    } else if (turn.ended_at > found.branch.accepted_at && !cleared.contains(attempt_key(turn))) {
      found.items.push_back({std::move(turn), Standing::finished});
    }
  }
  std::ranges::sort(found.items, {},
                    [](const ItemResult& item) { return std::pair(!item.needs_person(), item.turn.id); });
  return found;
}

void measure(const TabResults& results, std::vector<ItemResult>& items) {
  if (!results.repository || items.empty()) return;
  const auto kept = git::last_kept_work(*results.repository, results.tab.name());
  std::vector<git::Commit> commits;
  std::vector<git::Commit> on_branch;
  for (auto& item : items) {
    const Turn& turn = item.turn;
    const auto work = kept.find(turn.id);
    const bool is_kept = turn.outcome != Outcome::ok || item.standing == Standing::dropped;
    if (work != kept.end() && work->second.kept_at >= std::max(kept_since(turn), results.since)) {
      if (!item.commit && is_kept) item.commit = work->second.commit;
      item.edited = !is_kept && !item.being_revised && work->second.commit != work_facts(turn).commit;
    }
    if (const auto landed = work_facts(turn).commit; landed && !item.commit) {
      // The log has the commit as it landed, and the record as it was last replayed.
      const Turn record = results.work.load(turn.id).value_or(Turn());
      item.commit = work_facts(record).commit.value_or(*landed);
    }
    if (item.commit) commits.push_back(*item.commit);
    if (item.landed) on_branch.push_back(*item.landed);
  }
  auto stats = stats_of(results, on_branch, std::move(commits));
  for (auto& item : items) {
    // git prints nothing for a commit that it has since deleted, nor for one that changes nothing.
    if (item.commit && !stats.contains(*item.commit) && item.standing != Standing::on_branch)
      item.commit.reset();
    if (item.commit) item.stat = stats[*item.commit];
    if (item.landed) item.landed_stat = stats[*item.landed];
  }
}

void clear_from_review(const WorkDir& work, const Review& seen) {
  if (!seen.finished_keys.empty()) write_file_synced(work / cleared_file, seen.finished_keys);
}

std::optional<Turn> last_result(const TabResults& results, Id id) {
  const auto history = results.tab.history().value();
  return later_of(results.work.load(id), last_turns(history)[id]);
}

git::Commit find_landed(TabResults& results, Id id) {
  const Review seen = review(results);
  if (const ItemResult* item = seen.find(id); item != nullptr && item->landed) return *item->landed;
  fail(Code::not_found, "item {} of tab \"{}\" has no commit that waits to be accepted", id,
       results.tab.name());
}

std::optional<git::Commit> find_work(TabResults& results, Id id) {
  const std::string& tab = results.tab.name();
  const auto queued = results.tab.item(id);
  if (!queued.ok() && queued.error().code != Code::not_found) throw Failure(queued.error());
  const auto finished = queued.ok() ? std::nullopt : last_result(results, id);
  const Attributes attributes =
      queued.ok() ? queued.value().attributes : finished.value_or(Turn()).attributes;
  if ((queued.ok() || finished) && !results.repository) results.need_repository();

  if (queued.ok() && queued.value().state == State::active) {
    if (const std::string folder(value_of(attributes, tag::workspace)); !folder.empty())
      return git::Workspace(*results.repository, folder).snapshot({tab, id, queued.value().data});
    if (attributes.contains(tag::host))
      fail(Code::conflict, "item {} is running on {}, and its work shows here once it has ended", id,
           value_of(attributes, tag::host));
    if (!attributes.contains(tag::kept_since)) return {};
  }
  const auto kept =
      results.repository ? git::kept_work(*results.repository, tab, id) : std::vector<git::KeptWork>();
  const Turn turn = queued.ok() ? turn_of_set_aside(queued.value()) : finished.value_or(Turn());
  const bool is_current = !kept.empty() && kept.back().kept_at >= std::max(kept_since(turn), results.since);
  if (queued.ok() ? attributes.contains(tag::replaces) : finished && finished->outcome == Outcome::ok) {
    const std::string landed(value_of(attributes, queued.ok() ? tag::replaces : tag::commit));
    if (is_current) {
      if (landed != kept.back().commit) {
        const std::string way = hint("diff", tab, fmt::format("{} --landed", id));
        results.tell(fmt::format("this work of item {} has not landed{}", id,
                                 landed.empty() ? "" : "; " + way + " has what did"));
      }
      return kept.back().commit;
    }
    if (landed.empty()) return {};
    if (auto commit = results.branch->find_item(id, std::string(value_of(attributes, tag::base))))
      return commit;
    if (auto commit = results.repository->resolve(landed)) return commit;
  }
  if (!kept.empty() && kept.back().kept_at >= results.since) {
    if (!is_current)
      results.tell(fmt::format("the last attempt at item {} changed nothing; this is an earlier one", id));
    return kept.back().commit;
  }
  if (attributes.contains(tag::host) && (turn.outcome == Outcome::exited || attributes.contains(unsent_tag)))
    fail(Code::not_found, "the host {} has sent no work of item {}", value_of(attributes, tag::host), id);
  if (!queued.ok() && !finished) fail(Code::not_found, "no worker of tab \"{}\" has had an item {}", tab, id);
  if (!attributes.contains(tag::started) && !attributes.contains(tag::kept_since))
    fail(Code::not_found, "item {} of tab \"{}\" has not run yet", id, tab);
  if (finished &&
      (work_facts(*finished).commit || clock::utc() - finished->ended_at > std::chrono::days(30))) {
    fail(Code::not_found, "the work of item {} of tab \"{}\" is no longer in the repository", id, tab);
  }
  return {};
}

bool can_retry(const Review& seen, const ItemResult& item) {
  if (seen.queue.contains(item.turn.id)) return item.standing == Standing::set_aside;
  return can_run_afresh(item.turn, seen.branch);
}

void retry(TabResults& results, const Action& action) {
  const std::string& tab = results.tab.name();
  const Id id = action.item;
  const bool has_left = action.revision == 0 && !results.tab.item(id).ok();
  auto last = has_left ? last_result(results, id) : std::nullopt;
  if (!last) {
    results.tab.act(action).value();
    return;
  }
  Turn& turn = *last;
  if (!can_run_afresh(turn, results.survey())) {
    fail(Code::conflict, "item {} of tab \"{}\" ended ok; to run it afresh, first {}", id, tab,
         hint("reject", tab, std::to_string(id)));
  }
  for (const auto old :
       {tag::commit, tag::base, tag::workspace, tag::unchanged, tag::detail, tag::denied, tag::check_result,
        tag::repairs, tag::revise, tag::recap, tag::replaces, tag::replaces_date, tag::kept_since}) {
    turn.attributes.erase(std::string(old));
  }
  results.tab.requeue(turn).value();
}

}  // namespace tabq::runner
