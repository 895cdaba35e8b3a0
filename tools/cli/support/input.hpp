/// Reads a prompt from the command line, standard input, a file or the user's editor.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "tools/cli_common/args.hpp"

namespace tabq::cli {

inline constexpr Option file_option{"file", "FILE", "Take the text from a file", 'f'};

/// Returns the prompt from --file, from standard input for "-", or else from `words` joined by spaces, after
/// clean_prompt(). Returns nullopt if there is neither a file nor a word.
std::optional<std::string> given_prompt(const Args& args, std::span<const std::string> words);

/// Opens `initial` in $EDITOR and passes the cleaned result to `use`. If anything fails, `use` included,
/// what was typed stays in a file that the error names.
void with_editor(std::string_view initial, const std::function<void(const std::string&)>& use);

}  // namespace tabq::cli
