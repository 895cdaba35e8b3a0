#include "rules.hpp"

#include <algorithm>

#include "cutter.hpp"

namespace tabq::cli {
namespace {

/// The rules that underline no heading, in order.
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

/// The last line before a rule with only a footer under it, or else the last of the file.
std::size_t before_footer(const Source& source, const std::vector<std::size_t>& rules) {
  const bool footer =
      rules.back() < source.lines() && is_footer(source.text({rules.back() + 1, source.lines()}));
  return footer ? rules.back() - 1 : source.lines();
}

/// A heading is the file's own, and not its first item's, if it opens the file, is the only one of level 1,
/// and has a blank line or a rule under it.
std::size_t after_title(const Document& document) {
  const Source& source = document.source();
  if (!document.is_title(0) || document.blocks()[0].level != 1) return document.first_line();
  const std::size_t next = document.blocks()[0].lines.last + 1;
  const bool apart =
      next <= source.lines() && (is_blank(source.line(next)) || is_rule(source, document.outline(), next));
  return apart ? next : document.first_line();
}

}  // namespace

Rules role_of_rules(const Document& document) {
  const auto rules = rule_lines(document);
  if (rules.empty()) return Rules::none;
  const std::size_t last = before_footer(document.source(), rules);
  // Each part is judged by its first text.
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
  if (lists + prose == 1 && (document.outline().has_lists() || underlined_title)) return Rules::none;
  if (lists > 0 && prose == (opens_with_prose ? 1 : 0)) return Rules::none;
  // A part such as "Overview", or a title above many more headings than parts, makes it one document.
  const bool one_document = prose > 1 && (has_notes || (document.is_title(0) && headings > prose + 1));
  return lists > 0 || one_document ? Rules::ambiguous : Rules::cut_items;
}

Plan read_between_rules(const Reading& reading, const Document& document) {
  // Prompts between rules are kept as typed, so they come from the given file.
  const Source& source = reading.source;
  const auto rules = rule_lines(document);
  const Range body{after_title(document), before_footer(source, rules)};
  Cutter found(reading, source);
  if (document.first_line() > 1) found.pass_over("YAML header");
  if (body.first > document.first_line()) found.pass_over("title");
  if (body.last < source.lines()) found.pass_over("footer");
  found.add_between(body, [&rules](std::size_t line) { return std::ranges::binary_search(rules, line); });
  return found.finish();
}

}  // namespace tabq::cli
