/// The state directory, and the files in it that the broker and clients use. Each one has its own broker.
#pragma once

#include <sys/un.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/os/fd.hpp"

namespace tabq {

/// The version of the protocol between a client and the broker.
inline constexpr int protocol_version = 1;

/// Makes `path` with mode 0700, and its parents. An existing directory keeps its mode, and is refused if it
/// is another user's or world-writable.
void make_private_dir(const std::string& path);
/// Refuses an existing directory of another user.
void check_dir_owner(const std::string& path);

/// The base name of a tab's files: safe for any tab name, and independent of its ASCII case.
std::string file_stem(std::string_view tab);
/// Whether `text` has the form of a result of file_stem().
bool is_file_stem(std::string_view text);

std::string host_name();

class StateDir {
 public:
  /// Returns the absolute path. An empty one means TABQ_STATE_DIR or its default.
  static std::string resolve(const std::string& path);

  /// Makes the directory if need be. Throws.
  explicit StateDir(const std::string& path);
  /// Opens the directory without making it, whoever owns it and whatever its permissions.
  struct AsFound {};
  StateDir(const std::string& path, AsFound);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const Fd& fd() const { return fd_; }
  [[nodiscard]] std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

  /// The running broker has a lock on byte 0 of this file, which contains "PID BOOT-ID HOST".
  [[nodiscard]] std::string broker_lock() const { return *this / "broker.lock"; }
  struct LockOwner {
    int pid = 0;
    std::string boot;
    std::string host;
  };
  /// The broker that has locked broker_lock(), if one has.
  [[nodiscard]] std::optional<LockOwner> broker_lock_owner() const;
  [[nodiscard]] std::string broker_log() const { return *this / "broker.log"; }
  [[nodiscard]] std::string tabs() const { return *this / "tabs"; }
  [[nodiscard]] std::string journal(const std::string& stem) const {
    return tabs() + "/" + stem + ".journal";
  }
  /// The tab's runner locks byte 0 of this file, which contains the 8-byte id of the tab's current segment.
  /// Clients map the file, and so learn of a new segment even from a broker that never saw the old one.
  [[nodiscard]] std::string lock_file(const std::string& stem) const { return tabs() + "/" + stem + ".lock"; }

  /// Requests and replies, a JSON line each.
  static constexpr std::string_view request_socket = "broker.sock";
  /// Each datagram is a segment's id, and asks the journal thread to look at that segment.
  static constexpr std::string_view journal_socket = "bell.sock";
  /// A socket's address. It goes through /proc/self/fd, so that a path of any length fits.
  [[nodiscard]] sockaddr_un address(std::string_view socket) const;

 private:
  std::string path_;
  Fd fd_;
};

}  // namespace tabq
