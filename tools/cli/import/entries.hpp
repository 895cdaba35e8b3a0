/// The items that an import would add to one tab, packed: a million of them take little more than their text.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "tabq/types.hpp"

namespace tabq::cli {

struct Entry {
  std::string text;
  PushOptions options;
  std::size_t line = 0;  ///< 0 if it is not known.
};

class Entries {
 public:
  Entries() = default;
  /// It cannot be copied, as its rows point into its chunks.
  Entries(Entries&&) noexcept = default;
  Entries& operator=(Entries&&) noexcept = default;
  ~Entries() = default;

  void add(const Entry& entry);
  /// The entries added from now on stand under this heading. Empty: under none.
  void start_heading(std::string_view heading);
  void set_options(std::size_t index, const PushOptions& options);
  /// Makes an entry wait for another of these.
  void set_after(std::size_t index, std::size_t other) { rows_[index].after = other; }

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  /// The view lives as long as this object.
  [[nodiscard]] std::string_view text(std::size_t index) const;
  [[nodiscard]] PushOptions options(std::size_t index) const;
  [[nodiscard]] std::size_t line(std::size_t index) const { return rows_[index].line; }
  [[nodiscard]] std::optional<std::size_t> after(std::size_t index) const;
  /// The nearest heading above the entry, or empty.
  [[nodiscard]] std::string_view heading(std::size_t index) const;

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  struct Row {
    const char* text;
    std::uint32_t text_bytes;
    std::uint32_t options;  ///< An index of options_.
    std::uint32_t line;
    std::uint32_t after = none;
  };
  struct Heading {
    std::size_t first_entry;
    std::string_view text;
  };

  std::string_view keep(std::string_view bytes);
  std::uint32_t keep(const PushOptions& options);

  std::deque<std::string> chunks_;  ///< None grows past its capacity, so views of them stay valid.
  std::deque<Row> rows_;
  std::deque<std::string_view> options_;  ///< Encoded. Neighbours with equal options share one.
  std::deque<Heading> headings_;
};

}  // namespace tabq::cli
