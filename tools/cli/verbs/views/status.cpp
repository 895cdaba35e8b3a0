// tabq status: prints a row for each tab.
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

#include "base/text/fail.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli_common/hold.hpp"
#include "tools/cli_common/jobs.hpp"
#include "tools/cli_common/workers.hpp"

namespace tabq::cli::status_verb {

constexpr Option line_option{"line", "", "Print one short line, for a status bar"};
constexpr std::size_t tabs_in_line = 6;
constexpr std::size_t set_aside_lines = 5;
constexpr std::size_t claims_listed = 5;

std::vector<TabStatus> read_tabs(const Args& args) {
  const auto status_of = [&](Tab& tab) {
    auto status = tab.status();
    if (status.ok() && !args.has(line_option)) mark_shown(tab, status.value());
    return status;
  };
  if (args.has(only_tab_option)) {
    auto tab = open_tab(args);
    return {{tab.name(), status_of(tab)}};
  }
  std::vector<TabStatus> tabs;
  for (const auto& name : tab_names()) {
    auto tab = Tab::open(name, {.create = false});
    if (tab.ok()) {
      tabs.push_back({name, status_of(tab.value())});
    } else if (tab.error().code != Code::not_found) {
      tabs.push_back({name, tab.error()});
    }
  }
  return tabs;
}

bool needs_attention(const TabStatus& tab) {
  return !tab.status.ok() || tab.status.value().severity == Severity::attention;
}

Row row_for(TabStatus& tab) {
  const Cell name{printable(tab.name), Style::bold};
  if (!tab.status.ok())
    return {name, {"-"}, {"-"}, {"error", Style::red}, {"-"}, {tab.status.error().message}};
  const auto& status = tab.status.value();
  const auto agents = agents_text(status);
  auto way_out = status.fix;
  if (status.paused && status.consumers != 0)
    way_out += (way_out.empty() ? "" : " ") + consumers_text(status);
  return {name,
          {agents.empty() ? "-" : agents},
          {item_counts(status)},
          hold_cell(status),
          {status.hold ? format_rounded(status.hold_age) : "-"},
          {way_out}};
}

void print_oldest_claims(const Status& status) {
  if (status.claims.empty()) return;
  const auto most_attempts = attempt([&] {
    auto tab = Tab::open(status.tab, {.create = false}).value();
    return max_attempts(tab);
  });
  print_claims(status, most_attempts.ok() ? most_attempts.value() : 0, claims_listed);
}

void print_set_aside(const Status& status) {
  if (status.set_aside == 0) return;
  const auto items = attempt([&] {
    auto tab = Tab::open(status.tab, {.create = false}).value();
    return first_set_aside(tab, set_aside_lines);
  });
  // The tab's own row is already printed, and a tab that was dropped since must not hide the others.
  if (!items.ok()) return;
  std::vector<Row> rows;
  for (const Item& item : items.value()) {
    rows.push_back({{fmt::format("item {}", item.id), Style::bold},
                    set_aside_cell(item),
                    with_remarks({set_aside_reason(item)}, facts_beside_reason(item))});
  }
  print_indented(rows);
  if (status.set_aside > set_aside_lines)
    print(fmt::format("  {} lists all {} that are set aside.\n", hint("ls", status.tab), status.set_aside));
}

/// Prints a row for each tab, and under it the tab's workers, claims and set-aside items.
void print_tabs(std::vector<TabStatus>& tabs) {
  Table table({"TAB", "AGENT", "ITEMS", "HOLD", "FOR", "WAY OUT"});
  for (auto& tab : tabs) table.measure(row_for(tab));
  for (auto& tab : tabs) {
    table.print(row_for(tab));
    if (!tab.status.ok()) continue;
    print_workers(tab.status.value());
    print_oldest_claims(tab.status.value());
    print_set_aside(tab.status.value());
  }
}

/// Returns one tab's part of --line, such as "!web: stopped (3)".
std::string brief(TabStatus& tab) {
  // In a tmux status line, # starts a style or a format, so it is replaced by a full-width one.
  const auto name = boost::replace_all_copy(fit(printable(tab.name), 24), "#", "＃");
  if (!tab.status.ok()) return "!" + name + ": error";
  const auto& status = tab.status.value();
  auto text = fmt::format("{}{}: {}", needs_attention(tab) ? "!" : "", name, hold_cell(status).text);
  if (status.ends_at) text += ' ' + time_left(*status.ends_at);
  if (status.items > status.parked) text += fmt::format(" ({})", status.items - status.parked);
  return status.set_aside > 0 ? fmt::format("{}, {} set aside", text, status.set_aside) : text;
}

/// Returns the output of --line. Idle tabs are left out unless `all` is set.
std::string one_line(std::vector<TabStatus>& tabs, bool all) {
  std::vector<std::string> parts;
  for (auto& tab : tabs) {
    const bool idle =
        tab.status.ok() && tab.status.value().severity == Severity::idle && tab.status.value().set_aside == 0;
    if (all || !idle) parts.push_back(brief(tab));
  }
  if (const auto count = parts.size(); count > tabs_in_line) {
    parts.resize(tabs_in_line);
    parts.back() = fmt::format("+{} more", count - tabs_in_line + 1);
  }
  return fmt::format("{}\n", fmt::join(parts, " | "));
}

Exit run(const Args& args) {
  if (args.has(json_option) && args.has(line_option)) refuse("give --json or --line, not both");
  auto tabs = read_tabs(args);
  if (!args.has(json_option)) std::ranges::stable_partition(tabs, needs_attention);
  if (args.has(json_option)) {
    print(to_json(tabs));
  } else if (args.has(line_option)) {
    print(one_line(tabs, args.has(only_tab_option)));
  } else {
    if (tabs.empty())
      note(
          "there are no tabs yet; start an agent with `tabq run -- claude`, or queue a prompt with `tabq add "
          "TEXT`");
    print_tabs(tabs);
  }
  const bool all_read = std::ranges::all_of(tabs, [](const TabStatus& tab) { return tab.status.ok(); });
  return all_read ? Exit::done : Exit::failed;
}

const Registration verb(
    "status", {Group::views, 10}, run,
    {.summary = "List all tabs, and what each is waiting for",
     .synonyms = {"tabs", "ps"},
     .options = {only_tab_option, json_option, line_option},
     .details =
         "Tabs that need you come first. --line marks them with !, and leaves out tabs that have\n"
         "no agent, consumer or work. A tab that cannot be read is listed with its error, and the exit\n"
         "status is then 1. Under a tab are its workers, its five oldest claims, and the first five\n"
         "items that are set aside.",
     .examples = {"tabq status", "tmux set -g status-right '#(tabq status --line)'"},
     .hub = OnHub::shows});

}  // namespace tabq::cli::status_verb
