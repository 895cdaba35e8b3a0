#include "selection.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <span>

namespace tabq::cli {
namespace {

bool is_ordered(const Head& head) { return head.marker == '.' || head.marker == ')'; }

bool is_finished_item(const Document& document, const Block& block) {
  if (block.is_task()) return block.box == Box::checked;
  return block.finished || item_is_finished(document.head(block).text);
}

/// "Acceptance: the tests pass" is about the item before it.
bool states_criteria(std::string_view line) {
  const auto colon = line.find(':');
  return colon != std::string::npos && topic_of(line.substr(0, colon)) == Topic::criteria;
}

Use following(Use use) {
  if (use == Use::starts || use == Use::continues) return Use::continues;
  return use == Use::passed ? Use::passed : Use::closed;
}

/// Which blocks are tasks: those with a box, and the plain items in one list with them. A blank line ends a
/// list of bullets here, since the bullets after it are usually about the task before.
std::vector<bool> task_blocks(const Document& document) {
  const auto& blocks = document.blocks();
  const auto joins_previous = [&](std::size_t i) {
    if (!blocks[i].is_list_item() || !blocks[i - 1].is_list_item()) return false;
    const Head head = document.head(blocks[i]);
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

/// Kiro may put "3. Forms" and its "3.1 Login form" at one level. The first is then only their title.
bool titles_next_task(const Document& document, std::size_t index) {
  const auto& blocks = document.blocks();
  const Block& block = blocks[index];
  // An export has no headings, and every task of it must come back.
  if (block.heading == Block::no_heading || block.lines.first != block.lines.last) return false;
  if (index + 1 == blocks.size() || !blocks[index + 1].is_task()) return false;
  const auto title = trimmed(document.head(block).text);
  const auto number = title.substr(0, title.find(' '));
  const auto next = trimmed(document.head(blocks[index + 1]).text);
  return starts_with_task_number(number) && number.ends_with('.') &&
         next.starts_with(std::string(number) + '1');
}

/// The outermost sections whose heading `wanted` accepts.
Selection sections_where(const Document& document, const std::function<bool(const Block&)>& wanted) {
  const auto& blocks = document.blocks();
  Selection selection{std::vector(blocks.size(), Use::passed)};
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (!blocks[i].is_heading() || document.is_title(i) || !wanted(blocks[i])) continue;
    auto section = std::span(blocks).subspan(i, document.section_end(i) - i);
    // A rule and a footer at the end are not the section's.
    if (section.size() > 2 && section[section.size() - 2].kind == Block::Kind::rule &&
        is_footer(document.text(section.back()))) {
      section = section.first(section.size() - 1);
    }
    while (section.back().kind == Block::Kind::rule) section = section.first(section.size() - 1);
    const bool open = std::ranges::any_of(section, [&](const Block& block) {
      return block.box == Box::unchecked || !document.outline().open_tasks_in(block).empty();
    });
    const bool finished = !open && (blocks[i].finished || std::ranges::any_of(section, &Block::is_task));
    selection.uses[i] = finished ? Use::finished : Use::starts;
    std::ranges::fill(std::span(selection.uses).subspan(i + 1, section.size() - 1),
                      following(selection.uses[i]));
    i += section.size() - 1;
  }
  return selection;
}

/// The index after the last block of a list item. It has all up to the next item, unless that text leads into
/// a new list. Otherwise it has only the code after it, and what it leads into with a colon.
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

/// Gives each section the tasks that stand between it and the next, such as those of a checkpoint.
void adopt_tasks_between(const Document& document, std::vector<Use>& uses) {
  const auto& blocks = document.blocks();
  std::size_t gap = 0;  // Where the blocks after an open section start, or 0.
  std::size_t end = 0;  // After the last of them that is a task, or follows one.
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (uses[i] == Use::passed) {
      // Badly nested fences can hide a section's last steps in what looks like code.
      const bool has_task =
          blocks[i].box == Box::unchecked || document.text(blocks[i]).find("\n- [ ] ") != std::string::npos;
      if (has_task || (end == i && end > gap && blocks[i].is_text())) end = i + 1;
      continue;
    }
    if (gap != 0) std::ranges::fill(std::span(uses).subspan(gap, end - gap), Use::continues);
    gap = following(uses[i]) == Use::continues ? i + 1 : 0;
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
  Selection selection{std::vector(blocks.size(), Use::passed)};
  std::size_t numbered = 0;
  std::size_t count = 0;
  Use use = Use::passed;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const Block& block = blocks[i];
    const bool criteria = skip_criteria && block.topic == Topic::criteria;
    // Criteria under a mere label are those of the task before. Under a heading, they are the whole plan's.
    const bool label = block.level == Block::label_level;
    if (tasks[i] && !criteria) {
      use = is_finished_item(document, block) ? Use::finished : Use::starts;
      if (use == Use::starts && titles_next_task(document, i)) use = Use::passed;
      ++count;
      numbered += starts_with_task_number(document.head(block).text) ? 1 : 0;
    } else if (block.kind == Block::Kind::rule || (block.is_heading() && !(label && criteria))) {
      use = Use::passed;
    } else {
      use = following(use);
    }
    // A plain list after a finished task may be what is left to do, so it must count as passed over.
    selection.uses[i] = use == Use::closed && block.is_list_item() && !criteria ? Use::passed : use;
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
  Selection selection{std::vector(blocks.size(), Use::passed)};
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (any_work ? !is_work(blocks[i]) : !blocks[i].is_list_item()) continue;
    Use use = is_finished_item(document, blocks[i]) ? Use::finished : Use::starts;
    if (i > 0 && selection.uses[i - 1] != Use::passed && states_criteria(document.head(blocks[i]).text))
      use = following(selection.uses[i - 1]);
    selection.uses[i] = use;
    for (const std::size_t end = end_of_list_item(document, i); i + 1 < end;)
      selection.uses[++i] = following(use);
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
      if (selection.uses[i] != Use::passed) {
        inside_bytes += bytes;
      } else if (blocks[i].is_task() && blocks[i].topic != Topic::criteria) {
        other_task_bytes += bytes;
      }
    }
    // A checklist may have a few such headings in an appendix, as in "Step 1: install the tools".
    if (inside_bytes == 0 || (topic == Topic::step && other_task_bytes > inside_bytes)) continue;
    adopt_tasks_between(document, selection.uses);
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
  // A lone heading of a higher level holds the sections, and is none itself.
  return sections_where(document, [level](const Block& heading) { return heading.level >= level; });
}

}  // namespace tabq::cli
