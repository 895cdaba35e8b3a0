// Rewrites sloppily typed lists so that CommonMark recognizes them. Every line keeps its number.
#include <cctype>
#include <functional>

#include "outline.hpp"

namespace tabq::cli {
namespace {

using Rewrite = std::function<std::optional<std::string>(std::string_view line)>;

/// Removes the indent from `line`, and returns that indent with no-break spaces made plain.
std::string take_indent(std::string_view& line) {
  std::string indent;
  while (line.starts_with(' ') || line.starts_with('\t') || line.starts_with(no_break_space)) {
    indent += line[0] == '\t' ? '\t' : ' ';
    line.remove_prefix(line.starts_with(no_break_space) ? no_break_space.size() : 1);
  }
  return indent;
}

std::optional<std::string> as_plain_task(std::string_view given) {
  auto line = given;
  const auto indent = take_indent(line);
  const auto marker = line.substr(0, line.find_first_not_of("0123456789.)-+*"));
  auto rest = line.substr(marker.size());
  take_indent(rest);
  std::string box(rest);
  for (const auto& [sign, plain] :
       {std::pair<std::string_view, const char*>("☐", "[ ]"), {"☑", "[x]"}, {"☒", "[x]"}}) {
    if (rest.starts_with(sign)) box.replace(0, sign.size(), plain);
  }
  if (box.starts_with('[') && parse_item_start(given).checkbox == Checkbox::none) {
    auto task = indent + (marker.empty() ? "-" : std::string(marker)) + ' ' + box;
    const ItemStart head = parse_item_start(task);
    // A legend has lines such as "[x] = finished", and "[]" alone may be code.
    const bool bare_sign = marker.empty() && (is_blank(head.text) || trimmed(head.text).starts_with('='));
    if (head.checkbox != Checkbox::none && !bare_sign) return task;
  }
  return given.starts_with(indent) ? std::nullopt : std::optional(indent + std::string(line));
}

std::optional<std::string> as_plain_bullet(std::string_view line) {
  const auto indent = take_indent(line);
  const auto marker = line.substr(0, line.find_first_not_of("0123456789.)-+*"));
  if (!marker.empty() && line.substr(marker.size()).starts_with(no_break_space)) {
    return indent + std::string(marker) + ' ' +
           std::string(line.substr(marker.size() + no_break_space.size()));
  }
  for (const std::string_view bullet : {"•", "◦", "–", "・", "->", "-", "*"}) {
    if (!line.starts_with(bullet)) continue;
    const auto rest = line.substr(bullet.size());
    const bool word = !rest.empty() && std::isalpha(static_cast<unsigned char>(rest[0])) != 0;
    const bool emphasis = bullet == "*" && rest.find('*') != std::string::npos;
    if (bullet.size() > 1 || (word && !emphasis)) return indent + "- " + std::string(trimmed(rest));
  }
  return {};
}

std::optional<std::string> rewritten(const TextFile& source, const Outline& outline, const Rewrite& rewrite) {
  std::optional<std::string> text;
  for (std::size_t number = 1; number <= source.lines(); ++number) {
    const auto given = source.line(number);
    const auto line = outline.fenced[number] ? std::nullopt : rewrite(given);
    if (line && !text) text = source.text().substr(0, given.data() - source.text().data());
    if (text) text->append(line ? *line : given).push_back('\n');
  }
  return text;
}

/// Rewrites tasks, but not lines indented under a standard task: an export must import unchanged.
Rewrite task_rewrite() {
  return [under_task = false](std::string_view line) mutable -> std::optional<std::string> {
    if (line.empty()) return {};
    if (indent_of(line) < 2) {
      under_task = parse_item_start(line).checkbox == Checkbox::unchecked;
    } else if (under_task) {
      return {};
    }
    return as_plain_task(line);
  };
}

/// Removes the indent of each list that is not nested in another.
Rewrite dedent_rewrite() {
  return [columns = std::size_t{0}](std::string_view line) mutable -> std::optional<std::string> {
    if (is_blank(line)) return {};
    const std::size_t indent = indent_of(line);
    if (indent < columns) columns = 0;
    if (columns == 0 && parse_item_start(line).marker != 0) columns = indent;
    return columns == 0 ? std::nullopt : std::optional(dedented(line, columns));
  };
}

}  // namespace

std::optional<std::string> normalized(const TextFile& source, const Outline& outline) {
  if (auto text = rewritten(source, outline, task_rewrite())) return text;
  if (outline.has_tasks()) return {};
  const bool lists = outline.has_lists();
  // Among proper lists, an indented "-v" is more likely the wrapped end of a sentence.
  const auto bullet = [lists](std::string_view line) {
    return lists && indent_of(line) > 0 ? std::nullopt : as_plain_bullet(line);
  };
  if (auto text = rewritten(source, outline, bullet)) return text;
  return lists ? std::nullopt : rewritten(source, outline, dedent_rewrite());
}

}  // namespace tabq::cli
