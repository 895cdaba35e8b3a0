/// Reads journals, without trusting them. A function that takes `bytes` uses `path` only in messages.
#pragma once

#include <string>

#include "shm/tab/restore.hpp"

namespace tabq::broker {

/// The first record of a journal.
struct TabHeader {
  std::string name;
  std::uint64_t segment = 0;  ///< The id of the segment whose changes the journal records.
};

/// Throws Code::damaged, with advice on salvage. `how` is a phrase such as "at byte 24".
[[noreturn]] void fail_damaged(const std::string& path, std::string_view how);

/// Throws Code::refused for a newer format, and Code::damaged if the file does not start as a journal does.
TabHeader read_tab_header(const std::string& path);

/// Returns the tab's attributes as the journal last recorded them, encoded as in shm/queue/tags.hpp. No other
/// record is checked, so the result is only a hint. Throws Code::disk.
std::string recorded_attributes(const std::string& journal);

struct JournalSummary {
  std::size_t items = 0;
  std::size_t turns = 0;
  bool torn = false;
  std::uint32_t version = 0;
};

/// Replays a journal, which a broker may be writing, and throws whatever a rebuild from it would.
JournalSummary verify_journal(const std::string& path);

struct Replay {
  queue::Image image;  ///< Points into the journal's bytes.
  std::uint32_t version = 0;
  bool torn = false;  ///< The last write was incomplete and never synced, so it is left out.
};

/// Applies every committed batch. Throws Code::damaged if data that was synced is damaged.
Replay replay(std::string_view bytes, const std::string& path);

struct Salvage {
  queue::Image image;
  std::vector<std::string> losses;   ///< What could not be read, in words.
  std::vector<std::string> repairs;  ///< What was changed, so that the rest fits together.
};

/// Applies every valid record, before and after any damage. The image's name is empty if it is lost.
Salvage salvage(std::string_view bytes, const std::string& path);

}  // namespace tabq::broker
