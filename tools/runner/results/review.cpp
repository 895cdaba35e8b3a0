#include "review.hpp"

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "tabq/work.hpp"
#include "tools/runner/git/workspace/workspace.hpp"

namespace tabq::runner {
namespace {

using Standing = ItemResult::Standing;

/// A file with the attempt_key() of each record that the last accept cleared.
constexpr std::string_view cleared_file = "cleared";

std::string attempt_key(const Turn& turn) {
  return fmt::format("{} {} {}", turn.id, name(turn.outcome), turn.ended_at.time_since_epoch().count());
}

Time time_of(const Attributes& attributes, std::string_view tag) {
  return Time(Millis(std::strtoll(std::string(value_of(attributes, tag)).c_str(), nullptr, 10)));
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

/// The log has the text as it was last edited, and a later turn under `tabq run`. The record lasts longer.
std::optional<Turn> later_of(std::optional<Turn> record, const Turn* logged) {
  if (logged == nullptr) return record;
  if (!record) return logged->attributes.contains(tag::started) ? std::optional(*logged) : std::nullopt;
  const bool is_earlier_attempt =
      logged->ended_at <= record->started_at && logged->outcome != record->outcome;
  return is_earlier_attempt ? std::move(record) : *logged;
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

}  // namespace

Review review(TabResults& results) {
  Review found;
  // An item goes from the queue to the branch and the log, so read in this order it is missed in none.
  results.tab.packed_items().value().each([&](const Item& item) {
    found.queue.insert(item.id);
    if (is_set_aside(item)) found.items.push_back({turn_of_set_aside(item), Standing::set_aside});
  });
  found.branch = results.survey();
  found.history = results.tab.history().value();

  auto turns = finished_turns(results, found);
  for (const auto& commit : found.branch.commits) {
    if (commit.item == 0 || found.queue.contains(commit.item)) continue;
    if (!found.branch.unaccepted.contains(commit.id)) continue;
    auto known = turns.extract(commit.item);
    const Time made{std::chrono::seconds(commit.author_time)};
    Turn turn = known ? std::move(known.mapped())
                      : Turn{commit.item, std::string(commit.subject()), Outcome::ok, made, made};
    found.items.push_back({std::move(turn), Standing::on_branch, commit.id});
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
  for (auto& item : items) {
    const Turn& turn = item.turn;
    const auto work = kept.find(turn.id);
    const bool is_kept = turn.outcome != Outcome::ok || item.standing == Standing::dropped;
    if (!item.commit && is_kept && work != kept.end() &&
        work->second.kept_at >= std::max(time_of(turn.attributes, tag::started), results.since)) {
      item.commit = work->second.commit;
    }
    if (const auto landed = work_facts(turn).commit; landed && !item.commit) {
      // The log has the commit as it landed, and the record as it was last replayed.
      const Turn record = results.work.load(turn.id).value_or(Turn());
      item.commit = work_facts(record).commit.value_or(*landed);
    }
    if (item.commit) commits.push_back(*item.commit);
  }
  auto stats = git::diff_stats(*results.repository, commits);
  for (auto& item : items) {
    // git prints nothing for a commit that it has since deleted, nor for one that changes nothing.
    if (item.commit && !stats.contains(*item.commit) && item.standing != Standing::on_branch)
      item.commit.reset();
    if (item.commit) item.stat = stats[*item.commit];
  }
}

void clear_from_review(const TabResults& results, const Review& seen) {
  std::string keys;
  for (const auto& [id, turn] : finished_turns(results, seen)) keys += attempt_key(turn) + '\n';
  if (!keys.empty()) write_file_synced(results.work / cleared_file, keys);
}

std::optional<Turn> last_result(const TabResults& results, Id id) {
  const auto history = results.tab.history().value();
  return later_of(results.work.load(id), last_turns(history)[id]);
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
    const std::string folder(value_of(attributes, tag::workspace));
    if (folder.empty()) return {};
    return git::Workspace(*results.repository, folder).snapshot({tab, id, queued.value().data});
  }
  if (finished && finished->outcome == Outcome::ok) {
    const auto landed = work_facts(*finished).commit;
    if (!landed) return {};
    if (auto commit = results.branch->find_item(id, std::string(value_of(attributes, tag::base))))
      return commit;
    if (auto commit = results.repository->resolve(std::string(*landed))) return commit;
  }
  const auto kept =
      results.repository ? git::kept_work(*results.repository, tab, id) : std::vector<git::KeptWork>();
  if (!kept.empty() && kept.back().kept_at >= results.since) {
    if (kept.back().kept_at < time_of(attributes, tag::started)) {
      results.tell(fmt::format("the last attempt at item {} changed nothing; this is an earlier one", id));
    }
    return kept.back().commit;
  }
  if (!queued.ok() && !finished) fail(Code::not_found, "no worker of tab \"{}\" has had an item {}", tab, id);
  if (!attributes.contains(tag::started))
    fail(Code::not_found, "item {} of tab \"{}\" has not run yet", id, tab);
  if (finished &&
      (work_facts(*finished).commit || clock::utc() - finished->ended_at > std::chrono::days(30))) {
    fail(Code::not_found, "the work of item {} of tab \"{}\" is no longer in the repository", id, tab);
  }
  return {};
}

void run_afresh(TabResults& results, Turn turn) {
  const std::string& tab = results.tab.name();
  const Id id = turn.id;
  if (turn.outcome == Outcome::ok && !results.survey().dropped.contains(id)) {
    fail(Code::conflict, "item {} of tab \"{}\" ended ok; to run it afresh, first {}", id, tab,
         hint("reject", tab, std::to_string(id)));
  }
  for (const auto old : {tag::commit, tag::base, tag::workspace, tag::unchanged, tag::detail, tag::denied,
                         tag::check_result, tag::repairs}) {
    turn.attributes.erase(std::string(old));
  }
  results.tab.requeue(turn).value();
}

}  // namespace tabq::runner
