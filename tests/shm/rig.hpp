/// A segment with a few clients and no broker, so that the same calls always make the same stores.
#pragma once

#include <fcntl.h>

#include <deque>
#include <map>

#include "base/os/proc.hpp"
#include "base/text/fail.hpp"
#include "call.hpp"
#include "shm/jobs/claims.hpp"
#include "shm/jobs/metrics.hpp"
#include "shm/jobs/results.hpp"
#include "shm/queue/consume.hpp"
#include "shm/queue/edit.hpp"
#include "shm/queue/removal.hpp"
#include "shm/tab/checker.hpp"
#include "shm/tab/clients.hpp"
#include "shm/tab/snapshot.hpp"
#include "shm/turns/control.hpp"
#include "shm/turns/owner.hpp"
#include "shm/turns/settings.hpp"
#include "shm/turns/status.hpp"
#include "support/clock.hpp"
#include "support/ends.hpp"

namespace tabq::test {

inline std::unique_ptr<ring::Segment> nameless_segment(Id first_id = 1) {
  const std::string path = fmt::format("/dev/shm/tabq-test-{:x}", ring::random_word());
  auto segment = ring::Segment::create(path, "test", first_id);
  ::unlink(path.c_str());
  return segment;
}

inline Acked acked_in(const std::vector<queue::AckRange>& ranges) {
  Acked acked;
  for (const queue::AckRange range : ranges) {
    for (Id id = range.first(); id <= range.last(); ++id) acked.emplace(id, range.logged());
  }
  return acked;
}

inline std::string listing(queue::Snapshot& snapshot) {
  std::string all;
  for (const Item& item : snapshot.items({})) all += text(item);
  for (const auto& turn : snapshot.turns)
    all += turn_text(turn.id, turn.data, Outcome{turn.outcome}, turn.detail);
  return all + text(acked_in(snapshot.acks.ranges));
}

/// Runs the checker, and returns all that a client can see.
inline std::string observe(queue::Txn& t) {
  queue::check(t);
  const std::string status = text(queue::status(t));
  queue::Snapshot snapshot(t, queue::Snapshot::Of::everything);
  std::string all = status + listing(snapshot);
  (void)snapshot.close(t);
  return all;
}

class Rig {
 public:
  explicit Rig(Id first_id = 1) : segment(nameless_segment(first_id)) {
    for (Client& client : clients_) join(client);
  }

  /// Returns the call's result, or its refusal.
  std::string perform(const Call& call) {
    try {
      Client& client = clients_.at(call.client);
      if (call.op == Op::leave || call.op == Op::die) return replace(client, call.op == Op::die);
      if (call.op == Op::pop) return pop(client, call.number);
      if (const auto result = at_an_end(client, call)) {
        ++made_alone[call.op];
        return *result;
      }
      queue::Txn t(*segment, client.slot);
      std::string result = call.op <= Op::publish ? produce(t, client, call) : operate(t, client, call);
      if (t.uncommitted()) fail(Code::system, "the call did not commit");
      if (t.q.agent.owner != 0) queue::update_hold(t);
      return result;
    } catch (const Failure& failure) {
      if (failure.code() > Code::full) throw;
      return refusal(failure.code());
    }
  }

  /// Also throws if the bytes under a view or a loan have changed.
  [[nodiscard]] std::string observe() const {
    for (const Client& client : clients_) {
      for (const Pin& pin : client.pins) {
        if (pin.bytes != pin.copy) fail(Code::damaged, "the bytes under a pin changed");
      }
    }
    queue::Txn t(*segment, ring::broker_slot);
    return test::observe(t);
  }

