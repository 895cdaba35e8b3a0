/// Reads a journal. Its bytes are not trusted.
#pragma once

#include <string>

#include "shm/tab/restore.hpp"

namespace tabq::broker {

/// The first bytes of a journal that read_title() needs.
inline constexpr std::size_t title_bytes = 512;

struct Title {
  std::string name;
  std::uint64_t segment = 0;
};

/// Throws Code::damaged, with the way out. `how` is such as "at byte 24".
[[noreturn]] void fail_damaged(const std::string& path, std::string_view how);

/// Code::refused for a newer version, and Code::damaged for no journal at all. `path` is for messages.
Title read_title(std::string_view bytes, const std::string& path);

struct Replay {
  queue::Image image;  ///< Refers to the journal's bytes.
  bool torn = false;   ///< A last write that was never synced is cut short, and left out.
};

/// Code::damaged if synced data is damaged.
Replay replay(std::string_view bytes, const std::string& path);

struct Salvage {
  queue::Image image;
  std::vector<std::string> losses;   ///< What could not be read, in words.
  std::vector<std::string> repairs;  ///< What was changed, so that the rest fits together.
};

/// Takes every sound record, before and after any damage. The name is empty if it is lost.
Salvage salvage(std::string_view bytes, const std::string& path);

}  // namespace tabq::broker
