#include "cli/import/outline.hpp"

#ifdef TABQ_CMARK_GFM
#include <cmark-gfm.h>
#else
#include <cmark.h>
#endif

#include <algorithm>
#include <memory>

namespace tabq::cli {
namespace {

bool is_block(cmark_node_type type) {
  return type >= CMARK_NODE_DOCUMENT && type <= CMARK_NODE_THEMATIC_BREAK;
}

Block::Kind kind_of(cmark_node* node) {
  if (cmark_node_get_type(node) == CMARK_NODE_ITEM) return Block::Kind::list_item;
  if (cmark_node_get_type(node) != CMARK_NODE_HEADING) return Block::Kind::other;
  return cmark_node_get_heading_level(node) == 1 ? Block::Kind::title : Block::Kind::heading;
}

}  // namespace

Outline outline_of(const Source& source, std::size_t first) {
  Outline outline{.fenced = std::vector<bool>(source.lines() + 1)};
  if (first > source.lines()) return outline;
  const auto text = source.text({first, source.lines()});
  const std::unique_ptr<cmark_node, void (*)(cmark_node*)> document(
      cmark_parse_document(text.data(), text.size(), CMARK_OPT_DEFAULT), cmark_node_free);
  const std::unique_ptr<cmark_iter, void (*)(cmark_iter*)> walk(cmark_iter_new(document.get()),
                                                                cmark_iter_free);

  for (cmark_event_type event{}; (event = cmark_iter_next(walk.get())) != CMARK_EVENT_DONE;) {
    cmark_node* node = cmark_iter_get_node(walk.get());
    const auto type = cmark_node_get_type(node);
    if (event != CMARK_EVENT_ENTER || type == CMARK_NODE_LIST || !is_block(type)) continue;
    const Range lines{first - 1 + cmark_node_get_start_line(node), first - 1 + cmark_node_get_end_line(node)};
    cmark_node* parent = cmark_node_parent(node);
    if ((type == CMARK_NODE_ITEM ? cmark_node_parent(parent) : parent) == document.get()) {
      outline.blocks.push_back({kind_of(node), lines});
    }
    if (type != CMARK_NODE_CODE_BLOCK) continue;
    // The library does not say whether a block is fenced, and puts the end of an unclosed one a line late.
    const auto opening = source.line(lines.first);
    const std::string_view code = cmark_node_get_literal(node);
    if (opening.find("```") == std::string::npos && opening.find("~~~") == std::string::npos) continue;
    const std::size_t last = std::min<std::size_t>(lines.last, lines.first + std::ranges::count(code, '\n'));
    for (std::size_t line = lines.first + 1; line <= last; ++line) outline.fenced[line] = true;
  }
  return outline;
}

bool is_rule(const Source& source, const Outline& outline, std::size_t line) {
  const auto text = source.line(line);
  const auto dashes = trimmed(text);
  const bool indented =
      text.starts_with("    ") || text.substr(0, text.find('-')).find('\t') != std::string::npos;
  return dashes.size() >= 3 && dashes.find_first_not_of('-') == std::string::npos && !indented &&
         !outline.fenced[line];
}

}  // namespace tabq::cli