  /// The ids by rank, so active and stopped items are where they would be if requeued.
  [[nodiscard]] std::vector<Id> order() const {
    queue::Txn t(*segment, ring::broker_slot);
    queue::Snapshot all(t, queue::Snapshot::Of::items);
    std::map<queue::Rank, Id> ranked;
    for (const queue::Record& item : all.nodes) ranked[item.rank] = item.id;
    all.each_in_fifo([&](const queue::Record& item) { return ranked.emplace(item.rank, item.id).second; });
    (void)all.close(t);
    std::vector<Id> ids;
    ids.reserve(ranked.size());
    for (const auto& [rank, id] : ranked) ids.push_back(id);
    return ids;
  }

  /// Locks the tab as that client.
  [[nodiscard]] queue::Txn lock(std::size_t client = 0) const { return {*segment, clients_.at(client).slot}; }

  /// The revision that a fold would give.
  [[nodiscard]] Revision revision() const {
    const ring::Header& h = segment->header();
    const queue::EndClaims& claims = queue::root_of(*segment).end_claims;
    const u32 taken = h.consumers.progress.load().items;
    const u64 open = queue::EndClaims::most - std::ranges::count(claims.ids, 0);
    return h.revision + h.producers.progress.load().items + taken + (claims.in_use != 0 ? taken - open : 0);
  }

  const std::unique_ptr<ring::Segment> segment;
  std::map<Op, std::size_t> made_alone;  ///< How many calls took only one lock.
  // These give a short sequence what a tab gets only after a steady stream of items.
  u32 slot_bytes = 0;  ///< If set, the size of the slots in a page that a push begins.
  bool reserves_for_claims = false;

 private:
  struct Pin {
    u32 index;
    std::string_view bytes;
    std::string copy{bytes};
  };

  struct Client {
    Fd liveness;
    u32 slot = 0;
    std::deque<Pin> pins;
    std::optional<queue::Snapshot> reading;
    std::string read_at_first;
  };

  void join(Client& client) const {
    client.liveness = Fd::open(fd_path(segment->file().get()), O_RDWR);
    queue::Txn t(*segment, ring::slot_count);
    client.slot = queue::join(t, client.liveness);
  }

  std::string replace(Client& client, bool dies) const {
    if (!dies) {
      queue::Txn t(*segment, client.slot);
      queue::free_slot(t, t.slot);
    }
    client = {};
    join(client);
    return "";
  }

  static void unpin_oldest(queue::Txn& t, Client& client) {
    if (client.pins.empty()) return;
    ring::unpin(t, t.slot, client.pins.front().index);
    t.commit();
    client.pins.pop_front();
  }

  static void keep(queue::Txn& t, Client& client, u32 index, std::string_view bytes) {
    client.pins.push_back({index, bytes});
    if (client.pins.size() > limits::views / 2) unpin_oldest(t, client);
  }

  static std::string publish(queue::Txn& t, const queue::Pinned& loan) {
    auto id = attempt([&] { return queue::publish_loan(t, loan.index); });
    if (!id.ok()) {
      ring::unpin(t, t.slot, loan.index);
      t.commit();
    }
    return text(std::vector{id.value()});
  }

  static std::vector<std::string_view> data_of(const Call& call) {
    std::vector<std::string_view> batch;
    batch.reserve(call.items.size());
    for (const ItemSpec& spec : call.items) batch.emplace_back(spec.data);
    return batch;
  }

  static std::string ids_text(Id first, std::size_t count) {
    std::vector<Id> ids;
    while (ids.size() < count) ids.push_back(first + ids.size());
    return text(ids);
  }

  /// Makes the call with only one end's lock, if a client would and the end does not decline.
  std::optional<std::string> at_an_end(const Client& client, const Call& call) const {
    ring::Header& h = segment->header();
    const queue::Root& q = queue::root_of(h);
    if (call.op == Op::push || call.op == Op::batch) {
      if (slot_bytes != 0 && ring::fifo::page_of(h, h.tail + h.producers.progress.load().items) == 0) {
        queue::Txn t(*segment, client.slot);
        queue::prepare_ids(t, 1, slot_bytes);
      }
      if (const Id first = push_alone(*segment, data_of(call))) return ids_text(first, call.items.size());
    } else if (call.op == Op::claim && q.client[client.slot].consumer != 0) {
      if (reserves_for_claims && q.end_claims.reserve == 0) {
        queue::Txn t(*segment, client.slot);
        queue::add_claim_reserve(t);
      }
      if (Item item; claim_alone(*segment, client.slot, item, Millis(call.number))) return text(item);
    } else if (call.op == Op::ack && call.items.empty() && ack_alone(*segment, client.slot, call.ids.at(0))) {
      return "yes";
    }
    return std::nullopt;
  }

