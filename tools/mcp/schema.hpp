/// Checks a tool's arguments against its JSON Schema, so that what is published is what is enforced.
#pragma once

#include <string>
#include <string_view>

#include "tools/agents/piped/json_lines.hpp"

namespace tabq::mcp {

/// Throws Code::invalid, naming the argument. It knows type, properties, required, items, minItems, maxItems,
/// minLength, maxLength, minimum, maximum and enum. An object may have no other property, and a null one is
/// absent.
void check_against(const agents::Json& schema, const agents::Json& value, const std::string& path = "");

/// The start of a name that a client gave, in quotes.
std::string quoted_name(std::string_view name);

}  // namespace tabq::mcp
