// tabq ls: prints the tab's hold and its items.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli_common/hold.hpp"
#include "tools/cli_common/item_options.hpp"
#include "tools/cli_common/jobs.hpp"
#include "tools/cli_common/workers.hpp"

namespace tabq::cli::ls_verb {

constexpr std::size_t reason_indent = 11;
constexpr std::size_t narrow_reason_indent = 2;

Cell state_cell(const Item& item) {
  if (is_set_aside(item)) return set_aside_cell(item);
  Cell cell{std::string(name(item.state))};
  if (item.outcome) cell.text += " (" + std::string(name(*item.outcome)) + ')';
  if (item.state == State::queued && item.urgent) cell.text += " (now)";
  if (item.state == State::active) cell.style = Style::green;
  if (item.state == State::parked) cell.style = Style::dim;
  if (item.state == State::stopped) cell.style = Style::red;
  return cell;
}

void run(const Args& args) {
  auto tab = open_tab(args);
  const auto listing = tab.packed_items().value();
  mark_shown(tab, listing.status());
  if (args.has(json_option)) return print_listing_json(listing);
  std::size_t position = 0;
  const auto row_of = [&position](const Item& item, Cell text) {
    return Row{{std::to_string(++position), Style::dim},
               {std::to_string(item.id), Style::bold},
               state_cell(item),
               std::move(text)};
  };
  Table lines({"POS", "ID", "STATE", "TEXT"});
  listing.each([&](const Item& item) { lines.measure(row_of(item, {})); });
  print(describe_hold(listing.status()) + (listing.status().workers.empty() ? "" : "\n"));
  print_workers(listing.status());
  print(position == 0 ? "\nNo items.\n" : "\n");
  if (position == 0) {
    flush();
    note((has_only_consumers(listing.status()) ? "queue a job with " : "queue a prompt with ") +
         hint("add", listing.status().tab, "TEXT"));
  }
  position = 0;
  const std::string indent(line_columns() < narrow_columns ? narrow_reason_indent : reason_indent, ' ');
  const auto reason_columns = std::max(line_columns(), 2 * reason_indent) - indent.size();
  const auto most_attempts = max_attempts(tab);
  listing.each([&](const Item& item) {
    auto text = with_remarks(text_cell(item), facts_beside_reason(item));
    const JobFacts job = job_facts(item, listing.status());
    const auto reason = job.empty() ? set_aside_reason(item) : job_line(job, most_attempts);
    // A script gets one line for each item. A terminal has no room for both the text and the reason.
    if (!reason.empty() && !on_terminal()) text.suffix += " [" + fit(reason, line_columns()) + ']';
    lines.print(row_of(item, std::move(text)));
    if (reason.empty() || !on_terminal()) return;
    for (const auto& line : job.empty() ? std::vector{fit(reason, reason_columns)}
                                        : job_lines(job, most_attempts, reason_columns))
      print(indent + styled(line, Style::dim) + '\n');
  });
}

const Registration verb(
    "ls", {Group::basics, 30}, run,
    {.summary = "List the queued prompts",
     .synonyms = {"list", "items"},
     .options = {tab_option, json_option},
     .details = "Under a job is who has claimed it, for how long, its lease, its attempts and its last\n"
                "error. On a pipe these follow its text, in brackets, so that each item is one line.",
     .examples = {"tabq ls", "tabq ls -t web --json | jq '.items[].id'"},
     .hub = OnHub::shows});

}  // namespace tabq::cli::ls_verb
