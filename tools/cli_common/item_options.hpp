/// The options of an item, in one table that add, import, export and the listings share.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "args.hpp"
#include "table.hpp"

namespace tabq::cli {

struct ItemOption {
  /// What it takes, and so where that is kept.
  enum class Kind : std::uint8_t { front, park, key, at, in, flag, text, command, count, pair };

  Option option;
  Kind kind;
  std::string_view tag;  ///< The attribute that keeps it. For a pair, how that attribute's name starts.

  [[nodiscard]] bool is_flag() const { return option.value.empty(); }
};

/// An option with its value as on the command line. A flag's is empty, or "false" to turn it off.
struct Given {
  const ItemOption* option;
  std::string value;
};

std::span<const ItemOption> item_options();
/// `others`, followed by the options of an item.
std::vector<Option> with_item_options(std::vector<Option> others);

/// Lays `given` over `options`. Refuses a bad value, and options that cannot work together.
void apply_options(std::span<const Given> given, PushOptions& options);
PushOptions push_options(const Args& args);

/// The option that is kept in this attribute, or null.
const ItemOption* option_for_tag(std::string_view tag);
/// The options that would make such an item again. A dependency that was met is left out.
std::vector<Given> options_of(const Item& item);
std::vector<Given> options_of(const Turn& turn);
std::vector<Given> options_of(const PushOptions& options);
/// As on a command line, but unquoted and with a local time. Printable.
std::string spelled(const Given& given);

/// Its preview, with a few printable words on its options, such as "(due 23:30, fresh, check)".
Cell text_cell(const Item& item);
Cell text_cell(const Turn& turn);

}  // namespace tabq::cli
