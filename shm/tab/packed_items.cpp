#include "packed_items.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace tabq::queue {
namespace {

using RecordWords = std::array<u64, sizeof(Record) / sizeof(u64)>;

constexpr std::size_t packed_chunk_bytes = std::size_t{1} << 20;
/// Each word is a count of bytes, and then that many of its low bytes.
constexpr std::size_t most_packed_record_bytes = sizeof(Record) + std::tuple_size_v<RecordWords>;

}  // namespace

void pack_item(const ring::Segment& segment, const Record& record, std::vector<std::string>& chunks) {
  const auto data = data_of(segment, record);
  const auto tags = tags_of(segment, record);
  const std::size_t most = most_packed_record_bytes + data.size() + tags.size();
  if (chunks.empty() || chunks.back().size() + most > chunks.back().capacity()) {
    chunks.emplace_back().reserve(std::max(packed_chunk_bytes, most));
  }
  std::string& chunk = chunks.back();
  RecordWords words{};
  std::memcpy(words.data(), &record, sizeof record);
  for (u64 word : words) {
    chunk += static_cast<char>((std::bit_width(word) + 7) / 8);
    for (; word != 0; word >>= 8) chunk += static_cast<char>(word);
  }
  chunk.append(data).append(tags);
}

void unpack_item(std::string_view& chunk, Item& item) {
  RecordWords words{};
  for (u64& word : words) {
    const std::size_t count = static_cast<u8>(chunk[0]);
    for (std::size_t i = count; i > 0; --i) word = word << 8 | static_cast<u8>(chunk[i]);
    chunk.remove_prefix(count + 1);
  }
  const auto record = std::bit_cast<Record>(words);
  describe(record, item);
  item.data = chunk.substr(0, record.size);
  item.attributes = decode_tags(chunk.substr(record.size, record.tags_size));
  chunk.remove_prefix(std::size_t{record.size} + record.tags_size);
}

}  // namespace tabq::queue
