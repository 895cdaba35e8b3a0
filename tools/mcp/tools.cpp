#include "tools.hpp"

namespace tabq::mcp {
namespace {

// The schemas keep to the keywords that every model's API accepts, so they have no oneOf and no $ref.

constexpr std::string_view item_schema = R"({
  "type": "object", "additionalProperties": false, "required": ["text"],
  "properties": {
    "text": {"type": "string", "minLength": 1, "description":
      "The task, in words, for an agent that has the repository but not this conversation. Its first line becomes the commit's subject. It cannot start with ! or /."},
    "key": {"type": "string", "minLength": 1, "maxLength": 200, "description":
      "A unique name, such as parser-error-messages. If an item has this key and text, finished or not, nothing is added, so the call is safe to repeat."},
    "after": {"type": "array", "maxItems": 1000, "items": {"type": "integer", "minimum": 1}, "description":
      "The ids of existing items that must end ok first. This item then starts from their work."},
    "after_keys": {"type": "array", "maxItems": 1000, "items": {"type": "string"}, "description":
      "The same by key, for existing items or earlier ones of this call."},
    "park": {"type": "boolean", "description": "Hold the item until the user unparks it."}}})";

constexpr std::string_view added_schema = R"({
  "type": "object", "required": ["tab", "items"],
  "properties": {
    "tab": {"type": "string"},
    "items": {"type": "array", "items": {"type": "object", "required": ["id", "state", "added"], "properties": {
      "id": {"type": "integer"},
      "state": {"type": "string", "description": "queued, parked, active, stopped or finished"},
      "added": {"type": "boolean", "description": "False if an item had its key already."}}}},
    "note": {"type": "string", "description": "Why the items will not run yet."}}})";

constexpr std::string_view page_schema = R"({
  "type": "object", "additionalProperties": false,
  "properties": {
    "offset": {"type": "integer", "minimum": 0, "description": "How many items to pass over: the next_offset of the last page."},
    "limit": {"type": "integer", "minimum": 1, "description": "The most items to return. The default is 50, and a page may have fewer."}}})";

constexpr std::string_view listed_schema = R"({
  "type": "object", "required": ["tab", "total", "items"],
  "properties": {
    "tab": {"type": "string"},
    "total": {"type": "integer"},
    "items": {"type": "array", "items": {"type": "object", "required": ["id", "text"], "properties": {
      "id": {"type": "integer"}, "text": {"type": "string", "description": "The start of its text."}}}},
    "next_offset": {"type": "integer", "description": "Absent on the last page."}}})";

constexpr std::string_view show_schema = R"({
  "type": "object", "additionalProperties": false, "required": ["id"],
  "properties": {
    "id": {"type": "integer", "minimum": 1, "description": "The item's id."},
    "part": {"type": "string", "enum": ["text", "detail", "diff", "transcript"], "description":
      "text (the default) is the task. detail is the agent's last words, or what went wrong. diff is its patch. transcript has the replies, tool calls and the check's output."},
    "offset": {"type": "integer", "minimum": 0, "description": "The byte to start at: the next_offset of the last page."}}})";

constexpr std::string_view shown_schema = R"({
  "type": "object", "required": ["id", "state", "part", "content", "total_bytes"],
  "properties": {
    "id": {"type": "integer"},
    "state": {"type": "string"},
    "outcome": {"type": "string"},
    "part": {"type": "string"},
    "content": {"type": "string"},
    "total_bytes": {"type": "integer"},
    "next_offset": {"type": "integer", "description": "Absent on the last page."}}})";

enum class Access : std::uint8_t { reads, adds };

Json define(std::string_view name, Access access, std::string_view title, std::string_view description,
            Json input, std::string_view output) {
  const bool reads = access == Access::reads;
  return {{"name", name},
          {"title", title},
          {"description", description},
          {"inputSchema", std::move(input)},
          {"outputSchema", Json::parse(output)},
          {"annotations",
           {{"title", title},
            {"readOnlyHint", reads},
            {"destructiveHint", false},
            {"idempotentHint", reads},
            {"openWorldHint", false}}}};
}

Json plan_schema() {
  const Json items{{"type", "array"},
                   {"minItems", 1U},
                   {"maxItems", 1000U},
                   {"items", Json::parse(item_schema)},
                   {"description", "The items, in the order in which they should be taken."}};
  return {{"type", "object"},
          {"additionalProperties", false},
          {"required", Json::array({"items"})},
          {"properties", {{"items", items}}}};
}

}  // namespace

std::vector<Tool> backlog_tools(const Backlog& backlog) {
  const auto with_backlog = [&backlog](Json (*work)(const Backlog&, const Json&)) {
    return [&backlog, work](const Json& arguments) { return work(backlog, arguments); };
  };
  return {
      {define("add", Access::adds, "Add an item",
              "Add one task to the end of the tabq backlog, for an agent to do later. Returns its id once it "
              "is on disk.",
              Json::parse(item_schema), added_schema),
       [&backlog](const Json& item) { return add_items(backlog, Json::array({item})); }},
      {define(
           "add_plan", Access::adds, "Add several items",
           "Add several tasks to the tabq backlog, either all or none. Workers take several at once, so give "
           "a task a key, and name it in the after_keys of each later one that needs its work.",
           plan_schema(), added_schema),
       [&backlog](const Json& plan) { return add_items(backlog, plan.at("items")); }},
      {define("list", Access::reads, "List the backlog",
              "List the unfinished items of the tabq backlog in order, with its status: what holds it, what "
              "each worker is doing, and any question that waits for the user.",
              Json::parse(page_schema), listed_schema),
       with_backlog(list_items)},
      {define("review", Access::reads, "List the results",
              "List what tabq's workers have done since the user last accepted it: each item's outcome, "
              "commit, changed files and cost. Those that need the user come first.",
              Json::parse(page_schema), listed_schema),
       with_backlog(review_items)},
      {define(
           "show", Access::reads, "Read an item",
           "Read one tabq item, finished or not: its state and outcome, and a page of its text, last words, "
           "diff or transcript.",
           Json::parse(show_schema), shown_schema),
       with_backlog(show_item)},
  };
}

}  // namespace tabq::mcp
