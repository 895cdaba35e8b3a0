/// Formats a tab's workers and the items that they have set aside, for the verbs and for top.
#pragma once

#include <string>
#include <vector>

#include "table.hpp"
#include "tabq/tabq.hpp"
#include "tabq/work.hpp"

namespace tabq::cli {

/// Whether the tab has an owner or workers.
inline bool has_agent(const Status& status) { return status.owner_pid != 0 || !status.workers.empty(); }

/// Returns the owner's agent, or else those of the workers, as in "claude ×3, sh".
std::string agents_text(const Status& status);
/// Returns the count of items, as in "9 (2 set aside, 1 parked)".
std::string item_counts(const Status& status);

Style activity_style(Activity activity);
/// Such as "$0.12".
std::string cost_text(double dollars);
/// Such as "$0.12 34k tok", with only the figures that were reported.
std::string spend_text(const Usage& usage);
/// Returns the worker's note, with the local time at which its activity ends.
std::string worker_note(const Worker& worker);
/// Returns the cells of a worker's line: its pid, agent, item, activity, age, spend and note.
Row worker_row(const Worker& worker);
/// Prints an indented line for each worker.
void print_workers(const Status& status);

/// Returns a paragraph with the whole question, its choices, and how to answer it.
std::string describe_question(const Question& question, std::string_view tab);
/// Call once the questions have been printed, so that `tabq answer` takes an answer to be for them.
void mark_shown(Tab& tab, const Status& status);

/// Returns the name of a logged turn's outcome, in green if it is ok.
Cell outcome_cell(Outcome outcome);
/// Returns "set aside (OUTCOME)". The item must be set aside.
Cell set_aside_cell(const Item& item);
/// Returns why the item is set aside, as one line that is safe to print. It is empty for any other item.
std::string set_aside_reason(const Item& item);
/// Returns the first `most` items that are set aside, without reading much further than the last of them.
std::vector<Item> first_set_aside(Tab& tab, std::size_t most);

/// Appends the remarks() to the cell's suffix, as in " (changed nothing)".
Cell with_remarks(Cell cell, const WorkFacts& facts);
/// Returns the item's work_facts(), less the denied tools that its set_aside_reason() names.
WorkFacts facts_beside_reason(const Item& item);
/// The same for a turn that is shown with its brief_detail().
WorkFacts facts_beside_reason(const Turn& turn);

/// Such as " on atlas" for an item that ran on a host of a hub, and otherwise "".
std::string on_host(const Attributes& attributes);

}  // namespace tabq::cli
