#include "cli/import/cutter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tabq::cli {

void Cutter::add(Range lines, std::string_view text) {
  auto prompt = clean_prompt(text);
  if (!prompt.ok()) {
    // Judged again in its place in the file, so that the message has the file's line and column.
    const auto in_place =
        clean_prompt(std::string(lines.first - 1, '\n').append(reading_.source.text(lines)));
    reading_.source.fail(lines.first, (in_place.ok() ? prompt : in_place).error().message);
  }
  entries_.push_back({std::move(prompt).value(), reading_.defaults, lines.first});
}

void Cutter::add_between(std::size_t first, const std::function<bool(std::size_t)>& cuts) {
  const Source& source = reading_.source;
  for (std::size_t line = first; line <= source.lines() + 1; ++line) {
    if (line <= source.lines() && !cuts(line)) continue;
    while (first < line && is_blank(source.line(first))) ++first;
    if (first < line) add({first, line - 1}, source.text({first, line - 1}));
    first = line + 1;
  }
}

Plan Cutter::finish() {
  Plan plan;
  plan.batches.push_back({.entries = std::move(entries_)});
  std::vector<std::string> counts;
  counts.reserve(passed_.size());
  for (const auto& [noun, count] : passed_) counts.push_back(counted(count, noun));
  if (!counts.empty()) plan.notes.push_back(fmt::format("passed over {}", fmt::join(counts, ", ")));
  plan.passed_over = passed_;
  return plan;
}

}  // namespace tabq::cli
