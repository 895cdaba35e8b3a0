// Imports files with rules (lines of `---`), which separate prompts in some files and only decorate others.
#include <algorithm>

#include "plan_builder.hpp"
#include "readers.hpp"

namespace tabq::cli {
namespace {

/// Returns the line numbers of the rules, except those that underline a heading.
std::vector<std::size_t> rule_lines(const Document& document) {
  const auto& blocks = document.blocks();
  std::vector<std::size_t> lines;
  for (std::size_t line = document.first_line(); line <= document.source().lines(); ++line) {
    if (!is_rule(document.source(), document.outline(), line)) continue;
    const auto block =
        std::ranges::lower_bound(blocks, line, {}, [](const Block& each) { return each.lines.last; });
    if (block == blocks.end() || !block->is_heading() || block->lines.first > line) lines.push_back(line);
  }
  return lines;
}

/// Returns the last line of the body: the one before a final rule and footer, or else the file's last.
std::size_t before_footer(const TextFile& source, const std::vector<std::size_t>& rules) {
  const bool footer =
      rules.back() < source.lines() && is_footer(source.text({rules.back() + 1, source.lines()}));
  return footer ? rules.back() - 1 : source.lines();
}

/// Returns the first line after the file's title. A heading is the title, and not part of the first item, if
/// it opens the file, is the only one of level 1, and has a blank line or a rule under it.
std::size_t after_title(const Document& document) {
  const TextFile& source = document.source();
  if (!document.is_title(0) || document.blocks()[0].level != 1) return document.first_line();
  const std::size_t next = document.blocks()[0].lines.last + 1;
  const bool apart =
      next <= source.lines() && (is_blank(source.line(next)) || is_rule(source, document.outline(), next));
  return apart ? next : document.first_line();
}

}  // namespace

RuleRole role_of_rules(const Document& document) {
  const auto rules = rule_lines(document);
  if (rules.empty()) return RuleRole::none;
  const std::size_t last = before_footer(document.source(), rules);
  // Classify each part between rules as a list or as prose, by its first block of text.
  std::size_t lists = 0;
  std::size_t prose = 0;
  bool opens_with_prose = false;
  bool has_notes = false;
  std::size_t headings = 0;
  std::optional<std::ptrdiff_t> judged;
  for (const Block& block : document.blocks()) {
    if (block.is_heading() && block.level < Block::label_level) ++headings;
    // A line above a list, such as "Fix these:", may be the start of a prompt.
    const bool leads_in = block.level == Block::label_level && !document.text(block).starts_with("**");
    if (block.lines.first > last || !(block.is_text() || leads_in)) continue;
    const auto part = std::ranges::lower_bound(rules, block.lines.first) - rules.begin();
    if (part == judged) continue;
    if (!judged) opens_with_prose = !block.is_list_item();
    judged = part;
    ++(block.is_list_item() ? lists : prose);
    has_notes = has_notes || block.topic == Topic::notes || block.topic == Topic::criteria;
  }
  const bool underlined_title = document.is_title(0) && document.blocks()[0].level == 2 && headings == 1;
  if (lists + prose == 1 && (document.outline().has_lists() || underlined_title)) return RuleRole::none;
  if (lists > 0 && prose == (opens_with_prose ? 1 : 0)) return RuleRole::none;
  // A part such as "Overview", or a title above many more headings than parts, makes it one document.
  const bool one_document = prose > 1 && (has_notes || (document.is_title(0) && headings > prose + 1));
  return lists > 0 || one_document ? RuleRole::ambiguous : RuleRole::cut_items;
}

Plan read_between_rules(const ImportRequest& request, const Document& document) {
  // Prompts between rules are kept as typed, so read the original file and not the normalized copy.
  const TextFile& source = request.source;
  const auto rules = rule_lines(document);
  const Range body{after_title(document), before_footer(source, rules)};
  PlanBuilder builder(request, source);
  if (document.first_line() > 1) builder.pass_over("YAML header");
  if (body.first > document.first_line()) builder.pass_over("title");
  if (body.last < source.lines()) builder.pass_over("footer");
  builder.add_between(body, [&rules](std::size_t line) { return std::ranges::binary_search(rules, line); });
  return builder.finish();
}

}  // namespace tabq::cli
