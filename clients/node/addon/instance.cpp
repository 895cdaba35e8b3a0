/// The calls that need no open tab.
#include "records.hpp"

namespace addon {
namespace {

using C = const Call&;

napi_value load(C c) {
  keep_classes(c(0, "the classes"));
  load_library(c(1, "TABQ_LIBRARY").text_or_null());
  return nullptr;
}

napi_value open(C c, decltype(&tabq_open) function, const char* what) {
  tabq_tab* tab = nullptr;
  check(function(c(0, what).text(), Options(c(1, "the options")), &tab));
  return c.external(Handle(tab, free_object));
}

napi_value close(C c) {
  handle_of(c).reset();
  return nullptr;
}

napi_value drop_tab(C c) {
  const Given options = c(1, "the options");
  check(LIB(drop_tab)(c(0, "a name").text(), options["force"].truth(), Options(options)));
  return nullptr;
}

napi_value clean_prompt(C c) {
  const Bytes text = c(0, "a prompt").bytes();
  return fetch<tabq_bytes>(c, LIB(clean_prompt), text.data(), text.size());
}

napi_value check_name(C c) {
  check(LIB(check_name)(c(0, "a name").text()));
  return nullptr;
}

napi_value printable(C c) {
  const bool keep_lines = c(1, "the options")["keepLines"].truth();
  const Bytes bytes = c(0, "the bytes").bytes();
  return fetch<tabq_bytes>(c, LIB(printable), bytes.data(), bytes.size(), keep_lines);
}

std::int64_t parse(C c, decltype(&tabq_parse_time) function) {
  std::int64_t value = 0;
  check(function(c(0, "the text").text(), &value));
  return value;
}

Options instance(C c) { return Options(c(0, "the options")); }

const Function functions[] = {
    {"load", load},
    {"open", [](C c) { return open(c, LIB(open), "a name"); }},
    {"openDirectory", [](C c) { return open(c, LIB(open_directory), "a directory"); }},
    {"name", [](C c) { return c.text(LIB(name)(tab_of(c))); }},
    {"close", close},
    {"stateDir", [](C c) { return fetch<tabq_bytes>(c, LIB(state_dir), instance(c)); }},
    {"listTabs", [](C c) { return fetch_list<char>(c, LIB(list_tabs), instance(c)); }},
    {"dropTab", drop_tab},
    {"brokerStatus", [](C c) { return fetch<tabq_broker>(c, LIB(broker_status), instance(c)); }},
    {"startBroker", [](C c) { return fetch<tabq_broker>(c, LIB(start_broker), instance(c)); }},
    {"cleanPrompt", clean_prompt},
    {"checkName", check_name},
    {"checkSetting",
     [](C c) {
       return fetch<tabq_bytes>(c, LIB(check_setting), c(0, "a name").text(), c(1, "a value").text());
     }},
    {"printable", printable},
    {"parseDuration", [](C c) { return c.number(parse(c, LIB(parse_duration))); }},
    {"formatDuration",
     [](C c) { return fetch<tabq_bytes>(c, LIB(format_duration), c(0, "a duration").number()); }},
    {"parseTime", [](C c) { return c.number(parse(c, LIB(parse_time))); }},
};

}  // namespace

std::span<const Function> instance_functions() { return functions; }

}  // namespace addon
