#include "plan_builder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tabq::cli {

void PlanBuilder::add(Range lines, std::string_view text) {
  auto prompt = clean_prompt(text);
  if (!prompt.ok()) {
    // Check the original lines too, padded so that the error has the file's own line and column.
    const auto in_place = clean_prompt(std::string(lines.first - 1, '\n').append(source_.text(lines)));
    source_.fail(lines.first, (in_place.ok() ? prompt : in_place).error().message);
  }
  // A slash command gets no preamble, which would turn it into an ordinary prompt.
  if (request_.preamble && !plan_.preamble.empty() && !looks_like_command(prompt.value())) {
    prompt = clean_prompt(plan_.preamble + "\n\n" + prompt.value());
    if (!prompt.ok()) source_.fail(lines.first, "with the opening prose, " + prompt.error().message);
  }
  entries_.add({std::move(prompt).value(), request_.defaults, lines.first});
}

void PlanBuilder::add_between(Range lines, const std::function<bool(std::size_t)>& cuts) {
  std::size_t first = lines.first;
  for (std::size_t line = first; line <= lines.last + 1; ++line) {
    if (line <= lines.last && !cuts(line)) continue;
    while (first < line && is_blank(source_.line(first))) ++first;
    if (first < line) add({first, line - 1}, source_.text({first, line - 1}));
    first = line + 1;
  }
}

Plan PlanBuilder::finish() {
  plan_.batches.push_back({.entries = std::move(entries_)});
  std::vector<std::string> counts;
  counts.reserve(plan_.passed_over.size());
  for (const auto& [noun, count] : plan_.passed_over) counts.push_back(counted(count, noun));
  if (!counts.empty()) plan_.notes.push_back(fmt::format("passed over {}", fmt::join(counts, ", ")));
  return std::move(plan_);
}

}  // namespace tabq::cli