  static std::string produce(queue::Txn& t, Client& client, const Call& call) {
    if (const Id first =
            call.op == Op::push || call.op == Op::batch ? queue::push_small(t, data_of(call)) : 0)
      return ids_text(first, call.items.size());
    if (call.op == Op::borrow || call.op == Op::publish) {
      const std::string& data = call.items[0].data;
      const queue::Pinned loan = queue::borrow(t, data.size());
      data.copy(loan.bytes.data(), data.size());
      if (call.op == Op::publish) return publish(t, loan);
      keep(t, client, loan.index, {loan.bytes.data(), data.size()});
      return "";
    }
    std::vector<NewItem> items;
    items.reserve(call.items.size());
    for (const ItemSpec& spec : call.items) items.push_back({spec.data, spec.options});
    queue::Stage stage(items);
    if (call.op == Op::fits) return stage.fits(t) ? "yes" : "no";
    while (stage.allocate(t)) {
    }
    stage.fill(t.segment);
    if (call.op == Op::stage) return "";
    return text(stage.publish(t, call.op == Op::replace, call.if_revision));
  }

  static std::string received(queue::Txn& t, const queue::Taken& taken, Item& item) {
    if (taken.pinned) {
      queue::copy_item(t.segment, taken.record, item);
      ring::unpin(t, t.slot, taken.pin);
      t.commit();
    }
    return taken.any ? text(item) : "";
  }

  std::string pop(const Client& client, std::size_t most) {
    std::string all;
    std::vector<Item> items(most);
    while (most > 0) {
      const std::size_t plain = pop_alone(*segment, {items.data(), most});
      for (std::size_t i = 0; i < plain; ++i) all += text(items[i]);
      made_alone[Op::pop] += plain;
      most -= std::max<std::size_t>(plain, 1);
      if (plain != 0) continue;
      queue::Txn t(*segment, client.slot);
      all += received(t, queue::pop(t, items[0]), items[0]);
      if (t.q.agent.owner != 0) queue::update_hold(t);
    }
    return all;
  }

  static std::string view(queue::Txn& t, Client& client, bool remove) {
    const queue::Taken taken = queue::view(t, remove);
    if (!taken.any) return "";
    keep(t, client, taken.pin, queue::data_of(t.segment, taken.record));
    return brief(client.pins.back().bytes);
  }

  static void end_read(queue::Txn& t, Client& client) {
    if (!client.reading) return;
    if (client.reading->still_valid() && listing(*client.reading) != client.read_at_first) {
      fail(Code::damaged, "a snapshot changed under its reader");
    }
    (void)client.reading->close(t);
    client.reading.reset();
  }

  static std::optional<std::string> setting_value(const Call& call) {
    if (call.number == unset) return std::nullopt;
    if (call.number == 0) return call.op == Op::retry_backoff ? "0" : "off";
    return fmt::format("{}{}", call.number, call.op == Op::retry_backoff || call.op == Op::lease ? "ms" : "");
  }

