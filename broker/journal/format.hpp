/// The journal's bytes. docs/journal.md is the specification.
///
///     file:    | "TABQJRNL" | version: 4 | 0: 4 | salt: 8 | records … | zeros …
///     record:  | body size: 4 | kind: 4 | checksum: 8 | body |
///
/// Each struct below is the fixed start of one kind of body.
#pragma once

#include <array>
#include <boost/endian/arithmetic.hpp>
#include <cstdint>
#include <optional>
#include <string_view>

#include "shm/types/bytes.hpp"

namespace tabq::broker::format {

using U8 = boost::endian::little_uint8_t;
using U32 = boost::endian::little_uint32_t;
using U64 = boost::endian::little_uint64_t;
using I64 = boost::endian::little_int64_t;

inline constexpr std::array<char, 8> magic{'T', 'A', 'B', 'Q', 'J', 'R', 'N', 'L'};
inline constexpr std::uint32_t version = 2;  ///< Version 1 only lacks the kinds `counts` and `removals`.

inline constexpr std::int64_t largest_number = (std::int64_t{1} << 53) - 1;

constexpr bool is_id(std::uint64_t id) { return id != 0 && id < largest_number; }

/// Whether a commit may hold these.
constexpr bool in_range(std::uint64_t revision, std::uint64_t next_id, std::int64_t front) {
  return revision <= largest_number && is_id(next_id) && front <= 0 && front >= -largest_number;
}

struct FileHead {
  std::array<char, 8> magic;
  U32 version;
  U32 zero;
  U64 salt;
};

enum class Kind : std::uint32_t {
  tab = 1,
  entry,
  item,
  removal,
  turn,
  attributes,
  commit,
  seal,
  counts,
  removals
};
inline constexpr Kind last_kind = Kind::removals;

struct RecordHead {
  U32 size;
  U32 kind;
  U64 checksum;
};

/// Then the name.
struct Tab {
  U64 segment;
};

/// An item in the FIFO. Then its attributes and its data.
struct Entry {
  U64 id;
  U32 added_s;
  U32 tags_size;
};

/// Any other item. Then, if `has_body`, its attributes and its data.
struct Item {
  Entry entry;
  I64 major;
  U64 minor;
  I64 due_ms;
  U32 attempts;
  U8 state;
  U8 outcome;
  U8 urgent;
  U8 has_body;
};

/// Then the item's attributes, the detail and the item's data.
struct Turn {
  U64 number;
  U64 id;
  I64 started_ms;
  I64 ended_ms;
  U32 tags_size;
  U32 detail_size;
  U8 outcome;
};

struct Counts {
  U32 turns;
  U32 fallbacks;
};

/// The whole of a seal, and the start of a commit. The salt lets a reader find both past damage.
struct Mark {
  U64 salt;
  U64 batch;
};

/// Then the detail and the notice.
struct Commit {
  Mark mark;
  U64 revision;
  U64 next_id;
  U64 fifo_head;
  I64 front;
  U64 current;
  I64 started_ms;
  I64 ended_ms;
  U64 first_turn;
  U64 next_turn;
  U32 detail_size;
  U8 paused;
};

struct Record {
  Kind kind;
  std::string_view body;
  [[nodiscard]] std::size_t size() const { return sizeof(RecordHead) + body.size(); }
};

/// It covers the record's place too, so that no copy of a record passes elsewhere, as in an item's data.
std::uint64_t checksum(std::uint64_t salt, std::uint64_t offset, const Record& record);

/// The sound record that `bytes` begin with, given that they stand at `offset` of the file.
std::optional<Record> parse_record(std::string_view bytes, std::uint64_t salt, std::uint64_t offset);

}  // namespace tabq::broker::format
