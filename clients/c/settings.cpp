/// The calls on a tab's settings, attributes and repeats.
#include "arguments.hpp"
#include "object.hpp"

using namespace tabq;
using namespace tabq::c;

tabq_result tabq_list_settings(tabq_tab* tab, tabq_list** settings) {
  return get(tab, &Tab::settings, settings);
}

tabq_result tabq_get_setting(tabq_tab* tab, const char* name, tabq_bytes** value) {
  return call(tab, [&](Tab& t) { Out(value).store(t.setting(text(name, "the name")).value()); });
}

tabq_result tabq_set(tabq_tab* tab, const char* name, const char* value) {
  return call(tab, [&](Tab& t) { return t.set(text(name, "the name"), text(value, "the value")); });
}

tabq_result tabq_set_defaults(tabq_tab* tab, const tabq_attribute* defaults, size_t count) {
  return call(tab, [&](Tab& t) { return t.set_defaults(attributes(defaults, count)); });
}

tabq_result tabq_list_attributes(tabq_tab* tab, tabq_list** attributes) {
  return get(tab, &Tab::attributes, attributes);
}

tabq_result tabq_set_attribute(tabq_tab* tab, const char* tag, const void* value, size_t size) {
  return call(tab,
              [&](Tab& t) { return t.set_attribute(text(tag, "the tag"), bytes_unless_null(value, size)); });
}

tabq_result tabq_add_repeat(tabq_tab* tab, const tabq_repeat* repeat) {
  return call(tab, [&](Tab& t) {
    const tabq_repeat given = sized(&required(repeat, "the repeat"));
    const Repeat wanted{
        .period = Millis(given.period_ms), .text = std::string(bytes(given.text)), .compact = given.compact};
    return t.add_repeat(wanted).value();
  });
}

tabq_result tabq_list_repeats(tabq_tab* tab, tabq_list** repeats) { return get(tab, &Tab::repeats, repeats); }

tabq_result tabq_remove_repeat(tabq_tab* tab, int64_t id) {
  return call(tab, [&](Tab& t) {
    if (!std::in_range<std::uint32_t>(id)) fail(Code::not_found, "tab \"{}\" has no repeat {}", t.name(), id);
    t.remove_repeat(static_cast<std::uint32_t>(id)).value();
  });
}
