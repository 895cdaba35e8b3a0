/// The rules for an item's --if, --check and --after. They are pure: the caller runs the commands and reads
/// the tabs.
#pragma once

#include "tabq/types.hpp"

namespace tabq {

/// How an item ends, given the exit status of its --if command, which is empty if the command did not finish.
/// Returns nothing if the item is to be sent.
constexpr std::optional<Outcome> outcome_of_condition(std::optional<int> exit_status) {
  if (exit_status == 0) return std::nullopt;
  return exit_status == 1 ? Outcome::dropped : Outcome::error;
}

/// Whether the last paragraph of an agent's reply asks something.
bool ends_with_question(std::string_view words);

/// How an item ends after its --check command. A check that could not run has not tested the work, so it is
/// an error, and not a failed check that the agent would be asked to repair.
constexpr Outcome outcome_of_check(bool ran, std::optional<int> exit_status) {
  if (!ran) return Outcome::error;
  return exit_status == 0 ? Outcome::ok : Outcome::check_failed;
}

/// The result of an item that has left the queue after this turn. If that was to replace an earlier result
/// and did not, the earlier one stands, so the item is ok. See tag::replaces.
Turn standing_result(Turn turn);

/// One line of tag::after: the ids from `first` to `last` of one tab.
struct AfterRange {
  std::optional<std::string_view> tab;  ///< Unset for the tab of the waiting item.
  Id first = 0;                         ///< 0, which no item has, if the line is malformed.
  Id last = 0;
  std::string_view line;

  /// Whether these are ids of the tab `name`, where `home` is the tab of the waiting item.
  [[nodiscard]] bool is_in(std::string_view name, std::string_view home) const;
};

/// The lines of a tag::after, as views of it. There is always at least one.
std::vector<AfterRange> parse_after(std::string_view after);
/// The same, less the lines that `done`, a tag::after_done, has.
std::vector<AfterRange> unmet_ranges(std::string_view after, std::string_view done);
/// The same for an item's attributes. Empty if it has no --after, or all of it is met.
std::vector<AfterRange> unmet_ranges(const Attributes& attributes);
/// Whether an item of the tab `home` with this tag::after depends directly on item `id` of `tab`.
bool names_item(std::string_view after, std::string_view home, std::string_view tab, Id id);

/// Appends a line to a tag::after or a tag::after_done.
void append_line(std::string& lines, std::string_view line);
/// Formats a line of tag::after.
std::string after_line(std::optional<std::string_view> tab, Id first, Id last);
/// The shortest lines for these ids, which may be in any order.
std::string after_lines(std::optional<std::string_view> tab, std::vector<Id> ids);
/// The lines that are not met, for a sentence, as in "3, 5-9, web:4". Safe to print, and cut short if many.
std::string list_unmet(std::string_view after, std::string_view done);

}  // namespace tabq
