/// Opening and closing tabs, and the calls on a whole instance: a state directory and its broker.
#include "arguments.hpp"
#include "object.hpp"

using namespace tabq;
using namespace tabq::c;

namespace {

struct TabObject final : Allocation {
  explicit TabObject(Tab tab) : prefixed{this, tabq_tab(std::move(tab))} {}
  Prefixed<tabq_tab> prefixed;
};

OpenOptions open_options(const tabq_options* options) {
  const tabq_options given = sized(options);
  OpenOptions chosen{.create = !given.must_exist,
                     .instance = {text_or_empty(given.state_dir), text_or_empty(given.broker_program)}};
  if (given.spin != nullptr)
    chosen.spin = parse_enum(given.spin, "the spin", Spin::adaptive, {"adaptive", "always", "never"});
  if (given.lock_timeout_ms < 0) fail(Code::invalid, "the lock's timeout is negative");
  if (given.lock_timeout_ms != 0) chosen.lock_timeout = Millis(given.lock_timeout_ms);
  return chosen;
}

Instance instance(const tabq_options* options) { return open_options(options).instance; }

template <class Open>
tabq_result open_with(tabq_tab** tab, Open open) {
  return call([&] {
    tabq_tab*& place = required(tab, "the place for the tab");
    place = &(new TabObject(open().value()))->prefixed.c;
  });
}

}  // namespace

tabq_result tabq_open(const char* name, const tabq_options* options, tabq_tab** tab) {
  return open_with(tab, [&] { return Tab::open(text(name, "the name"), open_options(options)); });
}

tabq_result tabq_open_directory(const char* directory, const tabq_options* options, tabq_tab** tab) {
  return open_with(
      tab, [&] { return Tab::open_directory(text(directory, "the directory"), open_options(options)); });
}

void tabq_close(tabq_tab* tab) {
  if (tab != nullptr) tab->close();
}

const char* tabq_name(const tabq_tab* tab) { return tab != nullptr ? tab->name.c_str() : nullptr; }

tabq_result tabq_sync(tabq_tab* tab, int64_t timeout_ms) {
  return call(tab, &Tab::sync, timeout_ms < 0 ? forever : Millis(timeout_ms));
}

tabq_result tabq_state_dir(const tabq_options* options, tabq_bytes** path) {
  return call([&] { Out(path).store(state_dir(instance(options)).value()); });
}

tabq_result tabq_list_tabs(const tabq_options* options, tabq_list** names) {
  return call([&] { Out(names).store(list_tabs(instance(options)).value()); });
}

tabq_result tabq_drop_tab(const char* name, bool force, const tabq_options* options) {
  return call([&] { return drop_tab(text(name, "the name"), force, instance(options)); });
}

tabq_result tabq_broker_status(const tabq_options* options, tabq_broker** broker) {
  return call([&] { Out(broker).store(broker_status(instance(options)).value()); });
}

tabq_result tabq_start_broker(const tabq_options* options, tabq_broker** broker) {
  return call([&] { Out(broker).store(start_broker(instance(options)).value()); });
}

tabq_result tabq_stop_broker(const tabq_options* options) {
  return call([&] { return stop_broker(instance(options)); });
}
