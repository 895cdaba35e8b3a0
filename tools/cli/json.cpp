#include "json.hpp"

#include <utf8proc.h>

#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>
#include <utility>

#include "tools/cli_common/output.hpp"

namespace tabq::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) {
  auto text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  // JSON lets C1 controls and direction overrides stand unescaped, and a terminal would obey them.
  if (printable(text) != text) text = json.dump(-1, ' ', true, Json::error_handler_t::replace);
  return text;
}

/// An element at a time, as a tree of a million items would take a gigabyte.
template <class Range, class Describe>
std::string dump_array(Range&& range, Describe describe) {
  std::string text = "[";
  for (auto& element : range) {
    if (text.size() > 1) text += ',';
    text += dump(describe(element));
  }
  return std::move(text) + ']';
}

template <class Enum>
Json name_or_null(const std::optional<Enum>& value) {
  return value ? Json(name(*value)) : Json();
}

Json time_or_null(const std::optional<Time>& time) { return time ? Json(format_time(*time)) : Json(); }

template <class T>
Json unless_empty(const T& value) {
  return value == T{} ? Json() : Json(value);
}

bool is_utf8(std::string_view bytes) {
  return utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()),
                            static_cast<utf8proc_ssize_t>(bytes.size()), nullptr, 0, {}) >= 0;
}

Json identify(Id id, const std::string& data) {
  Json json{{"id", id}, {"text", data}};
  if (!is_utf8(data)) json["data_hex"] = boost::algorithm::hex_lower(data);
  return json;
}

Json describe_item(const Item& item) {
  auto json = identify(item.id, item.data);
  json["state"] = name(item.state);
  json["outcome"] = name_or_null(item.outcome);
  json["revision"] = item.revision;
  json["attempts"] = item.attempts;
  json["urgent"] = item.urgent;
  json["added_at"] = format_time(item.added_at);
  json["due_at"] = time_or_null(item.due_at);
  json["attributes"] = item.attributes;
  return json;
}

Json describe_turn(const Turn& turn) {
  auto json = identify(turn.id, turn.data);
  json["outcome"] = name(turn.outcome);
  json["started_at"] = format_time(turn.started_at);
  json["ended_at"] = format_time(turn.ended_at);
  json["detail"] = unless_empty(turn.detail);
  json["attributes"] = turn.attributes;
  return json;
}

Json describe_status(const Status& status) {
  Json json;
  json["tab"] = status.tab;
  json["revision"] = status.revision;
  json["paused"] = status.paused;
  json["hold"] = name_or_null(status.hold);
  json["deadline"] = time_or_null(status.deadline);
  json["hold_since"] = status.hold ? Json(format_time(status.hold_since)) : Json();
  json["hold_age_ms"] = status.hold ? Json(status.hold_age.count()) : Json();
  json["reason"] = unless_empty(status.reason);
  json["fix"] = unless_empty(status.fix);
  json["notice"] = unless_empty(status.notice);
  json["agent"] = unless_empty(status.agent);
  json["owner_pid"] = unless_empty(status.owner_pid);
  json["current"] = unless_empty(status.current);
  json["started"] = status.started;
  json["detail"] = unless_empty(status.detail);
  json["checking"] = status.checking;
  json["follow_up_at"] = time_or_null(status.follow_up_at);
  json["needs_person"] = status.needs_person;
  json["item_count"] = status.items;
  json["parked_count"] = status.parked;
  json["bytes"] = status.bytes;
  json["severity"] = name(status.severity);
  json["ends_at"] = time_or_null(status.ends_at);
  json["excerpt"] = unless_empty(status.excerpt);
  json["undoable"] = status.undoable;
  json["actions"] = Json::array();
  for (const Action& action : status.actions) {
    json["actions"].push_back({{"verb", name(action.verb)},
                               {"tab", action.tab},
                               {"item", unless_empty(action.item)},
                               {"revision", unless_empty(action.revision)}});
  }
  return json;
}

Json describe_repeat(const Repeat& repeat) {
  return {{"id", repeat.id},
          {"period_ms", repeat.period.count()},
          {"text", unless_empty(repeat.text)},
          {"compact", repeat.compact},
          {"next_at", format_time(repeat.next_at)}};
}

Json describe_tab(TabStatus& tab) {
  if (tab.status.ok()) return describe_status(tab.status.value());
  return {{"tab", tab.name}, {"error", tab.status.error().message}};
}

}  // namespace

std::string json_piece(const Json& json) { return dump(json); }

std::string to_json(const Item& item) { return dump(describe_item(item)) + '\n'; }

void print_listing_json(const PackedListing& listing) {
  auto head = dump(describe_status(listing.status()));
  head.back() = ',';
  print(head + R"("items":[)");
  std::string_view comma;
  listing.each([&comma](const Item& item) {
    print(std::exchange(comma, ","));
    print(dump(describe_item(item)));
  });
  print("]}\n");
}

std::string to_json(const Turn& turn) { return dump(describe_turn(turn)) + '\n'; }

std::string to_json(std::span<const Turn> turns) { return dump_array(turns, describe_turn) + '\n'; }

std::string to_json(const Status& status) { return dump(describe_status(status)) + '\n'; }

std::string to_json(std::span<TabStatus> tabs) { return dump_array(tabs, describe_tab) + '\n'; }

std::string to_json(std::span<const Setting> settings) {
  auto json = Json::object();
  for (const auto& setting : settings) json[setting.name] = setting.value;
  return dump(json) + '\n';
}

std::string to_json(std::span<const Repeat> repeats) { return dump_array(repeats, describe_repeat) + '\n'; }

std::string to_json(Screen screen) { return dump({{"screen", name(screen)}}) + '\n'; }

std::string to_json(const Diagnosis& diagnosis) {
  auto findings = Json::array();
  for (const auto& finding : diagnosis.findings) {
    findings.push_back({{"level", finding.level},
                        {"subject", finding.subject},
                        {"tab", unless_empty(finding.tab)},
                        {"text", finding.text},
                        {"fix", unless_empty(finding.fix)}});
  }
  return dump({{"damaged", diagnosis.damaged()}, {"findings", findings}}) + '\n';
}

std::string to_json(const std::optional<BrokerInfo>& broker) {
  Json json{{"running", broker.has_value()}, {"pid", nullptr}};
  if (broker) {
    json["pid"] = broker->pid;
    json["version"] = broker->version;
    json["state_dir"] = broker->state_dir;
    json["runtime_dir"] = broker->runtime_dir;
    json["tabs"] = broker->tabs;
  }
  return dump(json) + '\n';
}

}  // namespace tabq::cli
