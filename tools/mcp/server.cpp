#include "server.hpp"

#include <algorithm>
#include <array>

#include "base/text/fail.hpp"
#include "schema.hpp"

namespace tabq::mcp {
namespace {

using agents::member;
using agents::text_member;

/// Newest first. The first has no `initialize`.
constexpr auto versions =
    std::to_array<std::string_view>({"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"});
constexpr std::string_view version_key = "io.modelcontextprotocol/protocolVersion";
constexpr std::string_view capabilities_key = "io.modelcontextprotocol/clientCapabilities";
constexpr std::size_t max_batch = 100;

enum class ErrorCode : std::int16_t {
  parse = -32700,
  request = -32600,
  method = -32601,
  params = -32602,
  version = -32022,
};

struct RpcError {
  ErrorCode code;
  std::string message;
  Json data;
};

/// `id` is null if it could not be read. The protocol then leaves it out, unlike plain JSON-RPC.
Json error_reply(const Json& id, const RpcError& error) {
  Json reply{{"jsonrpc", "2.0"}, {"error", {{"code", error.code}, {"message", error.message}}}};
  if (!id.is_null()) reply["id"] = id;
  if (!error.data.is_null()) reply["error"]["data"] = error.data;
  return reply;
}

/// Looks for the id in the first bytes of a message, so that its sender need not wait for a timeout.
Json id_in(std::string_view head) {
  Json id;
  bool is_next = false;
  const auto follow = [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (is_next && (parsed.is_string() || parsed.is_number_integer())) id = parsed;
    is_next = depth == 1 && event == Json::parse_event_t::key && parsed == "id";
    return true;
  };
  std::ignore = Json::parse(head, follow, false);
  return id;
}

Json oversized_reply(std::string_view head) {
  using Reader = agents::JsonLineReader;
  return error_reply(id_in(head), {ErrorCode::request,
                                   fmt::format("the message is over the limit of {} MiB or {} values",
                                               Reader::max_line_bytes >> 20, grouped(Reader::max_values))});
}

Json server_info() { return {{"name", "tabq"}, {"version", TABQ_VERSION}}; }

/// Whether the request is of a version with no `initialize`. Throws if it names one that is not served.
bool is_stateless(std::string_view method, const Json& params) {
  const Json& meta = member(params, "_meta");
  if (method == "initialize" || (method != "server/discover" && !meta.contains(version_key))) return false;
  const auto version = text_member(meta, version_key);
  if (!version.empty() && std::ranges::count(versions, version) == 0) {
    throw RpcError{ErrorCode::version,
                   "this protocol version is not supported",
                   {{"supported", versions}, {"requested", version}}};
  }
  if (version.empty() || (version == versions[0] && !member(meta, capabilities_key).is_object()))
    throw RpcError{ErrorCode::params, fmt::format("_meta needs {} and {}", version_key, capabilities_key)};
  return version == versions[0] || method == "server/discover";
}

/// The client's version if it is served, and otherwise the newest that has `initialize`.
std::string_view negotiate(const Json& params) {
  const auto wanted = text_member(params, "protocolVersion");
  if (wanted.empty()) throw RpcError{ErrorCode::params, "initialize needs a protocolVersion"};
  return wanted != versions[0] && std::ranges::count(versions, wanted) != 0 ? wanted : versions[1];
}

Json text_content(const std::string& text) { return Json::array({{{"type", "text"}, {"text", text}}}); }

}  // namespace

void Server::feed(std::string_view bytes) {
  const auto send = [this](const Json& reply) {
    if (!reply.is_null()) send_(agents::json_line(reply));
  };
  reader_.feed(
      bytes, [&](const Json& message) { send(reply_to(message)); },
      [&](std::string_view line) { send(reply_to_other(line)); },
      [&](std::string_view head) { send(oversized_reply(head)); });
}

/// Version 2025-03-26 has batches. The reader takes only objects, and so gets the line inside of one.
Json Server::reply_to_other(std::string_view line) const {
  Json reply = error_reply({}, {ErrorCode::parse, "the line is not JSON"});
  const auto on_value = [&](const Json& wrapper) {
    const Json& batch = member(wrapper, "line");
    if (!batch.is_array() || batch.empty() || batch.size() > max_batch) {
      reply = error_reply(
          {}, {ErrorCode::request, fmt::format("a message is an object, or an array of 1 to {}", max_batch)});
      return;
    }
    reply = nullptr;
    for (const Json& message : batch) {
      if (Json one = reply_to(message); !one.is_null()) reply.push_back(std::move(one));
    }
  };
  agents::JsonLineReader reader;
  for (const std::string_view part : {std::string_view(R"({"line":)"), line, std::string_view("}\n")})
    reader.feed(
        part, on_value, [](std::string_view) {}, [&](std::string_view) { reply = oversized_reply(""); });
  return reply;
}

Json Server::reply_to(const Json& message) const {
  const bool has_method = member(message, "method").is_string();
  // No notification needs an action: a request is answered before its cancellation can be read.
  if (has_method ? !message.contains("id") : message.contains("result") || message.contains("error"))
    return {};
  const Json& given = member(message, "id");
  const Json id = given.is_string() || given.is_number_integer() ? given : Json();
  try {
    if (!has_method || id.is_null() || text_member(message, "jsonrpc") != "2.0")
      throw RpcError{ErrorCode::request, R"(a request needs "jsonrpc": "2.0", a method and an id)"};
    const Json& params = member(message, "params");
    if (!params.is_null() && !params.is_object())
      throw RpcError{ErrorCode::params, "params must be an object"};
    const auto method = text_member(message, "method");
    const bool stateless = is_stateless(method, params);
    Json result = result_of(method, params);
    if (stateless) {
      result["resultType"] = "complete";
      result["_meta"]["io.modelcontextprotocol/serverInfo"] = server_info();
      if (method != "tools/call") result.update({{"ttlMs", 0}, {"cacheScope", "private"}});
    }
    return {{"jsonrpc", "2.0"}, {"id", id}, {"result", std::move(result)}};
  } catch (const RpcError& error) {
    return error_reply(id, error);
  }
}

Json Server::result_of(std::string_view method, const Json& params) const {
  if (method == "ping") return Json::object();
  if (method == "tools/call") return call_tool(params);
  if (method == "tools/list") {
    if (!text_member(params, "cursor").empty()) throw RpcError{ErrorCode::params, "there is only one page"};
    Json all = Json::array();
    for (const Tool& tool : tools_) all.push_back(tool.definition);
    return {{"tools", std::move(all)}};
  }
  Json about{{"capabilities", {{"tools", Json::object()}}}, {"instructions", instructions_}};
  if (method == "initialize") {
    about.update({{"protocolVersion", negotiate(params)}, {"serverInfo", server_info()}});
  } else if (method == "server/discover") {
    about["supportedVersions"] = versions;
  } else {
    throw RpcError{ErrorCode::method, "there is no method " + quoted_name(method)};
  }
  return about;
}

Json Server::call_tool(const Json& params) const {
  const auto name = text_member(params, "name");
  const auto tool =
      std::ranges::find(tools_, name, [](const Tool& each) { return text_member(each.definition, "name"); });
  if (tool == tools_.end()) throw RpcError{ErrorCode::params, "there is no tool " + quoted_name(name)};
  static const Json none = Json::object();
  const Json& given = member(params, "arguments");
  const Json& arguments = given.is_null() ? none : given;
  if (!arguments.is_object()) throw RpcError{ErrorCode::params, "arguments must be an object"};
  // A bad argument is the tool's error and not the protocol's, so that the model sees it and can mend it.
  auto result = attempt([&] {
    check_against(member(tool->definition, "inputSchema"), arguments);
    return tool->call(arguments);
  });
  if (!result.ok()) return {{"content", text_content(result.error().message)}, {"isError", true}};
  std::string text = agents::json_line(result.value());
  text.pop_back();
  return {
      {"content", text_content(text)}, {"structuredContent", std::move(result).value()}, {"isError", false}};
}

}  // namespace tabq::mcp
