/// Completion for shells. Each script only asks `tabq __complete`, so it never goes out of date.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tabq::cli {

/// Returns the script for bash, zsh or fish. Refuses any other shell.
std::string_view completion_script(std::string_view shell);

/// Answers `tabq __complete bash LINE TAIL` and `tabq __complete zsh|fish WORD...`. The first line is
/// "words", "files", or "command N" if the words from the Nth after "tabq" are another program's. Then
/// comes a line for each candidate: for zsh and fish, with a tab and its help.
std::string complete(std::span<const std::string> request);

}  // namespace tabq::cli
