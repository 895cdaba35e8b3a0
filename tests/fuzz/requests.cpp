// The input is a line from a client. It is carried out on an instance that has no tabs.
#include "broker/server/requests.hpp"

#include <nlohmann/json.hpp>

#include "broker/tabs/tabs.hpp"
#include "property.hpp"
#include "scratch.hpp"
#include "tabq/text.hpp"

namespace tabq::fuzz {
namespace {

namespace fs = std::filesystem;
using broker::Request;
using nlohmann::json;

broker::Tabs& instance() {
  static const Scratch scratch;
  [[maybe_unused]] static const int set = setenv("TABQ_RUNTIME_DIR", (scratch.path + "/segments").c_str(), 1);
  static const StateDir state(scratch.path + "/state");
  static broker::Tabs tabs(state);
  return tabs;
}

void check_new_tab(broker::Tabs& tabs, const Request& request, const json& reply) {
  require(request.create && check_name(request.name).ok(), "only `create` and a good name make a tab");
  require(fs::equivalent(fs::path(reply.at("segment").get<std::string>()).parent_path(), tabs.runtime.path()),
          "no name leads out of the instance");
  require(tabs.names() == std::vector{request.name}, "a tab is listed by its name");
  tabs.drop(request.name, false);
}

}  // namespace

void test(std::string_view input) {
  auto request = broker::parse_request(input);
  if (!request.ok()) {
    require(request.error().code == Code::invalid || request.error().code == Code::refused,
            "a bad request is the client's fault");
  }
  const json fields = json::parse(input, nullptr, false);
  const bool stop = fields.contains("op") && fields.at("op") == "stop";
  require(stop == (request.ok() && request.value().op == Request::Op::stop),
          "stop works in any protocol, and nothing else stops the broker");

  broker::Tabs& tabs = instance();
  const std::string line = broker::answer(tabs, request).line;
  const json reply = json::parse(line, nullptr, false);
  require(reply.is_object() && line.find('\n') == line.size() - 1, "the answer is one line of JSON");
  require(request.ok() || reply.contains("error"), "a bad request is answered with an error");
  if (reply.contains("segment")) check_new_tab(tabs, request.value(), reply);
  require(fs::is_empty(tabs.state.tabs()), "a request that makes no tab leaves no file");
}

}  // namespace tabq::fuzz
