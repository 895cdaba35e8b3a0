#include "table.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <utility>

#include "tabq/text.hpp"

namespace tabq::cli {
namespace {

constexpr std::size_t gap_columns = 2;
constexpr std::size_t least_last_columns = 16;
constexpr std::size_t preview_bytes = 4096;

struct Grapheme {
  std::size_t bytes = 0;
  std::size_t columns = 0;
};

Grapheme first_grapheme(std::string_view text) {
  constexpr utf8proc_int32_t emoji_presentation = 0xFE0F;
  Grapheme grapheme;
  utf8proc_int32_t previous = 0;
  utf8proc_int32_t state = 0;
  while (grapheme.bytes < text.size()) {
    const auto rest = text.substr(grapheme.bytes);
    utf8proc_int32_t code = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(rest.data()),
                                         static_cast<utf8proc_ssize_t>(rest.size()), &code);
    if (grapheme.bytes > 0 && utf8proc_grapheme_break_stateful(previous, code, &state)) break;
    const bool flag = utf8proc_get_property(code)->boundclass == UTF8PROC_BOUNDCLASS_REGIONAL_INDICATOR;
    const int columns = flag || code == emoji_presentation ? 2 : utf8proc_charwidth(code);
    grapheme.columns = std::max<std::size_t>(grapheme.columns, columns);
    grapheme.bytes += std::max<utf8proc_ssize_t>(length, 1);
    previous = code;
  }
  return grapheme;
}

/// The longest start of `text` that takes at most `columns`.
Grapheme prefix(std::string_view text, std::size_t columns) {
  Grapheme taken;
  while (taken.bytes < text.size()) {
    const auto next = first_grapheme(text.substr(taken.bytes));
    if (taken.columns + next.columns > columns) break;
    taken = {taken.bytes + next.bytes, taken.columns + next.columns};
  }
  return taken;
}

std::size_t width(std::string_view text) { return prefix(text, SIZE_MAX).columns; }

void print_row(const Row& row, const std::vector<std::size_t>& widths, std::size_t columns) {
  std::string line;
  std::size_t used = width(row.back().suffix);
  for (std::size_t i = 0; i + 1 < row.size(); ++i) {
    line += styled(row[i].text, row[i].style);
    line.append(widths[i] + gap_columns - width(row[i].text), ' ');
    used += widths[i] + gap_columns;
  }
  const auto& last = row.back();
  line += styled(fit(last.text, std::max(columns, used + least_last_columns) - used), last.style);
  if (!last.suffix.empty()) line += styled(last.suffix, Style::dim);
  line.erase(line.find_last_not_of(' ') + 1);
  print(line + '\n');
}

}  // namespace

Cell preview(std::string_view data) {
  Cell cell{printable(data.substr(0, std::min(data.find('\n'), preview_bytes)))};
  if (const auto more = std::ranges::count(data, '\n'); more > 0) {
    cell.suffix = " (+" + counted(more, "line") + ')';
  }
  return cell;
}

Cell preview(std::string_view data, const Attributes& attributes) {
  const auto label = attributes.find(tag::label);
  return preview(label != attributes.end() ? label->second : data);
}

std::string fit(std::string_view text, std::size_t columns) {
  if (prefix(text, columns).bytes == text.size()) return std::string(text);
  return std::string(text.substr(0, prefix(text, columns - 1).bytes)) + "…";
}

Table::Table(const std::vector<std::string_view>& titles) : widths_(titles.size()) {
  if (!on_terminal()) return;
  for (const auto title : titles) titles_.push_back({std::string(title), Style::dim});
  measure(titles_);
}

void Table::measure(const Row& row) {
  for (std::size_t i = 0; i + 1 < row.size(); ++i) widths_[i] = std::max(widths_[i], width(row[i].text));
}

void Table::print(const Row& row) {
  if (!titles_.empty()) print_row(std::exchange(titles_, {}), widths_, columns_);
  print_row(row, widths_, columns_);
}

void print_table(const std::vector<std::string_view>& titles, const std::vector<Row>& rows) {
  Table lines(titles);
  for (const auto& row : rows) lines.measure(row);
  for (const auto& row : rows) lines.print(row);
}

std::string rounded(Millis duration) {
  using namespace std::chrono;
  if (duration >= 1h) return format_duration(floor<minutes>(duration));
  if (duration >= 1s) return format_duration(floor<seconds>(duration));
  return format_duration(std::max(duration, 0ms));
}

}  // namespace tabq::cli
