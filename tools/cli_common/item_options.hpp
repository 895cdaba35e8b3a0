/// The options of an item, in one table that add, edit, import, export and the listings share.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "args.hpp"
#include "table.hpp"

namespace tabq::cli {

struct ItemOption {
  /// The type of the value. The first five are fields of PushOptions, and the rest are item attributes.
  enum class Kind : std::uint8_t { front, park, key, at, in, flag, text, command, count, pair };

  Option option;
  Kind kind;
  std::string_view tag;  ///< The attribute that stores the option; for a `pair`, that name's prefix.

  [[nodiscard]] bool is_flag() const { return option.value.empty(); }
};

/// An option and its value as typed. A flag's value is empty, or "false" to turn the flag off.
struct OptionValue {
  const ItemOption* option;
  std::string value;
};

std::span<const ItemOption> item_options();
/// Returns `others`, followed by the options of an item.
std::vector<Option> with_item_options(std::vector<Option> others);

/// Sets each of `given` in `options`. Throws for a bad value, or options that cannot be combined.
void apply_options(std::span<const OptionValue> given, PushOptions& options);
PushOptions push_options(const Args& args);

inline constexpr Option unset_option{"unset", "OPTION",
                                     "Remove this option, or one meta.KEY; may be repeated", 0, true};
/// Returns `others`, followed by the options that can be changed on an item, and --unset.
std::vector<Option> with_edit_options(std::vector<Option> others);
/// Whether any of those is given.
bool changes_options(const Args& args);
/// What they change in the item. Throws as apply_options() does.
ItemChange option_changes(const Args& args, const Item& item);

/// Returns the option that is stored in this attribute, or null.
const ItemOption* option_for_tag(std::string_view tag);
/// Returns the options that would recreate the item, with an --after for each line that is not met.
std::vector<OptionValue> options_of(const Item& item);
std::vector<OptionValue> options_of(const Turn& turn);
std::vector<OptionValue> options_of(const PushOptions& options);
/// Formats an option for display, as in "--check make test": unquoted, escaped, and with a local time.
std::string format_option(const OptionValue& given);

/// Returns the item's preview(), with a summary of its options such as "(due 23:30, fresh, check)".
Cell text_cell(const Item& item);
Cell text_cell(const Turn& turn);

}  // namespace tabq::cli