  static std::string operate(queue::Txn& t, Client& client, const Call& call) {
    const Id id = call.ids.empty() ? 0 : call.ids[0];
    const auto number = static_cast<std::uint8_t>(call.number);
    const Millis duration(call.number);
    const auto words =
        call.items.empty() ? std::nullopt : std::optional<std::string_view>(call.items[0].data);
    Item item;
    // clang-format off
    switch (call.op) {
      case Op::join: queue::join_consumers(t, program_of(call.client)); break;
      case Op::claim:
        queue::join_consumers(t, program_of(call.client));
        return received(t, queue::claim(t, item, duration), item);
      case Op::peek: return view(t, client, false);
      case Op::pop_view: return view(t, client, true);
      case Op::unpin: unpin_oldest(t, client); break;
      case Op::ack: return queue::ack(t, id, words) ? "yes" : "no";
      case Op::release: id == t.q.current && id != 0 ? queue::release(t, id) : queue::release_claim(t, id, duration); break;
      case Op::fail: queue::fail_claim(t, id, words.value_or("")); break;
      case Op::extend: queue::extend_lease(t, id, duration); break;
      case Op::cancel: queue::take_back(t, id, number != 0); break;
      case Op::result: { const auto result = queue::result_of(t, id); return result ? brief(result->data) : "pending"; }
      case Op::metrics: return text(queue::metrics(t));
      case Op::prioritise: queue::amend(t, id, {.priority = static_cast<std::int32_t>(call.number)}); break;
      case Op::edit: queue::edit(t, id, call.items[0].data, call.if_revision); break;
      case Op::move: queue::move(t, id, call.number); break;
      case Op::remove: return std::to_string(queue::remove(t, call.ids));
      case Op::merge: return std::to_string(queue::merge(t, call.ids));
      case Op::clear: return std::to_string(queue::clear(t));
      case Op::undo: return std::to_string(queue::undo(t));
      case Op::reschedule: queue::reschedule(t, id, clock::utc() + duration); break;
      case Op::park: queue::park(t, id, true); break;
      case Op::unpark: queue::park(t, id, false); break;
      case Op::now: queue::make_urgent(t, id); break;
      case Op::pause: queue::pause(t); break;
      case Op::resume: queue::resume(t); break;
      case Op::editing: queue::set_editing(t, t.slot, number != 0); break;
      case Op::set: queue::set_setting(t, "guard_expiry", number != 0 ? std::optional("1000d") : std::nullopt); break;
      case Op::max_attempts: case Op::retry_backoff: case Op::lease: case Op::max_items: case Op::max_bytes:
        queue::set_setting(t, name(call.op), setting_value(call));
        break;
      case Op::own:  // As a shell, so that no stopped item has a follow-up.
        if (t.q.agent.owner != 0) return refusal(Code::conflict);
        queue::own(t, {.defaults = {.confirm_timeout = std::chrono::days(1000), .settle = Millis(0)}, .shell = true});
        break;
      case Op::disown: queue::check_owner(t); queue::end_run(t); break;
      case Op::signal: queue::check_owner(t); queue::report(t, Signal{number}, {.detail = "why"}); break;
      case Op::screen: queue::report_screen(t, number != 0 ? Screen::draft : Screen::empty); break;
      case Op::keys: queue::report_keys(t, Keys::typed); break;
      case Op::next: { queue::reap_holders(t); const Next next = queue::next(t, {}); return next.item ? text(*next.item) : ""; }
      case Op::sent: queue::mark_sent(t, id, Sent::prompt); break;
      case Op::settle: queue::end_active_step(t, id, Outcome{number}, "why"); break;
      case Op::retry: return std::to_string(queue::act(t, {Verb::retry, "", id}));
      case Op::skip: return std::to_string(queue::act(t, {Verb::skip, "", id}));
      case Op::begin_read:
        end_read(t, client);
        client.read_at_first = listing(client.reading.emplace(t, queue::Snapshot::Of::everything));
        break;
      case Op::end_read: end_read(t, client); break;
      case Op::capture: queue::mark_captured(t); break;
      case Op::make_room: queue::make_room(t); ring::fifo::trim(t); break;
      case Op::wait: driven_clock.advance(duration); break;
      default: fail(Code::system, "no such operation");
    }
    // clang-format on
    return "";
  }

  std::array<Client, client_count> clients_;
};

}  // namespace tabq::test
