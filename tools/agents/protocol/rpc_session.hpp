/// JSON-RPC 2.0 over a ProtocolSession, in both directions.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "protocol_session.hpp"

namespace tabq::agents {

struct RpcError {
  std::int64_t code = 0;
  std::string message;
  Json data;
};

class RpcSession : public ProtocolSession {
 protected:
  /// Whether messages have the member "jsonrpc". Codex leaves it out.
  enum class Envelope : std::uint8_t { versioned, bare };
  using ResultHandler = std::function<void(const Json& result)>;
  using ErrorHandler = std::function<void(const RpcError& error)>;

  static constexpr int method_not_found = -32601;
  static constexpr int invalid_params = -32602;

  RpcSession(AgentSpec spec, std::string agent, std::string title, Envelope envelope);

  /// Returns false for an unknown method, which then gets "method not found". `id` is a string or a number,
  /// and `id.dump()` can name a question.
  virtual bool on_request(const Json& id, std::string_view method, const Json& params) = 0;
  virtual void on_notification(std::string_view method, const Json& params) = 0;

  void on_message(const Json& message) override;

  /// At most one handler is called, once. Without `on_error`, an error goes to fail_turn(). Null `params` are
  /// left out.
  void call(std::string_view method, Json params, ResultHandler on_result = {}, ErrorHandler on_error = {});
  void send_notification(std::string_view method, Json params = {});
  void respond(const Json& id, Json result);
  void respond_error(const Json& id, int code, std::string_view message);

  /// Ends the turn as judge_failure() says.
  void fail_turn(const RpcError& error);

 private:
  struct PendingCall {
    ResultHandler on_result;
    ErrorHandler on_error;
  };

  void on_response(const Json& id, const Json& message);
  void post_rpc(Json message);

  Envelope envelope_;
  std::uint64_t last_id_ = 0;
  std::map<std::uint64_t, PendingCall> pending_;
};

}  // namespace tabq::agents
