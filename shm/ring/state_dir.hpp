/// The state directory, which names an instance: what lies where in it, for the broker and its clients.
#pragma once

#include <sys/un.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/fd.hpp"

namespace tabq {

/// The version of the requests between a client and the broker.
inline constexpr int protocol_version = 1;

/// Makes `path`, closed to others, and its parents. One that is there keeps its permissions, and is refused
/// if it is another user's or all may write to it.
void make_private_dir(const std::string& path);
/// Refuses an existing directory of another user.
void check_dir_owner(const std::string& path);

/// What a tab's files are called: safe for any name, and the same whatever its ASCII case.
std::string file_stem(std::string_view tab);
/// Whether file_stem() can have made it.
bool is_file_stem(std::string_view text);

std::uint64_t hash(std::string_view bytes);

/// This machine as broker.lock records it.
std::string host_name();
std::string boot_id();

class StateDir {
 public:
  /// An empty path means TABQ_STATE_DIR or its default.
  static std::string resolve(const std::string& path);

  /// Makes the directory if need be. Throws.
  explicit StateDir(const std::string& path);
  /// Only opens it, whoever owns it and whatever its permissions.
  struct AsFound {};
  StateDir(const std::string& path, AsFound);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const Fd& fd() const { return fd_; }
  [[nodiscard]] std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

  /// The broker locks byte 0 of it while it lives. It holds "PID BOOT-ID HOST".
  [[nodiscard]] std::string broker_lock() const { return *this / "broker.lock"; }
  struct LockOwner {
    int pid = 0;
    std::string boot;
    std::string host;
  };
  /// Who has that lock, if anyone does.
  [[nodiscard]] std::optional<LockOwner> broker_lock_owner() const;
  [[nodiscard]] std::string broker_log() const { return *this / "broker.log"; }
  [[nodiscard]] std::string tabs() const { return *this / "tabs"; }
  [[nodiscard]] std::string journal(const std::string& stem) const {
    return tabs() + "/" + stem + ".journal";
  }
  /// The tab's owner locks byte 0 of it. It holds the 8-byte id of the tab's present segment, which clients
  /// map: so they learn of a new segment even from a broker that never saw the old one.
  [[nodiscard]] std::string lock_file(const std::string& stem) const { return tabs() + "/" + stem + ".lock"; }

  /// Requests and replies, a JSON line each.
  static constexpr std::string_view request_socket = "broker.sock";
  /// Datagrams that hold a segment's id, and ask the journal thread to look at it.
  static constexpr std::string_view journal_socket = "bell.sock";
  /// Goes through the open directory, so that a path of any length fits.
  [[nodiscard]] sockaddr_un address(std::string_view socket) const;

 private:
  std::string path_;
  Fd fd_;
};

}  // namespace tabq
