#include "workload.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/os/proc.hpp"
#include "base/text/fail.hpp"
#include "shm/jobs/claims.hpp"
#include "shm/queue/claim_list.hpp"
#include "shm/queue/consume.hpp"
#include "shm/queue/edit.hpp"
#include "shm/queue/removal.hpp"
#include "shm/tab/checker.hpp"
#include "shm/tab/clients.hpp"
#include "shm/turns/owner.hpp"
#include "shm/turns/set_aside.hpp"
#include "shm/turns/settings.hpp"
#include "support/clock.hpp"

namespace tabq::test {
namespace {

using queue::Record;
using queue::Snapshot;
using queue::Txn;

enum Kind : std::uint8_t {
  push_plain,
  push_many,
  push_special,
  pop,
  claim,
  // These act on a claim.
  ack,
  ack_with_result,
  fail_job,
  lapse,
  extend,
  unclaim,
  release_for_later,
  cancel,
  cancel_aside,
  close_consumer,
  // These do not.
  retry_aside,
  prioritise,
  set_for_jobs,
  edit,
  move,
  remove,
  undo,
  merge,
  park,
  make_urgent,
  pause,
  resume,
  set,
  start_turn,
  end_turn,
  retry,
  skip,
  clear,
  replace,
  kind_count,
};

constexpr Time far_future{Millis(4'000'000'000'000)};
constexpr Millis lease{60'000};

std::string brief(std::string_view bytes) { return fmt::format("{}#{:x}", bytes.size(), hash(bytes) >> 32); }

void release_view(Txn& t, const queue::Taken& taken) {
  if (taken.pinned) ring::unpin(t, t.slot, taken.pin);
  t.commit();
}

}  // namespace

std::unique_ptr<ring::Segment> restored(const queue::Image& image) {
  const struct Name {
    std::string path = fmt::format("/dev/shm/tabq-test-{:x}.ring", ring::random_word());
    ~Name() { ::unlink(path.c_str()); }
  } name;
  auto segment = queue::restore(name.path, image);
  queue::check(Txn(*segment, ring::broker_slot));
  return segment;
}

std::string describe(ring::Segment& segment) {
  Txn t(segment, ring::broker_slot);
  const Snapshot all(t, Snapshot::Of::everything);
  const queue::TabState& state = all.state;
  std::string text =
      fmt::format("{}: next id {}, current {} since {} until {} ({}), paused {} ({}), tags {}\n",
                  segment.name(), state.next_id, state.current, state.started_ms, state.ended_ms,
                  state.detail, state.paused, state.notice, brief(state.attributes));
  text += fmt::format("removals {}, {} turns, {} fallbacks\n", brief(state.removals), state.counts.turns,
                      state.counts.fallbacks);
  text += fmt::format("{} items and {} bytes withheld, lease {}\n", t.q.items_withheld, t.q.bytes_withheld,
                      t.q.lease_ms);
  std::vector<Record> items = all.nodes;
  all.each_in_fifo([&](const Record& item) { return items.emplace_back(item).id != 0; });
  std::ranges::sort(items, {}, &Record::order);
  for (const Record& item : items) {
    text += fmt::format("item {} {} {} {}, outcome {}, urgent {}, added {}, due {}", item.id,
                        brief(data_of(segment, item)), brief(tags_of(segment, item)),
                        name(item.claimer != 0 ? State::queued : item.state), item.outcome, item.urgent,
                        item.added_s, item.due_ms);
    text +=
        fmt::format(", priority {}, attempts {}, failures {}, last error {}\n", item.priority, item.attempts,
                    item.failures, brief(queue::item_tag(t, item, tag::detail).value_or("")));
  }
  for (const queue::StoredTurn& turn : all.turns) {
    text += fmt::format("turn {} {} {} ({}), outcome {}, {} to {}\n", turn.id, brief(turn.data),
                        brief(turn.tags), brief(turn.detail), turn.outcome, turn.started_ms, turn.ended_ms);
  }
  for (const queue::AckRange range : all.acks.ranges)
    text += fmt::format("acked {} to {}, logged {}\n", range.first(), range.last(), range.logged());
  (void)all.close(t);
  return text;
}

const std::size_t Workload::kinds = kind_count;

Workload::Workload(ring::Segment& segment, unsigned seed)
    : segment_(segment), random_(seed), liveness_(Fd::open(fd_path(segment.file().get()), O_RDWR)) {
  slot_ = [&] {
    Txn t(segment, ring::slot_count);
    return queue::join(t, liveness_);
  }();
  Txn t(segment, slot_);
  queue::own(t, {.defaults = {.settle = Millis(0)}});
  queue::report(t, Signal::idle, {});
}

void Workload::step() {
  std::size_t kind = random_() % kind_count;
  // The queue would otherwise seldom hold much.
  if (kind >= clear && random_() % 3 != 0) kind = push_many;
  Txn t(segment_, slot_);
  const bool needs_claim = kind >= ack && kind <= close_consumer;
  if (needs_claim && t.q.claimed == 0 && claim_next(t) == 0) return;
  const Revision before = t.h.revision;
  const Result<> result = attempt([&] { needs_claim ? end_claim(t, kind) : change(t, kind); });
  if (result.ok()) {
    // A lease is not journaled, so its extension makes no revision.
    if (t.h.revision != before || kind == extend) kinds_done.insert(kind);
  } else if (const Code code = result.error().code; code != Code::not_found && code != Code::conflict &&
                                                    code != Code::invalid && code != Code::full) {
    result.value();
  }
}

Id Workload::push(std::string_view data, const PushOptions& options) {
  Txn t(segment_, slot_);
  for (const char* limit : {"max_items", "max_bytes"}) queue::set_setting(t, limit, std::nullopt);
  return add(t, std::array{NewItem{data, options}}).at(0);
}

Id Workload::claim_one() {
  Txn t(segment_, slot_);
  return claim_next(t);
}

std::vector<Id> Workload::add(Txn& t, std::span<const NewItem> items, bool replacing) {
  queue::Stage stage(items);
  while (stage.allocate(t)) continue;
  stage.fill(segment_);
  auto ids = attempt([&] { return stage.publish(t, replacing, std::nullopt); });
  if (!ids.ok()) {
    t.abort();
    queue::unstage(t, slot_);
  }
  return std::move(ids).value();
}

Id Workload::any_id(Txn& t) {
  Snapshot now(t, Snapshot::Of::items);
  const std::vector<Item> items = now.items({});
  (void)now.close(t);
  return items.empty() ? 1 : items[random_() % items.size()].id;
}

std::string Workload::text() {
  std::string bytes = std::to_string(random_());
  // Zeros are what a lost sector reads as.
  const char filling = random_() % 4 == 0 ? '\0' : 'x';
  return bytes.append(random_() % (random_() % 8 == 0 ? largest_item_bytes : 40), filling);
}

Id Workload::claim_next(Txn& t) {
  Item item;
  release_view(t, queue::claim(t, item, random_() % 2 == 0 ? lease : Millis(0)));
  return item.id;
}

void Workload::end_claim(Txn& t, std::size_t kind) {
  const ring::Ref claim = random_() % 2 == 0 ? t.q.oldest_claim : t.q.newest_claim;
  const Id id = queue::found_at(t, t.at<queue::ClaimRecord>(claim).node).id;
  switch (kind) {
    case ack:
      return void(queue::ack(t, id));
    case ack_with_result:
      return void(queue::ack(t, id, random_() % 8 == 0 ? "" : text()));
    case fail_job:
      return queue::fail_claim(t, id, text());
    case lapse:
      queue::extend_lease(t, id, lease);
      driven_clock.advance(lease);
      return queue::lapse_leases(t);
    case extend:
      return queue::extend_lease(t, id, 2 * lease);
    case unclaim:
      return queue::release_claim(t, id);
    case release_for_later:
      return queue::release_claim(t, id, lease);
    case close_consumer:
      return queue::end_consumer(t, slot_);
    default:
      return queue::take_back(t, id, kind == cancel_aside);
  }
}

void Workload::change_job_setting(Txn& t) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> settings{{{"max_attempts", "1"},
                                                                                   {"max_attempts", "2"},
                                                                                   {"retry_backoff", "0s"},
                                                                                   {"lease", "1m"},
                                                                                   {"max_items", "8"},
                                                                                   {"max_bytes", "3000"}}};
  const auto [name, value] = settings.at(random_() % settings.size());
  queue::set_setting(t, name, queue::stored_setting(t, name) ? std::nullopt : std::optional(value));
}

void Workload::change(Txn& t, std::size_t kind) {
  const Id id = any_id(t);
  const auto priority = static_cast<std::int32_t>(random_() % 5) - 2;
  const std::string data = text();
  const std::string small = data.substr(0, 100);
  const bool coin = random_() % 2 == 0;
  Item item;
  switch (kind) {
    case push_plain:
      return void(queue::push_small(t, std::array<std::string_view, 1>{small}));
    case push_many:
      return void(
          add(t, std::array{NewItem{data}, NewItem{small, {.attributes = {{"by", small}}}}, NewItem{}}));
    case push_special:
      return void(
          add(t, std::array{NewItem{data,
                                    {.front = coin,
                                     .park = random_() % 4 == 0,
                                     .key = std::string(random_() % 3, 'k'),
                                     .due_at = random_() % 4 == 0 ? std::optional(far_future) : std::nullopt,
                                     .priority = priority}}}));
    case pop:
      return release_view(t, queue::pop(t, item));
    case claim:
      return void(claim_next(t));
    case retry_aside:
      if (const auto aside = queue::first_set_aside(t)) queue::retry_set_aside(t, *aside);
      return;
    case prioritise:
      return queue::amend(t, id, {.priority = priority});
    case set_for_jobs:
      return change_job_setting(t);
    case edit:
      return queue::edit(t, id, data, std::nullopt);
    case move:
      return queue::move(t, id, 1 + random_() % 6);
    case remove:
      return void(queue::remove(t, std::array{id}));
    case undo:
      return void(queue::undo(t));
    case merge:
      return void(queue::merge(t, std::array{id, any_id(t)}));
    case park:
      return queue::park(t, id, coin);
    case make_urgent:
      return queue::make_urgent(t, id);
    case pause:
      return queue::pause(t, coin ? "a notice" : "");
    case resume:
      return queue::resume(t);
    case set:
      return queue::set_tab_attribute(t, "colour",
                                      coin ? std::optional<std::string_view>(small) : std::nullopt);
    case start_turn:
      queue::resume(t);
      return void(queue::next(t, {.stepwise = true}));
    case end_turn:
      return queue::end_active_step(t, t.q.current, coin ? Outcome::ok : Outcome::error, "a detail");
    case retry:
      return void(queue::retry(t));
    case skip:
      return void(queue::skip(t));
    case clear:
      return void(queue::clear(t));
    default:
      return void(add(t, std::array{NewItem{data}, NewItem{small}}, true));
  }
}

}  // namespace tabq::test
