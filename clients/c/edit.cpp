/// The calls that edit items, and that pause, resume or otherwise control a tab.
#include <algorithm>
#include <climits>

#include "arguments.hpp"

using namespace tabq;
using namespace tabq::c;

namespace {

std::span<const Id> id_list(const tabq_id* ids, std::size_t count) {
  return array(reinterpret_cast<const Id*>(ids), count, "the array of ids");
}

}  // namespace

tabq_result tabq_edit(tabq_tab* tab, tabq_id id, const void* data, size_t size, int64_t if_revision) {
  return call(tab, [&](Tab& t) { return t.edit(id, bytes(data, size), revision(if_revision)); });
}

tabq_result tabq_annotate(tabq_tab* tab, tabq_id id, const char* tag, const void* value, size_t size) {
  return call(tab,
              [&](Tab& t) { return t.annotate(id, text(tag, "the tag"), bytes_unless_null(value, size)); });
}

tabq_result tabq_move(tabq_tab* tab, tabq_id id, size_t position) {
  return call(tab, &Tab::move, id, position);
}

tabq_result tabq_remove(tabq_tab* tab, const tabq_id* ids, size_t count) {
  return call(tab, [&](Tab& t) { return t.remove(id_list(ids, count)); });
}

tabq_result tabq_merge(tabq_tab* tab, const tabq_id* ids, size_t count) {
  return call(tab, [&](Tab& t) { return t.merge(id_list(ids, count)); });
}

tabq_result tabq_clear(tabq_tab* tab) { return call(tab, &Tab::clear); }

tabq_result tabq_undo(tabq_tab* tab) { return call(tab, &Tab::undo); }

tabq_result tabq_reschedule(tabq_tab* tab, tabq_id id, int64_t due_at) {
  return call(tab, &Tab::reschedule, id, time_unless_zero(due_at));
}

tabq_result tabq_act(tabq_tab* tab, const tabq_action* action) {
  return call(tab, [&](Tab& t) {
    const tabq_action given = sized(&required(action, "the action"));
    const Action chosen{parse_enum(given.verb, "the verb", Verb::retry, Verb::attach),
                        text_or_empty(given.tab), static_cast<Id>(given.item),
                        revision(given.revision).value_or(0)};
    return t.act(chosen).value();
  });
}

tabq_result tabq_push_canned(tabq_tab* tab, int64_t number) {
  const auto narrow = static_cast<int>(std::clamp<std::int64_t>(number, INT_MIN, INT_MAX));
  return call(tab, &Tab::push_canned, narrow);
}

tabq_result tabq_park(tabq_tab* tab, tabq_id id) { return call(tab, &Tab::park, id); }

tabq_result tabq_unpark(tabq_tab* tab, tabq_id id) { return call(tab, &Tab::unpark, id); }

tabq_result tabq_now(tabq_tab* tab, tabq_id id) { return call(tab, &Tab::now, id); }

tabq_result tabq_pause(tabq_tab* tab, const char* notice) {
  return call(tab, &Tab::pause, text_or_empty(notice));
}

tabq_result tabq_resume(tabq_tab* tab) { return call(tab, &Tab::resume); }

tabq_result tabq_retry(tabq_tab* tab) { return call(tab, &Tab::retry); }

tabq_result tabq_skip(tabq_tab* tab) { return call(tab, &Tab::skip); }

tabq_result tabq_editing(tabq_tab* tab, bool on) { return call(tab, &Tab::editing, on); }
