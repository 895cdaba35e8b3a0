/// The calls that add items to a queue and take them from it.
#include <algorithm>

#include "arguments.hpp"
#include "object.hpp"

using namespace tabq;
using namespace tabq::c;

namespace {

constexpr std::size_t max_batch = 1024;

std::vector<NewItem> new_items(const tabq_new_item* first, std::size_t count) {
  std::vector<NewItem> items;
  // The caller's struct may be larger than this release's, so its own size is the stride.
  for (const tabq_new_item* at = first; items.size() < count;) {
    const tabq_new_item given = sized(&required(at, "the array of items"), offsetof(tabq_new_item, priority));
    NewItem& item = items.emplace_back(NewItem{bytes(given.data)});
    item.options = {given.front,
                    given.park,
                    text_or_empty(given.key),
                    time_unless_zero(given.due_at),
                    attributes(given.attributes, given.attribute_count),
                    priority(given.priority)};
    at = reinterpret_cast<const tabq_new_item*>(reinterpret_cast<const char*>(at) + given.size);
  }
  return items;
}

/// Copies the new items' ids to `ids` unless that is NULL, and returns the first, or 0 with none.
Id store_ids(const std::vector<Id>& added, tabq_id* ids) {
  if (ids != nullptr) std::copy(added.begin(), added.end(), ids);
  return added.empty() ? 0 : added.front();
}

Millis lease_of(int64_t lease_ms) { return lease_ms == TABQ_FOREVER ? forever : Millis(lease_ms); }

/// Calls `take` with the item, a slice of the timeout, and `rest`.
template <auto take, class... Rest>
[[gnu::flatten]] tabq_result take_item(tabq_tab* tab, int64_t timeout_ms, tabq_item** item, Rest... rest) {
  return wait(tab, timeout_ms, [&](Tab& t, Millis slice) {
    if (required(item, "the place for the item") != nullptr) {
      Object<Item>& reused = Object<Item>::of(*item);
      auto found = (t.*take)(reused.value, slice, rest...);
      reused.refresh();
      return found.value();
    }
    Item taken;
    if (!(t.*take)(taken, slice, rest...).value()) return false;
    Out(item).store(std::move(taken));
    return true;
  });
}

template <Result<std::optional<View>> (Tab::*take)(Millis)>
tabq_result take_view(tabq_tab* tab, int64_t timeout_ms, tabq_view** view) {
  return wait(tab, timeout_ms, [&](Tab& t, Millis slice) {
    const Out out(view);
    std::optional<View> taken = (t.*take)(slice).value();
    if (taken) out.store(std::move(*taken));
    return taken.has_value();
  });
}

}  // namespace

[[gnu::flatten]] tabq_result tabq_push(tabq_tab* tab, const void* data, size_t size) {
  return call(tab, [&](Tab& t) { return t.push(bytes(data, size)); });
}

tabq_result tabq_push_batch(tabq_tab* tab, const tabq_bytes* batch, size_t count) {
  return call(tab, [&](Tab& t) {
    std::vector<std::string_view> all;
    all.reserve(count);
    for (const tabq_bytes each : array(batch, count, "the batch")) all.push_back(bytes(each));
    return t.push_batch(all).value();
  });
}

tabq_result tabq_push_all(tabq_tab* tab, const tabq_new_item* items, size_t count, tabq_id* ids) {
  return call(tab, [&](Tab& t) { return store_ids(t.push_all(new_items(items, count)).value(), ids); });
}

tabq_result tabq_offer(tabq_tab* tab, const tabq_new_item* items, size_t count, int64_t timeout_ms,
                       tabq_id* ids) {
  return wait(tab, count == 0 ? 0 : timeout_ms, [&](Tab& t, Millis slice) {
    return store_ids(t.offer(new_items(items, count), slice).value(), ids);
  });
}

tabq_result tabq_replace(tabq_tab* tab, const tabq_new_item* items, size_t count, int64_t if_revision,
                         tabq_id* ids) {
  return call(tab, [&](Tab& t) {
    return store_ids(t.replace(new_items(items, count), revision(if_revision)).value(), ids);
  });
}

