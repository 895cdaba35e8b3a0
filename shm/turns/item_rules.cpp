#include "tabq/item_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "base/text/strings.hpp"
#include "shm/queue/tags.hpp"
#include "tabq/printable.hpp"

namespace tabq {
namespace {

constexpr Id id_limit = Id{1} << 53;
constexpr std::size_t most_listed_lines = 8;

AfterRange parse_after_line(std::string_view line) {
  const auto colon = line.rfind(':');
  const auto ids = line.substr(colon + 1);
  const auto dash = ids.find('-');
  const Id first = queue::parse_count<Id>(ids.substr(0, dash)).value_or(0);
  const Id last = queue::parse_count<Id>(ids.substr(dash + 1)).value_or(0);
  const bool valid = first != 0 && first <= last && last < id_limit;
  return {colon != std::string_view::npos ? std::optional(line.substr(0, colon)) : std::nullopt,
          valid ? first : 0, valid ? last : 0, line};
}

}  // namespace

bool AfterRange::is_in(std::string_view name, std::string_view home) const {
  return boost::iequals(tab.value_or(home), name);
}

std::vector<AfterRange> parse_after(std::string_view after) {
  std::vector<AfterRange> ranges;
  for (const auto line : split(after, '\n')) ranges.push_back(parse_after_line(line));
  return ranges;
}

std::vector<AfterRange> unmet_ranges(std::string_view after, std::string_view done) {
  auto ranges = parse_after(after);
  if (done.empty()) return ranges;
  auto met = split(done, '\n');
  std::ranges::sort(met);
  std::erase_if(ranges, [&](const AfterRange& range) { return std::ranges::binary_search(met, range.line); });
  return ranges;
}

std::vector<AfterRange> unmet_ranges(const Attributes& attributes) {
  const auto after = attributes.find(tag::after);
  if (after == attributes.end() || attributes.contains(tag::after_met)) return {};
  const auto done = attributes.find(tag::after_done);
  return unmet_ranges(after->second, done != attributes.end() ? std::string_view(done->second) : "");
}

bool names_item(std::string_view after, std::string_view home, std::string_view tab, Id id) {
  return std::ranges::any_of(parse_after(after), [&](const AfterRange& range) {
    return range.first <= id && id <= range.last && range.is_in(tab, home);
  });
}

void append_line(std::string& lines, std::string_view line) {
  lines.append(lines.empty() || line.empty() ? "" : "\n").append(line);
}

std::string after_line(std::optional<std::string_view> tab, Id first, Id last) {
  const std::string ids = first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
  return tab ? fmt::format("{}:{}", *tab, ids) : ids;
}

std::string after_lines(std::optional<std::string_view> tab, std::vector<Id> ids) {
  std::ranges::sort(ids);
  std::string lines;
  for (std::size_t first = 0, end = 1; first < ids.size(); first = end++) {
    while (end < ids.size() && ids[end] <= ids[end - 1] + 1) ++end;
    append_line(lines, after_line(tab, ids[first], ids[end - 1]));
  }
  return lines;
}

std::string list_unmet(std::string_view after, std::string_view done) {
  const auto ranges = unmet_ranges(after, done);
  std::string list;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    if (i == most_listed_lines) return fmt::format("{} and {} more", list, ranges.size() - i);
    list.append(i == 0 ? "" : ", ").append(printable(ranges[i].line));
  }
  return list;
}

}  // namespace tabq
