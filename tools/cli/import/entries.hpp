/// Stores the items that an import would add to one tab. They are packed, so that a million items take little
/// more memory than their text.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tabq/types.hpp"

namespace tabq::cli {

struct Entry {
  std::string text;
  PushOptions options;
  std::size_t line = 0;  ///< The line in the imported file, or 0 if unknown.
};

/// The entries from index `first` to `last`.
struct EntryRange {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

class Entries {
 public:
  Entries() = default;
  /// Move-only, as the rows point into the chunks.
  Entries(Entries&&) noexcept = default;
  Entries& operator=(Entries&&) noexcept = default;
  ~Entries() = default;

  void add(const Entry& entry);
  /// Sets the heading of the entries that are added from now on. Empty means none.
  void start_heading(std::string_view heading) { headings_.push_back({size(), store(heading)}); }
  void set_options(std::size_t index, const PushOptions& options) { rows_[index].options = store(options); }
  /// Stores a set of entries to wait for, and returns its number. Any number of entries can share it.
  std::size_t add_wait(std::span<const EntryRange> awaited);
  /// Makes an entry wait for such a set, as --after does, in place of any that it waited for.
  void set_wait(std::size_t index, std::size_t wait) { rows_[index].wait = wait; }

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  /// The view lives as long as this object.
  [[nodiscard]] std::string_view text(std::size_t index) const {
    return {rows_[index].text, rows_[index].text_bytes};
  }
  [[nodiscard]] PushOptions options(std::size_t index) const;
  [[nodiscard]] std::size_t line(std::size_t index) const { return rows_[index].line; }
  /// The number of the set that the entry waits for, which is below waits().
  [[nodiscard]] std::optional<std::size_t> wait(std::size_t index) const;
  [[nodiscard]] std::size_t waits() const { return wait_starts_.size(); }
  /// Empty for no number.
  [[nodiscard]] std::span<const EntryRange> awaited(std::optional<std::size_t> wait) const;
  /// The entries under each heading that has any, after those above all headings. Empty if no entry is under
  /// one.
  [[nodiscard]] std::vector<EntryRange> sections() const;
  /// Returns the nearest heading above the entry, or "".
  [[nodiscard]] std::string_view heading(std::size_t index) const;

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  struct Row {
    const char* text;
    std::uint32_t text_bytes;
    std::uint32_t options;  ///< An index into options_.
    std::uint32_t line;
    std::uint32_t wait = none;
  };
  struct Heading {
    std::size_t first_entry;
    std::string_view text;
  };

  std::string_view store(std::string_view bytes);
  std::uint32_t store(const PushOptions& options);

  std::deque<std::string> chunks_;  ///< Each is never reallocated, so views into it stay valid.
  std::deque<Row> rows_;
  std::deque<std::string_view> options_;  ///< Serialized. Consecutive equal ones are stored once.
  std::deque<Heading> headings_;
  std::vector<EntryRange> awaited_;
  std::vector<std::uint32_t> wait_starts_;  ///< Indexes into awaited_.
};

}  // namespace tabq::cli
