/// The calls that read, edit, steer and own a tab. Those with a plain result give it as a number.
#include "records.hpp"

namespace addon {
namespace {

template <class Function, class... Arguments>
napi_value on_tab(const Call& c, Function function, const Arguments&... arguments) {
  return c.number(check(function(tab_of(c), arguments...)));
}

tabq_id id(const Call& c) { return c(1, "an id").number(); }

napi_value on_ids(const Call& c, decltype(&tabq_remove) function) {
  const auto given = c(1, "an id").elements();
  std::vector<tabq_id> ids(given.size());
  for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = given[i].number();
  return on_tab(c, function, ids.data(), ids.size());
}

/// The last two arguments are an attribute's value, which is NULL to remove it.
template <class Function, class... Arguments>
napi_value on_value(const Call& c, const Given& given, Function function, const Arguments&... arguments) {
  if (given.type() == napi_null) return on_tab(c, function, arguments..., nullptr, 0);
  const Bytes value = given.bytes();
  return on_tab(c, function, arguments..., value.data(), value.size());
}

napi_value list(const Call& c) {
  const Given page = c(1, "the page");
  Out<tabq_list> items;
  Out<tabq_status> status;
  check(LIB(list_items)(tab_of(c), page["offset"].number_or(0), page["limit"].number_or(INT64_MAX),
                        items.place(), status.place()));
  return c.object({{"status", show(c, *status.get())}, {"items", show_list<tabq_item>(c, items.get())}});
}

napi_value attributes(const Call& c) {
  Out<tabq_list> list;
  check(LIB(list_attributes)(tab_of(c), list.place()));
  std::vector<Field> fields(list.get()->count);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto& attribute = *static_cast<const tabq_attribute*>(list.get()->at[i]);
    fields[i] = {attribute.tag, c.text(attribute.value)};
  }
  return c.record(fields);
}

napi_value edit(const Call& c) {
  const auto revision = c(3, "the options")["ifRevision"].number_or(TABQ_ANY_REVISION);
  const Bytes data = c(2, "an item's data").bytes();
  return on_tab(c, LIB(edit), id(c), data.data(), data.size(), revision);
}

napi_value add_repeat(const Call& c) {
  const Given given = c(1, "the repeat");
  const std::string text = given["text"].text_or_null().value.value_or("");
  const tabq_repeat repeat{.size = sizeof repeat,
                           .period_ms = given["period"].number(),
                           .text = {text.data(), text.size()},
                           .compact = given["compact"].truth()};
  return on_tab(c, LIB(add_repeat), &repeat);
}

napi_value act(const Call& c) {
  const Given given = c(1, "the action");
  const Text verb = given["verb"].text();
  const Text tab = given["tab"].text_or_null();
  const tabq_action action{sizeof action, verb, tab, given["item"].number_or(0),
                           given["revision"].number_or(0)};
  return on_tab(c, LIB(act), &action);
}

napi_value own(const Call& c) {
  const Given given = c(1, "the options");
  const Attributes defaults(c(2, "defaults"));
  const Text agent = given["agent"].text_or_null();
  const Text authority = given["authority"].text_or_null();
  const Text screen = given["screen"].text_or_null();
  const Text clear = given["clearCommand"].text_or_null();
  const Text compact = given["compactCommand"].text_or_null();
  const int flags = (given["runsConditions"].truth() ? TABQ_RUNS_CONDITIONS : 0) |
                    (given["shell"].truth() ? TABQ_SHELL : 0);
  const tabq_own_options options{sizeof options,
                                 agent,
                                 defaults.data(),
                                 defaults.size(),
                                 authority,
                                 screen,
                                 clear,
                                 compact,
                                 given["runsChecks"].truth(),
                                 flags};
  return on_tab(c, LIB(own), &options);
}

napi_value next(const Call& c) {
  const Given given = c(1, "the options");
  const tabq_next_options options{sizeof options, given["expect"].number_or(0), given["stepwise"].truth()};
  return fetch<tabq_next_result>(c, LIB(next), tab_of(c), &options);
}

napi_value report(const Call& c) {
  const Given given = c(2, "the options");
  return on_tab(c, LIB(report), c(1, "a signal").text(), given["source"].text_or_null(),
                given["detail"].text_or_null());
}

napi_value obstacle(const Call& c) {
  const char* hold = nullptr;
  check(LIB(obstacle)(tab_of(c), &hold));
  return c.text(hold);
}

napi_value set_defaults(const Call& c) {
  const Attributes defaults(c(1, "the defaults"));
  return on_tab(c, LIB(set_defaults), defaults.data(), defaults.size());
}

using C = const Call&;

// clang-format off
const Function functions[] = {
    {"ack", [](C c) { return on_tab(c, LIB(ack), id(c)); }},
    {"release", [](C c) { return on_tab(c, LIB(release), id(c)); }},

    {"status", [](C c) { return fetch<tabq_status>(c, LIB(get_status), tab_of(c)); }},
    {"list", list},
    {"item", [](C c) { return fetch<tabq_item>(c, LIB(get_item), tab_of(c), id(c)); }},
    {"history", [](C c) { return fetch_list<tabq_turn>(c, LIB(list_history), tab_of(c)); }},

    {"edit", edit},
    {"annotate", [](C c) { return on_value(c, c(3, "a value"), LIB(annotate), id(c), c(2, "a tag").text()); }},
    {"move", [](C c) { return on_tab(c, LIB(move), id(c), c(2, "a position").number()); }},
    {"remove", [](C c) { return on_ids(c, LIB(remove)); }},
    {"merge", [](C c) { return on_ids(c, LIB(merge)); }},
    {"clear", [](C c) { return on_tab(c, LIB(clear)); }},
    {"undo", [](C c) { return on_tab(c, LIB(undo)); }},
    {"reschedule", [](C c) { return on_tab(c, LIB(reschedule), id(c), c(2, "a time").time()); }},
    {"park", [](C c) { return on_tab(c, LIB(park), id(c)); }},
    {"unpark", [](C c) { return on_tab(c, LIB(unpark), id(c)); }},

    {"now", [](C c) { return on_tab(c, LIB(now), id(c)); }},
    {"pause", [](C c) { return on_tab(c, LIB(pause), c(1, "a notice").text_or_null()); }},
    {"resume", [](C c) { return on_tab(c, LIB(resume)); }},
    {"act", act},
    {"pushCanned", [](C c) { return on_tab(c, LIB(push_canned), c(1, "a number").number()); }},
    {"editing", [](C c) { return on_tab(c, LIB(editing), c(1, "on").truth()); }},

    {"settings", [](C c) { return fetch_list<tabq_setting>(c, LIB(list_settings), tab_of(c)); }},
    {"setting", [](C c) { return fetch<tabq_bytes>(c, LIB(get_setting), tab_of(c), c(1, "a name").text()); }},
    {"set", [](C c) { return on_tab(c, LIB(set), c(1, "a name").text(), c(2, "a value").text()); }},
    {"setDefaults", set_defaults},
    {"attributes", attributes},
    {"setAttribute", [](C c) { return on_value(c, c(2, "a value"), LIB(set_attribute), c(1, "a tag").text()); }},
    {"addRepeat", add_repeat},
    {"repeats", [](C c) { return fetch_list<tabq_repeat>(c, LIB(list_repeats), tab_of(c)); }},
    {"removeRepeat", [](C c) { return on_tab(c, LIB(remove_repeat), id(c)); }},

    {"own", own},
    {"disown", [](C c) { return on_tab(c, LIB(disown)); }},
    {"report", report},
    {"reportScreen", [](C c) {
       return on_tab(c, LIB(report_screen), c(1, "a screen").text(), c(2, "a note").text_or_null()); }},
    {"reportKeys", [](C c) { return on_tab(c, LIB(report_keys), c(1, "keys").text()); }},
    {"next", next},
    {"obstacle", obstacle},
    {"sent", [](C c) { return on_tab(c, LIB(sent), id(c), c(2, "as").text_or_null()); }},
    {"settle", [](C c) {
       return on_tab(c, LIB(settle), id(c), c(2, "an outcome").text(), c(3, "a detail").text_or_null()); }},
    {"followUp", [](C c) { return on_tab(c, LIB(follow_up), id(c), c(2, "a time").time()); }},
    {"dependents", [](C c) { return fetch_list<tabq_dependent>(c, LIB(list_dependents), tab_of(c)); }},
};
// clang-format on

}  // namespace

std::span<const Function> tab_functions() { return functions; }

}  // namespace addon
