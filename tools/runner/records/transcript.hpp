/// An item's transcript, for `tabq tail ID`: prompts, replies, tool calls and the output of checks.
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
};

}  // namespace tabq::runner
