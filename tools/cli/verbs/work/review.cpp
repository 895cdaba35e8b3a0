// tabq review: lists what the workers have done since the last accept.
#include <nlohmann/json.hpp>

#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/inside_worker.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli/support/result_text.hpp"
#include "tools/cli_common/workers.hpp"

namespace tabq::cli::review_verb {

using runner::ItemResult;
using Standing = ItemResult::Standing;

constexpr std::string_view revised_text = "it is being revised";
constexpr std::string_view edited_text = "it has changes from `tabq open` that have not landed";

/// The turn's detail, after the facts for which the JSON has no field.
std::string detail_of(const ItemResult& item) {
  const WorkFacts facts = work_facts(item.turn);
  std::vector<std::string> lines;
  if (item.standing == Standing::dropped) lines.emplace_back(dropped_commit_text);
  if (facts.unchanged) lines.emplace_back("changed nothing");
  if (item.being_revised) lines.emplace_back(revised_text);
  if (item.edited) lines.emplace_back(edited_text);
  if (facts.earlier_result_stands) lines.emplace_back("its earlier result stands");
  for (const auto tool : facts.denied) {
    if (item.turn.detail.find(tool) == std::string::npos) lines.push_back(fmt::format("denied {}", tool));
  }
  if (!item.turn.detail.empty()) lines.push_back(item.turn.detail);
  return fmt::to_string(fmt::join(lines, "\n"));
}

void print_json(const std::vector<ItemResult>& items) {
  using Json = nlohmann::ordered_json;
  const auto text_or_null = [](std::optional<std::string_view> text) { return text ? Json(*text) : Json(); };
  print("[");
  for (const auto& item : items) {
    const WorkFacts facts = work_facts(item.turn);
    print(&item == items.data() ? "" : ",");
    print(dump_json({{"id", item.turn.id},
                     {"text", item.turn.data},
                     {"outcome", name(item.turn.outcome)},
                     {"detail", detail_of(item)},
                     {"commit", item.landed ? Json(*item.landed) : Json()},
                     {"files", item.stat.files},
                     {"insertions", item.stat.insertions},
                     {"deletions", item.stat.deletions},
                     {"usage", usage_json(facts.usage)},
                     {"denied", facts.denied},
                     {"agent", text_or_null(facts.agent)},
                     {"model", text_or_null(facts.model)},
                     {"conversation", text_or_null(facts.conversation)}}));
  }
  print("]\n");
}

Row row_of(const ItemResult& item, bool with_check, bool with_cost) {
  const Turn& turn = item.turn;
  WorkFacts facts = item.needs_person() ? facts_beside_reason(turn) : work_facts(turn);
  const Style style = item.needs_person()           ? Style::red
                      : turn.outcome == Outcome::ok ? Style::green
                                                    : Style::dim;
  std::string change = item.commit ? change_text(item.stat) : "-";
  if (std::exchange(facts.unchanged, false)) change = "changed nothing";
  Row row{{std::to_string(turn.id), Style::bold},
          {std::string(name(turn.outcome)), style},
          {change, item.standing == Standing::on_branch ? Style::plain : Style::dim}};
  const std::string check = check_text(turn.outcome, turn.attributes);
  if (with_check) row.push_back({check.empty() ? "-" : check});
  if (with_cost) row.push_back({facts.usage.cost_usd ? cost_text(*facts.usage.cost_usd) : "-"});
  Cell text = preview(turn.data, turn.attributes);
  const bool given_up = item.standing == Standing::finished && turn.outcome != Outcome::ok &&
                        turn.outcome != Outcome::rejected && turn.outcome != Outcome::dropped;
  text.suffix = given_up ? " (skipped or removed)" : "";
  if (item.being_revised || item.edited)
    text.suffix = fmt::format(" ({})", item.edited ? edited_text : revised_text);
  row.push_back(with_remarks(text, facts));
  return row;
}

std::set<std::string> agents_of(const std::vector<ItemResult>& items) {
  std::set<std::string> agents;
  for (const auto& item : items) {
    if (const auto agent = work_facts(item.turn).agent) agents.insert(printable(*agent));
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

void print_items(const std::vector<ItemResult>& items) {
  const bool with_check = std::ranges::any_of(
      items, [](const auto& item) { return !check_text(item.turn.outcome, item.turn.attributes).empty(); });
  const bool with_cost = std::ranges::any_of(
      items, [](const auto& item) { return work_facts(item.turn).usage.cost_usd.has_value(); });
  std::vector<std::string_view> titles{"ID", "OUTCOME", "CHANGE"};
  if (with_check) titles.emplace_back("CHECK");
  if (with_cost) titles.emplace_back("COST");
  titles.emplace_back("TEXT");
  Table table(titles);
  for (const auto& item : items) table.measure(row_of(item, with_check, with_cost));
  const bool agents_differ = agents_of(items).size() > 1;
  for (const auto& item : items) {
    table.print(row_of(item, with_check, with_cost));
    const std::string reason = item.standing == Standing::dropped
                                   ? std::string(dropped_commit_text)
                                   : brief_detail(item.turn.outcome, item.turn.detail);
    if (item.needs_person() && !reason.empty()) print(fit("    " + reason, 2 * line_columns()) + '\n');
    print_agent(work_facts(item.turn), agents_differ);
  }
}

void print_totals(const runner::TabResults& results, const runner::Review& review) {
  std::map<Outcome, std::size_t> outcomes;
  ResultTotals totals;
  for (const auto& item : review.items) {
    ++outcomes[item.turn.outcome];
    totals.add(item);
  }
  print(fmt::format("\n{}: {}.\n", counted(review.items.size(), "item"), outcome_counts(outcomes)));
  if (const auto changes = totals.changes(); results.branch && !changes.empty()) {
    print(fmt::format("On {}: {}.\n", printable(results.branch->name()), changes));
  }
  if (const auto agents = agents_of(review.items); !agents.empty())
    print(fmt::format("By: {}.\n", fmt::join(agents, ", ")));
  if (const auto usage = totals.usage(); !usage.empty()) print("Used: " + usage + ".\n");
}

void print_advice(const runner::TabResults& results, const runner::Review& review) {
  const std::string& tab = results.tab.name();
  const auto first_in = [&](Standing standing) {
    const auto found = std::ranges::find(review.items, standing, &ItemResult::standing);
    return found != review.items.end() ? std::to_string(found->turn.id) : "";
  };
  std::string text;
  if (const auto id = first_in(Standing::set_aside); !id.empty()) {
    text +=
        fmt::format("See why with {}; then {} or {}.\nTell its agent more with {}, or take over with {}.\n",
                    hint("tail", tab, id), hint("retry", tab, id), hint("skip", tab, id),
                    hint("revise", tab, id + " TEXT"), hint("open", tab, id));
  }
  if (const auto edited = std::ranges::find(review.items, true, &ItemResult::edited);
      edited != review.items.end()) {
    text += fmt::format("{} checks and lands your changes.\n",
                        hint("retry", tab, fmt::format("{} --check-only", edited->turn.id)));
  }
  if (const auto id = first_in(Standing::dropped); !id.empty()) {
    text += fmt::format("{} still shows that work, and {} runs it afresh.\n", hint("diff", tab, id),
                        hint("retry", tab, id));
  }
  if (const auto id = first_in(Standing::on_branch); !id.empty()) {
    text += fmt::format(
        "Read one with {}, and take it off with {}.\nChange it with {} or {}.\n{} merges the rest.\n",
        hint("diff", tab, id), hint("reject", tab, id), hint("revise", tab, id + " TEXT"),
        hint("open", tab, id), hint("accept", tab));
  } else if (!first_in(Standing::finished).empty()) {
    text += fmt::format("There is nothing to merge; {} clears the finished items from this list.\n",
                        hint("accept", tab));
  }
  if (!text.empty()) print("\n" + text);
}

/// What the list leaves out.
void print_rest(const runner::TabResults& results, const runner::Review& review) {
  const auto others = std::ranges::count_if(review.branch.commits, [&](const git::LoggedCommit& commit) {
    return commit.item == 0 && review.branch.unaccepted.contains(commit.id);
  });
  if (others > 0) {
    print(fmt::format("The branch also has {} of no item, so take it with `git merge {}`.\n",
                      counted(others, "commit"), printable(results.branch->name())));
  }
  const auto set_aside = std::ranges::count(review.items, Standing::set_aside, &ItemResult::standing);
  if (const std::size_t unfinished = review.queue.size() - set_aside; unfinished > 0) {
    print(fmt::format("Not finished: {}; see {}.\n", counted(unfinished, "item"),
                      hint("ls", results.tab.name())));
  }
  if (const auto proposals = proposals_text(results.tab); !proposals.empty()) print(proposals + '\n');
}

void run(const Args& args) {
  auto tab = open_tab(args);
  runner::TabResults results(tab, note);
  auto review = runner::review(results);
  runner::measure(results, review.items);
  if (const auto root = results.work.repository(); root && !results.repository) {
    note("the repository is no longer at " + printable(*root) + ", so no commit is shown");
  }
  if (args.has(json_option)) return print_json(review.items);
  if (review.items.empty()) {
    print("Nothing to review.\n");
  } else {
    print_items(review.items);
    print_totals(results, review);
  }
  print_rest(results, review);
  print_advice(results, review);
}

const Registration verb(
    "review", {Group::work, 20}, run,
    {.summary = "List what the workers have done since the last accept",
     .synonyms = {"morning"},
     .options = {tab_option, json_option},
     .details =
         "Items that need you come first. An item stays here until you accept it, however long the log\n"
         "grows. The JSON is an array of id, text, outcome, detail, commit (null unless it is on the\n"
         "branch), files, insertions, deletions, usage, denied, agent, model and conversation. What the\n"
         "agent did not report is null.",
     .examples = {"tabq review", R"(tabq review --json | jq '.[] | select(.outcome != "ok")')"}});

}  // namespace tabq::cli::review_verb
