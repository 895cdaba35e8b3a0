/// The calls of a tab's owner.
#include <array>

#include "arguments.hpp"
#include "object.hpp"

using namespace tabq;
using namespace tabq::c;

namespace {

Source source_named(const char* name) {
  return word(name, "the source", Source::owner, {"owner", "osc7501", "osc1337", "osc133", "hook"});
}

Screen screen_named(const char* name) { return word(name, "the screen", Screen::empty, Screen::unknown); }

Timings timings(const Attributes& given) {
  Timings all;
  constexpr std::array<std::string_view, 6> names{"countdown",       "spacing", "boot_grace",
                                                  "confirm_timeout", "settle",  "guard_expiry"};
  const std::array fields{&all.countdown,       &all.spacing, &all.boot_grace,
                          &all.confirm_timeout, &all.settle,  &all.guard_expiry};
  for (const auto& [name, value] : given)
    *fields[pick(name.c_str(), "the timing", names)] = parse_duration(value).value();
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

tabq_result tabq_disown(tabq_tab* tab) {
  return call(tab, [&](Tab& t) { t.disown().value(); });
}

tabq_result tabq_report(tabq_tab* tab, const char* signal, const char* source, const char* detail) {
  return call(tab, [&](Tab& t) {
    Report report{.detail = text_or_empty(detail)};
    if (source != nullptr) report.source = source_named(source);
    return t.report(word(signal, "the signal", Signal::working, Signal::idle), report).value();
  });
}

tabq_result tabq_report_screen(tabq_tab* tab, const char* screen, const char* note) {
  return call(tab, [&](Tab& t) { t.report(screen_named(screen), text_or_empty(note)).value(); });
}

tabq_result tabq_report_keys(tabq_tab* tab, const char* keys) {
  return call(tab, [&](Tab& t) {
    t.report(word(keys, "the kind of keys", Keys::typed, {"typed", "submitted", "command"})).value();
  });
}

tabq_result tabq_next(tabq_tab* tab, const tabq_next_options* options, tabq_next_result** next) {
  return call(tab, [&](Tab& t) {
    const tabq_next_options given = sized(options);
    NextOptions chosen{.stepwise = given.stepwise};
    if (given.expect != 0) chosen.expect = given.expect;
    Out(next).store(Delivery{t.next(chosen).value()});
  });
}

tabq_result tabq_obstacle(tabq_tab* tab, const char** hold) {
  return call(tab,
              [&](Tab& t) { required(hold, "the place for the hold") = name_or_null(t.obstacle().value()); });
}

tabq_result tabq_sent(tabq_tab* tab, tabq_id id, const char* as) {
  return call(tab, [&](Tab& t) {
    t.sent(id, as == nullptr ? Sent::prompt : word(as, "what was sent", Sent::prompt, {"prompt", "command"}))
        .value();
  });
}

tabq_result tabq_settle(tabq_tab* tab, tabq_id id, const char* outcome, const char* detail) {
  return call(tab, [&](Tab& t) {
    t.settle(id, word(outcome, "the outcome", Outcome::ok, Outcome::check_failed), text_or_empty(detail))
        .value();
  });
}

tabq_result tabq_follow_up(tabq_tab* tab, tabq_id id, int64_t at) {
  return call(tab, [&](Tab& t) { return t.follow_up(id, Time(Millis(at))).value(); });
}

tabq_result tabq_list_dependents(tabq_tab* tab, tabq_list** dependents) {
  return call(tab, [&](Tab& t) { Out(dependents).store(t.dependents().value()); });
}
