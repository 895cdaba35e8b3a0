#include "outline.hpp"

#ifdef TABQ_CMARK_GFM
#include <cmark-gfm.h>
#else
#include <cmark.h>
#endif

#include <algorithm>
#include <memory>
#include <utility>

namespace tabq::cli {
namespace {

/// cmark's tree takes some 700 bytes for a list item, so a file is parsed in windows of this many lines.
constexpr std::size_t window_lines = 2048;

bool is_block(cmark_node_type type) {
  return type >= CMARK_NODE_DOCUMENT && type <= CMARK_NODE_THEMATIC_BREAK;
}

Block::Kind kind_of(cmark_node_type type, std::string_view opening) {
  if (type == CMARK_NODE_ITEM) return Block::Kind::list_item;
  if (type == CMARK_NODE_HEADING) return Block::Kind::heading;
  if (type == CMARK_NODE_PARAGRAPH) return Block::Kind::paragraph;
  if (type == CMARK_NODE_CODE_BLOCK) return Block::Kind::code;
  if (type == CMARK_NODE_THEMATIC_BREAK) return Block::Kind::rule;
  return trimmed(opening).starts_with("<!--") ? Block::Kind::comment : Block::Kind::other;
}

/// Returns the fence lines nested inside ```markdown blocks. Plans quote whole documents in that way, code
/// blocks included, and CommonMark would end the quotation at the first inner fence.
std::vector<std::size_t> inner_fences(const TextFile& source, std::size_t first) {
  std::vector<std::size_t> all;
  std::vector<std::size_t> inner;
  std::size_t depth = 0;
  std::string_view outer;
  bool quotation = false;
  for (std::size_t number = first; number <= source.lines(); ++number) {
    const auto given = source.line(number);
    const auto line = trimmed(given);
    if ((!line.starts_with("```") && !line.starts_with("~~~")) || indent_of(given) > (depth == 0 ? 0 : 3))
      continue;
    const auto fence = line.substr(0, line.find_first_not_of(line[0]));
    const auto info = trimmed(line.substr(fence.size()));
    if (info.find('`') != std::string::npos || (depth > 0 && !fence.starts_with(outer))) continue;
    if (depth == 0) {
      outer = fence;
      quotation = info == "markdown" || info == "md";
      depth = 1;
      continue;
    }
    const auto before = trimmed(source.line(number - 1));
    const bool leads_text = number < source.lines() && !is_blank(source.line(number + 1));
    const bool opens =
        !info.empty() ||
        (depth == 1 && leads_text && (before.empty() || before.ends_with(':') || before.ends_with(":**")));
    if (opens && !quotation) continue;
    depth = opens ? depth + 1 : depth - 1;
    if (depth > 0) {
      inner.push_back(number);
    } else {
      all.insert(all.end(), inner.begin(), inner.end());
      inner.clear();
    }
  }
  return all;
}

void mark_fenced(const TextFile& source, cmark_node* node, Range lines, Outline& outline) {
  // cmark does not say whether a code block is fenced, and ends an unclosed block one line late.
  const auto opening = source.line(lines.first);
  if (opening.find("```") == std::string::npos && opening.find("~~~") == std::string::npos) return;
  const std::string_view code = cmark_node_get_literal(node);
  const std::size_t last = std::min<std::size_t>(lines.last, lines.first + std::ranges::count(code, '\n'));
  for (std::size_t line = lines.first + 1; line <= last; ++line) outline.fenced[line] = true;
}

void note_nested_item(const TextFile& source, Range lines, Outline& outline) {
  const Checkbox checkbox = parse_item_start(source.line(lines.first)).checkbox;
  Block& top = outline.blocks.back();
  if (checkbox == Checkbox::none || !top.is_list_item() || lines.first == top.lines.first) return;
  if (checkbox == Checkbox::unchecked) outline.nested_open.push_back(lines);
  if (top.checkbox != Checkbox::unchecked &&
      parse_item_start(source.line(top.lines.first)).checkbox == Checkbox::none)
    top.checkbox = checkbox;
}

/// Appends the blocks of `window` to `outline`. The lines in `hidden` get a "." as their first byte, so that
/// cmark takes them as plain text, and so does the first line if `in_paragraph` is set.
void parse_window(const TextFile& source, Range window, std::span<const std::size_t> hidden,
                  bool in_paragraph, Outline& outline) {
  std::string text(source.text(window));
  if (in_paragraph) text[0] = '.';
  for (auto line = std::ranges::lower_bound(hidden, window.first);
       line != hidden.end() && *line <= window.last; ++line) {
    text[source.line(*line).data() - source.line(window.first).data()] = '.';
  }
  const std::unique_ptr<cmark_node, void (*)(cmark_node*)> document(
      cmark_parse_document(text.data(), text.size(), CMARK_OPT_DEFAULT), cmark_node_free);
  const std::unique_ptr<cmark_iter, void (*)(cmark_iter*)> walk(cmark_iter_new(document.get()),
                                                                cmark_iter_free);

  for (cmark_event_type event{}; (event = cmark_iter_next(walk.get())) != CMARK_EVENT_DONE;) {
    cmark_node* node = cmark_iter_get_node(walk.get());
    const auto type = cmark_node_get_type(node);
    if (event != CMARK_EVENT_ENTER || type == CMARK_NODE_LIST || !is_block(type)) continue;
    const Range lines{window.first - 1 + cmark_node_get_start_line(node),
                      window.first - 1 + cmark_node_get_end_line(node)};
    cmark_node* parent = cmark_node_parent(node);
    if ((type == CMARK_NODE_ITEM ? cmark_node_parent(parent) : parent) == document.get()) {
      const auto opening = source.line(lines.first);
      outline.blocks.push_back(
          {lines, kind_of(type, opening), static_cast<std::uint8_t>(cmark_node_get_heading_level(node)),
           type == CMARK_NODE_ITEM ? parse_item_start(opening).checkbox : Checkbox::none});
    } else if (type == CMARK_NODE_ITEM) {
      note_nested_item(source, lines, outline);
    }
    if (type == CMARK_NODE_CODE_BLOCK) mark_fenced(source, node, lines, outline);
  }
}

/// Corrects the blocks' last lines. cmark's are right only for list items; other blocks run up to the next.
void fix_last_lines(const TextFile& source, std::vector<Block>& blocks) {
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    auto& [first, last] = blocks[i].lines;
    const std::size_t limit = i + 1 < blocks.size() ? blocks[i + 1].lines.first - 1 : source.lines();
    last = std::max(first, blocks[i].is_list_item() ? std::min(last, limit) : limit);
    while (last > first && trimmed(source.line(last)).empty()) --last;
  }
}

}  // namespace

