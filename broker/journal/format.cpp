#include "format.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tabq::broker::format {

std::uint64_t checksum(std::uint64_t salt, std::uint64_t offset, const Record& record) {
  const std::uint64_t seed = salt + offset + (std::uint64_t{static_cast<std::uint32_t>(record.kind)} << 32);
  return XXH3_64bits_withSeed(record.body.data(), record.body.size(), seed);
}

std::optional<Record> parse_record(std::string_view bytes, std::uint64_t salt, std::uint64_t offset) {
  const auto head = take<RecordHead>(bytes);
  if (!head || head->kind == 0 || head->size > bytes.size()) return std::nullopt;
  const Record record{static_cast<Kind>(head->kind.value()), bytes.substr(0, head->size)};
  if (checksum(salt, offset, record) != head->checksum) return std::nullopt;
  return record;
}

}  // namespace tabq::broker::format
