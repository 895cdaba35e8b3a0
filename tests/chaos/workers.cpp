#include "workers.hpp"

#include <thread>

namespace tabq::chaos {
namespace {

/// The editor lowers max_items to this now and then, so that producers must wait. Any batch fits.
constexpr std::size_t few_items = 16;

std::size_t random_size(Worker& self) {
  if (self.ledger.streams) return 200 + self.below(self.below(64) == 0 ? 9000 : 100);
  return self.below(self.below(32) == 0 ? 70'000 : 400);
}

/// Returns the first id, or 0 if there was no room.
Id push_some(Worker& self, const std::vector<std::string>& texts, Part first) {
  if (self.ledger.streams && texts.size() == 1) return self.tab.push(texts[0]).value();
  if (texts.size() > 1 && (self.ledger.streams || self.below(2) == 0)) {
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
      if (self.below(4) == 0) options.priority = self.below(2) == 0 ? -1 : 1;
      self.ledger.line(first).priority = options.priority;
      ++first.number;
    }
    if (self.below(2) == 0) {
      const std::vector<Id> ids = self.tab.offer(items, poll_timeout).value();
      return ids.empty() ? 0 : ids.front();
    }
    return self.tab.push_all(items).value().front();
  }
  if (self.below(8) == 0) return self.tab.push(texts[0], {}, poll_timeout).value();
  if (self.below(8) != 0) return self.tab.push(texts[0]).value();
  Loan loan = self.tab.borrow(texts[0].size()).value();
  texts[0].copy(loan.data().data(), texts[0].size());
  return self.tab.publish(loan).value();
}

}  // namespace

void produce(Worker& self) {
  const Part first{self.index, self.ledger.begun.at(self.index)};
  const std::uint32_t count = self.below(8) == 0 ? 2 + self.below(12) : 1;
  if (first.number + count > parts_per_producer) return std::this_thread::sleep_for(poll_timeout);
  self.ledger.begun.at(self.index) += count;
  std::vector<std::string> texts;
  for (std::uint32_t i = 0; i < count; ++i) {
    self.ledger.line({first.producer, first.number + i}).batch = first.number + 1;
    texts.push_back(text_of({first.producer, first.number + i}, random_size(self)));
  }
  Id id = 0;
  try {
    id = push_some(self, texts, first);
  } catch (const Failure& failure) {
    if (failure.code() != Code::full) throw;
  }
  for (std::uint32_t i = 0; i < count; ++i) {
    Line& line = self.ledger.line({first.producer, first.number + i});
    line.refused = id == 0;
    if (id != 0) line.id = id + i;
  }
  if (id != 0) return;
  self.ledger.count(Event::no_room);
  std::this_thread::sleep_for(poll_timeout);
}

void pop(Worker& self) {
  static Item& item = *new (self.ledger.pop_buffers.at(self.index).data()) Item;
  const Before before(self.ledger);
  if (!self.tab.pop(item, poll_timeout).value()) return;
  const std::vector<Part> parts = parts_of(item.data);
  check_order(self.ledger, item, parts[0], before);
  take(self.ledger, parts);
}

void edit(Worker& self) {
  if (self.below(16) == 0)
    return self.tab.set("max_items", std::to_string(self.below(4) == 0 ? few_items : max_items)).value();
  const Listing listing = self.tab.items({.limit = 12}).value();
  require(listing.status.items <= max_items, "the tab has more than max_items", {});
  if (listing.items.size() < 2) return std::this_thread::sleep_for(poll_timeout);
  const Item& item = listing.items[self.below(listing.items.size() - 1)];
  const Item& last = listing.items.back();
  const std::vector<Part> parts = parts_of(item.data);
  const std::vector<Part> last_parts = parts_of(last.data);
  Line& line = self.ledger.line(parts[0]);
  Line& last_line = self.ledger.line(last_parts[0]);
  const std::uint64_t choice = self.below(6);
  if (item.state == State::parked && item.outcome) {
    check_set_aside(self.ledger, item);
    self.tab.act({.verb = Verb::retry, .item = item.id}).value();
  } else if (item.state == State::parked) {
    line.reordered = true;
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
    if (last.priority != item.priority) line.reordered = true;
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
