#include "table.hpp"

#include <algorithm>
#include <utility>

#include "base/unicode/width.hpp"
#include "tabq/text.hpp"

namespace tabq::cli {
namespace {

constexpr std::size_t gap_columns = 2;
constexpr std::size_t min_last_columns = 16;
constexpr std::size_t preview_bytes = 4096;

void print_row(const Row& row, const std::vector<std::size_t>& widths, std::size_t columns) {
  std::string line;
  std::size_t used = display_width(row.back().suffix);
  for (std::size_t i = 0; i + 1 < row.size(); ++i) {
    line += styled(row[i].text, row[i].style);
    line.append(widths[i] + gap_columns - display_width(row[i].text), ' ');
    used += widths[i] + gap_columns;
  }
  const auto& last = row.back();
  line += styled(fit(last.text, std::max(columns, used + min_last_columns) - used), last.style);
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
  const int room = static_cast<int>(columns);
  if (prefix_within(text, room).bytes == text.size()) return std::string(text);
  return std::string(text.substr(0, prefix_within(text, room - 1).bytes)) + "…";
}

Table::Table(const std::vector<std::string_view>& titles) : widths_(titles.size()) {
  if (!on_terminal()) return;
  for (const auto title : titles) titles_.push_back({std::string(title), Style::dim});
  measure(titles_);
}

void Table::measure(const Row& row) {
  for (std::size_t i = 0; i + 1 < row.size(); ++i)
    widths_[i] = std::max<std::size_t>(widths_[i], display_width(row[i].text));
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

void print_indented(std::vector<Row> rows) {
  if (rows.empty()) return;
  Table lines(rows[0].size() + 1);
  for (auto& row : rows) {
    row.insert(row.begin(), Cell{});
    lines.measure(row);
  }
  for (const auto& row : rows) lines.print(row);
}

std::string format_age(Millis age) {
  using namespace std::chrono;
  return format_duration(age >= 1min ? floor<minutes>(age) : floor<seconds>(std::max(age, 0ms)));
}

std::string format_rounded(Millis duration) {
  using namespace std::chrono;
  if (duration >= 1h) return format_duration(floor<minutes>(duration));
  if (duration >= 1s) return format_duration(floor<seconds>(duration));
  return format_duration(std::max(duration, 0ms));
}

}  // namespace tabq::cli
