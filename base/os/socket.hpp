/// Unix sockets: addresses, peers, and lines of text. Nothing here raises SIGPIPE.
#pragma once

#include <sys/un.h>

#include <optional>
#include <string>

#include "fd.hpp"
#include "tabq/time.hpp"

namespace tabq {

/// Makes a Unix socket of `type`, with SOCK_CLOEXEC. Returns an empty Fd, with errno set, on failure.
Fd unix_socket(int type);

/// Returns the address of the socket `name` in `directory`, which must stay open while the address is used.
/// The address goes through /proc/self/fd, so that the directory's path may be of any length.
sockaddr_un socket_address(const Fd& directory, std::string_view name);

/// connect() and bind(). Each returns false, with errno set, on failure.
bool connect_socket(const Fd& socket, const sockaddr_un& address);
bool bind_socket(const Fd& socket, const sockaddr_un& address);

/// Returns the pid of the process at the other end, or nullopt if that process belongs to another user.
std::optional<pid_t> same_user_peer(const Fd& socket);

/// Sends all of `text`. Returns false if the peer has closed, or the socket's send timeout has passed.
bool send_text(const Fd& socket, std::string_view text);

/// Waits until the peer has sent something or closed. Returns false if `timeout` passes first.
bool await_input(const Fd& socket, Millis timeout);

/// Reads from a socket or pipe until the data ends with an LF, and returns it all. Returns nullopt if the
/// peer closes first or sends more than `max_bytes`. Throws Code::timeout after `timeout` of silence.
std::optional<std::string> receive_line(const Fd& socket, std::size_t max_bytes, Millis timeout);

}  // namespace tabq
