/// What each call of a chaos round began and what it returned, in memory that outlives the caller.
///
/// An item's text is one or more parts, joined by merges. Each part identifies its line of the ledger.
#pragma once

#include <array>
#include <atomic>
#include <stdexcept>
#include <vector>

#include "tabq/tabq.hpp"

namespace tabq::chaos {

inline constexpr std::uint32_t producers = 3;
inline constexpr std::uint32_t parts_per_producer = 1 << 18;
inline constexpr std::size_t most_workers = 16;

struct Part {
  std::uint32_t producer = 0;
  std::uint32_t number = 0;
};

struct Line {
  std::atomic<std::uint32_t> batch;   ///< One more than the number of its batch's first part, or 0.
  std::atomic<Id> id;                 ///< The item's id, once its push returned or it was taken.
  std::atomic<Id> merged_into;        ///< The target of a merge that was begun, or 0.
  std::atomic<bool> reordered;        ///< An edit that may change its place was begun.
  std::atomic<bool> acking;           ///< Its latest claimer began an ack.
  std::atomic<bool> removing;         ///< The editor began a removal, which has not returned.
  std::atomic<std::uint32_t> claims;  ///< One more than its attempts when last claimed.
  std::atomic<std::uint32_t> taken;   ///< Pops, acks and removals that returned it.
};

struct Ledger {
  std::atomic<bool> closing;
  std::atomic<std::uint64_t> recoveries;  ///< Times that a worker found the lock's owner dead.
  std::array<std::atomic<std::uint32_t>, producers> begun;
  std::array<std::atomic<std::uint32_t>, producers> taken_below;
  /// Workers pop into these, so the id of the item that one had when it died can be read afterwards.
  alignas(Item) std::array<std::array<char, sizeof(Item)>, most_workers> pop_buffers;
  std::array<std::array<Line, parts_per_producer>, producers> lines;

  Line& line(Part part) { return lines.at(part.producer).at(part.number); }
};

std::string text_of(Part part, std::size_t filler_bytes);
/// Splits an item into its parts. Throws unless every byte is as text_of() and merges would make it.
std::vector<Part> parts_of(std::string_view text);

void require(bool holds, std::string_view what, Part part);

}  // namespace tabq::chaos
