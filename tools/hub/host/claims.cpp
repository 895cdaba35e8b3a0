#include "claims.hpp"

#include "base/text/fail.hpp"
#include "tabq/item_rules.hpp"
#include "tabq/work.hpp"
#include "tools/hub/backlog/encoding.hpp"
#include "tools/runner/recovery/recovery.hpp"

namespace tabq::hub {
namespace {

/// A host reports this many times within its timeout, so that a few may be lost.
constexpr int reports_per_timeout = 6;
/// What its workers do is reported at most this often, but for a question.
constexpr Millis progress_period{1000};

/// The host of an item that has exited and been reported. It keeps the item among Backlog::claimed, where
/// HostGit looks for those that may have landed.
constexpr std::string_view no_host = "-";

/// What must reach the hub at once.
auto urgent_part(const Host& host) {
  std::vector<Revision> questions;
  questions.reserve(host.workers.size());
  for (const HostWorker& worker : host.workers) questions.push_back(worker.state.question);
  return std::pair(host.notice, questions);
}

/// Whether an item of the same tab that it depends on is no longer ok, as after a reject.
bool lacks_dependency(const Backlog& backlog, const StoredItem& item) {
  return std::ranges::any_of(unmet_ranges(item.attributes), [&](const AfterRange& range) {
    return range.is_in(backlog.tab, backlog.tab) && backlog.ok.next_missing(range.first) <= range.last;
  });
}

StoredItem unclaimed(StoredItem item) {
  item.host.clear();
  item.claim.clear();
  forget_claim(item.attributes);
  return item;
}

}  // namespace

Claims::Claims(Tab& tab, HostRing& ring, HostGit& git, HubView& view, HubView::ViewedTab& shared,
               DependencyTracker& dependencies)
    : tab_(tab), ring_(ring), git_(git), view_(view), shared_(shared), dependencies_(dependencies) {}

bool Claims::update() {
  ring_.follow_pause(backlog().paused, backlog().resumed);
  reading_ = ring_.read();
  bool settled = true;
  std::set<Id> present;
  for (const StoredItem& local : std::vector(reading_.items)) {
    if (!local.claim.empty() && own_claim(local) != nullptr) present.insert(local.id);
    if (local.claim.empty()) {
      on_added(local);
    } else if (local.state == State::active) {
      on_running(local);
    } else if (is_set_aside(local)) {
      settled &= on_set_aside(local);
    } else {
      on_queued(local);
    }
  }
  for (const Id id : std::set(backlog().claimed)) {
    const StoredItem* item = backlog().find(id);
    if (item != nullptr && item->host == ring_.id() && !present.contains(id)) on_absent(id);
  }
  take_items();
  git_.share_leftovers();
  git_.log_landed_items();
  if (Instant::clock::now() >= due_at() || !backlog().hosts.contains(ring_.id())) store({});
  return settled;
}

/// The hub's item, if it is still this host's to report. A hub that has lost the claim has it as it was.
const StoredItem* Claims::own_claim(const StoredItem& local) const {
  const StoredItem* item = backlog().find(local.id);
  if (item == nullptr) return nullptr;
  const bool forgotten = item->state == State::queued && item->revision == claimed_from(local);
  return item->claim == local.claim || forgotten ? item : nullptr;
}

/// Whether the item has been retried, skipped, removed or logged since its host went silent. A server that
/// lags may show it as it was before the claim, which proves nothing.
bool Claims::is_superseded(const StoredItem& local) const {
  const StoredItem* item = backlog().find(local.id);
  if (item == nullptr) return local.id < backlog().next_id;
  return item->claim != local.claim && item->revision > claimed_from(local);
}

/// An agent has proposed the item. It moves to the hub, under an id from there, and stays parked.
void Claims::on_added(const StoredItem& local) {
  // The id makes a second try harmless.
  const std::string id = fmt::format("{}{:x}", ring_.id(), local.id);
  const std::string_view key = value_of(local.attributes, tag::key);
  const bool is_known = !key.empty() && std::ranges::any_of(backlog().items, [&](const auto& each) {
    return value_of(each.second.attributes, tag::key) == key;
  });
  if (!is_known && !backlog().has_applied(id)) {
    StoredItem item = local;
    item.state = State::parked;
    item.rank = static_cast<std::int64_t>(backlog().next_id);
    if (!store({.first_id = backlog().next_id, .ids = 1, .edits = {{backlog().next_id, 0, item}}}, id))
      return;
  }
  ring_.withdraw(local.id);
}

void Claims::on_queued(const StoredItem& local) {
  const StoredItem* item = own_claim(local);
  const bool stands = item != nullptr && item->state == State::active;
  if (stands && reading_.free_workers > 0) {
    --reading_.free_workers;
  } else if (ring_.withdraw(local.id)) {
    unstarted_[local.id] = {local.claim, claimed_from(local)};
    if (item != nullptr && item->claim == local.claim) on_absent(local.id);
  }
}

void Claims::on_running(const StoredItem& local) {
  const StoredItem* item = own_claim(local);
  if (item != nullptr && item->state != State::active) {
    replace(*item, as_claimed(*item, local.claim));
    item = own_claim(local);
  }
  // Only a read that follows a write is sure to be up to date.
  const bool confirms = local.attributes.contains(runner::confirm_tag) && store({});
  if (confirms) item = own_claim(local);

  if (is_superseded(local) || (item != nullptr && lacks_dependency(backlog(), *item))) {
    (void)tab_.cancel(local.id);
    return;
  }
  if (item == nullptr) return;
  if (confirms) (void)tab_.annotate(local.id, runner::confirm_tag, std::nullopt);
  // The ring refuses an answer whose question has ended.
  if (const auto response = backlog().responses.find(local.id); response != backlog().responses.end()) {
    const auto& [id, question, answer] = response->second;
    if (answer) (void)tab_.answer(id, question, *answer);
  }
}

/// Returns false while the item's attempt is being wound up, which may show that it has landed.
bool Claims::on_set_aside(const StoredItem& local) {
  const runner::WorkDir work(tab_.name());
  if (runner::Lease::has_attempt(work, local.id)) {
    const bool stuck = local.outcome == Outcome::exited && !runner::recover(tab_).empty();
    if (!stuck) return false;
  }
  // This comes first, so that whoever sees the item can see its work.
  const bool shared = git_.share_kept_work(local.id);

  if (const StoredItem* item = own_claim(local)) {
    StoredItem ended = unclaimed(*item);
    ended.state = State::parked;
    ended.outcome = local.outcome;
    ended.attributes = local.attributes;
    forget_claim(ended.attributes);
    if (!shared) ended.attributes.emplace(runner::unsent_tag, "");
    if (local.outcome == Outcome::exited) ended.host = no_host;
    if (!replace(*item, ended)) return false;
  } else if (!is_superseded(local)) {
    return true;
  }
  ring_.close(local);
  return true;
}

/// The hub has the item as this host's, and the ring does not have it.
void Claims::on_absent(Id id) {
  // A copy, since each change to the hub reads the backlog again.
  const StoredItem claimed = *backlog().find(id);
  const auto unstarted = unstarted_.find(claimed.id);
  if (unstarted != unstarted_.end() && unstarted->second.claim == claimed.claim) {
    const bool starts = claimed.state == State::active && reading_.free_workers > 0 &&
                        clock::utc() - reported_time_ < reading_.report.timeout / 2;
    if (starts && ring_.give(claimed, unstarted->second.from)) {
      --reading_.free_workers;
    } else {
      StoredItem queued = unclaimed(claimed);
      queued.state = State::queued;
      queued.outcome.reset();
      for (const auto tag : {tag::host, tag::started, tag::ended, tag::detail})
        queued.attributes.erase(std::string(tag));
      if (!replace(claimed, queued)) return;
    }
    unstarted_.erase(claimed.id);
  } else if (auto turn = ring_.find_turn(claimed.id, claimed.claim);
             turn && (turn->outcome == Outcome::ok || turn->outcome == Outcome::dropped)) {
    forget_claim(turn->attributes);
    replace(claimed, std::nullopt, {*std::move(turn)});
  } else {
    // An earlier command took it, and ended before its ring had it on disk.
    StoredItem exited =
        unclaimed(as_exited(claimed, "its host " + ring_.machine() + " has no record of it", clock::utc()));
    exited.host = no_host;
    replace(claimed, exited);
  }
}

void Claims::take_items() {
  while (reading_.free_workers > 0 && !backlog().paused) {
    view_.show(shared_);
    dependencies_.update();
    const auto id = view_.mirror_of(shared_).first_ready();
    if (!id) return;
    const StoredItem& item = *backlog().find(*id);
    const std::string claim = random_id();
    unstarted_[*id] = {claim, item.revision};
    if (store({.unless_paused = true, .edits = {{*id, item.revision, as_claimed(item, claim)}}}, claim)) {
      // The hub may have changed the item again already.
      const StoredItem* claimed = backlog().find(*id);
      if (claimed != nullptr && claimed->claim == claim) on_absent(*id);
      // It went back, and would only be claimed again.
      if (const StoredItem* now = backlog().find(*id); now != nullptr && now->state == State::queued) return;
    } else {
      unstarted_.erase(*id);
    }
  }
}

StoredItem Claims::as_claimed(StoredItem item, const std::string& claim) const {
  item.state = State::active;
  item.outcome.reset();
  item.host = ring_.id();
  if (std::exchange(item.claim, claim) != claim) item.claimed_at = clock::utc();
  for (const auto stale : tag::of_one_attempt) item.attributes.erase(std::string(stale));
  item.attributes.erase(std::string(runner::unsent_tag));
  item.attributes.insert_or_assign(std::string(tag::host), ring_.machine());
  // A worker first looks for the item's commit from there on, in case a silent host has landed it.
  if (const git::Commit base = git_.base(); !base.empty()) item.attributes.emplace(tag::base, base);
  return item;
}

Change Claims::with_report(Change change) {
  change.reporter = ring_.id();
  change.report = reported_ = reading_.report;
  reported_at_ = Instant::clock::now();
  reported_time_ = clock::utc();
  return change;
}

bool Claims::store(Change change, const std::string& id) {
  return shared_.shared.store(with_report(std::move(change)), id);
}

bool Claims::replace(const StoredItem& item, std::optional<StoredItem> to, std::vector<Turn> turns) {
  return store({.edits = {{item.id, item.revision, std::move(to)}}, .turns = std::move(turns)});
}

Instant Claims::due_at() const {
  if (urgent_part(reading_.report) != urgent_part(reported_)) return reported_at_;
  const Millis period = reading_.report.timeout / reports_per_timeout;
  return reported_at_ + (encode_host(reading_.report) == encode_host(reported_)
                             ? period
                             : std::min(period, progress_period));
}

void Claims::keep_alive() {
  if (Instant::clock::now() >= reported_at_ + reading_.report.timeout / reports_per_timeout)
    shared_.shared.send(with_report({}));
}

void Claims::leave() {
  if (reading_.report.workers.empty()) shared_.shared.send({.reporter = ring_.id()});
}

std::size_t Claims::open() const {
  return std::ranges::count_if(backlog().claimed,
                               [&](Id id) { return backlog().find(id)->host == ring_.id(); });
}

}  // namespace tabq::hub
