#include "selection.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <span>

namespace tabq::cli {
namespace {

bool is_ordered(const ItemStart& head) { return head.marker == '.' || head.marker == ')'; }

bool is_finished_item(const Document& document, const Block& block) {
  if (block.is_task()) return block.checkbox == Checkbox::checked;
  return block.finished || item_is_finished(document.head(block).text);
}

/// True of a line such as "Acceptance: the tests pass", which belongs to the item before it.
bool states_criteria(std::string_view line) {
  const auto colon = line.find(':');
  return colon != std::string::npos && topic_of(line.substr(0, colon)) == Topic::criteria;
}

/// Returns the Use of a block that continues a block with `use`.
Use continuation_of(Use use) {
  if (use == Use::item_start || use == Use::item_rest) return Use::item_rest;
  return use == Use::unused ? Use::unused : Use::finished_rest;
}

/// Returns which blocks are tasks: those with a checkbox, and plain items in the same list. A blank line ends
/// a bulleted list here, since the bullets after it usually describe the previous task.
std::vector<bool> task_blocks(const Document& document) {
  const auto& blocks = document.blocks();
  const auto joins_previous = [&](std::size_t i) {
    if (!blocks[i].is_list_item() || !blocks[i - 1].is_list_item()) return false;
    const ItemStart head = document.head(blocks[i]);
    return head.marker == document.head(blocks[i - 1]).marker &&
           (is_ordered(head) || blocks[i].lines.first == blocks[i - 1].lines.last + 1);
  };
  std::vector<bool> tasks(blocks.size());
  for (std::size_t first = 0, end = 1; first < blocks.size(); first = end++) {
    while (end < blocks.size() && joins_previous(end)) ++end;
    if (std::ranges::none_of(std::span(blocks).subspan(first, end - first), &Block::is_task)) continue;
    for (std::size_t i = first; i < end; ++i) tasks[i] = true;
  }
  return tasks;
}

/// Whether a task is only the title of the next, as "3. Forms" is of "3.1 Login form" in Kiro's plans.
bool is_title_of_next_task(const Document& document, std::size_t index) {
  const auto& blocks = document.blocks();
  const Block& block = blocks[index];
  // tabq's own export has no headings, and every task in an export must be imported.
  if (block.heading == Block::no_heading || block.lines.first != block.lines.last) return false;
  if (index + 1 == blocks.size() || !blocks[index + 1].is_task()) return false;
  const auto title = trimmed(document.head(block).text);
  const auto number = title.substr(0, title.find(' '));
  const auto next = trimmed(document.head(blocks[index + 1]).text);
  return starts_with_task_number(number) && number.ends_with('.') &&
         next.starts_with(std::string(number) + '1');
}

/// Selects the outermost sections whose heading `wanted` accepts.
Selection sections_where(const Document& document, const std::function<bool(const Block&)>& wanted) {
  const auto& blocks = document.blocks();
  Selection selection{std::vector(blocks.size(), Use::unused)};
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (!blocks[i].is_heading() || document.is_title(i) || !wanted(blocks[i])) continue;
    auto section = std::span(blocks).subspan(i, document.section_end(i) - i);
    // A final rule and footer belong to the file, not to the section.
    if (section.size() > 2 && section[section.size() - 2].kind == Block::Kind::rule &&
        is_footer(document.text(section.back()))) {
      section = section.first(section.size() - 1);
    }
    while (section.back().kind == Block::Kind::rule) section = section.first(section.size() - 1);
    const bool open = std::ranges::any_of(section, [&](const Block& block) {
      return block.checkbox == Checkbox::unchecked || !document.outline().open_tasks_in(block).empty();
    });
    const bool finished = !open && (blocks[i].finished || std::ranges::any_of(section, &Block::is_task));
    selection.uses[i] = finished ? Use::finished_start : Use::item_start;
    std::ranges::fill(std::span(selection.uses).subspan(i + 1, section.size() - 1),
                      continuation_of(selection.uses[i]));
    i += section.size() - 1;
  }
  return selection;
}

/// Returns the index after the last block that belongs to a list item. Normally the item runs up to the next
/// item. If no item follows, or the text between introduces a new list, the item gets only the code blocks
/// after it, and what it introduces with a colon.
std::size_t end_of_list_item(const Document& document, std::size_t item) {
  const auto& blocks = document.blocks();
  std::size_t next = item + 1;
  while (next < blocks.size() && blocks[next].is_text() && !blocks[next].is_list_item()) ++next;
  if (next < blocks.size() && blocks[next].is_list_item() && !document.text(blocks[next - 1]).ends_with(':'))
    return next;
  std::size_t end = item + 1;
  while (end < next &&
         (blocks[end].kind == Block::Kind::code || document.text(blocks[end - 1]).ends_with(':') ||
          (end + 1 < next && blocks[end + 1].kind == Block::Kind::code))) {
    ++end;
  }
  return end;
}

/// Extends each section over the tasks between it and the next, such as those under "Checkpoint".
void extend_over_tasks(const Document& document, std::vector<Use>& uses) {
  const auto& blocks = document.blocks();
  std::size_t gap = 0;  // The first block after an unfinished section, or 0.
  std::size_t end = 0;  // The end of the blocks from `gap` on that the section gets.
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (uses[i] == Use::unused) {
      // Badly nested fences can hide a section's last steps in what looks like code.
      const bool has_task = blocks[i].checkbox == Checkbox::unchecked ||
                            document.text(blocks[i]).find("\n- [ ] ") != std::string::npos;
      if (has_task || (end == i && end > gap && blocks[i].is_text())) end = i + 1;
      continue;
    }
    if (gap != 0) std::ranges::fill(std::span(uses).subspan(gap, end - gap), Use::item_rest);
    gap = continuation_of(uses[i]) == Use::item_rest ? i + 1 : 0;
    end = gap;
  }
}

}  // namespace