tabq_result tabq_borrow(tabq_tab* tab, size_t size, tabq_loan** loan) {
  return call(tab, [&](Tab& t) { Out(loan).store(t.borrow(size).value()); });
}

tabq_result tabq_publish(tabq_tab* tab, tabq_loan* loan) {
  return call(tab, [&](Tab& t) {
    Object<Loan>& object = Object<Loan>::of(&required(loan, "the loan"));
    const Id id = t.publish(object.value).value();
    object.refresh();
    return id;
  });
}

tabq_result tabq_pop(tabq_tab* tab, int64_t timeout_ms, tabq_item** item) {
  return take_item<&Tab::pop>(tab, timeout_ms, item);
}

tabq_result tabq_claim(tabq_tab* tab, int64_t timeout_ms, tabq_item** item) {
  return take_item<&Tab::claim>(tab, timeout_ms, item, Millis(0));
}

tabq_result tabq_claim_leased(tabq_tab* tab, int64_t timeout_ms, int64_t lease_ms, tabq_item** item) {
  return take_item<&Tab::claim>(tab, timeout_ms, item, lease_of(lease_ms));
}

tabq_result tabq_pop_batch(tabq_tab* tab, size_t most, int64_t timeout_ms, tabq_list** items) {
  return wait(tab, most == 0 ? 0 : timeout_ms, [&](Tab& t, Millis slice) {
    const Out out(items);
    std::vector<Item> taken(std::min(most, max_batch));
    const std::size_t count = t.pop_batch(taken, slice).value();
    taken.resize(count);
    if (count != 0) out.store(std::move(taken));
    return count;
  });
}

tabq_result tabq_pop_view(tabq_tab* tab, int64_t timeout_ms, tabq_view** view) {
  return take_view<&Tab::pop_view>(tab, timeout_ms, view);
}

tabq_result tabq_peek(tabq_tab* tab, int64_t timeout_ms, tabq_view** view) {
  return take_view<&Tab::peek>(tab, timeout_ms, view);
}

tabq_result tabq_unpin(tabq_view* view) {
  return call([&] {
    Object<View>& object = Object<View>::of(&required(view, "the view"));
    object.value.release().value();
    object.refresh();
  });
}

[[gnu::flatten]] tabq_result tabq_ack(tabq_tab* tab, tabq_id id) {
  return call(tab, &Tab::ack, id, std::nullopt);
}

tabq_result tabq_ack_result(tabq_tab* tab, tabq_id id, const void* result, size_t size) {
  return call(tab, [&](Tab& t) { return t.ack(id, bytes(result, size)); });
}

tabq_result tabq_fail(tabq_tab* tab, tabq_id id, const void* detail, size_t size) {
  return call(tab, [&](Tab& t) { return t.fail(id, bytes(detail, size)); });
}

tabq_result tabq_extend(tabq_tab* tab, tabq_id id, int64_t lease_ms) {
  return call(tab, &Tab::extend, id, lease_of(lease_ms));
}

tabq_result tabq_release(tabq_tab* tab, tabq_id id) { return call(tab, &Tab::release, id, Millis(0)); }

tabq_result tabq_release_delayed(tabq_tab* tab, tabq_id id, int64_t delay_ms) {
  return call(tab, &Tab::release, id, Millis(delay_ms));
}

tabq_result tabq_get_result(tabq_tab* tab, tabq_id id, int64_t timeout_ms, tabq_item_result** result) {
  return wait(tab, timeout_ms, [&](Tab& t, Millis slice) {
    const Out out(result);
    std::optional<ItemResult> found = t.result(id, slice).value();
    if (found) out.store(std::move(*found));
    return found.has_value();
  });
}

tabq_result tabq_filter_ended(tabq_tab* tab, const tabq_id* ids, size_t count, tabq_id* ended) {
  return call(tab, [&](Tab& t) {
    if (count != 0) required(ended, "the place for the ids");
    const std::vector<Id> found = t.ended(id_list(ids, count)).value();
    store_ids(found, ended);
    return found.size();
  });
}
