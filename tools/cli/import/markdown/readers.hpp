/// The ways to turn a Document into a Plan. prose.cpp chooses among them.
#pragma once

#include "selection.hpp"
#include "tools/cli/import/plan.hpp"

namespace tabq::cli {

/// Builds the plan for a selection: its items, the prose above them, and a count of what is left out.
Plan collect(const ImportRequest& request, const Document& document, const Selection& selection);

/// Returns the percentage of the file's unfinished text that would be in no item, or nullopt if that is at
/// most half. Headings, finished work, a short introduction and a stray line of prose do not count.
std::optional<std::size_t> share_passed_over(const ImportRequest& request, const Document& document,
                                             const Selection& selection);

/// Returns a reason not to take each line as an item, such as "is a script", or nullopt if there is none.
std::optional<std::string> reason_against_lines(const Document& document);

/// Makes an item of each line, with the lines indented under it. Leaves out headings and finished work.
Plan read_plain_lines(const ImportRequest& request, const Document& document);

enum class RuleRole : std::uint8_t {
  none,       ///< The file has no rules, or only between lists or above a footer.
  cut_items,  ///< Each part between two rules is a prompt.
  ambiguous,
};

RuleRole role_of_rules(const Document& document);

/// Makes an item of each part between rules. Leaves out a title and a footer.
Plan read_between_rules(const ImportRequest& request, const Document& document);

}  // namespace tabq::cli
