/// Lines over a stream socket, between a client and the broker.
#pragma once

#include <optional>
#include <string>

#include "fd.hpp"
#include "tabq/types.hpp"

namespace tabq {

/// Returns false if the other side has gone. It raises no SIGPIPE.
bool send_text(const Fd& socket, std::string_view text);

/// False if the other side has neither sent anything nor closed within `timeout`.
bool await_input(const Fd& socket, Millis timeout);

/// Reads until a line is whole. Nothing if the other side closes first, or sends more than `most_bytes`.
/// Code::timeout after `timeout` of silence.
std::optional<std::string> receive_line(const Fd& socket, std::size_t most_bytes, Millis timeout);

}  // namespace tabq
