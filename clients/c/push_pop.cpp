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
    const tabq_new_item given = sized(&required(at, "the array of items"));
    NewItem& item = items.emplace_back(NewItem{bytes(given.data)});
    item.options = {given.front, given.park, text_or_empty(given.key), time_unless_zero(given.due_at),
                    attributes(given.attributes, given.attribute_count)};
    at = reinterpret_cast<const tabq_new_item*>(reinterpret_cast<const char*>(at) + given.size);
  }
  return items;
}

/// Copies the new items' ids to `ids` unless that is NULL, and returns the first, or 0 with none.
Id store_ids(const std::vector<Id>& added, tabq_id* ids) {
  if (ids != nullptr) std::copy(added.begin(), added.end(), ids);
  return added.empty() ? 0 : added.front();
}

template <Result<bool> (Tab::*take)(Item&, Millis)>
tabq_result take_item(tabq_tab* tab, int64_t timeout_ms, tabq_item** item) {
  return wait(tab, timeout_ms, [&](Tab& t, Millis slice) {
    if (required(item, "the place for the item") != nullptr) {
      Object<Item>& reused = Object<Item>::of(*item);
      auto found = (t.*take)(reused.value, slice);
      reused.refresh();
      return found.value();
    }
    Item taken;
    if (!(t.*take)(taken, slice).value()) return false;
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

tabq_result tabq_push(tabq_tab* tab, const void* data, size_t size) {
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
  return take_item<&Tab::claim>(tab, timeout_ms, item);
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

tabq_result tabq_ack(tabq_tab* tab, tabq_id id) { return call(tab, &Tab::ack, id); }

tabq_result tabq_release(tabq_tab* tab, tabq_id id) { return call(tab, &Tab::release, id); }
