#include "records.hpp"

namespace addon {
namespace {

/// Null for none, which the classes turn into an empty object more cheaply.
napi_value show_attributes(const Js& js, const tabq_attribute* first, std::size_t count) {
  if (count == 0) return js.null();
  std::vector<Field> fields(count);
  for (std::size_t i = 0; i < count; ++i) fields[i] = {first[i].tag, js.text(first[i].value)};
  return js.record(fields);
}

napi_value show_actions(const Js& js, const tabq_status& status) {
  std::vector<napi_value> actions(status.action_count);
  for (std::size_t i = 0; i < actions.size(); ++i) {
    const tabq_action& action = *status.actions[i];
    actions[i] = js.object({{"verb", js.text(action.verb)},
                            {"tab", js.text(action.tab)},
                            {"item", js.number_unless(action.item, 0)},
                            {"revision", js.number_unless(action.revision, 0)}});
  }
  return js.array(actions);
}

}  // namespace

napi_value show(const Js& js, const char& name) { return js.text(&name); }

napi_value show(const Js& js, const tabq_bytes& text) { return js.text(text); }

napi_value show(const Js& js, const tabq_item& item) {
  return js.make(Class::item, {js.number(item.id), js.payload(item.data), js.text(item.state),
                               js.text(item.outcome), js.number(item.revision), js.number(item.attempts),
                               js.truth(item.urgent), js.number(item.added_at), js.date(item.due_at),
                               show_attributes(js, item.attributes, item.attribute_count)});
}

napi_value show(const Js& js, const tabq_turn& turn) {
  return js.make(Class::turn, {js.number(turn.id), js.payload(turn.data), js.text(turn.outcome),
                               js.number(turn.started_at), js.number(turn.ended_at), js.text(turn.detail),
                               show_attributes(js, turn.attributes, turn.attribute_count)});
}

napi_value show(const Js& js, const tabq_status& status) {
  return js.object({
      {"tab", js.text(status.tab)},
      {"revision", js.number(status.revision)},
      {"changes", js.number(status.changes)},
      {"paused", js.truth(status.paused)},
      {"hold", js.text(status.hold)},
      {"holdSince", js.date(status.hold_since)},
      {"holdAge", js.number(status.hold_age_ms)},
      {"reason", js.text(status.reason)},
      {"fix", js.text(status.fix)},
      {"deadline", js.date(status.deadline)},
      {"recheck", js.number_unless(status.recheck_ms, -1)},
      {"needsPerson", js.truth(status.needs_person)},
      {"notice", js.text(status.notice)},
      {"items", js.number(status.items)},
      {"parked", js.number(status.parked)},
      {"bytes", js.number(status.bytes)},
      {"current", js.number_unless(status.current, 0)},
      {"outcome", js.text(status.outcome)},
      {"detail", js.text(status.detail)},
      {"started", js.truth(status.started)},
      {"checking", js.truth(status.checking)},
      {"followUpAt", js.date(status.follow_up_at)},
      {"ownerPid", js.number_unless(status.owner_pid, 0)},
      {"agent", js.text(status.agent)},
      {"signal", js.text(status.signal)},
      {"screen", js.text(status.screen)},
      {"timings", js.object({{"countdown", js.number(status.countdown_ms)},
                             {"spacing", js.number(status.spacing_ms)},
                             {"bootGrace", js.number(status.boot_grace_ms)},
                             {"confirmTimeout", js.number(status.confirm_timeout_ms)},
                             {"settle", js.number(status.settle_ms)},
                             {"guardExpiry", js.number(status.guard_expiry_ms)}})},
      {"severity", js.text(status.severity)},
      {"endsAt", js.date(status.ends_at)},
      {"excerpt", js.text(status.excerpt)},
      {"undoable", js.number(status.undoable)},
      {"actions", show_actions(js, status)},
  });
}

napi_value show(const Js& js, const tabq_setting& setting) {
  return js.object({{"name", js.text(setting.name)},
                    {"value", js.text(setting.value)},
                    {"isDefault", js.truth(setting.is_default)},
                    {"help", js.text(setting.help)}});
}

napi_value show(const Js& js, const tabq_repeat& repeat) {
  return js.object({{"id", js.number(repeat.id)},
                    {"period", js.number(repeat.period_ms)},
                    {"text", js.text(repeat.text)},
                    {"compact", js.truth(repeat.compact)},
                    {"nextAt", js.date(repeat.next_at)}});
}

napi_value show(const Js& js, const tabq_next_result& next) {
  return js.object({{"item", next.item != nullptr ? show(js, *next.item) : js.null()},
                    {"text", js.text(next.text)},
                    {"step", js.text(next.step)},
                    {"begins", js.truth(next.begins)},
                    {"hold", js.text(next.hold)},
                    {"recheck", js.number_unless(next.recheck_ms, -1)},
                    {"candidate", js.number_unless(next.candidate, 0)}});
}

napi_value show(const Js& js, const tabq_dependent& dependent) {
  return js.object({{"id", js.number(dependent.id)},
                    {"after", js.text(dependent.after)},
                    {"failure", js.text(dependent.failure)}});
}

napi_value show(const Js& js, const tabq_broker& broker) {
  return js.object({{"pid", js.number(broker.pid)},
                    {"version", js.text(broker.version)},
                    {"stateDir", js.text(broker.state_dir)},
                    {"runtimeDir", js.text(broker.runtime_dir)},
                    {"tabs", js.number(broker.tabs)}});
}

Attributes::Attributes(const Given& given) {
  if (given.absent()) return;
  if (given.type() != napi_object) given.refuse("an object");
  Given names{given.env, nullptr, "a tag"};
  ok(napi_get_property_names(given.env, given.value, &names.value));
  for (const Given& name : names.elements()) {
    Text tag = name.text();
    Bytes value = given[tag].bytes();
    // A copy, as the next property's getter could detach the array.
    kept_.emplace_back(std::move(tag), Bytes{{value.data(), value.size()}});
  }
  for (const auto& [tag, value] : kept_) all_.push_back({tag, {value.data(), value.size()}});
}

}  // namespace addon
