/// Reads a verb's Operands::usage, such as "DURATION [TEXT... | -] | ls | rm ID".
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tabq::cli::shell {

/// What may follow the operands `given`: words such as "ls", and placeholders such as "ID".
std::vector<std::string> next_operands(std::string_view usage, std::span<const std::string> given);

/// The choices of "a|b|c".
std::vector<std::string> choices(std::string_view word);

bool is_literal(std::string_view word);

}  // namespace tabq::cli::shell
