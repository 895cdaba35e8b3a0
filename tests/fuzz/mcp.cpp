// The input is what a client writes to `tabq mcp`. The tools have their real schemas, and do nothing.
#include "property.hpp"
#include "tools/mcp/tools.hpp"

namespace tabq::fuzz {
namespace {

using mcp::Json;

void check_reply(const Json& reply) {
  require(reply.is_object() && reply.value("jsonrpc", "") == "2.0", "a reply is JSON-RPC");
  require(reply.contains("result") != reply.contains("error"), "a reply has a result or an error");
  require(reply.contains("id") || reply.contains("error"), "a result names its request");
}

Json check_arguments(const Json& arguments) {
  for (const Json& item : arguments.contains("items") ? arguments["items"] : Json::array({arguments})) {
    for (const char* name : {"check", "if", "raw", "attributes", "tab"})
      require(item.is_object() && !item.contains(name), "no tool gets a command or a tab");
  }
  return Json::object();
}

}  // namespace

void test(std::string_view input) {
  static const mcp::Backlog backlog;
  static const auto tools = [] {
    auto all = mcp::backlog_tools(backlog);
    for (mcp::Tool& tool : all) tool.call = check_arguments;
    return all;
  }();
  std::string last;
  mcp::Server server("", tools, [&last](const std::string& line) {
    require(line.find('\n') == line.size() - 1, "a reply is one line");
    const Json reply = Json::parse(line, nullptr, false);
    for (const Json& each : reply.is_array() ? reply : Json::array({reply})) check_reply(each);
    last = line;
  });
  server.feed(input);
  server.feed("\n{\"jsonrpc\":\"2.0\",\"id\":7,\"method\":\"ping\"}\n");
  require(last == "{\"id\":7,\"jsonrpc\":\"2.0\",\"result\":{}}\n", "the next request is still answered");
}

}  // namespace tabq::fuzz
