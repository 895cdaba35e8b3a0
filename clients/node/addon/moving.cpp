/// The calls that put items in and take them out.
#include "records.hpp"

namespace addon {
namespace {

struct NewItem {
  Text key;
  Attributes attributes;
  Bytes data;
};

/// Takes an array of data and an array of options, whose getters run before any data is borrowed.
template <class Add>
napi_value add_all(const Call& c, Add add) {
  const auto all_data = c(1, "an item's data").elements();
  std::vector<NewItem> kept;
  std::vector<tabq_new_item> items;
  for (const Given& options : c(2, "an item's options").elements()) {
    kept.push_back({options["key"].text_or_null(), Attributes(options["attributes"])});
    items.push_back({.size = sizeof(tabq_new_item),
                     .due_at = options["dueAt"].time(),
                     .front = options["front"].truth(),
                     .park = options["park"].truth()});
  }
  for (std::size_t i = 0; i < items.size(); ++i) {
    kept[i].data = all_data.at(i).bytes();
    items[i].data = {kept[i].data.data(), kept[i].data.size()};
    items[i].key = kept[i].key;
    items[i].attributes = kept[i].attributes.data();
    items[i].attribute_count = kept[i].attributes.size();
  }
  std::vector<tabq_id> ids(items.size());
  check(add(items, ids.data()));
  std::vector<napi_value> shown(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) shown[i] = c.number(ids[i]);
  return c.array(shown);
}

/// Gives [id, ArrayBuffer, address]. The ArrayBuffer's memory owns the view, whose address is good for as
/// long as the ArrayBuffer is not detached.
napi_value lend(const Call& c, decltype(&tabq_peek) take) {
  Out<tabq_view> out;
  if (check(take(tab_of(c), 0, out.place())) == 0) return c.null();
  const tabq_view view = *out.get();
  std::array<napi_value, 3> lent{c.number(view.id), nullptr, c.null()};
  if (view.data.size == 0) {
    ok(napi_create_arraybuffer(c.env, 0, nullptr, &lent[1]));
  } else {
    ok(napi_create_bigint_uint64(c.env, reinterpret_cast<std::uintptr_t>(out.get()), &lent[2]));
    const auto finalize = [](napi_env, void*, void* owned) { free_object(owned); };
    ok(napi_create_external_arraybuffer(c.env, const_cast<char*>(view.data.data), view.data.size, finalize,
                                        out.get(), &lent[1]));
    out.release();
  }
  return c.array(lent);
}

napi_value unpin(const Call& c) {
  bool detached = false;
  ok(napi_is_detached_arraybuffer(c.env, c.arguments[0], &detached));
  if (detached) throw Problem{"invalid", "the view is released already"};
  std::uint64_t address = 0;
  bool exact = false;
  if (!c(1, "the view").absent()) {
    ok(napi_get_value_bigint_uint64(c.env, c.arguments[1], &address, &exact));
    check(LIB(unpin)(reinterpret_cast<tabq_view*>(address)));
  }
  ok(napi_detach_arraybuffer(c.env, c.arguments[0]));
  return nullptr;
}

const Function functions[] = {
    {"push",
     [](const Call& c) {
       const Bytes data = c(1, "an item's data").bytes();
       return c.number(check(LIB(push)(tab_of(c), data.data(), data.size())));
     }},
    {"pushAll",
     [](const Call& c) {
       return add_all(c, [&](const auto& items, tabq_id* ids) {
         return LIB(push_all)(tab_of(c), items.data(), items.size(), ids);
       });
     }},
    {"replace",
     [](const Call& c) {
       const auto revision = c(3, "the options")["ifRevision"].number_or(TABQ_ANY_REVISION);
       return add_all(c, [&](const auto& items, tabq_id* ids) {
         return LIB(replace)(tab_of(c), items.data(), items.size(), revision, ids);
       });
     }},
    {"pop", [](const Call& c) { return fetch<tabq_item>(c, LIB(pop), tab_of(c), 0); }},
    {"claim", [](const Call& c) { return fetch<tabq_item>(c, LIB(claim), tab_of(c), 0); }},
    {"popBatch",
     [](const Call& c) {
       return fetch_list<tabq_item>(c, LIB(pop_batch), tab_of(c), c(1, "limit").number(), 0);
     }},
    {"peek", [](const Call& c) { return lend(c, LIB(peek)); }},
    {"popView", [](const Call& c) { return lend(c, LIB(pop_view)); }},
    {"unpin", unpin},
};

}  // namespace

std::span<const Function> moving_functions() { return functions; }

}  // namespace addon
