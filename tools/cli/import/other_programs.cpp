// Imports the queues of two other programs: Munder Difflin's roster.json and devhost's state file. Keys that
// tabq has no use for are ignored.
#include <fmt/format.h>

#include "json_value.hpp"

namespace tabq::cli {
namespace {

using Json = JsonValue::Json;

void check_version(const JsonValue& root, int newest) {
  if (!root.has("version")) return;
  const auto version = root["version"];
  for (int known = 1; known <= newest; ++known) {
    if (version.scalar() == std::to_string(known)) return;
  }
  version.fail(fmt::format("version {} is unknown; the newest that tabq reads is {}",
                           printable(version.scalar()), newest));
}

std::string tab_name(const JsonValue& place, const std::string& name) {
  if (const auto checked = check_name(name); !checked.ok()) place.fail(checked.error().message);
  return name;
}

std::string text_or_empty(const JsonValue& object, const std::string& key) {
  return object.has(key) && !is_blank(object[key].string()) ? object[key].prompt() : "";
}

Entry roster_entry(const ImportRequest& request, const JsonValue& message) {
  Entry entry{text_or_empty(message, "instruction"), request.defaults};
  if (entry.text.empty()) {
    entry.text = message["text"].prompt();
  } else if (auto label = text_or_empty(message, "text"); !label.empty()) {
    entry.options.attributes[std::string(tag::label)] = std::move(label);
  }
  return entry;
}

/// Returns a value that devhost captured from a web page. Control characters are escaped, not refused, as the
/// user did not write them.
std::string from_page(const Json& value) {
  return printable(value.is_string() ? value.get<std::string>() : value.dump(), true);
}

std::string describe_annotation(const JsonValue& annotation) {
  std::string text = "\n";
  for (const auto& [key, name] : {std::pair("title", "Page"), {"url", "URL"}, {"stackName", "Stack"}}) {
    if (!annotation.has(key) || annotation[key].string().empty()) continue;
    text += fmt::format("\n{}: {}", name, from_page(annotation[key].json()));
  }
  if (!annotation.has("markers")) return text;
  const auto markers = annotation["markers"];
  std::size_t number = 0;
  for (const auto& marker : markers.elements()) {
    text += fmt::format("\n\nMarker {}:", ++number);
    for (const auto& field : marker.members()) {
      const auto value = from_page(field.json());
      if (!value.empty() && !field.json().empty())
        text += fmt::format("\n- {}: {}", printable(field.key()), value);
    }
  }
  return text;
}

Entry devhost_entry(const ImportRequest& request, const JsonValue& value) {
  const auto annotation = value["annotation"];
  const auto comment = text_or_empty(annotation, "comment");
  auto prompt = clean_prompt(comment + describe_annotation(annotation));
  if (!prompt.ok()) annotation.fail(prompt.error().message);
  Entry entry{std::move(prompt).value(), request.defaults};
  auto& attributes = entry.options.attributes;
  attributes.emplace(tag::as_file, "");
  if (!comment.empty()) attributes[std::string(tag::label)] = comment;
  attributes["devhost.entry"] = value.json().dump();
  return entry;
}

}  // namespace

Plan read_roster(const ImportRequest& request, const JsonValue& root) {
  check_version(root, 1);
  Plan plan;
  std::size_t conditional = 0;
  const auto queues = root["queues"];
  for (const auto& queue : queues.members()) {
    Batch batch{.tab = tab_name(queue, queue.key())};
    for (const auto& message : queue.elements()) {
      auto entry = roster_entry(request, message);
      if (message.has("precondition")) {
        entry.options.attributes[std::string(tag::meta) + "precondition"] =
            from_page(message["precondition"].json());
        ++conditional;
      }
      batch.entries.add(entry);
    }
    plan.batches.push_back(std::move(batch));
  }
  if (conditional > 0) {
    plan.notes.push_back("tabq cannot test the precondition of " + counted(conditional, "item") +
                         ", and sends such items regardless");
  }
  return plan;
}

Plan read_devhost(const ImportRequest& request, const JsonValue& root) {
  check_version(root, 2);
  Plan plan;
  const auto queues = root["queues"];
  for (const auto& queue : queues.elements()) {
    Batch batch{.tab = tab_name(queue, queue["queueId"].string()),
                .pause_notice = "It was imported from devhost, which may have begun its first item."};
    const auto add = [&](const JsonValue& entry) {
      batch.entries.add(devhost_entry(request, entry));
      const auto action = entry.has("actionId") ? entry["actionId"].string() : "agent";
      batch.attributes.emplace("devhost.queue", Json{{"actionId", action}}.dump());
    };
    if (queue.has("currentEntry")) add(queue["currentEntry"]);
    if (queue.has("pendingEntries")) {
      const auto pending = queue["pendingEntries"];
      std::ranges::for_each(pending.elements(), add);
    }
    plan.batches.push_back(std::move(batch));
  }
  return plan;
}

}  // namespace tabq::cli