bool only_criteria_have_boxes(const Document& document) {
  return std::ranges::none_of(document.blocks(), [](const Block& block) {
    return block.is_task() && block.topic != Topic::criteria;
  });
}

Selection select_tasks(const Document& document) {
  const bool skip_criteria = !only_criteria_have_boxes(document);
  const auto& blocks = document.blocks();
  const auto tasks = task_blocks(document);
  Selection selection{std::vector(blocks.size(), Use::unused)};
  std::size_t numbered = 0;
  std::size_t count = 0;
  Use use = Use::unused;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const Block& block = blocks[i];
    const bool criteria = skip_criteria && block.topic == Topic::criteria;
    // Criteria under a label belong to the previous task. Under a real heading, they are the whole plan's.
    const bool label = block.level == Block::label_level;
    if (tasks[i] && !criteria) {
      use = is_finished_item(document, block) ? Use::finished_start : Use::item_start;
      if (use == Use::item_start && is_title_of_next_task(document, i)) use = Use::unused;
      ++count;
      numbered += starts_with_task_number(document.head(block).text) ? 1 : 0;
    } else if (block.kind == Block::Kind::rule || (block.is_heading() && !(label && criteria))) {
      use = Use::unused;
    } else {
      use = continuation_of(use);
    }
    // A plain list after a finished task may be what is left to do, so it must count as passed over.
    selection.uses[i] = use == Use::finished_rest && block.is_list_item() && !criteria ? Use::unused : use;
  }
  selection.numbered = numbered >= 3 && 2 * numbered > count;
  return selection;
}

Selection select_list_items(const Document& document) {
  const auto& blocks = document.blocks();
  const auto is_work = [](const Block& block) {
    return block.is_list_item() && block.topic != Topic::notes && block.topic != Topic::criteria;
  };
  const bool any_work = std::ranges::any_of(blocks, is_work);
  Selection selection{std::vector(blocks.size(), Use::unused)};
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (any_work ? !is_work(blocks[i]) : !blocks[i].is_list_item()) continue;
    Use use = is_finished_item(document, blocks[i]) ? Use::finished_start : Use::item_start;
    if (i > 0 && selection.uses[i - 1] != Use::unused && states_criteria(document.head(blocks[i]).text))
      use = continuation_of(selection.uses[i - 1]);
    selection.uses[i] = use;
    for (const std::size_t end = end_of_list_item(document, i); i + 1 < end;)
      selection.uses[++i] = continuation_of(use);
  }
  return selection;
}

std::optional<Selection> select_task_sections(const Document& document) {
  const auto& blocks = document.blocks();
  for (const Topic topic : {Topic::task, Topic::step}) {
    auto selection = sections_where(document, [topic](const Block& heading) {
      return heading.topic == topic && (heading.level < Block::label_level || topic == Topic::task);
    });
    std::size_t inside_bytes = 0;
    std::size_t other_task_bytes = 0;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      const std::size_t bytes = document.text(blocks[i]).size();
      if (selection.uses[i] != Use::unused) {
        inside_bytes += bytes;
      } else if (blocks[i].is_task() && blocks[i].topic != Topic::criteria) {
        other_task_bytes += bytes;
      }
    }
    // A checklist may have a few such headings in an appendix, as in "Step 1: install the tools".
    if (inside_bytes == 0 || (topic == Topic::step && other_task_bytes > inside_bytes)) continue;
    extend_over_tasks(document, selection.uses);
    selection.numbered = true;
    return selection;
  }
  return {};
}

Selection select_sections(const Document& document) {
  if (auto selection = select_task_sections(document)) return std::move(*selection);
  std::array<std::size_t, Block::label_level + 1> counts{};
  for (std::size_t i = 0; i < document.blocks().size(); ++i) {
    if (document.blocks()[i].is_heading() && !document.is_title(i)) ++counts.at(document.blocks()[i].level);
  }
  std::size_t level = 1;
  while (level < Block::label_level && counts.at(level) < 2) ++level;
  if (counts.at(level) < 2) return sections_where(document, [](const Block&) { return true; });
  // A single heading of a higher level contains the sections, and is not one itself.
  return sections_where(document, [level](const Block& heading) { return heading.level >= level; });
}

}  // namespace tabq::cli
