/// The protocol between clients and the broker: one line of JSON each way. "beacon" is the tab's lock file.
///
///     {"protocol": 1, "op": "open", "name": "web", "create": true}  →  {"segment": PATH, "beacon": PATH}
///     {"protocol": 1, "op": "drop", "name": "web", "force": false}  →  {}
///     {"protocol": 1, "op": "list"}                                 →  {"tabs": [NAME…]}
///     {"protocol": 1, "op": "salvage", "name": "web"}               →  {"text": WHAT WAS DONE}
///     {"op": "status"}  →  {"pid": N, "version": V, "state_dir": PATH, "runtime_dir": PATH, "tabs": N}
///     {"op": "stop"}    →  {}, and the connection closes when the broker has ended. Fails, and the
///                          broker stays, if changes cannot be written.
///
/// A failure is {"error": MESSAGE, "code": N}. Status and stop are the same in every protocol version, so
/// that any tabq can stop any broker.
#pragma once

#include <string>
#include <string_view>

#include "tabq/result.hpp"

namespace tabq::broker {

class Tabs;

inline constexpr std::size_t request_bytes = 4096;

struct Request {
  enum class Op : std::uint8_t { open, drop, list, salvage, status, stop };
  Op op = Op::status;
  std::string name;
  bool create = false;
  bool force = false;
};

Result<Request> parse_request(std::string_view line);

struct Answer {
  std::string line;
  bool ok;
};
Answer answer(Tabs& tabs, Result<Request>& request);

}  // namespace tabq::broker
