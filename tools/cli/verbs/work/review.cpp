// tabq review: lists what the workers have done since the last accept.
#include <fmt/ranges.h>

#include <set>

#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/review_json.hpp"
#include "tools/cli_common/workers.hpp"
#include "tools/review/text.hpp"

namespace tabq::cli::review_verb {

using review::Entry;
using runner::ItemResult;
using Standing = ItemResult::Standing;

constexpr Option overview_option{"overview", "", "Print JSON with the totals, and the choices for each item"};
constexpr Option item_option{"item", "ID", "Print JSON with that item's whole text and detail"};

Row row_of(const Entry& entry, bool with_check, bool with_cost) {
  const ItemResult& item = entry.result;
  const Turn& turn = item.turn;
  const WorkFacts facts = work_facts(turn);
  const Style style = item.needs_person()           ? Style::red
                      : turn.outcome == Outcome::ok ? Style::green
                                                    : Style::dim;
  std::string change = item.commit ? review::change_text(item.stat) : "-";
  auto others = entry.remarks;
  if (facts.unchanged) {
    change = remarks({.unchanged = true}).front();
    std::erase(others, change);
  }
  Row row{{std::to_string(turn.id), Style::bold},
          {std::string(name(turn.outcome)), style},
          {change, item.standing == Standing::on_branch ? Style::plain : Style::dim}};
  const std::string check = review::check_text(turn.outcome, turn.attributes);
  if (with_check) row.push_back({check.empty() ? "-" : check});
  if (with_cost) row.push_back({facts.usage.cost_usd ? cost_text(*facts.usage.cost_usd) : "-"});
  row.push_back({entry.title});
  if (!others.empty()) row.back().suffix = fmt::format(" ({})", fmt::join(others, "; "));
  return row;
}

std::set<std::string> agents_of(const std::vector<Entry>& entries) {
  std::set<std::string> agents;
  for (const auto& entry : entries) {
    if (const auto agent = work_facts(entry.result.turn).agent) agents.insert(printable(*agent));
  }
  return agents;
}

/// If all items had the same agent, its name alone is left to the totals.
void print_agent(const WorkFacts& facts, bool agents_differ) {
  std::vector<std::string> parts;
  if (facts.model) parts.push_back("model " + printable(*facts.model));
  if (facts.conversation) parts.push_back("conversation " + printable(*facts.conversation));
  if (facts.agent && (agents_differ || !parts.empty())) parts.insert(parts.begin(), printable(*facts.agent));
  if (!parts.empty()) print(fit(fmt::format("    {}", fmt::join(parts, ", ")), 2 * line_columns()) + '\n');
}

void print_entries(const std::vector<Entry>& entries) {
  const bool with_check = std::ranges::any_of(entries, [](const Entry& entry) {
    return !review::check_text(entry.result.turn.outcome, entry.result.turn.attributes).empty();
  });
  const bool with_cost = std::ranges::any_of(
      entries, [](const Entry& entry) { return work_facts(entry.result.turn).usage.cost_usd.has_value(); });
  std::vector<std::string_view> titles{"ID", "OUTCOME", "CHANGE"};
  if (with_check) titles.emplace_back("CHECK");
  if (with_cost) titles.emplace_back("COST");
  titles.emplace_back("TEXT");
  Table table(titles);
  for (const auto& entry : entries) table.measure(row_of(entry, with_check, with_cost));
  const bool agents_differ = agents_of(entries).size() > 1;
  for (const auto& entry : entries) {
    table.print(row_of(entry, with_check, with_cost));
    if (!entry.reason.empty()) print(fit("    " + entry.reason, 2 * line_columns()) + '\n');
    print_agent(work_facts(entry.result.turn), agents_differ);
  }
}

void print_totals(const review::Overview& shown) {
  print(fmt::format("\n{}: {}.\n", counted(shown.entries.size(), "item"),
                    review::outcome_counts(shown.totals.outcomes)));
  if (const auto changes = review::changes_text(shown.totals); !shown.branch.empty() && !changes.empty())
    print(fmt::format("On {}: {}.\n", shown.branch, changes));
  if (const auto agents = agents_of(shown.entries); !agents.empty())
    print(fmt::format("By: {}.\n", fmt::join(agents, ", ")));
  if (const auto usage = review::usage_text(shown.totals); !usage.empty()) print("Used: " + usage + ".\n");
}

bool is_job(Tab& tab, const std::string& id) {
  const auto item = tab.item(std::stoull(id));
  return item.ok() && runner::is_set_aside_job(item.value());
}

void print_advice(Tab& reviewed, const review::Overview& shown) {
  const std::string& tab = reviewed.name();
  const auto first_that = [&](const auto& test) {
    const auto found = std::ranges::find_if(shown.entries, test, &Entry::result);
    return found != shown.entries.end() ? std::to_string(found->result.turn.id) : "";
  };
  const auto first_in = [&](Standing standing) {
    return first_that([standing](const ItemResult& item) { return item.standing == standing; });
  };
  std::string text;
  if (const auto id = first_in(Standing::set_aside); !id.empty()) {
    const bool job = is_job(reviewed, id);
    text += fmt::format("See why with {}{}; then {} or {}.\n", hint(job ? "show" : "tail", tab, id),
                        on_host(std::ranges::find(shown.entries, Standing::set_aside,
                                                  [](const Entry& entry) { return entry.result.standing; })
                                    ->result.turn.attributes),
                        hint("retry", tab, id), hint("skip", tab, id));
    if (!job && hub_tabs() == nullptr) {
      text += fmt::format("Tell its agent more with {}, or take over with {}.\n",
                          hint("revise", tab, id + " TEXT"), hint("open", tab, id));
    }
  }
  if (const auto id = first_that([](const ItemResult& item) { return item.edited; }); !id.empty())
    text += fmt::format("{} checks and lands your changes.\n", hint("retry", tab, id + " --check-only"));
  if (const auto id = first_in(Standing::dropped); !id.empty()) {
    text += fmt::format("{} still shows that work, and {} runs it afresh.\n", hint("diff", tab, id),
                        hint("retry", tab, id));
  }
  if (const auto id = first_in(Standing::on_branch); !id.empty()) {
    text += fmt::format("Read one with {}, and take it off with {}.\n", hint("diff", tab, id),
                        hint("reject", tab, id));
    if (hub_tabs() == nullptr)
      text +=
          fmt::format("Change it with {} or {}.\n", hint("revise", tab, id + " TEXT"), hint("open", tab, id));
    text += hint("accept", tab) + " merges the rest.\n";
  } else if (shown.accept && shown.totals.commits == 0 && !first_in(Standing::finished).empty()) {
    text += fmt::format("There is nothing to merge; {} clears the finished items from this list.\n",
                        hint("accept", tab));
  }
  if (!text.empty()) print("\n" + text);
}

void print_json(runner::TabResults& results) {
  auto items = runner::review(results).items;
  runner::measure(results, items);
  if (const auto missing = review::missing_repository_text(results); !missing.empty()) note(missing);
  print_results_json(items);
}

void run(const Args& args) {
  const auto id = args.number(item_option);
  if (id && args.has(overview_option)) refuse("give --item or --overview, not both");
  auto tab = open_tab_with_results(args);
  runner::TabResults results(tab, note);
  if (id) return print_text_json(review::shown_turn(results, *id));
  if (args.has(json_option) && !args.has(overview_option)) return print_json(results);
  const auto shown = review::overview(results, accepting_directory(args));
  if (args.has(overview_option)) return print_overview_json(shown);
  if (shown.entries.empty()) {
    print("Nothing to review.\n");
  } else {
    print_entries(shown.entries);
    print_totals(shown);
  }
  if (shown.totals.unfinished > 0) {
    print(fmt::format("Not finished: {}; see {}.\n", counted(shown.totals.unfinished, "item"),
                      hint("ls", tab.name())));
  }
  for (const auto& sentence : shown.notes) print(sentence + '\n');
  print_advice(tab, shown);
}

const Registration verb(
    "review", {Group::work, 20}, run,
    {.summary = "List what the workers have done since the last accept",
     .synonyms = {"morning"},
     .options = {tab_option, json_option, overview_option, item_option, workers_checkout_option},
     .details =
         "Items that need you come first. An item stays here until you accept it, however long the log\n"
         "grows. The JSON is an array of id, text, outcome, detail, commit (null unless it is on the\n"
         "branch), files, insertions, deletions, usage, denied, agent, model and conversation. What the\n"
         "agent did not report is null.\n"
         "--overview is what the panel shows. Give a version from it to --if-version, and accept, reject,\n"
         "revise, retry and skip act only on what you saw.",
     .examples = {"tabq review", R"(tabq review --json | jq '.[] | select(.outcome != "ok")')"},
     .hub = OnHub::shows});

}  // namespace tabq::cli::review_verb
