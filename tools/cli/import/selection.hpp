/// The ways to find the items of a document. Each says what becomes of every block, and builds no text.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "structure.hpp"

namespace tabq::cli {

enum class Use : std::uint8_t {
  passed,     ///< In no item.
  starts,     ///< The first block of an item.
  continues,  ///< Part of the item before it.
  finished,   ///< The first block of work that is done. Open tasks nested in it are items.
  closed,     ///< Part of the finished work before it.
};

struct Selection {
  std::vector<Use> uses;  ///< For each block.
  /// The author numbered the tasks, so the finished ones also show how much of the file is its task list.
  bool numbered = false;
};

bool only_criteria_have_boxes(const Document& document);

/// Each open task, with what follows it up to the next task, heading or rule.
Selection select_tasks(const Document& document);
/// Each item of a list, with the code or text that it leads into.
Selection select_list_items(const Document& document);
/// Each section headed "Task N", or else "Step N". Nothing if the document is not organized so.
std::optional<Selection> select_task_sections(const Document& document);
/// The task sections, or else the sections of the highest level that has several.
Selection select_sections(const Document& document);

}  // namespace tabq::cli
