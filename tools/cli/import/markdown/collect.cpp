// Turns a Selection into a Plan.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "plan_builder.hpp"
#include "readers.hpp"
#include "tools/cli_common/table.hpp"

namespace tabq::cli {
namespace {

constexpr std::size_t short_opening_bytes = 500;
constexpr std::size_t stray_prose_bytes = 80;
constexpr std::size_t max_named_sections = 8;
constexpr std::size_t section_name_columns = 40;

/// Returns, for each block, whether it belongs to the preamble: it comes before the first item, and is not
/// under a heading that covers only some of the items.
std::vector<bool> opening_blocks(const Document& document, const Selection& selection) {
  const auto& blocks = document.blocks();
  const auto used = [](Use use) { return use != Use::unused; };
  const std::size_t first = std::ranges::find_if(selection.uses, used) - selection.uses.begin();
  std::vector<bool> opening(blocks.size());
  if (first == blocks.size()) return opening;
  const std::size_t end =
      selection.uses.rend() - std::find_if(selection.uses.rbegin(), selection.uses.rend(), used);
  for (std::size_t i = 0; i < first; ++i) {
    if (blocks[i].is_heading()) {
      const std::size_t section_end = document.section_end(i);
      if (section_end > first && section_end < end) {
        // Text under a level 1 heading that opens the file applies to the whole file.
        if (i > 0 || blocks[i].level > 1) break;
      }
      opening[i] = section_end <= first && section_end > i + 1 && (i > 0 || blocks[i].level > 1);
    } else {
      opening[i] = blocks[i].is_text() && !blocks[i].finished;
    }
  }
  return opening;
}

std::string opening_text(const Document& document, const std::vector<bool>& opening) {
  const auto& blocks = document.blocks();
  std::string text;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (!opening[i] || blocks[i].finished) continue;
    const bool adjacent = i > 0 && opening[i - 1] && blocks[i - 1].lines.last + 1 == blocks[i].lines.first;
    text.append(adjacent ? "\n" : "\n\n").append(document.text(blocks[i]));
  }
  return std::string(trimmed(text));
}

/// Returns the outermost unchecked tasks that are nested in a finished list item.
std::vector<Range> open_children(const Document& document, const Block& block) {
  std::vector<Range> children;
  for (const Range& task : document.outline().open_tasks_in(block)) {
    if (children.empty() || task.first > children.back().last) children.push_back(task);
  }
  return children;
}

std::string_view noun_for(const Block& block) {
  if (block.is_heading()) return "title";
  if (block.is_task()) return block.checkbox == Checkbox::checked ? "checked task" : "checklist item";
  return block.is_list_item() ? "plain list item" : "prose block";
}

class Collector {
 public:
  Collector(const ImportRequest& request, const Document& document, const Selection& selection)
      : document_(document),
        blocks_(document.blocks()),
        uses_(selection.uses),
        builder_(request, document.source()) {}

  Plan run(const std::vector<bool>& opening) {
    if (document_.first_line() > 1) builder_.pass_over("YAML header");
    builder_.set_preamble(opening_text(document_, opening));
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      if (uses_[i] == Use::item_start) add_item(i);
      if (uses_[i] == Use::finished_start) add_open_children(blocks_[i]);
      if (uses_[i] == Use::unused && !opening[i]) pass_over(blocks_[i]);
    }
    Plan plan = builder_.finish();
    if (!section_names_.empty()) {
      const std::size_t more = sections_passed_ - section_names_.size();
      plan.notes.push_back(fmt::format("left out text under {}{}", fmt::join(section_names_, ", "),
                                       more > 0 ? " and " + counted(more, "more heading") : ""));
    }
    return plan;
  }

 private:
  std::string name_of(std::uint32_t heading) const {
    return heading == Block::no_heading ? "" : heading_text(document_.text(blocks_[heading]));
  }

