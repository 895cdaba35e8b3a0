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
inline constexpr std::size_t max_items = 600;  // More than one page of the FIFO.
inline constexpr std::uint32_t max_attempts = 3;
/// Items are pushed with the priorities -1, 0 and 1.
inline constexpr std::size_t priority_levels = 3;

struct Part {
  std::uint32_t producer = 0;
  std::uint32_t number = 0;
};

struct Line {
  std::atomic<std::uint32_t> batch;  ///< One more than the number of its batch's first part, or 0.
  std::atomic<Id> id;                ///< The item's id, once its push returned or it was taken.
  std::atomic<Id> merged_into;       ///< The target of a merge that was begun, or 0.
  std::atomic<bool> reordered;       ///< An edit that may change its place was begun.
  std::atomic<bool> refused;         ///< Its push found no room.
  std::atomic<bool> delayed;         ///< A release with a delay was begun.
  std::atomic<bool> cancelled;       ///< A cancel was begun.
  std::atomic<std::int32_t> priority;
  std::atomic<Revision> claimed_at;  ///< The revision of its latest claim that returned.
  std::atomic<Revision> acking_at;   ///< The same for the latest claim whose ack was begun, and not refused.
  std::atomic<std::uint64_t> ack_number;  ///< Ledger::acks_begun as its ack began, once that has returned.
  std::atomic<std::uint64_t> taken_at;    ///< Ledger::takes just after it was taken.
  std::atomic<bool> removing;             ///< The editor began a removal, which has not returned.
  std::atomic<std::uint32_t> claims;      ///< One more than its attempts when last claimed.
  std::atomic<std::uint32_t> taken;       ///< Pops, acks and removals that returned it.

  /// Whether it may have been acked by a claimer that died before it could record that.
  [[nodiscard]] bool acking() const { return acking_at != 0 && acking_at == claimed_at; }
  [[nodiscard]] bool taken_by(std::uint64_t takes) const { return taken != 0 && taken_at <= takes; }
};

/// Rare events, which are counted to show that a run had them.
enum class Event : std::uint8_t { failure, lost_claim, cancel, set_aside, no_room, result, count };

struct Ledger {
  std::atomic<bool> closing;
  bool streams;  ///< The round has only the calls that an end can make alone.
  /// Times that a worker found the owner of the producers' lock dead, and that of the consumers'.
  std::array<std::atomic<std::uint64_t>, 2> recoveries;
  std::array<std::atomic<std::uint32_t>, producers> begun;
  std::atomic<std::uint64_t> takes;
  std::atomic<std::uint64_t> acks_begun;
  std::array<std::atomic<std::uint64_t>, static_cast<std::size_t>(Event::count)> events;
  /// For each producer and priority: every part below this number has had its turn.
  std::array<std::atomic<std::uint32_t>, producers * priority_levels> taken_below;
  /// Workers pop into these, so the id of the item that one had when it died can be read afterwards.
  alignas(Item) std::array<std::array<char, sizeof(Item)>, most_workers> pop_buffers;
  std::array<std::array<Line, parts_per_producer>, producers> lines;

  Line& line(Part part) { return lines.at(part.producer).at(part.number); }
  void count(Event event) { ++events.at(static_cast<std::size_t>(event)); }
};

/// What the ledger held before a pop or a claim began.
struct Before {
  explicit Before(const Ledger& ledger);

  std::uint64_t takes;
  std::array<std::uint32_t, producers * priority_levels> taken_below{};
};

template <class T>
void raise_to(std::atomic<T>& value, T least) {
  for (T old = value; old < least && !value.compare_exchange_weak(old, least);) {
  }
}

/// Checks that the item had not been taken, and that no item that it should precede had been.
void check_order(Ledger& ledger, const Item& item, Part part, const Before& before);
/// Records that a pop, an ack or a removal has returned these parts.
void take(Ledger& ledger, const std::vector<Part>& parts);

std::string text_of(Part part, std::size_t filler_bytes);
/// Splits an item into its parts. Throws unless every byte is as text_of() and merges would make it.
std::vector<Part> parts_of(std::string_view text);

void require(bool holds, std::string_view what, Part part);

}  // namespace tabq::chaos
