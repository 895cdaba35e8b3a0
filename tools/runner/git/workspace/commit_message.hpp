/// The message of an item's commit.
#pragma once

#include "workspace.hpp"

namespace tabq::git {

/// A subject, the item's text, and its trailer. No line of the text can pass for a trailer, a comment or the
/// start of a patch.
std::string commit_message(const CommitFor& item);

/// Returns a message that a hook may have rewritten, with the item's trailer as its only `Tabq-Item` line.
std::string with_item_trailer(std::string_view message, const CommitFor& item);

}  // namespace tabq::git
