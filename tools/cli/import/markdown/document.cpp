#include "document.hpp"

#include <algorithm>

namespace tabq::cli {
namespace {

/// One rewrite may enable another: first a bare checkbox is fixed, and then its indent.
constexpr int normalizing_passes = 3;

/// Returns the first line after a YAML header, or 1 if there is none. The header must have a known key, since
/// a first item between two `---` lines looks the same otherwise.
std::size_t after_front_matter(const TextFile& source) {
  std::size_t first = 1;
  while (first <= source.lines() && is_blank(source.line(first))) ++first;
  if (first > source.lines() || trimmed(source.line(first)) != "---") return 1;
  bool known_key = false;
  for (std::size_t number = first + 1; number <= source.lines(); ++number) {
    const auto line = source.line(number);
    if (trimmed(line) == "---") return known_key ? number + 1 : 1;
    for (const auto* key :
         {"title:", "tags:", "date:", "aliases:", "created:", "author:", "description:", "name:"}) {
      known_key = known_key || normalize_key(line).starts_with(key);
    }
  }
  return 1;
}

bool has_dashes_under_it(const TextFile& source, const Block& block) {
  return block.level == 2 && block.lines.last > block.lines.first &&
         trimmed(source.line(block.lines.last)).starts_with('-');
}

}  // namespace

Document::Document(const TextFile& given)
    : source_(&given), first_line_(after_front_matter(given)), outline_(outline_of(given, first_line_)) {
  for (int pass = 0; pass < normalizing_passes; ++pass) {
    auto text = normalized(*source_, outline_);
    if (!text) break;
    normalized_ = std::make_unique<TextFile>(given, std::move(*text));
    source_ = normalized_.get();
    outline_ = {};
    outline_ = outline_of(*source_, first_line_);
  }
  read_underlines();
  find_labels();
  find_title();
  link_headings();
}

/// Decides whether dashes under text are underlines or rules. CommonMark always makes a heading, but people
/// also put `---` directly between prompts. One file is assumed not to do both.
void Document::read_underlines() {
  auto& blocks = outline_.blocks;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (blocks[i].kind == Block::Kind::paragraph && is_ornament(text(blocks[i])))
      blocks[i].kind = Block::Kind::rule;
    if (!has_dashes_under_it(*source_, blocks[i])) continue;
    const auto [first, last] = blocks[i].lines;
    const auto words = trimmed(source_->line(first));
    const std::size_t dashes = trimmed(source_->line(last)).size();
    const bool above_list = i + 1 < blocks.size() && blocks[i + 1].is_list_item();
    const bool drawn_to_fit =
        dashes > 3 && (dashes == words.size() || (dashes + 2 >= words.size() && is_short_phrase(words)));
    const bool follows_dashes = i > 0 && has_dashes_under_it(*source_, blocks[i - 1]);
    const bool table_header = words.find("   ") != std::string::npos && dashes >= words.size();
    const bool heading = last == first + 1 && (above_list || table_header || is_list_title(words) ||
                                               (drawn_to_fit && !follows_dashes));
    underlines_headings_ = underlines_headings_ && heading;
  }
  underlines_headings_ = underlines_headings_ || outline_.has_tasks();
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    Block& block = blocks[i];
    if (!has_dashes_under_it(*source_, block)) continue;
    // Among tasks, sentences above dashes are the end of a task's text.
    const auto words = source_->text({block.lines.first, block.lines.last - 1});
    if (underlines_headings_ && words.find('\n') == std::string::npos && !trimmed(words).ends_with('.'))
      continue;
    block = {{block.lines.first, block.lines.last - 1}, Block::Kind::paragraph};
  }
}

/// Makes a heading of each line such as `Backend:` that stands above a list.
void Document::find_labels() {
  auto& blocks = outline_.blocks;
  const bool tasks = outline_.has_tasks();
  std::vector<std::size_t> labels;
  for (std::size_t i = 0; i + 1 < blocks.size(); ++i) {
    const Block& next = blocks[i + 1];
    if (!next.is_list_item() || blocks[i].is_task()) continue;
    const auto line = text(blocks[i]);
    if (blocks[i].kind == Block::Kind::paragraph) {
      const bool names_state =
          is_label(line) && (is_list_title(line) || heading_is_finished(heading_text(line)));
      if (names_state || (tasks ? next.is_task() && is_label(line) : is_short_phrase(line)))
        labels.push_back(i);
    } else if (blocks[i].is_list_item() && next.is_task() && head(blocks[i]).marker != head(next).marker) {
      if (is_short_phrase(line)) labels.push_back(i);
    }
  }
  // A single unfamiliar phrase above the first list, such as "Never touch vendor/", stays prose.
  if (labels.size() == 1 && std::ranges::none_of(std::span(blocks).first(labels[0]), &Block::is_list_item)) {
    const auto line = heading_text(text(blocks[labels[0]]));
    const bool known = is_list_title(line) || heading_is_finished(line) || topic_of(line) != Topic::other;
    if (!known && line.find(' ') != std::string::npos) return;
  }
  for (const std::size_t i : labels) blocks[i] = {blocks[i].lines, Block::Kind::heading, Block::label_level};
}

void Document::find_title() {
  const auto& all = blocks();
  const auto first =
      std::ranges::find_if(all, [](const Block& block) { return block.kind != Block::Kind::comment; });
  if (first == all.end() || !first->is_heading()) return;
  const std::size_t index = first - all.begin();
  if (section_end(index) < all.size()) return;
  const auto words = heading_text(text(*first));
  if (first->level == 1 || (topic_of(words) != Topic::task && !heading_is_finished(words))) title_ = index;
}

void Document::link_headings() {
  auto& blocks = outline_.blocks;
  std::uint32_t current = Block::no_heading;
  for (std::uint32_t i = 0; i < blocks.size(); ++i) {
    Block& block = blocks[i];
    while (block.is_heading() && current != Block::no_heading && blocks[current].level >= block.level) {
      current = blocks[current].heading;
    }
    block.heading = current;
    if (current != Block::no_heading) {
      block.topic = blocks[current].topic;
      block.finished = blocks[current].finished;
    }
    if (!block.is_heading()) continue;
    current = i;
    if (is_title(i)) continue;
    const auto words = heading_text(text(block));
    if (const Topic topic = topic_of(words); topic != Topic::other) block.topic = topic;
    block.finished = block.finished || heading_is_finished(words);
  }
}

std::size_t Document::section_end(std::size_t heading) const {
  const auto& all = blocks();
  std::size_t end = heading + 1;
  while (end < all.size() && (!all[end].is_heading() || all[end].level > all[heading].level)) ++end;
  return end;
}

}  // namespace tabq::cli
