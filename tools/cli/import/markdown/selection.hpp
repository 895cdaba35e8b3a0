/// The strategies for finding a document's items. Each assigns a Use to every block, and builds no text.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "document.hpp"

namespace tabq::cli {

enum class Use : std::uint8_t {
  unused,          ///< In no item.
  item_start,      ///< The first block of an item.
  item_rest,       ///< A later block of that item.
  finished_start,  ///< The first block of work that is done. Open tasks nested in it are items.
  finished_rest,   ///< A later block of that finished work.
};

struct Selection {
  std::vector<Use> uses;  ///< For each block.
  /// The tasks are numbered, so finished ones also count as evidence that the file is a task list.
  bool numbered = false;
};

bool only_criteria_have_boxes(const Document& document);

/// Selects each open task, with what follows it up to the next task, heading or rule.
Selection select_tasks(const Document& document);
/// Selects each list item, with the code or text that it introduces.
Selection select_list_items(const Document& document);
/// Selects the sections headed "Task N", or else "Step N". Returns nullopt if there are none.
std::optional<Selection> select_task_sections(const Document& document);
/// Selects the task sections, or else the sections of the highest level that has several.
Selection select_sections(const Document& document);

}  // namespace tabq::cli
