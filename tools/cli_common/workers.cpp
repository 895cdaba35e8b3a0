#include "workers.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "hold.hpp"
#include "jobs.hpp"
#include "tabq/clock.hpp"
#include "times.hpp"

namespace tabq::cli {

Style activity_style(Activity activity) {
  if (activity == Activity::idle) return Style::dim;
  if (activity == Activity::asking) return Style::red;
  return activity == Activity::limited || activity == Activity::waiting ? Style::yellow : Style::green;
}

std::string agents_text(const Status& status) {
  std::map<std::string_view, int> counts;
  for (const Worker& worker : status.workers) ++counts[worker.agent];
  std::string text = status.workers.empty() ? status.agent : "";
  for (const auto& [agent, count] : counts) {
    text.append(text.empty() ? "" : ", ").append(agent);
    if (count > 1) text += fmt::format(" ×{}", count);
  }
  if (status.consumers > 0)
    text.append(text.empty() ? "" : ", ").append(counted(status.consumers, "consumer"));
  return text;
}

std::string item_counts(const Status& status) {
  std::vector<std::string> parts;
  if (status.set_aside > 0) parts.push_back(fmt::format("{} set aside", status.set_aside));
  if (status.parked > status.set_aside)
    parts.push_back(fmt::format("{} parked", status.parked - status.set_aside));
  if (parts.empty()) return std::to_string(status.items);
  return fmt::format("{} ({})", status.items, fmt::join(parts, ", "));
}

std::string cost_text(double dollars) {
  return dollars > 0 && dollars < 0.01 ? fmt::format("${:.4f}", dollars) : fmt::format("${:.2f}", dollars);
}

std::string spend_text(const Usage& usage) {
  std::string cost = usage.cost_usd ? cost_text(*usage.cost_usd) : "";
  if (!usage.input_tokens && !usage.output_tokens) return cost;
  const std::uint64_t tokens = usage.input_tokens.value_or(0) + usage.output_tokens.value_or(0);
  const std::string count = tokens < 1000      ? std::to_string(tokens)
                            : tokens < 999'500 ? fmt::format("{}k", (tokens + 500) / 1000)
                                               : fmt::format("{:.1f}M", static_cast<double>(tokens) / 1e6);
  return fmt::format("{}{}{} tok", cost, cost.empty() ? "" : " ", count);
}

std::string worker_note(const Worker& worker) {
  // A time in a command must stay as it is written.
  if (worker.activity == Activity::working || worker.activity == Activity::checking) return worker.note;
  auto note = with_local_times(worker.note);
  if (worker.until) note = "until " + short_time(*worker.until) + (note.empty() ? "" : ": " + note);
  return note;
}

Row worker_row(const Worker& worker) {
  return {{fmt::format("worker {}", worker.pid), Style::dim},
          {worker.agent},
          {worker.item == 0 ? "-" : fmt::format("item {}", worker.item), Style::bold},
          {std::string(name(worker.activity)), activity_style(worker.activity)},
          {format_age(clock::utc() - worker.since)},
          {spend_text(worker.usage), Style::dim},
          {worker_note(worker)}};
}

void print_workers(const Status& status) {
  std::vector<Row> rows(status.workers.size());
  std::ranges::transform(status.workers, rows.begin(), worker_row);
  // A column that is empty in every row would still take its gap.
  if (std::ranges::all_of(rows, [](const Row& row) { return row.end()[-2].text.empty(); })) {
    for (Row& row : rows) row.erase(row.end() - 2);
  }
  print_indented(rows);
}

std::string describe_question(const Question& question, std::string_view tab) {
  const std::string_view what = question.kind == QuestionKind::permission ? "asks for a permission"
                                : question.kind == QuestionKind::text     ? "asks"
                                                                          : "shows a dialog";
  auto text = fmt::format("The agent of item {} {}{}:\n{}", question.item, what,
                          question.deny_at ? ", until " + short_time(*question.deny_at) : "",
                          detail_lines(question.text, "    "));
  for (const auto& choice : question.choices) text += fmt::format("    - {}\n", choice);
  return fmt::format("{}  {}\n", text, how_to_answer(question, tab));
}

void mark_shown(Tab& tab, const Status& status) {
  for (const Question& question : status.questions) (void)tab.mark_shown(question);
}

std::string on_host(const Attributes& attributes) {
  const std::string_view host = value_of(attributes, tag::host);
  return host.empty() ? "" : " on " + printable(host);
}

Cell outcome_cell(Outcome outcome) {
  return {std::string(name(outcome)), outcome == Outcome::ok ? Style::green : Style::red};
}

Cell set_aside_cell(const Item& item) {
  return {fmt::format("set aside ({})", name(item.outcome.value_or(Outcome::error))), Style::red};
}

std::string set_aside_reason(const Item& item) {
  if (is_set_aside(item) && is_failed_job(item)) return last_error_line(item);
  auto detail = set_aside_detail(item).value_or("");
  // The first paragraph has the cause, and the agent's last words follow it.
  if (item.outcome != Outcome::check_failed) detail = detail.substr(0, detail.find("\n\n"));
  return brief_detail(item.outcome.value_or(Outcome::error), detail);
}

std::vector<Item> first_set_aside(Tab& tab, std::size_t most) {
  std::vector<Item> found;
  // A page takes time in proportion to its offset, so the pages double in size.
  for (Page page{.limit = 64};; page = {page.offset + page.limit, page.limit * 2}) {
    auto [status, items] = tab.items(page).value();
    for (Item& item : items) {
      // An item can move to a later page between two reads.
      if (found.size() < most && is_set_aside(item) && std::ranges::count(found, item.id, &Item::id) == 0)
        found.push_back(std::move(item));
    }
    if (found.size() >= std::min(most, status.set_aside) || items.size() < page.limit) return found;
  }
}

static WorkFacts without_named_tools(WorkFacts facts, std::optional<Outcome> outcome,
                                     std::string_view reason) {
  if (outcome == Outcome::blocked)
    std::erase_if(facts.denied, [&](std::string_view tool) { return reason.find(tool) != reason.npos; });
  return facts;
}

WorkFacts facts_beside_reason(const Item& item) {
  return without_named_tools(work_facts(item), item.outcome, item.outcome ? set_aside_reason(item) : "");
}

WorkFacts facts_beside_reason(const Turn& turn) {
  return without_named_tools(work_facts(turn), turn.outcome, brief_detail(turn.outcome, turn.detail));
}

Cell with_remarks(Cell cell, const WorkFacts& facts) {
  if (const auto all = remarks(facts); !all.empty())
    cell.suffix += fmt::format(" ({})", fmt::join(all, "; "));
  return cell;
}

}  // namespace tabq::cli
