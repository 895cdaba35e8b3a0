#include "workers.hpp"

#include <algorithm>
#include <thread>

namespace tabq::chaos {
namespace {

constexpr std::size_t most_items = 600;  // More than one page of the FIFO.
constexpr Millis poll_timeout{1};

using Marks = std::array<std::uint32_t, producers>;

std::size_t random_size(Worker& self) { return self.below(self.below(32) == 0 ? 70'000 : 400); }

Marks marks_now(const Ledger& ledger) {
  Marks marks{};
  std::copy(ledger.taken_below.begin(), ledger.taken_below.end(), marks.begin());
  return marks;
}

/// Checks that no later item of the same producer was taken before this pop or claim began.
void check_order(Ledger& ledger, const Item& item, Part part, const Marks& before) {
  Line& line = ledger.line(part);
  require(line.taken == 0, "an item came again after it was taken", part);
  if (line.reordered) return;
  line.id = item.id;
  require(item.attempts != 0 || part.number >= before.at(part.producer), "an item came out of order", part);
  auto& mark = ledger.taken_below.at(part.producer);
  for (std::uint32_t old = mark; old <= part.number && !mark.compare_exchange_weak(old, part.number + 1);) {
  }
}

void take(Ledger& ledger, const std::vector<Part>& parts) {
  for (const Part part : parts) require(++ledger.line(part).taken == 1, "an item was taken twice", part);
}

/// Whether an edit succeeded. It may fail only because a consumer took the item first.
template <class T>
bool succeeded(const Result<T>& result) {
  if (result.ok() || result.error().code == Code::conflict || result.error().code == Code::not_found)
    return result.ok();
  throw Failure(result.error());
}

Id push_some(Worker& self, const std::vector<std::string>& texts, Part first) {
  if (texts.size() > 1 && self.below(2) == 0) {
    return self.tab.push_batch(std::vector<std::string_view>(texts.begin(), texts.end())).value();
  }
  if (texts.size() > 1 || self.below(8) == 0) {
    std::vector<NewItem> items;
    for (const std::string& text : texts) {
      PushOptions& options = items.emplace_back(NewItem{text}).options;
      if (self.below(4) == 0)
        options.key = std::to_string(first.producer) + "/" + std::to_string(first.number);
      if (self.below(4) == 0) options.attributes["label"] = "chaos";
      options.front = self.below(16) == 0;
      if (options.front) self.ledger.line(first).reordered = true;
      ++first.number;
    }
    return self.tab.push_all(items).value().front();
  }
  if (self.below(8) != 0) return self.tab.push(texts[0]).value();
  Loan loan = self.tab.borrow(texts[0].size()).value();
  texts[0].copy(loan.data().data(), texts[0].size());
  return self.tab.publish(loan).value();
}

}  // namespace

void produce(Worker& self) {
  const Part first{self.index, self.ledger.begun.at(self.index)};
  const std::uint32_t count = self.below(8) == 0 ? 2 + self.below(12) : 1;
  if (first.number + count > parts_per_producer ||
      (self.below(4) == 0 && self.tab.status().value().items > most_items)) {
    return std::this_thread::sleep_for(poll_timeout);
  }
  self.ledger.begun.at(self.index) += count;
  std::vector<std::string> texts;
  for (std::uint32_t i = 0; i < count; ++i) {
    self.ledger.line({first.producer, first.number + i}).batch = first.number + 1;
    texts.push_back(text_of({first.producer, first.number + i}, random_size(self)));
  }
  const Id id = push_some(self, texts, first);
  for (std::uint32_t i = 0; i < count; ++i) self.ledger.line({first.producer, first.number + i}).id = id + i;
}

void pop(Worker& self) {
  static Item& item = *new (self.ledger.pop_buffers.at(self.index).data()) Item;
  const Marks before = marks_now(self.ledger);
  if (!self.tab.pop(item, poll_timeout).value()) return;
  const std::vector<Part> parts = parts_of(item.data);
  check_order(self.ledger, item, parts[0], before);
  take(self.ledger, parts);
}

void claim(Worker& self) {
  Item item;
  const Marks before = marks_now(self.ledger);
  if (!self.tab.claim(item, poll_timeout).value()) return;
  const std::vector<Part> parts = parts_of(item.data);
  check_order(self.ledger, item, parts[0], before);
  require(self.ledger.line(parts[0]).claims.exchange(item.attempts + 1) <= item.attempts,
          "an item was claimed again without its attempts raised", parts[0]);
  for (const Part part : parts) self.ledger.line(part).acking = false;
  if (self.below(8) == 0) return self.tab.release(item.id).value();
  for (const Part part : parts) self.ledger.line(part).acking = true;
  require(self.tab.ack(item.id).value(), "a claimed item was gone", parts[0]);
  take(self.ledger, parts);
}

void edit(Worker& self) {
  const Listing listing = self.tab.items({.limit = 12}).value();
  if (listing.items.size() < 2) return std::this_thread::sleep_for(poll_timeout);
  const Item& item = listing.items[self.below(listing.items.size() - 1)];
  const Item& last = listing.items.back();
  const std::vector<Part> parts = parts_of(item.data);
  const std::vector<Part> last_parts = parts_of(last.data);
  Line& line = self.ledger.line(parts[0]);
  Line& last_line = self.ledger.line(last_parts[0]);
  const std::uint64_t choice = self.below(6);
  if (item.state == State::parked) {
    succeeded(self.tab.unpark(item.id));
  } else if (choice == 0 && parts.size() == 1) {
    succeeded(self.tab.edit(item.id, text_of(parts[0], random_size(self)), listing.status.revision));
  } else if (choice == 1) {
    for (const Part part : parts) self.ledger.line(part).removing = true;
    auto removed = self.tab.remove({&item.id, 1});
    if (succeeded(removed) && removed.value() == 1) take(self.ledger, parts);
    for (const Part part : parts) self.ledger.line(part).removing = false;
  } else if (choice == 2 && parts.size() < 4 && last_parts.size() == 1 && last_line.merged_into == 0 &&
             line.merged_into == 0) {
    last_line.merged_into = item.id;
    succeeded(self.tab.merge(std::array{item.id, last.id}));
  } else {
    line.reordered = true;
    succeeded(choice == 3   ? self.tab.park(item.id)
              : choice == 4 ? self.tab.now(item.id)
                            : self.tab.move(item.id, 1 + self.below(20)));
  }
}

void read(Worker& self) {
  if (self.below(64) == 0) return self.tab.sync().value();
  if (const auto view = self.tab.peek(poll_timeout).value()) {
    const std::string before(view->data());
    parts_of(before);
    self.tab.editing(self.below(2) == 0).value();
    std::this_thread::yield();
    require(view->data() == before, "a view changed", {});
  }
}

}  // namespace tabq::chaos
