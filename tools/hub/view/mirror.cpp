#include "mirror.hpp"

#include <fcntl.h>

#include "base/os/proc.hpp"
#include "ring_items.hpp"
#include "shm/queue/attributes.hpp"
#include "shm/queue/history.hpp"
#include "shm/queue/produce.hpp"
#include "shm/tab/clients.hpp"
#include "shm/turns/advance.hpp"
#include "shm/turns/steps.hpp"
#include "shm/workers/questions.hpp"
#include "shm/workers/workers.hpp"
#include "tabq/dependency_tracker.hpp"
#include "tabq/work.hpp"

namespace tabq::hub {
namespace {

using queue::Txn;

/// The ring needs the rest of limits::clients for the verb.
constexpr std::size_t most_shown_workers = 240;

/// A worker that has the item, for when its host has not reported one yet, or no longer does.
HostWorker unreported_worker(const StoredItem& item) {
  HostWorker worker{.pid = -1, .state = {.item = item.id, .activity = Activity::preparing}};
  worker.state.since_utc_ms = item.claimed_at.time_since_epoch().count();
  return worker;
}

/// Whether a verb has left the item as the hub has it.
bool is_unchanged(const StoredItem& item, const StoredItem& before) {
  return std::tie(item.state, item.outcome, item.attempts, item.attributes, item.data) ==
         std::tie(before.state, before.outcome, before.attempts, before.attributes, before.data);
}

}  // namespace

Mirror::Mirror(const Backlog& backlog, const std::string& name, const Instance& instance)
    : backlog_(backlog), tab_(Tab::open(name, {.spin = Spin::never, .instance = instance}).value()) {}

void Mirror::refresh(const std::set<Id>& touched) {
  with_lock(tab_, [&](Txn& t) {
    queue::skip_ids(t, backlog_.next_id);
    if (is_filled_) {
      for (const Id id : touched) copy_item(t, id);
    } else {
      for (const auto& [id, item] : backlog_.items) copy_item(t, id);
      for (const auto& [tag, ids] : {std::pair(client::ok_ids_tag, &backlog_.ok),
                                     std::pair(client::committed_ids_tag, &backlog_.committed)})
        queue::set_program_attribute(t, tag, ids->text(client::ok_ids_bytes));
    }
    is_filled_ = true;
    copy_turns(t);
    copy_workers(t);
    copy_hold(t);
  });
}

/// copy_workers() gives an active item to its worker.
void Mirror::copy_item(Txn& t, Id id) const {
  const auto old = queue::find(t, id);
  if (const StoredItem* item = backlog_.find(id))
    return put_item(t, *item, item->state == State::active ? t.slot : 0);
  if (!old) return;
  t.next_revision();
  queue::erase(t, *old);
  t.commit();
}

void Mirror::copy_turns(Txn& t) {
  const std::uint64_t end = backlog_.next_turn();
  const std::uint64_t oldest = end - std::min<std::uint64_t>(backlog_.turns.size(), limits::history_turns);
  for (std::uint64_t number = std::max(copied_turns_, oldest); number < end; ++number) {
    const Turn& turn = backlog_.turns[number - backlog_.first_turn];
    queue::sweep_history(t);
    t.next_revision();
    queue::append_turn(
        t, {0, turn.id, static_cast<u8>(turn.outcome), turn.started_at.time_since_epoch().count(),
            turn.ended_at.time_since_epoch().count(), turn.data, queue::encode_tags(turn.attributes),
            turn.detail});
    t.commit();
  }
  copied_turns_ = end;
  ring_turns_ = t.q.next_turn;
}

/// Each active item has exactly one of these. Those that have an item come first.
std::vector<HostWorker> Mirror::workers() const {
  std::vector<HostWorker> all;
  for (const auto& [id, host] : backlog_.hosts) {
    std::set<Id> unassigned;
    for (const Id claimed : backlog_.claimed) {
      const StoredItem& item = *backlog_.find(claimed);
      if (item.host == id && item.state == State::active) unassigned.insert(claimed);
    }
    std::vector<HostWorker> own = host.workers;
    for (HostWorker& worker : own) {
      if (worker.state.item != 0 && unassigned.erase(worker.state.item) == 0)
        worker = {worker.pid, {.since_utc_ms = worker.state.since_utc_ms, .name = worker.state.name}};
    }
    for (const Id item : unassigned) {
      auto idle = std::ranges::find(own, Id{0}, [](const HostWorker& worker) { return worker.state.item; });
      if (idle == own.end()) idle = own.insert(idle, unreported_worker(*backlog_.find(item)));
      const auto name = idle->state.name;
      idle->state = unreported_worker(*backlog_.find(item)).state;
      idle->state.name = name;
    }
    for (HostWorker& worker : own) {
      assign(worker.state.name, fmt::format("{}@{}", text_of(worker.state.name), host.name));
      if (worker.state.item == 0 && !host.notice.empty()) assign(worker.state.note, "paused: " + host.notice);
      all.push_back(std::move(worker));
    }
  }
  std::ranges::stable_partition(all, [](const HostWorker& worker) { return worker.state.item != 0; });
  all.resize(std::min(all.size(), most_shown_workers));

  for (HostWorker& worker : all) {
    worker.state.remote = 1;
    const auto response = backlog_.responses.find(worker.state.item);
    if (response == backlog_.responses.end() || response->second.question != worker.state.question) continue;
    worker.state.question_is_known = 1;
    if (response->second.answer) queue::end_asking(worker.state);
  }
  return all;
}

void Mirror::copy_workers(Txn& t) {
  const std::vector<HostWorker> wanted = workers();
  while (stand_ins_.size() < wanted.size()) {
    StandIn added{Fd::open(fd_path(t.segment.file().get()), O_RDWR)};
    added.slot = queue::join(t, added.liveness);
    queue::add_worker(t, added.slot, {});
    t.commit();
    stand_ins_.push_back(std::move(added));
  }

  for (std::size_t i = 0; i < stand_ins_.size(); ++i) {
    StandIn& stand_in = stand_ins_[i];
    const HostWorker& worker = i < wanted.size() ? wanted[i] : HostWorker{.pid = -1};
    auto& place = t.at<queue::WorkerState>(t.q.client[stand_in.slot].worker);
    if (std::memcmp(&place, &worker.state, sizeof place) != 0) queue::store_worker(t, place, worker.state);
    t.set(t.h.slots[stand_in.slot].pid, worker.pid != 0 ? worker.pid : -1);
    t.commit();
    stand_in.state = worker.state;
    if (worker.state.item == 0) continue;

    StoredItem item = *backlog_.find(worker.state.item);
    for (const auto& [tag, value] : worker.progress) item.attributes.insert_or_assign(tag, value);
    const queue::Found shown = queue::get(t, item.id);
    if (shown.claimer != stand_in.slot || stored_item(t, shown).attributes != item.attributes)
      put_item(t, item, stand_in.slot);
  }
  for (; stand_ins_.size() > wanted.size(); stand_ins_.pop_back()) {
    // An item that is past the last shown worker must not be set aside with this one.
    for (const Id id : backlog_.claimed) {
      if (queue::get(t, id).claimer == stand_ins_.back().slot) copy_item(t, id);
    }
    queue::free_slot(t, stand_ins_.back().slot);
  }
}

void Mirror::copy_hold(Txn& t) const {
  const std::string_view notice = backlog_.paused ? "" : backlog_.hosts_notice();
  const u64 paused = backlog_.paused || !notice.empty() ? 1 : 0;
  if (t.q.paused != paused || queue::text_of(t.segment, t.q.notice) != notice) {
    t.set(t.q.pause_revision, t.next_revision());
    t.set(t.q.paused, paused);
    queue::set_text(t, t.q.notice, notice);
  }
  t.commit();

  queue::update_hold(t);
  const Millis age = std::max(clock::utc() - backlog_.hold_since, Millis(0));
  t.set(t.q.shown.since_utc_ms, (clock::utc() - age).time_since_epoch().count());
  t.set(t.q.shown.since_ms, (clock::monotonic() - age).count());
  t.commit();
}

void Mirror::follow_dependencies() {
  if (!DependencyTracker(tab_).update().recorded) return;
  // A mark is no change of the hub's, and a revision must mean the same to the next command.
  with_lock(tab_, [&](Txn& t) {
    for (const auto& [id, item] : backlog_.items) {
      if (!item.attributes.contains(tag::after)) continue;
      t.set(t.at<queue::Node>(queue::get(t, id).node).record.revision, item.revision);
      t.commit();
    }
  });
}

std::optional<Id> Mirror::first_ready() {
  std::optional<Id> first;
  with_lock(tab_, [&](Txn& t) {
    queue::promote_due(t);
    if (const auto item = queue::first_eligible(t)) first = item->id;
  });
  return first;
}

Change Mirror::changes() {
  Change change;
  with_lock(tab_, [&](Txn& t) {
    change = {};
    const auto add_if_changed = [&](Id id, const StoredItem* before) {
      const auto now = queue::find(t, id);
      if (!now && before != nullptr) change.edits.push_back({id, before->revision});
      if (!now || now->state == State::active || (before != nullptr && now->revision == before->revision))
        return;
      StoredItem item = stored_item(t, *now);
      if (before == nullptr || !is_unchanged(item, *before))
        change.edits.push_back({id, before != nullptr ? before->revision : 0, std::move(item)});
    };
    for (const auto& [id, item] : backlog_.items) add_if_changed(id, &item);
    // A logged item that is queued again has its old id, and is a node.
    queue::each_node(t, [&](queue::Ref, const queue::Node& node) {
      const Id id = node.record.id;
      if (id < backlog_.next_id && backlog_.find(id) == nullptr) add_if_changed(id, nullptr);
      return true;
    });
    for (Id id = backlog_.next_id; id < t.h.tail; ++id) add_if_changed(id, nullptr);
    change.ids = t.h.tail - backlog_.next_id;
    change.first_id = change.ids != 0 ? backlog_.next_id : 0;

    for (u64 number = std::max(ring_turns_, t.q.first_turn); number < t.q.next_turn; ++number)
      change.turns.push_back(logged_turn(t, number));

    for (const StandIn& stand_in : stand_ins_) {
      const auto& now = t.at<queue::WorkerState>(t.q.client[stand_in.slot].worker);
      if (now.reply == 0) continue;
      const auto words = queue::item_tag(t, queue::get(t, now.item), tag::answer).value_or("");
      change.responses.push_back(
          {now.item, stand_in.state.question, Answer{static_cast<Reply>(now.reply), std::string(words)}});
    }
  });
  return change;
}

std::vector<Response> Mirror::shown() {
  std::vector<Response> responses;
  with_lock(tab_, [&](Txn& t) {
    for (const StandIn& stand_in : stand_ins_) {
      const auto& now = t.at<queue::WorkerState>(t.q.client[stand_in.slot].worker);
      if (now.question != 0 && now.question_is_known > stand_in.state.question_is_known)
        responses.push_back({now.item, now.question});
    }
  });
  return responses;
}

}  // namespace tabq::hub
