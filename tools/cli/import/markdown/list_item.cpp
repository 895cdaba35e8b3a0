#include "list_item.hpp"

#include <algorithm>

namespace tabq::cli {
namespace {

constexpr std::size_t tab_stop = 4;
constexpr std::size_t code_indent = 4;
constexpr std::size_t no_lines = SIZE_MAX;

/// Removes leading spaces and tabs from `text`, which starts at `column`, up to the column `limit`. Returns
/// the column reached.
std::size_t skip_space(std::string_view& text, std::size_t column = 0, std::size_t limit = SIZE_MAX) {
  for (; column < limit && (text.starts_with(' ') || text.starts_with('\t')); text.remove_prefix(1)) {
    column += text[0] == ' ' ? 1 : tab_stop - column % tab_stop;
  }
  return column;
}

/// Returns the smallest indent of the lines after the first, or no_lines. Ignores blank lines, and those
/// indented less than `least`.
std::size_t common_indent(std::string_view text, std::size_t least) {
  std::size_t common = no_lines;
  for (auto end = text.find('\n'); end != std::string::npos; end = text.find('\n')) {
    text.remove_prefix(end + 1);
    const std::size_t indent = skip_space(text);
    if (!text.empty() && text[0] != '\n' && indent >= least) common = std::min(common, indent);
  }
  return common;
}

/// Classifies the text between square brackets. Other marks, as in `[P]` or `[1]`, are not checkboxes.
Checkbox checkbox_for(std::string_view mark) {
  if (is_blank(mark)) return Checkbox::unchecked;
  for (const auto* in_progress : {"-", "~", "/", ">", "!", "?", "."}) {
    if (mark == in_progress) return Checkbox::unchecked;
  }
  for (const auto* finished : {"x", "X", "✓", "✔", "✅"}) {
    if (mark == finished) return Checkbox::checked;
  }
  return Checkbox::none;
}

}  // namespace

ItemStart parse_item_start(std::string_view line) {
  const std::size_t indent = skip_space(line);
  const std::size_t digits = std::min(line.find_first_not_of("0123456789"), line.size());
  const std::string_view marks = digits > 0 ? ".)" : "-+*";
  if (digits == line.size() || marks.find(line[digits]) == std::string::npos) return {};
  const char marker = line[digits];
  line.remove_prefix(digits + 1);
  const std::size_t marker_end = indent + digits + 1;
  const std::size_t column = skip_space(line, marker_end);
  if (column == marker_end && !line.empty()) return {};
  ItemStart head{line.empty() || column > marker_end + code_indent ? marker_end + 1 : column, Checkbox::none,
                 line, marker};

  const auto close = line.find(']');
  if (!line.starts_with('[') || close == std::string::npos) return head;
  const Checkbox checkbox = checkbox_for(trimmed(line.substr(1, close - 1)));
  auto rest = line.substr(close + 1);
  const bool link = rest.starts_with('(') || rest.starts_with('[');
  if (link || checkbox == Checkbox::none) return head;
  // Kiro's plans mark an optional task with a star, which Markdown formatters escape.
  if (rest.starts_with("* ") || rest.starts_with("\\* ")) rest.remove_prefix(rest.find(' '));
  if (rest.starts_with(no_break_space)) rest.remove_prefix(no_break_space.size());
  return {head.content_column, checkbox, rest, head.marker};
}

std::size_t indent_of(std::string_view line) { return skip_space(line); }

std::string dedented(std::string_view line, std::size_t columns) {
  const std::size_t reached = skip_space(line, 0, columns);
  return std::string(std::max(reached, columns) - columns, ' ').append(line);
}

std::string item_text(const TextFile& source, Range lines) {
  const ItemStart head = parse_item_start(source.line(lines.first));
  std::size_t indent = common_indent(source.text(lines), head.content_column);
  // A deep indent after a blank line is a code block, and must keep its extra indent.
  const bool code = lines.last > lines.first && trimmed(source.line(lines.first + 1)).empty() &&
                    indent >= head.content_column + code_indent;
  if (code || indent == no_lines) indent = head.content_column;

  std::string text(head.text);
  for (std::size_t number = lines.first + 1; number <= lines.last; ++number) {
    text.append("\n").append(dedented(source.line(number), indent));
  }
  return text;
}

std::string as_task(std::string_view prompt) {
  prompt = trimmed(prompt);
  // item_text() strips an indent that all later lines share. To preserve such an indent, the text starts on
  // the line below the checkbox.
  const std::size_t indent = common_indent(prompt, 0);
  std::string task = indent == 0 || indent == no_lines ? "- [ ] " : "- [ ]\n  ";
  for (std::size_t i = 0; i < prompt.size(); ++i) {
    task += prompt[i];
    if (prompt[i] == '\n' && prompt[i + 1] != '\n') task += "  ";
  }
  return task + '\n';
}

}  // namespace tabq::cli
