/// An elicitation asks for the fields of a form, and a person answers one question at a time, in words.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/agents/piped/json_lines.hpp"

namespace tabq::agents {

struct AcpFormField {
  std::string name;
  std::string question;
  std::string type;
  std::vector<std::string> choices;  ///< As a person sees them.
  std::vector<Json> values;          ///< One for each choice.

  /// Returns nullopt if the form cannot carry these words.
  [[nodiscard]] std::optional<Json> parse(const std::string& words) const;
};

/// Returns the required fields of an elicitation, or all if none is required, or nullopt if there are too
/// many.
std::optional<std::vector<AcpFormField>> form_fields(const Json& elicitation);

}  // namespace tabq::agents
