/// The calls that add items.
#include <unordered_map>

#include "handle.hpp"
#include "inside_worker.hpp"
#include "shm/ends/push_end.hpp"

namespace tabq {
namespace {

using client::Attachment;
using client::Handle;
using queue::Txn;

using Publish = std::function<std::vector<Id>(Txn&, queue::Stage&)>;

/// Every item that may be parked is staged here.
queue::Stage new_stage(const Handle& handle, std::size_t count, queue::Stage::ItemAt item_at) {
  if (const auto by = handle.worker_item()) item_at = client::parked_items(std::move(item_at), *by);
  return {count, std::move(item_at)};
}

std::vector<Id> stage_and_publish(Handle& handle, const std::function<queue::Stage()>& make_stage,
                                  const Publish& publish) {
  const std::lock_guard lock(handle.staging);
  return handle.attached([&](Attachment& on) {
    queue::Stage stage = make_stage();
    try {
      while (handle.run_on(on, [&](Txn& t) { return stage.allocate(t); })) {
      }
      stage.fill(*on.segment);
      return handle.run_on(on, [&](Txn& t) { return publish(t, stage); });
    } catch (const Failure& failure) {
      // Unstaging would only time out again on a busy tab. The next stage, or this client's end, frees it.
      if (failure.code() != Code::busy)
        (void)attempt([&] { handle.run_on(on, [](Txn& t) { queue::unstage(t, t.slot); }); });
      throw;
    }
  });
}

std::vector<Id> stage_and_publish(Handle& handle, std::span<const NewItem> items, bool replacing = false,
                                  std::optional<Revision> if_revision = {}) {
  const auto item_at = [items](std::size_t index) -> const NewItem& { return items[index]; };
  return stage_and_publish(
      handle, [&] { return new_stage(handle, items.size(), item_at); },
      [&](Txn& t, queue::Stage& stage) { return stage.publish(t, replacing, if_revision); });
}

std::vector<Id> stage_on_demand(Handle& handle, std::size_t count,
                                const std::function<NewItem(std::size_t)>& item_at) {
  NewItem item;
  const auto keep = [&](std::size_t index) -> const NewItem& { return item = item_at(index); };
  return stage_and_publish(
      handle, [&] { return new_stage(handle, count, keep); },
      [](Txn& t, queue::Stage& stage) { return stage.publish(t, false, {}); });
}

/// The keys of a batch, by index. Items with no key are left out.
using BatchKeys = std::vector<std::pair<std::size_t, std::string>>;

/// The ids that a batch would get if it were published now.
std::vector<Id> coming_ids(const Txn& t, std::size_t count, const BatchKeys& keys) {
  std::vector<Id> ids(count);
  std::unordered_map<std::string_view, Id> by_key;
  auto key = keys.begin();
  Id next = t.h.tail;
  for (std::size_t i = 0; i < count; ++i) {
    ids[i] = next;
    if (key != keys.end() && key->first == i) {
      const Id existing = queue::find_key(t, key->second);
      ids[i] = by_key.try_emplace((key++)->second, existing != 0 ? existing : next).first->second;
    }
    if (ids[i] == next) ++next;
  }
  return ids;
}

bool is_plain(const PushOptions& options) {
  return !options.front && !options.park && options.key.empty() && !options.due_at &&
         options.attributes.empty() && options.priority == 0;
}

/// Runs `push(lock)` with only the producers' lock. Returns the id that it gives, or 0 if it declines.
template <class Push>
[[gnu::always_inline]] inline Id at_producers_end(Handle& handle, Push push) {
  return handle.attached([&](Attachment& on) -> Id {
    if (on.worker_item) [[unlikely]]
      return 0;
    ring::EndLock lock(*on.segment, on.h.producers);
    const Id id = push(lock);
    if (id != 0) on.note_change(lock);
    return id;
  });
}

Id push_plain(Handle& handle, std::span<const std::string_view> batch) {
  const u32 added_s = queue::seconds_now();
  Id first = at_producers_end(
      handle, [&](ring::EndLock& lock) { return queue::push_batch_at_end(lock, batch, added_s); });
  if (first == 0 && !handle.attachment().worker_item)
    first = handle.run([&](Txn& t) { return queue::push_small(t, batch); });
  if (first != 0) return first;
  return stage_on_demand(handle, batch.size(), [batch](std::size_t i) { return NewItem{batch[i]}; }).front();
}

[[gnu::noinline]] Id push_one(Handle& handle, std::string_view data) {
  return push_plain(handle, {&data, 1});
}

}  // namespace

[[gnu::flatten]] Result<Id> Tab::push(std::string_view data) {
  return attempt([&] {
    const u32 added_s = queue::seconds_now();
    const Id id = at_producers_end(
        *handle_, [&](ring::EndLock& lock) { return queue::push_at_end(lock, data, added_s); });
    return id != 0 ? id : push_one(*handle_, data);
  });
}

Result<Id> Tab::push(std::string_view data, const PushOptions& options, Millis timeout) {
  if (timeout <= Millis(0) && is_plain(options)) return push(data);
  return attempt([&] {
    const NewItem item{data, options};
    if (timeout <= Millis(0)) return stage_and_publish(*handle_, {&item, 1}).front();
    const std::vector<Id> ids = offer({&item, 1}, timeout).value();
    // One more try gives the error that names the limit.
    return ids.empty() ? push(data, options).value() : ids.front();
  });
}

Result<std::vector<Id>> Tab::offer(std::span<const NewItem> items, Millis timeout) {
  return attempt([&] {
    if (items.empty()) return std::vector<Id>();
    const auto deadline = ring::deadline_after(timeout);
    const queue::Stage sizes = new_stage(
        *handle_, items.size(), [items](std::size_t index) -> const NewItem& { return items[index]; });
    const bool plain = items.size() == 1 && is_plain(items[0].options);
    while (handle_->wait_until(deadline, [&](Txn& t) { return sizes.fits(t); })) {
      auto ids = attempt([&] {
        return plain ? std::vector{push(items[0].data).value()} : stage_and_publish(*handle_, items);
      });
      // Another producer may have taken the room.
      if (ids.ok() || ids.error().code != Code::full) return std::move(ids).value();
      if (ring::Steady::now() >= deadline) break;
    }
    return std::vector<Id>();
  });
}

Result<Id> Tab::push_batch(std::span<const std::string_view> batch) {
  return attempt([&] { return batch.empty() ? 0 : push_plain(*handle_, batch); });
}

Result<std::vector<Id>> Tab::push_all(std::span<const NewItem> items) {
  return attempt([&] { return items.empty() ? std::vector<Id>() : stage_and_publish(*handle_, items); });
}

Result<std::vector<Id>> Tab::push_all(std::size_t count, const std::function<NewItem(std::size_t)>& item_at) {
  return attempt([&] { return count == 0 ? std::vector<Id>() : stage_on_demand(*handle_, count, item_at); });
}

Result<std::vector<Id>> Tab::push_linked(std::size_t count,
                                         const std::function<NewItem(std::size_t)>& item_at,
                                         const std::function<void(std::span<const Id>)>& on_ids) {
  return attempt([&] {
    std::vector<Id> ids(count);
    if (count == 0) return ids;
    on_ids(ids);
    BatchKeys keys;
    for (std::size_t i = 0; i < count; ++i) {
      if (NewItem item = item_at(i); !item.options.key.empty())
        keys.emplace_back(i, std::move(item.options.key));
    }
    ids = handle_->run([&](Txn& t) { return coming_ids(t, count, keys); });
    NewItem item;
    const auto make_stage = [&] {
      on_ids(ids);
      return new_stage(*handle_, count,
                       [&](std::size_t index) -> const NewItem& { return item = item_at(index); });
    };
    bool restage = false;  // Stays set if the call is repeated for want of space.
    return stage_and_publish(*handle_, make_stage, [&](Txn& t, queue::Stage& stage) {
      restage = restage || coming_ids(t, count, keys) != ids;
      if (restage) {
        // Another client has added an item. Stage again under the lock, so that none can do so twice.
        ids = coming_ids(t, count, keys);
        stage = make_stage();
        while (stage.allocate(t)) {
        }
        stage.fill(t.segment);
      }
      return stage.publish(t, false, {});
    });
  });
}

Result<std::vector<Id>> Tab::replace(std::span<const NewItem> items, std::optional<Revision> if_revision) {
  return attempt([&] { return stage_and_publish(*handle_, items, true, if_revision); });
}

Result<Loan> Tab::borrow(std::size_t size) {
  return attempt([&] {
    return handle_->attached([&](Attachment& on) {
      const queue::Pinned block = handle_->run_on(on, [&](Txn& t) { return queue::borrow(t, size); });
      Loan loan;
      loan.pin_.attachment = on.shared_from_this();
      loan.pin_.ticket = block.index;
      loan.pin_.bytes = block.bytes;
      return loan;
    });
  });
}

Result<Id> Tab::publish(Loan& loan) {
  return attempt([&] {
    client::Pin& pin = loan.pin_;
    if (!pin.attachment || pin.attachment->inherited())
      tabq::fail(Code::invalid, "this loan is published, or another process's");
    const Id id = handle_->attached([&](Attachment& on) -> Id {
      if (&on != pin.attachment.get() || on.worker_item) return 0;
      return handle_->run_on(on, [&](Txn& t) { return queue::publish_loan(t, pin.ticket); });
    });
    if (id != 0) {
      pin.attachment.reset();
      pin.bytes = {};
      return id;
    }
    // The item must be parked, or the block is in another segment (another handle's, or this tab's before a
    // rebuild), so copy it.
    const Id copy = push({pin.bytes.data(), pin.bytes.size()}).value();
    pin = {};
    return copy;
  });
}

}  // namespace tabq