  void add(const Block& block, Range lines, const std::string& text) {
    if (is_blank(text)) return builder_.pass_over("empty item");
    // For --phases, an item that is itself one of the file's outermost sections is a phase.
    const bool outermost =
        block.is_heading() && (block.heading == Block::no_heading || document_.is_title(block.heading));
    if (block.heading != heading_ || outermost) builder_.start_heading(name_of(block.heading));
    heading_ = block.heading;
    builder_.add(lines, text);
  }

  void add_item(std::size_t first) {
    std::size_t last = first;
    while (last + 1 < blocks_.size() && uses_[last + 1] == Use::item_rest) ++last;
    while (blocks_[last].kind == Block::Kind::comment) --last;
    const TextFile& source = document_.source();
    const Block& block = blocks_[first];
    const Range lines{block.lines.first, blocks_[last].lines.last};
    // Strip a heading's # marks, as an agent may take a leading # for a command.
    auto text = block.is_heading() ? name_of(first) : item_text(source, block.lines);
    if (last > first) text.append("\n").append(source.text({block.lines.last + 1, lines.last}));
    add(block, lines, text);
  }

  void add_open_children(const Block& block) {
    builder_.pass_over(block.is_task()      ? "checked task"
                       : block.is_heading() ? "finished section"
                                            : "finished item");
    for (const Range& child : open_children(document_, block)) {
      add(block, child, item_text(document_.source(), child));
    }
  }

  void pass_over(const Block& block) {
    if (!block.is_text() && !block.is_heading()) return;
    builder_.pass_over(noun_for(block));
    if (block.is_heading() || block.heading == Block::no_heading || block.heading == passed_heading_) return;
    passed_heading_ = block.heading;
    if (++sections_passed_ > max_named_sections) return;
    section_names_.push_back(fmt::format(
        "\"{}\" (line {})", fit(printable(name_of(block.heading)), section_name_columns), block.lines.first));
  }

  const Document& document_;
  const std::vector<Block>& blocks_;
  const std::vector<Use>& uses_;
  PlanBuilder builder_;
  std::uint32_t heading_ = Block::no_heading;         ///< The heading above the last item.
  std::uint32_t passed_heading_ = Block::no_heading;  ///< The heading above the last text left out.
  std::size_t sections_passed_ = 0;
  std::vector<std::string> section_names_;
};

}  // namespace

Plan collect(const ImportRequest& request, const Document& document, const Selection& selection) {
  return Collector(request, document, selection).run(opening_blocks(document, selection));
}

std::optional<std::size_t> share_passed_over(const ImportRequest& request, const Document& document,
                                             const Selection& selection) {
  const auto& blocks = document.blocks();
  const auto opening = opening_blocks(document, selection);
  std::size_t taken = 0;
  std::size_t passed = 0;
  std::size_t opening_bytes = 0;
  bool lists_passed = false;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const Block& block = blocks[i];
    const Use use = selection.uses[i];
    const std::size_t bytes = document.text(block).size();
    if (use == Use::item_start || use == Use::item_rest || (use != Use::unused && selection.numbered)) {
      taken += bytes;
    } else if (use == Use::finished_start) {
      for (const Range& child : open_children(document, block)) taken += document.source().text(child).size();
    } else if (use == Use::unused && block.is_text() && !block.finished &&
               block.checkbox != Checkbox::checked) {
      const bool footer = i + 1 == blocks.size() && !block.is_list_item() && is_footer(document.text(block));
      const bool work = block.is_list_item() && block.topic != Topic::notes && block.topic != Topic::criteria;
      const bool is_opening = opening[i] && (!work || request.preamble || selection.numbered);
      if (!footer) (is_opening ? opening_bytes : passed) += bytes;
      lists_passed = lists_passed || (work && !is_opening);
    }
  }
  const bool short_opening =
      opening_bytes <= short_opening_bytes || (selection.numbered && opening_bytes <= taken);
  if (!short_opening && !request.preamble) passed += opening_bytes;
  if (passed <= taken || (passed <= stray_prose_bytes && !lists_passed)) return {};
  return 100 * passed / (passed + taken);
}

}  // namespace tabq::cli
