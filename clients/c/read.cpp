/// The calls that only read a tab, or wait for it to change.
#include "object.hpp"

using namespace tabq;
using namespace tabq::c;

tabq_result tabq_get_status(tabq_tab* tab, tabq_status** status) { return get(tab, &Tab::status, status); }

tabq_result tabq_get_item(tabq_tab* tab, tabq_id id, tabq_item** item) {
  return call(tab, [&](Tab& t) { Out(item).store(t.item(id).value()); });
}

tabq_result tabq_list_items(tabq_tab* tab, size_t offset, size_t limit, tabq_list** items,
                            tabq_status** status) {
  return call(tab, [&](Tab& t) {
    Listing listing = t.items({offset, limit}).value();
    Out(items).store(std::move(listing.items));
    if (status != nullptr) Out(status).store(std::move(listing.status));
  });
}

tabq_result tabq_list_history(tabq_tab* tab, tabq_list** turns) { return get(tab, &Tab::history, turns); }

tabq_result tabq_wait_change(tabq_tab* tab, int64_t seen, int64_t timeout_ms) {
  return wait(tab, timeout_ms,
              [&](Tab& t, Millis slice) { return t.wait_change(static_cast<std::uint32_t>(seen), slice); });
}

tabq_result tabq_open_watch(tabq_tab* tab, tabq_watch** watch) { return get(tab, &Tab::watch, watch); }

tabq_result tabq_clear_watch(tabq_watch* watch) {
  return call([&] { Object<Watch>::of(&required(watch, "the watch")).value.clear(); });
}
