#include "entries.hpp"

#include <algorithm>
#include <cstring>

namespace tabq::cli {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{1} << 20;

template <class Number>
void put_number(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void put_string(std::string& bytes, std::string_view text) {
  put_number(bytes, static_cast<std::uint32_t>(text.size()));
  bytes.append(text);
}

template <class Number>
Number take_number(std::string_view& bytes) {
  Number number{};
  std::memcpy(&number, bytes.data(), sizeof number);
  bytes.remove_prefix(sizeof number);
  return number;
}

std::string take_string(std::string_view& bytes) {
  const auto size = take_number<std::uint32_t>(bytes);
  std::string text(bytes.substr(0, size));
  bytes.remove_prefix(size);
  return text;
}

}  // namespace

std::string_view Entries::store(std::string_view bytes) {
  if (chunks_.empty() || chunks_.back().size() + bytes.size() > chunks_.back().capacity()) {
    chunks_.emplace_back().reserve(std::max(chunk_bytes, bytes.size()));
  }
  const std::string_view chunk = chunks_.back().append(bytes);
  return chunk.substr(chunk.size() - bytes.size());
}

std::uint32_t Entries::store(const PushOptions& options) {
  // This structured binding fails to compile if PushOptions gains a member, which must then be stored too.
  const auto& [front, park, key, due_at, attributes] = options;
  std::string bytes;
  for (const bool flag : {front, park, due_at.has_value()}) put_number(bytes, flag);
  if (due_at) put_number(bytes, due_at->time_since_epoch().count());
  put_string(bytes, key);
  for (const auto& [name, value] : attributes) {
    put_string(bytes, name);
    put_string(bytes, value);
  }
  if (options_.empty() || options_.back() != bytes) options_.push_back(store(bytes));
  return options_.size() - 1;
}

PushOptions Entries::options(std::size_t index) const {
  std::string_view bytes = options_[rows_[index].options];
  PushOptions options;
  options.front = take_number<bool>(bytes);
  options.park = take_number<bool>(bytes);
  if (take_number<bool>(bytes)) options.due_at = Time(Millis(take_number<Millis::rep>(bytes)));
  options.key = take_string(bytes);
  while (!bytes.empty()) {
    auto name = take_string(bytes);
    options.attributes.emplace(std::move(name), take_string(bytes));
  }
  return options;
}

void Entries::add(const Entry& entry) {
  rows_.push_back({store(entry.text).data(), static_cast<std::uint32_t>(entry.text.size()),
                   store(entry.options), static_cast<std::uint32_t>(entry.line)});
}

std::optional<std::size_t> Entries::after(std::size_t index) const {
  const auto other = rows_[index].after;
  return other == none ? std::nullopt : std::optional<std::size_t>(other);
}

std::string_view Entries::heading(std::size_t index) const {
  const auto next = std::ranges::upper_bound(headings_, index, {}, &Heading::first_entry);
  return next == headings_.begin() ? "" : std::prev(next)->text;
}

}  // namespace tabq::cli
