// Imports text with no list markers, in which each line is an item.
#include <fmt/format.h>

#include <algorithm>

#include "plan_builder.hpp"
#include "readers.hpp"

namespace tabq::cli {
namespace {

/// The widths at which people and editors wrap prose.
constexpr std::size_t min_wrap_bytes = 55;
constexpr std::size_t max_wrap_bytes = 100;

bool ends_sentence(std::string_view line) {
  return !line.empty() && std::string_view(".!?:").find(line.back()) != std::string::npos;
}

/// Returns the first line in `paragraph` whose sentence continues on the next line, or 0 if none does.
std::size_t wrapped_line(const TextFile& source, Range paragraph) {
  if (!ends_sentence(trimmed(source.text(paragraph)))) return 0;
  for (std::size_t number = paragraph.first; number < paragraph.last; ++number) {
    const auto line = trimmed(source.line(number));
    const auto next = trimmed(source.line(number + 1));
    if (line.size() < min_wrap_bytes || line.size() > max_wrap_bytes || ends_sentence(line)) continue;
    if (indent_of(source.line(number + 1)) > indent_of(source.line(number))) continue;
    if (!next.empty() && next[0] >= 'a' && next[0] <= 'z') return number;
  }
  return 0;
}

/// Whether the line is a heading for the lines after it, as `TODO` and `Later:` are.
bool is_plain_heading(const TextFile& source, std::size_t number) {
  const auto line = trimmed(source.line(number));
  if (!is_short_phrase(line) || number == source.lines()) return false;
  const bool after_gap = number == 1 || is_blank(source.line(number - 1));
  return (after_gap && is_list_title(line)) ||
         (line.ends_with(':') &&
          (std::ranges::count(line, ' ') < 2 || heading_is_finished(heading_text(line))));
}

}  // namespace

std::optional<std::string> reason_against_lines(const Document& document) {
  const TextFile& source = document.source();
  if (source.first_text_line().starts_with("#!")) return "is a script";
  std::size_t headings = 0;
  std::size_t text_lines = 0;
  for (std::size_t i = 0; i < document.blocks().size(); ++i) {
    const Block& block = document.blocks()[i];
    if (block.is_heading() && !document.is_title(i)) ++headings;
    if (block.is_text()) text_lines += block.lines.last - block.lines.first + 1;
    if (block.lines.last > block.lines.first && document.outline().fenced[block.lines.first + 1]) {
      return fmt::format("has a block of code at line {}", block.lines.first);
    }
    if (const auto line = block.is_text() ? wrapped_line(source, block.lines) : 0) {
      return fmt::format("has a sentence that goes on from line {} to the next", line);
    }
  }
  if (headings > 1 && text_lines <= headings) return "has about as many headings as lines under them";
  return {};
}

Plan read_plain_lines(const ImportRequest& request, const Document& document) {
  const TextFile& source = request.source;
  PlanBuilder builder(request, source);
  if (document.first_line() > 1) builder.pass_over("YAML header");
  bool finished = false;
  const auto start_heading = [&](std::string_view lines) {
    const auto words = heading_text(lines);
    finished = heading_is_finished(words);
    builder.start_heading(words);
    builder.pass_over("title");
  };
  auto block = document.blocks().begin();
  for (std::size_t number = document.first_line(); number <= source.lines(); ++number) {
    while (block != document.blocks().end() && block->lines.last < number) ++block;
    const auto line = source.line(number);
    if (is_blank(line) || is_ornament(line)) continue;
    // Only the line directly above an underline is the heading.
    const bool heading =
        block != document.blocks().end() && block->is_heading() && number + 1 >= block->lines.last;
    if (heading || is_plain_heading(source, number)) {
      start_heading(line);
      continue;
    }
    Range lines{number, number};
    std::string text(line);
    while (number < source.lines() && !is_blank(source.line(number + 1)) &&
           indent_of(source.line(number + 1)) > indent_of(line) + 1) {
      lines.last = ++number;
      text.append("\n").append(dedented(source.line(number), indent_of(line)));
    }
    finished || item_is_finished(line) ? builder.pass_over("finished item") : builder.add(lines, text);
  }
  return builder.finish();
}

}  // namespace tabq::cli
