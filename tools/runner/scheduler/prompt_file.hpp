/// For --as-file, which writes an item's text to a file and tells the agent to read it.
#pragma once

#include <string>

#include "tabq/tabq.hpp"

namespace tabq::runner {

/// Puts the text in a file that only this user can read, and returns the line to type in its place.
Result<std::string> write_prompt_file(const std::string& tab, Id id, std::string_view text);

/// Deletes the prompt files, of every tab, that are two weeks old and whose item has left its queue.
void remove_old_prompt_files();

}  // namespace tabq::runner
