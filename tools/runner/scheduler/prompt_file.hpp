/// For --as-file, which writes an item's text to a file and tells the agent to read it.
#pragma once

#include <string>

#include "tabq/tabq.hpp"

namespace tabq::runner {

/// Puts the text in a file that only this user can read, and returns the line to type in its place.
Result<std::string> write_prompt_file(const std::string& tab, Id id, std::string_view text);

/// Removes the files of all tabs that are too old for an agent to come back to.
void sweep_prompt_files();

}  // namespace tabq::runner
