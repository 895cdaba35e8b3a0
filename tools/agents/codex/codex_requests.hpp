/// Turns the requests of Codex's server into questions, and their answers into its response.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tools/agents/events.hpp"
#include "tools/agents/piped/json_lines.hpp"

namespace tabq::agents {

struct CodexRequest {
  std::string call_id;
  std::string tool;  ///< For a denial. If it is empty, the question names it.
  /// To be asked in order, until one is denied. With none, the request is refused.
  std::vector<QuestionAsked> questions;
  /// Makes the response from the answers that were given. It never grants more than was asked for.
  std::function<Json(const std::vector<Answer>&)> response;
  /// Whether the response has no room for these answers' words, which must then follow as a message.
  std::function<bool(const std::vector<Answer>&)> drops_words;
};

/// Returns nullopt for a method that needs no person. `files` describes the fileChange item that the request
/// is about, if there is one.
std::optional<CodexRequest> read_request(std::string_view method, const Json& params, std::string_view files);

}  // namespace tabq::agents
