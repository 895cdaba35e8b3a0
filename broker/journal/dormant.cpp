#include "dormant.hpp"

#include "files.hpp"
#include "format.hpp"
#include "tabq/types.hpp"

namespace tabq::broker {

std::string recorded_attributes(const std::string& journal) {
  constexpr std::uint64_t piece_bytes = 256 << 10;
  std::string piece = real_files().read(journal, 0, piece_bytes);
  std::string_view rest = piece;
  const auto file_head = take<format::FileHead>(rest);
  if (!file_head) return {};
  std::string attributes;
  for (std::uint64_t offset = sizeof(format::FileHead);;) {
    if (rest.size() < sizeof(format::RecordHead))
      rest = piece = real_files().read(journal, offset, piece_bytes);
    const auto head = take<format::RecordHead>(rest);
    if (!head || head->kind == 0) return attributes;
    const std::uint64_t size = sizeof *head + head->size;
    if (head->kind == static_cast<std::uint32_t>(format::Kind::attributes) &&
        head->size <= limits::attribute_bytes) {
      const std::string bytes = real_files().read(journal, offset, size);
      if (const auto record = format::parse_record(bytes, file_head->salt, offset)) attributes = record->body;
    }
    rest.remove_prefix(std::min<std::size_t>(head->size, rest.size()));
    offset += size;
  }
}

}  // namespace tabq::broker
