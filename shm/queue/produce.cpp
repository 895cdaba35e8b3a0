#include "produce.hpp"

#include "base/text/fail.hpp"
#include "edit.hpp"
#include "history.hpp"
#include "removal.hpp"
#include "tabq/text.hpp"
#include "tags.hpp"

namespace tabq::queue {
namespace fifo = ring::fifo;
namespace pool = ring::pool;
namespace {

constexpr u64 staged_per_lock = 1024;
constexpr u64 evictions_per_page = u64{4} * ring::fifo_page_entries;

void evict_old_entries(Txn& t) {
  for (u64 n = 0; n < evictions_per_page && is_mostly_gaps(t.h); ++n) {
    t.next_revision();
    update(t, get(t, t.h.head));
    t.commit();
  }
}

void check_limits(std::string_view tab, u64 items, u64 bytes) {
  if (items > limits::tab_items) {
    fail(Code::full, "tab \"{}\" is full (its limit is {} items); remove some with {}", tab,
         grouped(limits::tab_items), hint("rm", tab, "ID"));
  }
  if (bytes > limits::tab_bytes) {
    fail(Code::full, "tab \"{}\" is full (its limit is 1 GiB, {} bytes); remove some items with {}", tab,
         grouped(limits::tab_bytes), hint("rm", tab, "ID"));
  }
}

/// Throws Code::full unless a push may add `added` to a tab that has `kept`.
void check_push(const Txn& t, Totals kept, Totals added) {
  const auto check = [&](std::string_view setting, u64 most, u64 limit, u64 has, u64 more) {
    if (most == limit || has + more <= most) return;
    const std::string raise = hint("set", t.tab(), fmt::format("{} N", setting));
    if (more > most) {
      fail(Code::full, "tab \"{}\" can never take this push: it needs {}, and {} is {}; raise that with {}",
           t.tab(), grouped(more), setting, grouped(most), raise);
    }
    fail(Code::full, "tab \"{}\" is full ({} is {}{}); wait for room, or raise that with {}", t.tab(),
         setting, grouped(most),
         t.q.set_aside_count != 0 ? fmt::format(", with {} set aside", grouped(t.q.set_aside_count)) : "",
         raise);
  };
  check("max_items", max_items(t.q), limits::tab_items, kept.items, added.items);
  check("max_bytes", max_bytes(t.q), limits::tab_bytes, kept.bytes, added.bytes);
  check_limits(t.tab(), kept.items + added.items, kept.bytes + added.bytes);
}

/// `copies` tells whether the data can go into the slots.
void prepare_plain(Txn& t, u64 items, u64 bytes, bool copies) {
  ring::Header& h = t.h;
  if (!has_room(h, items, bytes)) check_push(t, {item_count(t), h.bytes}, {items, bytes});
  const bool needs_page = fifo::page_of(h, h.tail) == 0 || fifo::page_of(h, h.tail + items - 1) == 0;
  const u32 slot_bytes = needs_page && copies ? fifo::slot_bytes_after(t, h.tail) : fifo::smallest_slot;
  if (fifo::needs_sweep(h)) fifo::sweep(t, 2 * std::max(items, fifo::sweep_batch));
  if (needs_page) prepare_ids(t, items, slot_bytes);
}

ring::Entry& write_entry(Txn& t, const Staged& item, u32 added_s) {
  return fifo::write_entry(t, t.h.tail, {item.block, item.size, item.tags_size, added_s});
}

/// Advances the tail over entries that have been written, and returns the first one's id.
Id extend(Txn& t, u64 items, u64 bytes) {
  const Id id = t.h.tail;
  t.set(t.h.tail, id + items);
  t.set(t.h.bytes, t.h.bytes + bytes);
  t.wake_consumers();
  return id;
}

bool needs_node(const PushOptions& options) {
  return options.front || options.park || options.due_at || !options.key.empty() || options.priority != 0 ||
         options.attributes.contains(tag::after);
}

std::string tags_for(const PushOptions& options) {
  if (options.attributes.contains(tag::key)) {
    fail(Code::invalid, "the attribute \"{}\" is tabq's own; give it as the item's key", tag::key);
  }
  std::string tags = encode_tags(options.attributes);
  if (!options.key.empty()) append_tag(tags, tag::key, options.key);
  return tags;
}

Staged* staged_items(const ring::Segment& segment, Ref list, u64 count) {
  return reinterpret_cast<Staged*>(segment.bytes(list, count * sizeof(Staged)));
}

void free_staged(Txn& t, const Staged& staged) {
  pool::free(t, staged.block, staged.size + staged.tags_size);
  if (staged.node != 0) pool::free(t, staged.node, sizeof(Node));
}

}  // namespace

void check_item_size(std::size_t size) {
  if (size <= limits::item_bytes) return;
  fail(Code::invalid, "an item of {} bytes is over the limit of 16 MiB ({} bytes)", grouped(size),
       grouped(limits::item_bytes));
}

void check_room(const Txn& t, u64 items, u64 bytes) {
  check_limits(t.tab(), item_count(t) + items, t.h.bytes + bytes);
}

void prepare_ids(Txn& t, u64 count, u32 slot_bytes) {
  const Id first_page = t.h.tail / ring::fifo_page_entries * ring::fifo_page_entries;
  for (Id id = first_page; id < t.h.tail + count; id += ring::fifo_page_entries) {
    if (fifo::page_of(t.h, id) == 0) evict_old_entries(t);
    fifo::add_page(t, std::max(id, t.h.tail), slot_bytes);
  }
}

void skip_ids(Txn& t, Id until) {
  while (t.h.tail < until) {
    fifo::add_page(t, t.h.tail);
    fifo::append_gap(t);
    t.commit();
  }
}

std::optional<u64> small_batch_bytes(std::span<const std::string_view> batch) {
  u64 bytes = 0;
  for (const std::string_view data : batch) {
    if (data.size() > locked_copy_bytes) return std::nullopt;
    bytes += data.size();
  }
  return batch.size() <= fifo::most_pushed_at_once && bytes <= 4 * locked_copy_bytes ? std::optional(bytes)
                                                                                     : std::nullopt;
}

bool prepare_entries(ring::Guard& g, Id first, std::span<const std::string_view> batch, u32 added_s,
                     u64 kept_room) {
  constexpr u64 most_records_per_block = 32;
  Id id = first;
  for (const std::string_view data : batch) {
    const auto size = static_cast<u32>(data.size());
    const ring::FifoPage page = fifo::page_of(g.h, id);
    ring::Entry& entry = fifo::entry_in(g.segment, page, id);
    const bool fits = fifo::fits_slot(page, size);
    if (!fits && g.room() < kept_room + most_records_per_block) return false;
    const Ref block = fits ? g.ref_of(&entry + 1) : pool::allocate(g, size);
    char* const to = g.bytes(block, size);
    fifo::prefetch_slot_after(entry, page, id);
    ring::next_store();
    data.copy(to, size);
    fifo::prepare_entry(g.h, id++, entry, {block, size, 0, added_s});
  }
  return true;
}

Id push_small(Txn& t, std::span<const std::string_view> batch) {
  const auto bytes = small_batch_bytes(batch);
  if (!bytes) return 0;
  prepare_plain(t, batch.size(), *bytes, true);
  if (!prepare_entries(t, t.h.tail, batch, seconds_now(), batch.size())) {
    t.abort();
    return 0;
  }
  const Revision revision = t.next_revision();
  for (Id id = t.h.tail; id < t.h.tail + batch.size(); ++id)
    t.set_atomic(fifo::entry(t, id).revision, revision);
  const Id first = extend(t, batch.size(), *bytes);
  t.commit();
  return first;
}

Staged stage_node(Txn& t, std::string_view data, std::string_view tags) {
  return {store_body(t, data, tags).ref, static_cast<u32>(data.size()), static_cast<u32>(tags.size()),
          pool::allocate(t, sizeof(Node))};
}

Found add_generated_item(Txn& t, std::string_view data, std::string_view tags) {
  check_room(t, 1, data.size() + tags.size());
  prepare_ids(t, 1);
  t.next_revision();
  const Staged staged = stage_node(t, data, tags);
  const Record record = record_of(t.h.tail, write_entry(t, staged, seconds_now()));
  fifo::append_gap(t);
  insert_node(t, staged.node, record);
  return found_at(t, staged.node);
}

Pinned borrow(Txn& t, std::size_t size) {
  check_item_size(size);
  const Block block{pool::allocate(t, size), static_cast<u32>(size), ring::unpublished};
  const Pinned loan{ring::pin(t, t.slot, block, true), {t.segment.bytes(block.ref, size), size}};
  t.commit();
  return loan;
}

Id publish_loan(Txn& t, u32 pin) {
  const u32 size = t.at<ring::PinTable>(t.h.slots[t.slot].pins).pins[pin].size;
  prepare_plain(t, 1, size, false);
  t.next_revision();
  const Block block = ring::take_pin(t, t.slot, pin);
  write_entry(t, {block.ref, size}, seconds_now());
  const Id id = extend(t, 1, size);
  t.commit();
  return id;
}

Stage::Stage(std::span<const NewItem> items)
    : Stage(items.size(), [items](std::size_t index) -> const NewItem& { return items[index]; }) {}

Stage::Stage(std::size_t count, ItemAt item_at) : item_at_(std::move(item_at)) {
  sizes_.reserve(std::min(count, limits::tab_items));
  for (std::size_t i = 0; i < count; ++i) {
    const auto& [data, options] = item_at_(i);
    check_item_size(data.size());
    const std::size_t tags_size = tags_for(options).size();
    sizes_.push_back(
        {static_cast<u32>(data.size()), static_cast<u32>(tags_size), needs_node(options) ? 1U : 0U});
    bytes_ += data.size() + tags_size;
    any_front_ = any_front_ || options.front;
    if (count == 1) only_key_ = options.key;
  }
}

bool Stage::fits(const Txn& t) const {
  if (!only_key_.empty() && find_key(t, only_key_) != 0) return true;
  check_push(t, {}, {sizes_.size(), bytes_});
  return has_room(t.h, sizes_.size(), bytes_);
}

bool Stage::allocate(Txn& t) {
  List& list = t.q.client[t.slot].stage;
  if (list_ == 0) {
    check_limits(t.tab(), sizes_.size(), bytes_);
    unstage(t, t.slot);
    fifo::sweep(t, 2 * sizes_.size() + fifo::sweep_batch);
    const auto capacity_bytes = static_cast<u32>(sizes_.size() * sizeof(Staged));
    t.set(list, {pool::allocate(t, capacity_bytes), capacity_bytes});
    t.commit();
    list_ = list.ref;
  }
  Staged* staged = staged_items(t.segment, list_, sizes_.size());
  u64 bytes = 0;
  for (u64 n = 0; list.count < sizes_.size() && n < staged_per_lock && bytes < limits::prompt_bytes; ++n) {
    const u32 i = list.count;
    const u32 size = sizes_[i].size;
    const u32 tags_size = sizes_[i].tags_size;
    const Ref block = pool::allocate(t, size + tags_size);
    const Ref node = sizes_[i].node != 0 ? pool::allocate(t, sizeof(Node)) : 0;
    ring::next_store();
    staged[i] = {block, size, tags_size, node};
    t.set(list.count, i + 1);
    t.commit();
    bytes += size;
  }
  return list.count < sizes_.size();
}

void Stage::fill(const ring::Segment& segment) const {
  const Staged* staged = staged_items(segment, list_, sizes_.size());
  for (std::size_t i = 0; i < sizes_.size(); ++i) {
    const auto& [data, options] = item_at_(i);
    const std::string tags = tags_for(options);
    if (data.size() != sizes_[i].size || tags.size() != sizes_[i].tags_size ||
        needs_node(options) != (sizes_[i].node != 0)) {
      fail(Code::invalid, "item {} of the batch changed while it was being added", i + 1);
    }
    write_body(segment, staged[i].block, data, tags);
    if (staged[i].node == 0) continue;
    // Until add_staged(), the node only carries the options. A negative major asks for the front.
    segment.at<Node>(staged[i].node).record = {.rank = {options.front ? -1 : 1, 0},
                                               .due_ms = due_ms_of(options.due_at),
                                               .priority = options.priority,
                                               .state = options.park ? State::parked : State::queued};
  }
}

std::vector<Id> Stage::publish(Txn& t, bool replacing, std::optional<Revision> if_revision) {
  if (if_revision && *if_revision != t.h.revision) {
    fail(Code::conflict, "tab \"{}\" changed after revision {} and is now at {}; read it again", t.tab(),
         *if_revision, t.h.revision);
  }
  if (!replacing && !only_key_.empty()) {
    // A duplicate key returns the existing item, even in a full tab.
    if (const Id id = find_key(t, only_key_)) {
      unstage(t, t.slot);
      return {id};
    }
  }
  const Totals kept = replacing ? totals_after_clear(t) : Totals{item_count(t), t.h.bytes};
  if (!sizes_.empty()) check_push(t, kept, {sizes_.size(), bytes_});
  std::vector<Id> ids;
  ids.reserve(sizes_.size());
  prepare_ids(t, sizes_.size());

  t.next_revision();
  if (replacing) save_pending_for_undo(t);
  List& list = t.q.client[t.slot].stage;
  if (any_front_) t.set(t.q.front, t.q.front - list.count);
  t.set(t.q.bulk,
        {BulkChange::add | (replacing ? u32{BulkChange::clear} : 0), seconds_now(), t.q.front, list});
  t.set(list, {});
  t.wake_consumers();  // If this client dies after the commit, a waiting consumer must finish the change.
  t.commit();
  finish_bulk_change(t, &ids);
  return ids;
}

void unstage(Txn& t, u32 slot) {
  List& list = t.q.client[slot].stage;
  if (list.ref == 0) return;
  while (list.count > 0) {
    free_staged(t, staged_items(t.segment, list.ref, list.count)[list.count - 1]);
    t.set(list.count, list.count - 1);
    t.commit();
  }
  pool::free(t, list.ref, list.capacity_bytes);
  t.set(list, {});
  t.commit();
}

Id add_staged(Txn& t, const Staged& staged) {
  const BulkChange& bulk = t.q.bulk;
  const Id id = t.h.tail;
  const ring::Entry& entry = write_entry(t, staged, bulk.added_s);
  if (staged.node == 0) return extend(t, 1, entry.body().size);

  Record record = record_of(id, entry);
  if (const auto key = find_tag(tags_of(t.segment, record), tag::key)) {
    if (const Id existing = find_key(t, *key)) {
      free_staged(t, staged);
      return existing;
    }
  }
  const Record& requested = t.at<Node>(staged.node).record;
  if (requested.rank.major < 0) record.rank.major = bulk.first_front + bulk.list.done;
  record.due_ms = requested.due_ms;
  record.priority = requested.priority;
  record.state = requested.state;
  fifo::append_gap(t);
  insert_node(t, staged.node, record);
  return id;
}

void make_room(Txn& t) {
  if (t.h.deferred != 0) ring::cancel_readers(t);
  free_claim_reserve(t);
  fifo::sweep(t, fifo::capacity);
  fifo::free_spare_page(t);
  sweep_history(t);
  while (trim_indexes(t) || pool::trim(t)) {
  }
}

}  // namespace tabq::queue