bool Outline::has_tasks() const { return std::ranges::any_of(blocks, &Block::is_task); }

bool Outline::has_lists() const { return std::ranges::any_of(blocks, &Block::is_list_item); }

std::span<const Range> Outline::open_tasks_in(const Block& block) const {
  return {std::ranges::lower_bound(nested_open, block.lines.first, {}, &Range::first),
          std::ranges::upper_bound(nested_open, block.lines.last, {}, &Range::first)};
}

Outline outline_of(const TextFile& source, std::size_t first) {
  Outline outline{.fenced = std::vector<bool>(source.lines() + 1)};
  const auto hidden = inner_fences(source, first);
  std::size_t paragraph = 0;  // If the window starts inside a paragraph, its first line; else 0.
  for (std::size_t size = window_lines; first <= source.lines();) {
    const Range window{first, std::min(first + size, source.lines())};
    const std::size_t known = outline.blocks.size();
    parse_window(source, window, hidden, paragraph != 0, outline);
    if (paragraph != 0) outline.blocks[known].lines.first = std::exchange(paragraph, 0);
    if (window.last == source.lines()) break;
    // The last block may continue past the window, so the next window starts with it. A paragraph may be a
    // whole file long, so only its last line is parsed again.
    if (outline.blocks.size() > known) {
      const Block last = outline.blocks.back();
      outline.blocks.pop_back();
      const bool open = last.kind == Block::Kind::paragraph && last.lines.last == window.last;
      if (open) paragraph = last.lines.first;
      first = open ? window.last : last.lines.first;
    }
    while (!outline.nested_open.empty() && outline.nested_open.back().first >= first)
      outline.nested_open.pop_back();
    size = first <= window.first ? 2 * size : window_lines;
  }
  fix_last_lines(source, outline.blocks);
  return outline;
}

bool is_rule(const TextFile& source, const Outline& outline, std::size_t line) {
  const auto text = source.line(line);
  return is_ornament(text) && trimmed(text).starts_with('-') && indent_of(text) < 4 && !outline.fenced[line];
}

}  // namespace tabq::cli
