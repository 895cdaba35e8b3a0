#include "codex_requests.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text/strings.hpp"
#include "codex_items.hpp"

namespace tabq::agents {
namespace {

using Answers = std::vector<Answer>;

void add_line(std::string& text, std::string_view label, std::string_view value) {
  if (!value.empty()) text += fmt::format("\n{}{}", label, value);
}

CodexRequest permission(const Json& params, std::string tool, std::string_view details, Json allowed,
                        Json denied) {
  std::string text = tool + std::string(details);
  add_line(text, "Reason: ", text_member(params, "reason"));
  return {
      std::string(text_member(params, params.contains("itemId") ? "itemId" : "callId")),
      std::move(tool),
      {QuestionAsked{.text = std::move(text)}},
      [responses = std::pair(std::move(allowed), std::move(denied))](const Answers& answers) {
        return !answers.empty() && answers[0].reply == Reply::allow ? responses.first : responses.second;
      },
      [](const Answers& /*answers*/) { return true; },
  };
}

/// "cancel" would end the turn too, so a denial is "decline".
CodexRequest approval(const Json& params, std::string tool, std::string_view details) {
  return permission(params, std::move(tool), details, {{"decision", "accept"}}, {{"decision", "decline"}});
}

CodexRequest legacy_approval(const Json& params, std::string tool, std::string_view details) {
  return permission(params, std::move(tool), details, {{"decision", "approved"}},
                    {{"decision", {{"denied", {{"rejection", "rejected by user"}}}}}});
}

std::string command_details(const Json& params) {
  std::string details;
  add_line(details, "In: ", text_member(params, "cwd"));
  if (const Json& more = member(params, "additionalPermissions"); !more.is_null())
    add_line(details, "With the permissions: ", compact_json(more));
  return details;
}

CodexRequest command_approval(const Json& params) {
  const auto command = text_member(params, "command");
  const auto host = text_member(member(params, "networkApprovalContext"), "host");
  auto details = command_details(params);
  if (!host.empty()) {
    add_line(details, "For: ", command);
    return approval(params, fmt::format("Network: {}", host), details);
  }
  if (text_member(params, "kind") == "writeStdin")
    return approval(params, fmt::format("Input to a running command: {}", command), details);
  return approval(params, describe_command(command.empty() ? "(Codex did not give the command)" : command),
                  details);
}

std::string edit_details(const Json& params) {
  std::string details;
  add_line(details, "It also asks to go on writing under: ", text_member(params, "grantRoot"));
  return details;
}

CodexRequest legacy_command_approval(const Json& params) {
  std::vector<std::string> words;
  for (const Json& word : array_member(params, "command")) {
    const auto text = content_text(word);
    words.push_back(text.empty() || text.find_first_of(" \t\n\"") != text.npos ? compact_json(word) : text);
  }
  return legacy_approval(params, fmt::format("Shell: {}", fmt::join(words, " ")), command_details(params));
}

CodexRequest legacy_patch_approval(const Json& params) {
  Json changes = Json::array();
  for (const auto& each : member(params, "fileChanges").items())
    changes.push_back({{"path", each.key()}, {"kind", each.value()}});
  return legacy_approval(params, describe_changes(changes), edit_details(params));
}

/// A turn is the shortest time for which Codex can grant these, so the question says so.
CodexRequest permissions_approval(const Json& params) {
  const Json& wanted = member(params, "permissions");
  Json granted = Json::object();
  for (const auto* key : {"network", "fileSystem"}) {
    if (const Json& value = member(wanted, key); !value.is_null()) granted[key] = value;
  }
  return permission(params, "Permissions until the turn ends: " + compact_json(granted),
                    command_details(params), {{"permissions", granted}, {"scope", "turn"}},
                    {{"permissions", Json::object()}, {"scope", "turn"}});
}

Json user_input_response(const std::string& id, std::string_view words) {
  Json response;
  response["answers"][id]["answers"] = Json::array({words});
  return response;
}

CodexRequest user_input(const Json& params) {
  const Json& questions = array_member(params, "questions");
  // With some settings, the approval of an MCP tool comes as a question, whose choices include "always".
  if (questions.size() == 1 && text_member(questions[0], "id").starts_with("mcp_tool_call_approval")) {
    const std::string id(text_member(questions[0], "id"));
    return permission(params, std::string(text_member(questions[0], "question")), "",
                      user_input_response(id, "Allow"), user_input_response(id, "Cancel"));
  }
  CodexRequest request{std::string(text_member(params, "itemId"))};
  std::vector<std::string> ids;
  for (const Json& question : questions) {
    ids.emplace_back(text_member(question, "id"));
    QuestionAsked asked{.kind = QuestionKind::text, .text = std::string(text_member(question, "question"))};
    for (const Json& option : array_member(question, "options"))
      asked.choices.emplace_back(text_member(option, "label"));
    request.questions.push_back(std::move(asked));
  }
  request.response = [ids = std::move(ids)](const Answers& answers) {
    Json response{{"answers", Json::object()}};
    for (std::size_t at = 0; at < answers.size(); ++at) {
      if (!answers[at].text.empty()) response.merge_patch(user_input_response(ids[at], answers[at].text));
    }
    return response;
  };
  request.drops_words = [](const Answers& /*answers*/) { return false; };
  return request;
}

std::vector<std::string> field_choices(const Json& field) {
  if (text_member(field, "type") == "boolean") return {"yes", "no"};
  const Json& values = field.contains("items") ? member(field, "items") : field;
  std::vector<std::string> choices;
  for (const auto* key : {"enum", "oneOf", "anyOf"}) {
    for (const Json& value : array_member(values, key))
      choices.push_back(content_text(value.is_object() ? member(value, "const") : value));
  }
  return choices;
}

/// Returns the words as a value of the field's type, or null if they are none.
Json field_value(const Json& field, const std::string& words) {
  const auto type = text_member(field, "type");
  if (type == "boolean") {
    const bool yes = words == "yes" || words == "true";
    return yes || words == "no" || words == "false" ? Json(yes) : Json();
  }
  if (type == "number" || type == "integer") {
    if (words.find_first_not_of("0123456789+-.eE") != words.npos) return {};
    const Json number = Json::parse(words, nullptr, false);
    return (type == "number" ? number.is_number() : number.is_number_integer()) ? number : Json();
  }
  const auto choices = field_choices(field);
  const auto offered = [&](std::string_view word) {
    return choices.empty() || std::ranges::count(choices, word) > 0;
  };
  if (type != "array") return offered(words) ? Json(words) : Json();
  Json values = Json::array();
  for (auto word : split(words, ',')) {
    word = trim_end(word.substr(std::min(word.find_first_not_of(' '), word.size())));
    if (!offered(word)) return {};
    values.push_back(word);
  }
  return values;
}

/// Returns the filled form, or null if an answer is missing or does not fit.
Json form_content(const Json& fields, const Answers& answers) {
  if (answers.size() != fields.size()) return {};
  Json content = Json::object();
  auto answer = answers.begin();
  for (const auto& field : fields.items()) {
    if (answer->reply != Reply::text) return {};
    content[field.key()] = field_value(field.value(), answer++->text);
    if (content[field.key()].is_null()) return {};
  }
  return content;
}

CodexRequest form(const std::string& heading, const Json& fields) {
  CodexRequest request{.tool = heading};
  for (const auto& field : fields.items()) {
    const auto title = text_member(field.value(), "title");
    // The heading is repeated, so a long one must not be multiplied by many fields.
    auto text = request.questions.empty() || heading.size() < 1000 ? heading : "";
    add_line(text, "", title.empty() ? field.key() : title);
    add_line(text, "", text_member(field.value(), "description"));
    request.questions.push_back(
        {.kind = QuestionKind::text, .text = std::move(text), .choices = field_choices(field.value())});
  }
  request.response = [fields](const Answers& answers) -> Json {
    Json content = form_content(fields, answers);
    return {{"action", content.is_null() ? "decline" : "accept"}, {"content", std::move(content)}};
  };
  request.drops_words = [fields](const Answers& answers) { return form_content(fields, answers).is_null(); };
  return request;
}

/// An MCP server's request for input, or Codex's own for the approval of that server's tool. The response has
/// no "_meta", which is where an approval would be made to last.
CodexRequest elicitation(const Json& params) {
  const auto mode = text_member(params, "mode");
  const auto heading = fmt::format("{}: {}{}", text_member(params, "serverName"),
                                   text_member(params, "message"), text_member(params, "title"));
  const Json& fields = member(member(params, "requestedSchema"), "properties");
  if (mode == "form" && fields.is_object() && !fields.empty()) return form(heading, fields);
  std::string details;
  add_line(details, "Open: ", text_member(params, "url"));
  if (const Json& arguments = member(member(params, "_meta"), "tool_params"); !arguments.is_null())
    add_line(details, "With: ", compact_json(arguments));
  auto request = permission(params, heading, details,
                            {{"action", "accept"}, {"content", mode == "url" ? Json() : Json::object()}},
                            {{"action", "decline"}, {"content", nullptr}});
  // The other modes need an interface of their own, such as to sign a challenge.
  if (mode != "form" && mode != "url") request.questions.clear();
  return request;
}

}  // namespace

std::optional<CodexRequest> read_request(std::string_view method, const Json& params,
                                         std::string_view files) {
  if (method == "item/commandExecution/requestApproval") return command_approval(params);
  if (method == "item/fileChange/requestApproval") {
    return approval(params, std::string(files.empty() ? "Edit: (Codex did not name the files)" : files),
                    edit_details(params));
  }
  if (method == "item/permissions/requestApproval") return permissions_approval(params);
  if (method == "item/tool/requestUserInput") return user_input(params);
  if (method == "mcpServer/elicitation/request") return elicitation(params);
  if (method == "execCommandApproval") return legacy_command_approval(params);
  if (method == "applyPatchApproval") return legacy_patch_approval(params);
  return {};
}

}  // namespace tabq::agents
