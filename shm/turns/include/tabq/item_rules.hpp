/// The rules for an item's --if, --check and --after. They are pure: the caller runs the commands and reads
/// the tabs.
#pragma once

#include <algorithm>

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

/// The item that an --after names.
struct AfterTarget {
  std::optional<std::string_view> tab;  ///< Unset for the tab of the waiting item.
  Id id = 0;                            ///< 0, which no item has, if the text is not `ID` or `TAB:ID`.
};
AfterTarget parse_after(std::string_view after);

/// Whether an awaited item can still end ok.
enum class Prospect : std::uint8_t {
  open,      ///< The item is in a queue, or its tab cannot be read just now.
  met,       ///< It has ended ok.
  not_ok,    ///< It was logged with another outcome.
  no_tab,    ///< Its tab does not exist.
  removed,   ///< It was removed, or never existed.
  blocked,   ///< It waits itself for an item that can never end ok.
  circular,  ///< It waits, through other items, for itself.
};

constexpr bool is_failure(Prospect prospect) {
  return prospect != Prospect::open && prospect != Prospect::met;
}

/// Follows the chain of dependencies from the item `first`, and returns the prospect of that item.
///
/// `memo(item)` returns a reference to an optional<Prospect> that the caller keeps for each item, so that
/// each is visited once however many chains lead to it. `visit(item)` either returns the next item in the
/// chain, or sets the item's memo and returns nothing.
template <class ItemKey, class Memo, class Visit>
Prospect resolve_dependency(const ItemKey& first, Memo memo, Visit visit) {
  std::vector<ItemKey> chain;
  std::optional<ItemKey> next = first;
  while (next && !memo(*next)) {
    memo(*next) = Prospect::circular;  // This stands only if the chain comes back to one of its own items.
    chain.push_back(*next);
    next = visit(chain.back());
  }
  if (next && std::ranges::count(chain, *next) > 0) return Prospect::circular;
  const bool blocked = is_failure(*memo(next ? *next : chain.back()));
  if (!next) chain.pop_back();
  for (const ItemKey& waiting : chain) memo(waiting) = blocked ? Prospect::blocked : Prospect::open;
  return *memo(first);
}

}  // namespace tabq
