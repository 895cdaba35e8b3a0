#include "rpc_session.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <utility>

namespace tabq::agents {
namespace {

/// The oldest call is forgotten, so that an agent cannot collect them by never answering.
constexpr std::size_t max_pending_calls = 1000;

RpcError read_error(const Json& error) {
  const Json& code = member(error, "code");
  RpcError read{code.is_number_integer() ? code.get<std::int64_t>() : 0,
                error.is_string() ? error.get<std::string>() : std::string(text_member(error, "message")),
                member(error, "data")};
  if (read.message.empty()) read.message = fmt::format("error {}", read.code);
  return read;
}

}  // namespace

RpcSession::RpcSession(AgentSpec spec, std::string agent, std::string title, Envelope envelope)
    : ProtocolSession(std::move(spec), std::move(agent), std::move(title)), envelope_(envelope) {}

void RpcSession::post_rpc(Json message) {
  if (envelope_ == Envelope::versioned) message["jsonrpc"] = "2.0";
  post(message);
}

void RpcSession::call(std::string_view method, Json params, ResultHandler on_result, ErrorHandler on_error) {
  if (pending_.size() >= max_pending_calls) pending_.erase(pending_.begin());
  pending_[++last_id_] = {std::move(on_result), std::move(on_error)};
  Json message{{"id", last_id_}, {"method", method}};
  if (!params.is_null()) message["params"] = std::move(params);
  post_rpc(std::move(message));
}

void RpcSession::send_notification(std::string_view method, Json params) {
  Json message{{"method", method}};
  if (!params.is_null()) message["params"] = std::move(params);
  post_rpc(std::move(message));
}

void RpcSession::respond(const Json& id, Json result) {
  post_rpc({{"id", id}, {"result", std::move(result)}});
}

void RpcSession::respond_error(const Json& id, int code, std::string_view message) {
  post_rpc({{"id", id}, {"error", {{"code", code}, {"message", message}}}});
}

void RpcSession::fail_turn(const RpcError& error) { finish(judge_failure(error.code, error.message)); }

void RpcSession::on_message(const Json& message) {
  const Json& id = member(message, "id");
  if (!message.contains("method")) return on_response(id, message);
  const auto method = text_member(message, "method");
  const Json& params = member(message, "params");
  if (!id.is_string() && !id.is_number()) {
    on_notification(method, params);
  } else if (!on_request(id, method, params)) {
    respond_error(id, method_not_found, "Method not found: " + text_head(method, 200));
  }
}

void RpcSession::on_response(const Json& id, const Json& message) {
  const Json& error = member(message, "error");
  if (error.is_null() && !message.contains("result")) return;
  // Some agents give a number back as a string.
  const auto call =
      pending_.extract(id.is_string() ? std::strtoull(id.get_ref<const std::string&>().c_str(), nullptr, 10)
                                      : count_member(message, "id"));
  if (call.empty()) {
    if (!error.is_null()) notice(read_error(error).message);
  } else if (error.is_null()) {
    if (call.mapped().on_result) call.mapped().on_result(member(message, "result"));
  } else if (call.mapped().on_error) {
    call.mapped().on_error(read_error(error));
  } else {
    fail_turn(read_error(error));
  }
}

}  // namespace tabq::agents
