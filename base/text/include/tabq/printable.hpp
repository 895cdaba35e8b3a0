/// Escapes untrusted text, so that it is safe to print on a terminal.
#pragma once

#include <string>
#include <string_view>

namespace tabq {

/// Returns `bytes` with control characters, Unicode direction overrides and invalid UTF-8 replaced by
/// escapes such as `\x1b`. With `keep_lines`, tab and LF stay as they are.
std::string printable(std::string_view bytes, bool keep_lines = false);

}  // namespace tabq
