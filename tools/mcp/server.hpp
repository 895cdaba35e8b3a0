/// The server's side of the Model Context Protocol, with tools as its one feature. It does no I/O.
///
/// It keeps nothing from one request to the next, so it serves both the versions that open with `initialize`
/// and those whose every request names its version.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/agents/piped/json_lines.hpp"

namespace tabq::mcp {

using agents::Json;

struct Tool {
  Json definition;  ///< As a client gets it in the list of tools.
  /// Gets arguments that fit the definition's inputSchema, and returns an object. Throws a Failure to tell
  /// the model what went wrong.
  std::function<Json(const Json& arguments)> call;
};

class Server {
 public:
  /// `send` gets each reply as a line, with its LF.
  Server(std::string instructions, std::vector<Tool> tools, std::function<void(const std::string&)> send)
      : instructions_(std::move(instructions)), tools_(std::move(tools)), send_(std::move(send)) {}

  /// Answers each request that these bytes complete.
  void feed(std::string_view bytes);

 private:
  /// These two return null if there is nothing to send.
  [[nodiscard]] Json reply_to(const Json& message) const;
  [[nodiscard]] Json reply_to_other(std::string_view line) const;
  [[nodiscard]] Json result_of(std::string_view method, const Json& params) const;
  [[nodiscard]] Json call_tool(const Json& params) const;

  std::string instructions_;
  std::vector<Tool> tools_;
  std::function<void(const std::string&)> send_;
  agents::JsonLineReader reader_;
};

}  // namespace tabq::mcp
