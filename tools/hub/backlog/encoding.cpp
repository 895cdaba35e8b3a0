#include "encoding.hpp"

#include <nlohmann/json.hpp>

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "shm/types/bytes.hpp"

namespace tabq::hub {
namespace {

using nlohmann::json;

/// Each stored type has one `fields` function, which both of these are passed to. A field that has its
/// default value is left out.
struct FieldWriter {
  template <class T>
  void operator()(const char* key, const T& value);
  json object = json::object();
};

struct FieldReader {
  template <class T>
  void operator()(const char* key, T& value) const;
  const json& object;
};

void fields(auto& field, StoredItem& item) {
  field("id", item.id);
  field("text", item.data);
  field("state", item.state);
  field("outcome", item.outcome);
  field("revision", item.revision);
  field("attempts", item.attempts);
  field("added_at", item.added_at);
  field("due_at", item.due_at);
  field("attributes", item.attributes);
  field("priority", item.priority);
  field("rank", item.rank);
  field("host", item.host);
  field("claim", item.claim);
  field("claimed_at", item.claimed_at);
}

void fields(auto& field, Turn& turn) {
  field("id", turn.id);
  field("text", turn.data);
  field("outcome", turn.outcome);
  field("started_at", turn.started_at);
  field("ended_at", turn.ended_at);
  field("detail", turn.detail);
  field("attributes", turn.attributes);
}

void fields(auto& field, Edit& edit) {
  field("id", edit.id);
  field("from", edit.from);
  field("to", edit.to);
}

void fields(auto& field, HostWorker& worker) {
  field("pid", worker.pid);
  field("agent", worker.state.name);
  field("shell", worker.state.shell);
  field("item", worker.state.item);
  field("activity", worker.state.activity);
  field("since", worker.state.since_utc_ms);
  field("until", worker.state.until_utc_ms);
  field("note", worker.state.note);
  field("question", worker.state.question);
  field("question_kind", worker.state.question_kind);
  field("question_is_known", worker.state.question_is_known);
  field("progress", worker.progress);
}

void fields(auto& field, Host& host) {
  field("name", host.name);
  field("timeout", host.timeout);
  field("notice", host.notice);
  field("workers", host.workers);
  field("seen_at", host.seen_at);
}

void fields(auto& field, Answer& answer) {
  field("reply", answer.reply);
  field("text", answer.text);
}

void fields(auto& field, Response& response) {
  field("item", response.item);
  field("question", response.question);
  field("answer", response.answer);
}

/// The edits and the turns have a line each.
void fields(auto& field, Change& change) {
  field("tab", change.tab);
  field("uid", change.uid);
  field("first_id", change.first_id);
  field("ids", change.ids);
  field("unless_paused", change.unless_paused);
  field("pause", change.pause);
  field("accepted", change.accepted);
  field("responses", change.responses);
  field("silent", change.silent);
  field("reporter", change.reporter);
  field("report", change.report);
}

/// So do the items and the turns.
void fields(auto& field, Backlog& backlog) {
  field("tab", backlog.tab);
  field("uid", backlog.uid);
  field("next_id", backlog.next_id);
  field("first_turn", backlog.first_turn);
  field("accepted", backlog.accepted);
  field("ok", backlog.ok);
  field("committed", backlog.committed);
  field("paused", backlog.paused);
  field("resumed", backlog.resumed);
  field("notice", backlog.notice);
  field("hold_since", backlog.hold_since);
  field("hosts", backlog.hosts);
  field("responses", backlog.responses);
  field("applied", backlog.applied);
}

void fields(auto& field, CheckpointPlace& place) {
  field("position", place.position);
  field("needs", place.needs);
}

template <class T>
concept HasFields = requires(FieldWriter writer, T value) { fields(writer, value); };
template <class T>
concept IsOptional = requires(T value) { value.has_value(); };
template <class T>
concept IsMap = requires { typename T::mapped_type; } && !std::same_as<T, Attributes>;
template <class T>
concept IsList = requires(T list) { list.emplace_back(); };
template <class T>
concept IsChars = std::same_as<T, std::array<char, sizeof(T)>>;

template <class T>
json to_value(const T& value) {
  if constexpr (HasFields<T>) {
    FieldWriter writer;
    // One function serves both ways, and a writer changes nothing.
    fields(writer, const_cast<T&>(value));
    return std::move(writer.object);
  } else if constexpr (IsOptional<T>) {
    return value ? to_value(*value) : json();
  } else if constexpr (IsMap<T>) {
    json pairs = json::array();
    for (const auto& [key, each] : value) pairs.push_back(json::array({key, to_value(each)}));
    return pairs;
  } else if constexpr (IsList<T>) {
    json list = json::array();
    for (const auto& each : value) list.push_back(to_value(each));
    return list;
  } else if constexpr (IsChars<T>) {
    return text_of(value);
  } else if constexpr (std::same_as<T, Time>) {
    return value.time_since_epoch().count();
  } else if constexpr (std::same_as<T, Millis>) {
    return value.count();
  } else if constexpr (std::same_as<T, client::IdRanges>) {
    return value.text(SIZE_MAX);
  } else {
    return value;
  }
}

template <class T>
void from_value(const json& stored, T& value) {
  if constexpr (HasFields<T>) {
    const FieldReader reader{stored};
    fields(reader, value);
  } else if constexpr (IsOptional<T>) {
    from_value(stored, value.emplace());
  } else if constexpr (IsMap<T>) {
    for (const json& pair : stored) from_value(pair.at(1), value[pair.at(0).get<typename T::key_type>()]);
  } else if constexpr (IsList<T>) {
    for (const json& each : stored) from_value(each, value.emplace_back());
  } else if constexpr (IsChars<T>) {
    assign(value, stored.get<std::string>());
  } else if constexpr (std::same_as<T, Time> || std::same_as<T, Millis>) {
    value = T(Millis(stored.get<Millis::rep>()));
  } else if constexpr (std::same_as<T, client::IdRanges>) {
    value = client::IdRanges(stored.get<std::string>());
  } else {
    stored.get_to(value);
  }
}

template <class T>
void FieldWriter::operator()(const char* key, const T& value) {
  static const json absent = to_value(T{});
  if (json stored = to_value(value); std::is_enum_v<T> || stored != absent) object[key] = std::move(stored);
}

template <class T>
void FieldReader::operator()(const char* key, T& value) const {
  if (const auto found = object.find(key); found != object.end()) from_value(*found, value);
}

/// An agent's words may not be UTF-8.
std::string line_of(std::string_view kind, json value) {
  return json{{kind, std::move(value)}}.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

/// Calls `visit(kind, value)` for each line.
void each_line(std::string_view bytes, const auto& visit) {
  for (const auto line : split(trim_end(bytes), '\n')) {
    const json parsed = json::parse(line);
    for (const auto& [kind, value] : parsed.items()) visit(kind, value);
  }
}

constexpr std::string_view checkpoint_start = R"({"checkpoint":)";

}  // namespace

std::string encode_change(const Change& change) {
  std::string bytes = line_of("change", to_value(change));
  for (const Edit& edit : change.edits) bytes += line_of("edit", to_value(edit));
  for (const Turn& turn : change.turns) bytes += line_of("turn", to_value(turn));
  return bytes;
}

Change decode_change(std::string_view bytes) {
  Change change;
  each_line(bytes, [&](const std::string& kind, const json& value) {
    if (kind == "change") from_value(value, change);
    if (kind == "edit") from_value(value, change.edits.emplace_back());
    if (kind == "turn") from_value(value, change.turns.emplace_back());
  });
  return change;
}

std::string encode_checkpoint(const Backlog& backlog, const CheckpointPlace& place) {
  std::string bytes = line_of("checkpoint", to_value(place)) + line_of("backlog", to_value(backlog));
  for (const auto& [id, item] : backlog.items) bytes += line_of("item", to_value(item));
  for (const Turn& turn : backlog.turns) bytes += line_of("turn", to_value(turn));
  return bytes;
}

std::optional<CheckpointPlace> checkpoint_place(std::string_view bytes) {
  if (!bytes.starts_with(checkpoint_start)) return {};
  CheckpointPlace place;
  const auto read =
      attempt([&] { from_value(json::parse(bytes.substr(0, bytes.find('\n'))).at("checkpoint"), place); });
  return read.ok() ? std::optional(place) : std::nullopt;
}

Backlog decode_checkpoint(std::string_view bytes) {
  Backlog backlog;
  each_line(bytes, [&](const std::string& kind, const json& value) {
    if (kind == "backlog") from_value(value, backlog);
    if (kind == "turn") from_value(value, backlog.turns.emplace_back());
    if (kind != "item") return;
    StoredItem item;
    from_value(value, item);
    backlog.put(std::move(item));
  });
  return backlog;
}

std::string encode_host(const Host& host) { return line_of("host", to_value(host)); }

}  // namespace tabq::hub
