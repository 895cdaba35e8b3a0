#include "ledger.hpp"

#include <fmt/format.h>

#include <cstring>

namespace tabq::chaos {
namespace {

struct Head {
  Part part;
  std::uint32_t filler_bytes;
};

char filler(Head head) { return static_cast<char>('a' + (head.part.number + head.filler_bytes) % 26); }

}  // namespace

std::string text_of(Part part, std::size_t filler_bytes) {
  const Head head{part, static_cast<std::uint32_t>(filler_bytes)};
  return std::string(reinterpret_cast<const char*>(&head), sizeof head).append(filler_bytes, filler(head));
}

std::vector<Part> parts_of(std::string_view text) {
  std::vector<Part> parts;
  for (;; text.remove_prefix(2)) {
    Head head{};
    require(text.size() >= sizeof head, "an item is cut short", {});
    std::memcpy(&head, text.data(), sizeof head);
    text.remove_prefix(sizeof head);
    require(
        head.filler_bytes <= text.size() && text.starts_with(std::string(head.filler_bytes, filler(head))),
        "an item's text is damaged", head.part);
    text.remove_prefix(head.filler_bytes);
    parts.push_back(head.part);
    if (text.empty()) return parts;
    require(text.starts_with("\n\n"), "an item's text runs on", head.part);
  }
}

void require(bool holds, std::string_view what, Part part) {
  if (!holds)
    throw std::runtime_error(fmt::format("{} (producer {}, part {})", what, part.producer, part.number));
}

}  // namespace tabq::chaos
