#include "recovery.hpp"

#include "base/os/process_tree.hpp"
#include "base/text/fail.hpp"
#include "opened.hpp"
#include "tabq/work.hpp"
#include "tools/runner/git/branch/results_branch.hpp"
#include "tools/runner/git/workspace/workspace.hpp"

namespace tabq::runner {
namespace {

constexpr Millis recovery_sync_timeout = std::chrono::seconds(30);

std::optional<Item> queued_item(Tab& tab, Id id) {
  tab.status().value();  // Sets aside the items of dead workers.
  auto item = tab.item(id);
  if (!item.ok() && item.error().code == Code::not_found) return std::nullopt;
  return std::move(item).value();
}

void log_as_landed(Tab& tab, const WorkDir& work, Item item, const git::Commit& commit) {
  const Turn turn = turn_as_landed(std::move(item), commit);
  work.save(turn);
  tab.log(turn).value();
}

/// Whether an ok turn has only the result that the attempt was to replace.
bool is_earlier_result(const Turn& turn, const AttemptNote& note) {
  if (number_of(turn.attributes, tag::started) < std::atoll(note.started.c_str())) return true;
  return turn.attributes.contains(tag::replaces) &&
         value_of(turn.attributes, tag::commit) == value_of(turn.attributes, tag::replaces);
}

/// The item of an attempt that has left the queue, unless its landing is logged. A person may have skipped or
/// removed it while it seemed only to have exited.
std::optional<Item> removed_item(Tab& tab, const AttemptNote& note) {
  const auto history = tab.history().value();
  const auto last = std::ranges::find(history.rbegin(), history.rend(), note.id, &Turn::id);
  if (last != history.rend() && last->outcome == Outcome::ok && !is_earlier_result(*last, note))
    return std::nullopt;
  Item item{.id = note.id, .data = note.text};
  if (last != history.rend()) item.attributes = last->attributes;
  item.attributes.insert_or_assign(std::string(tag::started), note.started);
  item.attributes.insert_or_assign(std::string(tag::base), note.base);
  return item;
}

/// Returns the attempt's commit if it had landed, which is empty for a removal. Otherwise keeps its files.
std::optional<git::Commit> find_or_keep(const std::string& tab, const Lease& lease, const AttemptNote& note) {
  auto repository = repository_of(note);
  repository.env.push_back(lease.mark());
  git::ResultsBranch branch(repository, tab);
  if (auto landed = branch.find_item(note.id, note.base, note.replaces_date)) return landed;
  if (note.kind == AttemptNote::Kind::removal && branch.survey().dropped.contains(note.id))
    return git::Commit();
  const auto kept = git::Workspace(repository, lease.folder()).keep({tab, note.id, note.text});
  // `tabq diff` shows what was kept last, and a power cut may have emptied the files that a rebase wrote.
  if (!note.commit.empty() && (!kept || kept->commit != note.commit) && repository.resolve(note.commit))
    git::keep_commit(repository, tab, note.id, note.commit);
  return std::nullopt;
}

/// The record of an attempt that had ended well with no commit, which the branch therefore cannot show.
std::optional<Turn> finished_turn(const WorkDir& work, const AttemptNote& note) {
  auto loaded = attempt([&] { return work.load(note.id); });
  auto saved = loaded.ok() ? std::move(loaded).value() : std::nullopt;
  if (!saved || (saved->outcome != Outcome::ok && saved->outcome != Outcome::dropped)) return std::nullopt;
  const bool counts = saved->attributes[std::string(tag::started)] == note.started &&
                      !saved->attributes.contains(tag::commit);
  return counts ? saved : std::nullopt;
}

/// Returns false if the attempt's worker is still dying, and so has its item.
bool wind_up(Tab& tab, const WorkDir& work, const Lease& lease, const AttemptNote& note) {
  if (note.kind == AttemptNote::Kind::opened) return false;
  // A git that outlived its worker could still land the commit, so this comes before the search for that.
  kill_marked(lease.mark());
  auto item = queued_item(tab, note.id);
  const bool same_attempt = item && item->attributes[std::string(tag::started)] == note.started;
  const bool active = item && item->state == State::active;
  if (same_attempt && active) return false;
  const auto landed = note.base.empty() ? std::nullopt : find_or_keep(tab.name(), lease, note);
  if (landed && !item) item = removed_item(tab, note);
  // If it has been revised since, its landing is logged already.
  const bool unlogged =
      landed && item && !active && number_of(item->attributes, tag::replaces_date) <= note.replaces_date;
  if (unlogged && item->data == note.text) {
    log_as_landed(tab, work, *item, *landed);
  } else if (unlogged) {
    // It was edited since, and the commit must not pass for that of its new text.
    tab.annotate(note.id, tag::base, std::nullopt).value();
  } else if (const auto turn =
                 same_attempt && item->data == note.text ? finished_turn(work, note) : std::nullopt) {
    tab.log(*turn).value();
  } else if (same_attempt && item->outcome) {
    work.save(turn_of(*item, *item->outcome, item->attributes[std::string(tag::detail)]));
  }
  tab.sync(recovery_sync_timeout).value();
  lease.clear();
  return true;
}

std::optional<Lease> take_if_free(Tab& tab, const WorkDir& work, int number) {
  auto lease = Lease::opened_item(work, number) ? std::nullopt : Lease::try_take(work, number);
  const auto note = lease ? lease->note() : std::nullopt;
  const auto is_free = attempt([&] { return !note || wind_up(tab, work, *lease, *note); });
  return is_free.ok() && is_free.value() ? std::move(lease) : std::nullopt;
}

}  // namespace

Turn turn_of(Item item, Outcome outcome, std::string detail) {
  const Time started{Millis(number_of(item.attributes, tag::started))};
  return {item.id,           std::move(item.data),      outcome, started, clock::utc(),
          std::move(detail), std::move(item.attributes)};
}

Turn turn_as_landed(Item item, const git::Commit& commit) {
  item.attributes.erase(std::string(tag::detail));
  item.attributes.erase(std::string(tag::unchanged));
  item.attributes.erase(std::string(tag::commit));
  item.attributes.emplace(commit.empty() ? tag::unchanged : tag::commit, commit);
  return turn_of(std::move(item), Outcome::ok, "");
}

std::int64_t number_of(const Attributes& attributes, std::string_view tag) {
  return std::strtoll(std::string(value_of(attributes, tag)).c_str(), nullptr, 10);
}

git::Repository repository_of(const AttemptNote& note) {
  auto repository = git::Repository::find(note.repository);
  if (!repository) fail(Code::not_found, "there is no longer a repository at {}", note.repository);
  return *std::move(repository);
}

std::vector<std::string> recover(Tab& tab) {
  const WorkDir work(tab.name());
  std::vector<std::string> problems;
  for (const int number : Lease::numbers(work)) {
    if (Lease::opened_item(work, number)) {
      if (const auto kept = attempt([&] { keep_opened(tab.name(), work, number); }); !kept.ok()) {
        problems.push_back(fmt::format("the work in {}/{} cannot be kept for now: {}",
                                       printable(work.workspaces()), number, kept.error().message));
      }
      continue;
    }
    const auto lease = Lease::try_take(work, number);
    const auto note = lease ? lease->note() : std::nullopt;
    if (!note) continue;
    if (const auto done = attempt([&] { return wind_up(tab, work, *lease, *note); }); !done.ok()) {
      problems.push_back(fmt::format("the work of item {} stays in {} for now: {}", note->id,
                                     printable(lease->folder()), done.error().message));
    }
  }
  return problems;
}

Lease take_lease(Tab& tab, const WorkDir& work, const std::string& preferred) {
  const int first = std::atoi(preferred.c_str() + (preferred.rfind('/') + 1));
  auto lease = first > 0 ? take_if_free(tab, work, first) : std::nullopt;
  for (int number = 1; !lease; ++number) lease = take_if_free(tab, work, number);
  return *std::move(lease);
}

}  // namespace tabq::runner
