#include "show.hpp"

namespace tabq::c {
namespace {

using std::int64_t;

tabq_bytes bytes_of(std::string_view bytes) { return {bytes.data(), bytes.size()}; }
int64_t ms_or_none(const std::optional<Time>& time) { return time ? ms(*time) : 0; }
int64_t ms_or_never(const std::optional<Millis>& wait) { return wait ? wait->count() : -1; }
int64_t number(std::uint64_t value) { return static_cast<int64_t>(value); }

const tabq_attribute* fill(Tags& tags, const Attributes& attributes) {
  tags.clear();
  for (const auto& [tag, value] : attributes) tags.push_back({tag.c_str(), bytes_of(value)});
  return tags.data();
}

}  // namespace

tabq_bytes show(const std::string& bytes, Tags&) { return bytes_of(bytes); }

tabq_attribute show(const Attribute& attribute, Tags&) {
  return {attribute.first.c_str(), bytes_of(attribute.second)};
}

tabq_item show(const Item& item, Tags& tags) {
  return {.size = sizeof(tabq_item),
          .id = number(item.id),
          .data = bytes_of(item.data),
          .state = name(item.state).data(),
          .outcome = name_or_null(item.outcome),
          .revision = number(item.revision),
          .attempts = item.attempts,
          .added_at = ms(item.added_at),
          .due_at = ms_or_none(item.due_at),
          .attributes = fill(tags, item.attributes),
          .attribute_count = item.attributes.size(),
          .urgent = item.urgent};
}

tabq_view show(const View& view, Tags&) {
  return {sizeof(tabq_view), number(view.id()), bytes_of(view.data())};
}

tabq_loan show(const Loan& loan, Tags&) {
  return {sizeof(tabq_loan), loan.data().data(), loan.data().size()};
}

tabq_watch show(const Watch& watch, Tags&) { return {sizeof(tabq_watch), watch.fd()}; }

tabq_status show(StatusWithActions& held, Tags&) {
  const Status& status = held.status;
  for (const Action& action : status.actions) {
    held.actions.push_back({sizeof(tabq_action), name(action.verb).data(), action.tab.c_str(),
                            number(action.item), number(action.revision)});
  }
  for (const tabq_action& action : held.actions) held.at.push_back(&action);
  return {.size = sizeof(tabq_status),
          .tab = status.tab.c_str(),
          .revision = number(status.revision),
          .changes = status.changes,
          .hold = name_or_null(status.hold),
          .hold_since = status.hold ? ms(status.hold_since) : 0,
          .hold_age_ms = status.hold_age.count(),
          .reason = status.reason.c_str(),
          .fix = status.fix.c_str(),
          .notice = status.notice.c_str(),
          .deadline = ms_or_none(status.deadline),
          .recheck_ms = ms_or_never(status.recheck),
          .items = number(status.items),
          .parked = number(status.parked),
          .bytes = number(status.bytes),
          .current = number(status.current),
          .outcome = name_or_null(status.outcome),
          .follow_up_at = ms_or_none(status.follow_up_at),
          .detail = bytes_of(status.detail),
          .owner_pid = status.owner_pid,
          .agent = status.agent.c_str(),
          .signal = name_or_null(status.signal),
          .screen = name(status.screen).data(),
          .countdown_ms = status.timings.countdown.count(),
          .spacing_ms = status.timings.spacing.count(),
          .boot_grace_ms = status.timings.boot_grace.count(),
          .confirm_timeout_ms = status.timings.confirm_timeout.count(),
          .settle_ms = status.timings.settle.count(),
          .guard_expiry_ms = status.timings.guard_expiry.count(),
          .paused = status.paused,
          .needs_person = status.needs_person,
          .started = status.started,
          .checking = status.checking,
          .severity = name(status.severity).data(),
          .ends_at = ms_or_none(status.ends_at),
          .excerpt = status.excerpt.c_str(),
          .undoable = number(status.undoable),
          .actions = held.at.data(),
          .action_count = held.at.size()};
}

tabq_turn show(const Turn& turn, Tags& tags) {
  return {.size = sizeof(tabq_turn),
          .id = number(turn.id),
          .data = bytes_of(turn.data),
          .outcome = name(turn.outcome).data(),
          .started_at = ms(turn.started_at),
          .ended_at = ms(turn.ended_at),
          .detail = bytes_of(turn.detail),
          .attributes = fill(tags, turn.attributes),
          .attribute_count = turn.attributes.size()};
}

tabq_setting show(const Setting& setting, Tags&) {
  return {sizeof(tabq_setting), setting.name.c_str(), setting.value.c_str(), setting.help.c_str(),
          setting.is_default};
}

tabq_repeat show(const Repeat& repeat, Tags&) {
  return {sizeof(tabq_repeat),   repeat.id,          repeat.period.count(),
          bytes_of(repeat.text), ms(repeat.next_at), repeat.compact};
}

tabq_next_result show(Delivery& delivery, Tags& tags) {
  const Next& next = delivery.next;
  if (next.item) delivery.item = show(*next.item, tags);
  return {.size = sizeof(tabq_next_result),
          .item = next.item ? &delivery.item : nullptr,
          .text = bytes_of(next.text),
          .step = name(next.step).data(),
          .hold = name_or_null(next.hold),
          .recheck_ms = ms_or_never(next.recheck),
          .candidate = number(next.candidate),
          .begins = next.begins};
}

tabq_dependent show(const Dependent& dependent, Tags&) {
  return {sizeof(tabq_dependent), number(dependent.id), dependent.after.c_str(), dependent.failure.c_str()};
}

tabq_broker show(const BrokerInfo& broker, Tags&) {
  return {sizeof(tabq_broker),        broker.pid,         broker.version.c_str(), broker.state_dir.c_str(),
          broker.runtime_dir.c_str(), number(broker.tabs)};
}

tabq_list show(Names& list, Tags&) {
  for (const std::string& name : list.names) list.at.push_back(name.c_str());
  return {sizeof(tabq_list), list.at.size(), list.at.data()};
}

}  // namespace tabq::c
