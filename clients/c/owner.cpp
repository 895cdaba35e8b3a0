/// The calls of a tab's owner: the one client that feeds the tab's items to an agent.
#include "arguments.hpp"
#include "object.hpp"

using namespace tabq;
using namespace tabq::c;

namespace {

Source source_named(const char* name) {
  return parse_enum(name, "the source", Source::owner, {"owner", "osc7501", "osc1337", "osc133", "hook"});
}

Screen screen_named(const char* name) {
  return parse_enum(name, "the screen", Screen::empty, Screen::unknown);
}

Timings timings(const Attributes& given) {
  Timings all;
  tabq_status unused{};
  std::vector<std::string_view> names;
  std::vector<Millis*> fields;
  Record<Timings>::fields(all, unused, [&](const Field& field, Millis& value, std::int64_t) {
    names.emplace_back(field.name);
    fields.push_back(&value);
  });
  for (const auto& [name, value] : given)
    *fields[index_of(name.c_str(), "the timing", names)] = parse_duration(value).value();
  return all;
}

}  // namespace

tabq_result tabq_own(tabq_tab* tab, const tabq_own_options* options) {
  return call(tab, [&](Tab& t) {
    const tabq_own_options given = sized(options, offsetof(tabq_own_options, flags));
    if ((given.flags & ~std::int64_t{TABQ_RUNS_CONDITIONS | TABQ_SHELL}) != 0)
      fail(Code::invalid, "the flags {} are not all known to libtabq {}; upgrade it", given.flags,
           tabq_version());
    OwnOptions chosen{.agent = text_or_empty(given.agent),
                      .defaults = timings(attributes(given.defaults, given.default_count)),
                      .clear_command = text_or_empty(given.clear_command),
                      .compact_command = text_or_empty(given.compact_command),
                      .runs_checks = given.runs_checks,
                      .runs_conditions = (given.flags & TABQ_RUNS_CONDITIONS) != 0,
                      .shell = (given.flags & TABQ_SHELL) != 0};
    if (given.authority != nullptr) chosen.authority = source_named(given.authority);
    if (given.screen != nullptr) chosen.screen = screen_named(given.screen);
    t.own(chosen).value();
  });
}

tabq_result tabq_disown(tabq_tab* tab) { return call(tab, &Tab::disown); }

tabq_result tabq_report(tabq_tab* tab, const char* signal, const char* source, const char* detail) {
  return call(tab, [&](Tab& t) {
    Report report{.detail = text_or_empty(detail)};
    if (source != nullptr) report.source = source_named(source);
    return t.report(parse_enum(signal, "the signal", Signal::working, Signal::idle), report).value();
  });
}

tabq_result tabq_report_screen(tabq_tab* tab, const char* screen, const char* note) {
  return call(tab, [&](Tab& t) { return t.report(screen_named(screen), text_or_empty(note)); });
}

tabq_result tabq_report_keys(tabq_tab* tab, const char* keys) {
  return call(tab, [&](Tab& t) {
    t.report(parse_enum(keys, "the kind of keys", Keys::typed, {"typed", "submitted", "command"})).value();
  });
}

tabq_result tabq_next(tabq_tab* tab, const tabq_next_options* options, tabq_next_result** next) {
  return call(tab, [&](Tab& t) {
    const tabq_next_options given = sized(options);
    NextOptions chosen{.stepwise = given.stepwise};
    if (given.expect != 0) chosen.expect = given.expect;
    Out(next).store(t.next(chosen).value());
  });
}

tabq_result tabq_obstacle(tabq_tab* tab, const char** hold) {
  return call(tab, [&](Tab& t) {
    const std::optional<Hold> found = t.obstacle().value();
    required(hold, "the place for the hold") = found ? name(*found).data() : nullptr;
  });
}

tabq_result tabq_sent(tabq_tab* tab, tabq_id id, const char* as) {
  return call(tab, [&](Tab& t) {
    return t.sent(
        id, parse_enum(as != nullptr ? as : "prompt", "what was sent", Sent::prompt, {"prompt", "command"}));
  });
}

tabq_result tabq_settle(tabq_tab* tab, tabq_id id, const char* outcome, const char* detail) {
  return call(tab, [&](Tab& t) {
    return t.settle(id, parse_enum(outcome, "the outcome", Outcome::ok, Outcome::rejected),
                    text_or_empty(detail));
  });
}

tabq_result tabq_follow_up(tabq_tab* tab, tabq_id id, int64_t at) {
  return call(tab, &Tab::follow_up, id, Time(Millis(at)));
}

tabq_result tabq_list_dependents(tabq_tab* tab, tabq_list** dependents) {
  return get(tab, &Tab::dependents, dependents);
}
