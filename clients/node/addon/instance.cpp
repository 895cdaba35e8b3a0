/// Opening, syncing and closing a tab, and the calls on an instance: a state directory and its broker. Calls
/// that may wait for the broker take a callback last: see run_task().
#include "callback.hpp"
#include "records.hpp"

namespace addon {
namespace {

/// tabq_options from an object. It owns its strings, so a task can have a copy.
class Options {
 public:
  explicit Options(const Argument& given)
      : state_dir_(given["stateDir"].text_or_null()),
        broker_program_(given["brokerProgram"].text_or_null()),
        options_{.size = sizeof options_,
                 .lock_timeout_ms = given["lockTimeout"].number_or(0),
                 .must_exist = !given["create"].absent() && !given["create"].boolean()} {}

  operator const tabq_options*() const {
    options_.state_dir = state_dir_;
    options_.broker_program = broker_program_;
    return &options_;
  }

 private:
  CString state_dir_;
  CString broker_program_;
  mutable tabq_options options_;
};

Options options_at(const Call& c, std::size_t index) { return Options(c.arg(index, "the options")); }

MakeResult as_number(tabq_result result) {
  return [number = check(result)](Napi::Env env) { return to_js(env, number); };
}

void load(const Call& c) {
  set_classes(c.arg(0, "the classes"));
  load_library(c.arg(1, "TABQ_LIBRARY").text_or_null());
}

Napi::Value open_tab(const Call& c, decltype(&tabq_open) open, const char* what) {
  return run_task(c.arg(2, "the callback"), [open, name = c.arg(0, what).text(), options = options_at(c, 1)] {
    // Moved, so that JavaScript has the only reference and its close() takes effect at once.
    return [tab = Handle{fetch(open, name, options)}](Napi::Env env) mutable {
      return external(env, std::move(tab));
    };
  });
}

Napi::Value sync_tab(const Call& c) {
  return run_task(c.arg(1, "the callback"), [tab = tab_of(c)]() mutable {
    // Released before the callback runs, so that a close() after the sync takes effect at once.
    const Handle local = std::move(tab);
    return as_number(LIB(sync)(local, TABQ_FOREVER));
  });
}

Napi::Value list_tabs(const Call& c) {
  return run_task(c.arg(1, "the callback"), [options = options_at(c, 0)] {
    return [names = std::shared_ptr(fetch(LIB(list_tabs), options))](Napi::Env env) {
      return map_to_js(env, elements_of(*names),
                       [&](const void* name) { return to_js(env, static_cast<const char*>(name)); });
    };
  });
}

Napi::Value drop_tab(const Call& c) {
  const bool force = c.arg(1, "the options")["force"].boolean();
  return run_task(c.arg(2, "the callback"),
                  [force, name = c.arg(0, "a name").text(), options = options_at(c, 1)] {
                    return as_number(LIB(drop_tab)(name, force, options));
                  });
}

Napi::Value get_broker(const Call& c, decltype(&tabq_broker_status) get) {
  return run_task(c.arg(1, "the callback"), [get, options = options_at(c, 0)] {
    return [broker = std::shared_ptr(fetch(get, options))](Napi::Env env) {
      return record_to_js(env, "BrokerInfo", broker.get());
    };
  });
}

Napi::Value stop_broker(const Call& c) {
  return run_task(c.arg(1, "the callback"),
                  [options = options_at(c, 0)] { return as_number(LIB(stop_broker)(options)); });
}

Napi::Value clean_prompt(const Call& c) {
  const Bytes text = c.arg(0, "a prompt").bytes();
  return get_text(c, LIB(clean_prompt), text.data(), text.size());
}

Napi::Value printable(const Call& c) {
  const bool keep_lines = c.arg(1, "the options")["keepLines"].boolean();
  const Bytes bytes = c.arg(0, "the bytes").bytes();
  return get_text(c, LIB(printable), bytes.data(), bytes.size(), keep_lines);
}

std::int64_t parse_ms(const Call& c, decltype(&tabq_parse_time) parse) {
  std::int64_t ms = 0;
  check(parse(c.arg(0, "the text").text(), &ms));
  return ms;
}

Napi::Value list_fields(const Call& c) {
  return map_to_js(c.env, elements_of(*fetch(LIB(list_fields), c.arg(0, "a record").text())),
                   [&](const void* field) { return to_js(c.env, *static_cast<const tabq_field*>(field)); });
}

}  // namespace

const std::vector<Export> instance_exports = {
    {"load", load},
    {"open", [](C c) { return open_tab(c, LIB(open), "a name"); }},
    {"openDirectory", [](C c) { return open_tab(c, LIB(open_directory), "a directory"); }},
    {"name", [](C c) { return LIB(name)(tab_of(c)); }},
    {"close", [](C c) { unwrap<Handle>(c).reset(); }},
    {"sync", sync_tab},
    {"stateDir", [](C c) { return get_text(c, LIB(state_dir), options_at(c, 0)); }},
    {"listTabs", list_tabs},
    {"dropTab", drop_tab},
    {"brokerStatus", [](C c) { return get_broker(c, LIB(broker_status)); }},
    {"startBroker", [](C c) { return get_broker(c, LIB(start_broker)); }},
    {"stopBroker", stop_broker},
    {"cleanPrompt", clean_prompt},
    {"checkName", [](C c) { check(LIB(check_name)(c.arg(0, "a name").text())); }},
    {"checkSetting",
     [](C c) {
       return get_text(c, LIB(check_setting), c.arg(0, "a name").text(), c.arg(1, "a value").text());
     }},
    {"printable", printable},
    {"parseDuration", [](C c) { return parse_ms(c, LIB(parse_duration)); }},
    {"formatDuration",
     [](C c) { return get_text(c, LIB(format_duration), c.arg(0, "a duration").number()); }},
    {"parseTime", [](C c) { return parse_ms(c, LIB(parse_time)); }},
    {"listFields", list_fields},
};

}  // namespace addon
