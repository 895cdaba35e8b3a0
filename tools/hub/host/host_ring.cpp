#include "host_ring.hpp"

#include "shm/queue/attributes.hpp"
#include "shm/queue/history.hpp"
#include "shm/tab/state_dir.hpp"
#include "shm/workers/workers.hpp"
#include "tabq/work.hpp"
#include "tools/hub/log/record_log.hpp"
#include "tools/hub/view/ring_items.hpp"
#include "tools/runner/records/hub_tab.hpp"
#include "tools/runner/recovery/recovery.hpp"

namespace tabq::hub {
namespace {

using queue::Txn;

constexpr std::string_view claimed_from_tag = "hub.from";
/// Attributes of the tab.
constexpr std::string_view host_attribute = "hub.host";
constexpr std::string_view resumed_attribute = "hub.resumed";

constexpr std::array progress_tags{tag::started,      tag::question,      tag::choices,
                                   tag::input_tokens, tag::output_tokens, tag::cost_usd};

HostWorker reported_worker(const Txn& t, u32 slot, const queue::WorkerState& state) {
  HostWorker worker{t.h.slots[slot].pid, state};
  const auto item = queue::find(t, state.item);
  for (const auto tag : progress_tags) {
    if (const auto value = item ? queue::item_tag(t, *item, tag) : std::nullopt)
      worker.progress.emplace(tag, *value);
  }
  return worker;
}

}  // namespace

HostRing::HostRing(Tab& tab) : tab_(tab), machine_(printable(host_name().substr(0, host_name().find('.')))) {
  with_lock(tab_, [&](Txn& t) {
    id_ = value_of(queue::program_attributes(t), host_attribute);
    if (id_.empty()) queue::set_program_attribute(t, host_attribute, id_ = random_id());
  });
  tab_.sync().value();
}

HostRing::Reading HostRing::read() {
  const Status status = tab_.status().value();
  const Millis timeout = parse_duration(tab_.setting("host_timeout").value()).value();
  const std::string notice =
      status.hold == Hold::question || status.hold == Hold::disk ? status.reason : status.notice;
  Reading reading;
  with_lock(tab_, [&](Txn& t) {
    reading = {.free_workers = queue::free_workers(t), .report = {machine_, timeout, notice}};
    const auto add_item = [&](const queue::Record& record) {
      StoredItem& item = reading.items.emplace_back(stored_item(t, record));
      item.claim = value_of(item.attributes, runner::claim_tag);
      return true;
    };
    queue::each_node(t, [&](queue::Ref, const queue::Node& node) { return add_item(node.record); });
    if (const auto first = queue::first_of(t, 0, 0)) add_item(*first);
    queue::each_worker(t, [&](u32 slot, const queue::WorkerState& state) {
      reading.report.workers.push_back(reported_worker(t, slot, state));
    });
  });
  return reading;
}

bool HostRing::give(StoredItem item, Revision claimed_from) {
  item.state = State::queued;
  item.due_at.reset();
  item.revision = 0;
  item.attributes.insert_or_assign(std::string(runner::claim_tag), item.claim);
  item.attributes.insert_or_assign(std::string(claimed_from_tag), std::to_string(claimed_from));
  if (item.attributes.contains(tag::after)) item.attributes.emplace(tag::after_met, "");
  bool given = false;
  with_lock(tab_, [&](Txn& t) {
    given = !queue::find(t, item.id);
    item.revision = t.h.revision;
    if (given) put_item(t, item);
  });
  return given;
}

bool HostRing::withdraw(Id id) {
  bool withdrawn = false;
  with_lock(tab_, [&](Txn& t) {
    const auto item = queue::find(t, id);
    withdrawn = item && item->state != State::active && !item->is_set_aside();
    if (!withdrawn) return;
    t.next_revision();
    queue::erase(t, *item);
    t.commit();
  });
  return withdrawn;
}

void HostRing::close(const StoredItem& item) {
  // It may have been logged meanwhile, as having landed.
  const auto closed = tab_.act({.verb = Verb::skip, .item = item.id, .revision = item.revision});
  if (!closed.ok() && closed.error().code != Code::conflict) throw Failure(closed.error());
}

std::optional<Turn> HostRing::find_turn(Id id, const std::string& claim) {
  std::optional<Turn> found;
  with_lock(tab_, [&](Txn& t) {
    for (u64 number = t.q.next_turn; number > t.q.first_turn && !found; --number) {
      const queue::StoredTurn turn = queue::stored_turn(t, number - 1);
      if (turn.id == id && queue::find_tag(turn.tags, runner::claim_tag) == claim)
        found = logged_turn(t, number - 1);
    }
  });
  return found;
}

void HostRing::follow_pause(bool paused, std::uint64_t resumed) {
  const Status status = tab_.status().value();
  const std::string last = std::to_string(resumed);
  if (value_of(tab_.attributes().value(), resumed_attribute) != last) {
    if (!paused || !status.notice.empty()) tab_.resume().value();
    tab_.set_attribute(resumed_attribute, last).value();
  } else if (!paused && status.paused && status.notice.empty()) {
    tab_.resume().value();
  }
  if (paused) tab_.pause().value();
}

Revision claimed_from(const Item& item) { return runner::number_of(item.attributes, claimed_from_tag); }

void forget_claim(Attributes& attributes) {
  for (const auto tag : {runner::claim_tag, runner::confirm_tag, claimed_from_tag})
    attributes.erase(std::string(tag));
}

}  // namespace tabq::hub
