#include "cli/import/prose.hpp"

#include <algorithm>

#include "cli/import/cutter.hpp"
#include "cli/import/list_item.hpp"
#include "cli/import/outline.hpp"

namespace tabq::cli {
namespace {

/// The first line after the YAML header that note-taking programs write. It is told from a first item
/// between rules by its keys.
std::size_t after_front_matter(const Source& source) {
  if (source.lines() == 0 || trimmed(source.line(1)) != "---") return 1;
  bool known_key = false;
  for (std::size_t number = 2; number <= source.lines(); ++number) {
    const auto line = source.line(number);
    if (trimmed(line) == "---") return known_key ? number + 1 : 1;
    for (const auto* key : {"title:", "tags:", "date:", "aliases:", "created:", "author:", "description:"}) {
      known_key = known_key || plain_key(line).starts_with(key);
    }
  }
  return 1;
}

bool has_tasks(const Source& source, const Outline& outline) {
  return std::ranges::any_of(outline.blocks, [&source](const Block& block) {
    return block.kind == Block::Kind::list_item && box_of(source.line(block.lines.first)) != Box::none;
  });
}

bool has_rules(const Source& source, const Outline& outline, std::size_t first) {
  for (std::size_t line = first; line <= source.lines(); ++line) {
    if (is_rule(source, outline, line)) return true;
  }
  return false;
}

void add_list_items(const Source& source, const Outline& outline, Box wanted, Cutter& found) {
  for (const auto& [kind, lines] : outline.blocks) {
    if (kind != Block::Kind::list_item) {
      found.pass_over(kind == Block::Kind::other ? "prose block" : "title");
    } else if (const Box box = box_of(source.line(lines.first)); box != wanted) {
      found.pass_over(box == Box::checked ? "checked task" : "plain list item");
      for (std::size_t line = lines.first + 1; line <= lines.last; ++line) {
        if (!outline.fenced[line] && box_of(source.line(line)) == Box::unchecked)
          found.pass_over("nested task");
      }
    } else if (const auto text = item_text(source, lines); is_blank(text)) {
      found.pass_over("empty item");
    } else {
      found.add(lines, text);
    }
  }
}

/// A heading is the file's own, and not its first item's, if it opens the file, is the only one of level 1,
/// and has a blank line or a rule under it.
std::size_t after_title(const Source& source, const Outline& outline, std::size_t first) {
  const auto& blocks = outline.blocks;
  if (blocks.empty() || blocks[0].kind != Block::Kind::title) return first;
  if (std::ranges::count(blocks, Block::Kind::title, &Block::kind) > 1) return first;
  const std::size_t line = blocks[0].lines.first;
  const std::size_t next = line + (trimmed(source.line(line)).starts_with('#') ? 1 : 2);
  return next <= source.lines() && (is_blank(source.line(next)) || is_rule(source, outline, next)) ? next
                                                                                                   : first;
}

/// The file with each line outside code mended. Empty if no line needs it.
std::string mended_text(const Source& source, const Outline& outline) {
  std::string text;
  bool changed = false;
  for (std::size_t number = 1; number <= source.lines(); ++number) {
    const auto line = outline.fenced[number] ? std::nullopt : mended(source.line(number));
    changed = changed || line;
    text.append(line ? *line : source.line(number)).push_back('\n');
  }
  return changed ? text : "";
}

Plan read_blocks(const Reading& reading, const Outline& outline, std::size_t first) {
  const Source& source = reading.source;
  Cutter found(reading);
  if (first > 1) found.pass_over("YAML header");
  if (has_tasks(source, outline)) {
    add_list_items(source, outline, Box::unchecked, found);
  } else if (has_rules(source, outline, first)) {
    const std::size_t body = after_title(source, outline, first);
    if (body > first) found.pass_over("title");
    found.add_between(body, [&](std::size_t line) { return is_rule(source, outline, line); });
  } else if (std::ranges::count(outline.blocks, Block::Kind::list_item, &Block::kind) > 0) {
    add_list_items(source, outline, Box::none, found);
  } else if (!outline.blocks.empty()) {
    refuse(source.name() +
           " has no tasks (- [ ]), rules (---) or list items. Say where to cut it with --split lines or "
           "--split paragraphs, or queue it whole with tabq add -f");
  }
  return found.finish();
}

}  // namespace

Plan read_split(const Reading& reading, Split split) {
  const Source& source = reading.source;
  Cutter found(reading);
  if (split == Split::lines) {
    for (std::size_t line = 1; line <= source.lines(); ++line) {
      if (!is_blank(source.line(line))) found.add({line, line}, source.line(line));
    }
  } else {
    const auto outline = outline_of(source);
    found.add_between(1, [&](std::size_t line) {
      if (split == Split::rules) return is_rule(source, outline, line);
      return !outline.fenced[line] && is_blank(source.line(line));
    });
  }
  return found.finish();
}

Plan read_markdown(const Reading& reading) {
  const Source& source = reading.source;
  const std::size_t first = after_front_matter(source);
  const auto outline = outline_of(source, first);
  if (const auto text = mended_text(source, outline); !text.empty()) {
    const Source plain(source.name(), text);
    const auto tasks = outline_of(plain, first);
    if (has_tasks(plain, tasks)) return read_blocks({plain, reading.defaults}, tasks, first);
  }
  return read_blocks(reading, outline, first);
}

bool looks_like_markdown(const Source& source) {
  const auto outline = outline_of(source);
  if (outline.blocks.empty()) return false;
  return outline.blocks[0].kind != Block::Kind::other || has_tasks(source, outline) ||
         has_rules(source, outline, 1);
}

}  // namespace tabq::cli
