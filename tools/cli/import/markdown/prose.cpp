#include "prose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "plan_builder.hpp"
#include "readers.hpp"

namespace tabq::cli {
namespace {

bool has_sections(const Document& document) {
  for (std::size_t i = 0; i < document.blocks().size(); ++i) {
    if (document.blocks()[i].is_heading() && !document.is_title(i)) return true;
  }
  return false;
}

/// Throws, with a list of the options that could split this file.
[[noreturn]] void refuse_to_guess(const Document& document, const std::string& reason) {
  std::string choices;
  const auto offer = [&choices](bool applies, std::string_view option, std::string_view result) {
    if (applies) choices += fmt::format("\n  {:<20}{}", option, result);
  };
  const bool tasks = document.outline().has_tasks();
  const bool lists = document.outline().has_lists();
  offer(has_sections(document), "--split headings", "an item for each section");
  offer(tasks, "--split tasks", "an item for each open task (- [ ])");
  offer(lists, "--split lists", "an item for each list item");
  offer(role_of_rules(document) != RuleRole::none, "--split rules",
        "an item for each part between lines of ---");
  offer(true, "--split paragraphs", "an item for each paragraph");
  offer(true, "--split lines", "an item for each line");
  offer(tasks || lists, "--preamble", "put the opening prose before each item");
  offer(true, "tabq add -f FILE", "the whole file as one item");
  refuse(fmt::format("{} {}, so its items are not clear. Choose, and look at the result with --dry-run:{}",
                     document.source().name(), reason, choices));
}

Plan collect_if_mostly_items(const ImportRequest& request, const Document& document,
                             const Selection& selection, std::string_view items) {
  if (const auto share = share_passed_over(request, document, selection)) {
    refuse_to_guess(document, fmt::format("has {}% of its open text outside its {}", *share, items));
  }
  return collect(request, document, selection);
}

/// Whether two or more sections, and at least a third of all, have prose outside any item. Each section may
/// then be one task, or part of a design, and its list only the details.
bool sections_explain_lists(const Document& document, const Selection& selection) {
  const auto& blocks = document.blocks();
  std::size_t sections = 0;
  std::size_t with_prose = 0;
  std::uint32_t counted = Block::no_heading;
  std::uint32_t counted_for_prose = Block::no_heading;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    std::uint32_t heading = blocks[i].heading;
    if (heading != Block::no_heading && blocks[heading].level == Block::label_level)
      heading = blocks[heading].heading;
    if (!blocks[i].is_text() || heading == Block::no_heading || document.is_title(heading)) continue;
    if (std::exchange(counted, heading) != heading) ++sections;
    const bool prose =
        selection.uses[i] == Use::unused && !blocks[i].finished && !is_footer(document.text(blocks[i]));
    if (prose && std::exchange(counted_for_prose, heading) != heading) ++with_prose;
  }
  return with_prose >= 2 && 3 * with_prose >= sections;
}

/// Whether a paragraph that is in no item looks like a list itself: three lines or more, and no sentence.
bool has_unmarked_list(const Document& document, const Selection& selection) {
  for (std::size_t i = 0; i < document.blocks().size(); ++i) {
    const Block& block = document.blocks()[i];
    if (selection.uses[i] != Use::unused || block.kind != Block::Kind::paragraph || block.finished) continue;
    const auto text = document.text(block);
    const bool marked_up = text.starts_with("**") || text.starts_with('|');
    const bool sentences = text.ends_with('.') || text.ends_with(':');
    if (block.lines.last >= block.lines.first + 2 && !marked_up && !sentences) return true;
  }
  return false;
}

bool lists_are_empty(const Document& document) {
  return std::ranges::none_of(document.blocks(), [&document](const Block& block) {
    return block.is_list_item() && !is_blank(item_text(document.source(), block.lines));
  });
}

/// Some people tick an item off by turning its - into a +.
bool mixes_plus_and_minus(const Document& document) {
  const auto& blocks = document.blocks();
  return std::ranges::adjacent_find(blocks, [&document](const Block& a, const Block& b) {
           return a.is_list_item() && b.is_list_item() && document.head(a).marker == '-' &&
                  document.head(b).marker == '+';
         }) != blocks.end();
}

}  // namespace

Plan read_split(const ImportRequest& request, Split split) {
  const TextFile& source = request.source;
  if (split == Split::tasks || split == Split::lists || split == Split::headings) {
    const Document document(source);
    if (split == Split::headings && has_sections(document))
      return collect(request, document, select_sections(document));
    if (split == Split::tasks && document.outline().has_tasks())
      return collect(request, document, select_tasks(document));
    if (split == Split::lists && document.outline().has_lists())
      return collect(request, document, select_list_items(document));
    if (!document.blocks().empty()) refuse_to_guess(document, "has nothing to split at in that way");
  }
  PlanBuilder builder(request, source);
  if (split == Split::lines) {
    for (std::size_t line = 1; line <= source.lines(); ++line) {
      if (!is_blank(source.line(line))) builder.add({line, line}, source.line(line));
    }
  } else {
    const auto outline = outline_of(source);
    builder.add_between({1, source.lines()}, [&](std::size_t line) {
      if (split == Split::rules) return is_rule(source, outline, line);
      return !outline.fenced[line] && is_blank(source.line(line));
    });
  }
  return builder.finish();
}

Plan read_prose(const ImportRequest& request, bool may_be_plain) {
  const Document document(request.source);
  if (const auto sections = select_task_sections(document))
    return collect_if_mostly_items(request, document, *sections, "task sections");
  if (document.outline().has_tasks()) {
    if (only_criteria_have_boxes(document)) refuse_to_guess(document, "has boxes only for its criteria");
    return collect_if_mostly_items(request, document, select_tasks(document), "tasks");
  }
  const RuleRole rules = role_of_rules(document);
  if (rules == RuleRole::cut_items) return read_between_rules(request, document);
  if (rules == RuleRole::ambiguous)
    refuse_to_guess(document, "has lines of --- between parts of different kinds");
  if (document.outline().has_lists()) {
    if (mixes_plus_and_minus(document))
      refuse_to_guess(document, "has both - and + in one list, and one may mean done");
    const auto items = select_list_items(document);
    if (sections_explain_lists(document, items))
      refuse_to_guess(document, "has sections of prose as well as lists");
    if (has_unmarked_list(document, items)) refuse_to_guess(document, "has plain lines as well as lists");
    if (has_sections(document) && lists_are_empty(document))
      refuse_to_guess(document, "has only empty lists under its headings");
    return collect_if_mostly_items(request, document, items, "lists");
  }
  if (document.blocks().empty()) return PlanBuilder(request, request.source).finish();
  if (!may_be_plain) refuse_to_guess(document, "has no tasks (- [ ]), rules (---) or list items");
  if (const auto doubt = reason_against_lines(document)) refuse_to_guess(document, *doubt);
  return read_plain_lines(request, document);
}

}  // namespace tabq::cli
