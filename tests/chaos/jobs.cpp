/// The clients that claim items, take claims back and wait for results.
#include <thread>

#include "workers.hpp"

namespace tabq::chaos {
namespace {

/// A result is kept for at least this many later acks, less those that had begun before its own.
constexpr std::uint64_t kept_results = limits::history_turns - most_workers;

/// What the claim of that revision gives to its ack, so that a stale claim's result would show.
std::optional<std::string> result_for(const Ledger& ledger, Part part, Revision claimed_at) {
  if (ledger.streams || claimed_at % 3 == 0) return std::nullopt;
  return text_of(part, claimed_at % (claimed_at % 32 == 0 ? 70'000 : 400));
}

void cancel_claim(Worker& self, const Item& item) {
  self.ledger.line(parts_of(item.data)[0]).cancelled = true;
  if (succeeded(self.tab.cancel(item.id, self.below(4) == 0))) self.ledger.count(Event::cancel);
}

Result<> ack(Worker& self, const Item& item, const std::vector<Part>& parts) {
  for (const Part part : parts) raise_to(self.ledger.line(part).acking_at, item.revision);
  const std::uint64_t number = ++self.ledger.acks_begun;
  const Result<bool> acked = self.tab.ack(item.id, result_for(self.ledger, parts[0], item.revision));
  if (!acked.ok()) {
    for (const Part part : parts) {
      Revision own = item.revision;
      self.ledger.line(part).acking_at.compare_exchange_strong(own, 0);
    }
    return acked.error();
  }
  require(acked.value(), "a claimed item was gone", parts[0]);
  self.ledger.line(parts[0]).ack_number = number;
  take(self.ledger, parts);
  return {};
}

Result<> end_claim(Worker& self, const Item& item, const std::vector<Part>& parts) {
  if (self.ledger.streams) return ack(self, item, parts);
  const std::uint64_t choice = self.below(16);
  if (choice == 0) return self.tab.release(item.id);
  if (choice == 1) {
    self.ledger.line(parts[0]).delayed = true;
    return self.tab.release(item.id, poll_timeout);
  }
  if (choice > 4) return ack(self, item, parts);
  self.ledger.count(Event::failure);
  return self.tab.fail(item.id, "it failed");
}

}  // namespace

void check_set_aside(Ledger& ledger, const Item& item) {
  const Part part = parts_of(item.data)[0];
  const Line& line = ledger.line(part);
  ledger.count(Event::set_aside);
  require(item.attributes.contains(tag::detail), "an item was set aside with no last error", part);
  if (item.outcome == Outcome::interrupted)
    return require(line.cancelled, "an item was set aside as cancelled, and nobody did that", part);
  require(item.failures >= max_attempts && item.attempts >= item.failures,
          "an item was set aside before max_attempts", part);
}

void check_result(Tab& tab, Ledger& ledger, Part part, Millis timeout) {
  const Line& line = ledger.line(part);
  const std::uint64_t takes = ledger.takes;
  const std::uint64_t ack_number = line.ack_number;
  const auto result = tab.result(line.id, timeout);
  if (succeeded(result) && result.value()) {
    require(line.acking(), "an item that nobody acked has a result", part);
    require(result.value()->data == result_for(ledger, part, line.acking_at).value_or(""),
            "a result is not that of the item's last claim", part);
    ledger.count(Event::result);
  } else if (result.ok() || result.error().code == Code::conflict) {
    require(!line.taken_by(takes), "an item that was taken is still awaited or set aside", part);
  } else {
    require(ack_number == 0 || ledger.acks_begun - ack_number > kept_results, "a result was lost", part);
  }
}

void claim(Worker& self) {
  Item item;
  const Millis lease = self.below(2) == 0 ? Millis(1 + self.below(2)) : forever;
  const Before before(self.ledger);
  if (!self.tab.claim(item, poll_timeout, lease).value()) return;
  const std::vector<Part> parts = parts_of(item.data);
  Line& line = self.ledger.line(parts[0]);
  for (const Part part : parts) raise_to(self.ledger.line(part).claimed_at, item.revision);
  check_order(self.ledger, item, parts[0], before);
  const std::uint32_t earlier_claims = line.claims.exchange(item.attempts + 1);
  require(earlier_claims != item.attempts + 1 || line.delayed,
          "an item was claimed again without its attempts raised", parts[0]);

  const bool varies = !self.ledger.streams;
  if (varies && self.below(32) == 0) std::this_thread::sleep_for(poll_timeout);
  // Most claims are too short for another process to cancel.
  if (varies && self.below(32) == 0) cancel_claim(self, item);
  Result<> ended = varies && self.below(4) == 0 ? self.tab.extend(item.id) : Result<>();
  const bool superseded = earlier_claims > item.attempts + 1 || line.claimed_at > item.revision;
  if (ended.ok()) ended = end_claim(self, item, parts);
  if (ended.ok()) return require(!superseded, "two clients had a claim on one item", parts[0]);
  if (ended.error().code != Code::conflict) throw Failure(ended.error());
  require(lease != forever || line.cancelled, "a claim with no lease was lost", parts[0]);
  self.ledger.count(Event::lost_claim);
}

void cancel(Worker& self) {
  const Status status = self.tab.status().value();
  if (status.claims.empty()) return std::this_thread::yield();
  const auto item = self.tab.item(status.claims[self.below(status.claims.size())].item);
  if (succeeded(item)) cancel_claim(self, item.value());
}

void await_result(Worker& self) {
  const auto producer = static_cast<std::uint32_t>(self.below(producers));
  const std::uint32_t begun = self.ledger.begun.at(producer);
  const auto back = static_cast<std::uint32_t>(1 + self.below(max_items / 2));
  if (begun < back) return std::this_thread::sleep_for(poll_timeout);
  const Part part{producer, begun - back};
  if (self.ledger.line(part).id != 0) check_result(self.tab, self.ledger, part, poll_timeout);
}

}  // namespace tabq::chaos
