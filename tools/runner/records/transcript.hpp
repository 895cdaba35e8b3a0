/// An item's transcript, for `tabq tail ID`: prompts, replies, tool calls and the output of checks.
///
/// It is plain, untrusted text in two files. When the newer is full, it replaces the older.
#pragma once

#include "tools/agents/events.hpp"
#include "work_dir.hpp"

namespace tabq::runner {

/// Appends to a transcript, after those of the item's earlier attempts. Beyond a bound, the oldest part goes.
/// Nothing here throws: a full disk must not end a turn.
class TranscriptWriter {
 public:
  TranscriptWriter(const WorkDir& work, Id id);
  void add(const agents::TranscriptEntry& entry);

 private:
  void open();
  void append(std::string_view text);

  std::string path_;
  std::string older_path_;
  Fd file_;
  std::uint64_t size_ = 0;
  bool line_open_ = false;  ///< The last byte was not a line feed.
};

class TranscriptReader {
 public:
  TranscriptReader(const WorkDir& work, Id id);
  /// Returns what has been added since the last call, at first all that is kept. Untrusted text.
  std::string read();

 private:
  std::string path_;
  std::string older_path_;
  Fd file_;
};

}  // namespace tabq::runner
