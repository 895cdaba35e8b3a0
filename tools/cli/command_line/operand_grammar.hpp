/// Interprets a verb's Operands::usage, such as "DURATION [TEXT... | -] | ls | rm ID", for completion.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tabq::cli {

/// Returns what may follow the operands `given`: literals such as "ls", and placeholders such as "ID".
std::vector<std::string> next_operands(std::string_view usage, std::span<const std::string> given);

/// Splits "a|b|c" into its choices, without brackets or dots.
std::vector<std::string> choices(std::string_view word);

bool is_literal(std::string_view word);

}  // namespace tabq::cli
