#include "workload.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/os/proc.hpp"
#include "base/text/fail.hpp"
#include "shm/queue/consume.hpp"
#include "shm/queue/edit.hpp"
#include "shm/queue/removal.hpp"
#include "shm/tab/checker.hpp"
#include "shm/tab/clients.hpp"
#include "shm/turns/owner.hpp"
#include "shm/turns/settings.hpp"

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
  ack,
  unclaim,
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

std::string brief(std::string_view bytes) { return fmt::format("{}#{:x}", bytes.size(), hash(bytes) >> 32); }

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
  std::vector<Record> items = all.nodes;
  all.each_in_fifo([&](const Record& item) { return items.emplace_back(item).id != 0; });
  std::ranges::sort(items, {}, &Record::rank);
  for (const Record& item : items) {
    const bool claimed = item.claimer != 0;
    text += fmt::format("item {} {} {} {}, outcome {}, attempts {}, urgent {}, added {}, due {}\n", item.id,
                        brief(data_of(segment, item)), brief(tags_of(segment, item)),
                        name(claimed ? State::queued : item.state), item.outcome,
                        item.attempts + (claimed ? 1 : 0), item.urgent, item.added_s, item.due_ms);
  }
  for (const queue::StoredTurn& turn : all.turns) {
    text += fmt::format("turn {} {} {} ({}), outcome {}, {} to {}\n", turn.id, brief(turn.data),
                        brief(turn.tags), turn.detail, turn.outcome, turn.started_ms, turn.ended_ms);
  }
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
  const Revision before = t.h.revision;
  const Result<> result = attempt([&] { change(t, kind); });
  if (result.ok()) {
    if (t.h.revision != before) kinds_done.insert(kind);
  } else if (const Code code = result.error().code;
             code != Code::not_found && code != Code::conflict && code != Code::invalid) {
    result.value();
  }
}

Id Workload::push(std::string_view data, const PushOptions& options) {
  Txn t(segment_, slot_);
  return add(t, std::array{NewItem{data, options}}).at(0);
}

std::vector<Id> Workload::add(Txn& t, std::span<const NewItem> items, bool replacing) {
  queue::Stage stage(items);
  while (stage.allocate(t)) continue;
  stage.fill(segment_);
  return stage.publish(t, replacing, std::nullopt);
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

void Workload::change(Txn& t, std::size_t kind) {
  const Id id = any_id(t);
  const Id claimed = t.q.client[slot_].claims != 0 ? queue::found_at(t, t.q.client[slot_].claims).id : id;
  const std::string data = text();
  const std::string small = data.substr(0, 100);
  const bool coin = random_() % 2 == 0;
  Item item;
  const auto release_view = [&](const queue::Taken& taken) {
    if (taken.pinned) ring::unpin(t, slot_, taken.pin);
    t.commit();
  };
  switch (kind) {
    case push_plain:
      return void(queue::push_small(t, small));
    case push_many:
      return void(
          add(t, std::array{NewItem{data}, NewItem{small, {.attributes = {{"by", small}}}}, NewItem{}}));
    case push_special:
      return void(add(
          t, std::array{NewItem{data,
                                {.front = coin,
                                 .park = random_() % 4 == 0,
                                 .key = std::string(random_() % 3, 'k'),
                                 .due_at = random_() % 4 == 0 ? std::optional(far_future) : std::nullopt}}}));
    case pop:
      return release_view(queue::pop(t, item));
    case claim:
      return release_view(queue::claim(t, item));
    case ack:
      return void(queue::ack(t, claimed));
    case unclaim:
      return queue::release(t, claimed);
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
