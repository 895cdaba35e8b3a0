// tabq status: prints a row for each tab.
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli_common/hold.hpp"

namespace tabq::cli::status_verb {

constexpr Option line_option{"line", "", "Print one short line, for a status bar"};
constexpr std::size_t tabs_in_line = 6;

std::vector<TabStatus> read_tabs(const Args& args) {
  if (args.has(only_tab_option)) {
    auto tab = open_tab(args);
    return {{tab.name(), tab.status()}};
  }
  std::vector<TabStatus> tabs;
  for (const auto& name : list_tabs().value()) {
    auto tab = Tab::open(name, {.create = false});
    if (tab.ok()) {
      tabs.push_back({name, tab.value().status()});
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
  auto items = std::to_string(status.items);
  if (status.parked > 0) items += " (" + std::to_string(status.parked) + " parked)";
  return {name,
          {status.agent.empty() ? "-" : printable(status.agent)},
          {items},
          hold_cell(status),
          {status.hold ? format_rounded(status.hold_age) : "-"},
          {status.fix}};
}

/// Returns one tab's part of --line, such as "!web: stopped (3)".
std::string brief(TabStatus& tab) {
  // In a tmux status line, # starts a style or a format, so it is replaced by a full-width one.
  const auto name = boost::replace_all_copy(fit(printable(tab.name), 24), "#", "＃");
  if (!tab.status.ok()) return "!" + name + ": error";
  const auto& status = tab.status.value();
  auto text = fmt::format("{}{}: {}", needs_attention(tab) ? "!" : "", name, hold_cell(status).text);
  if (status.ends_at) text += ' ' + time_left(*status.ends_at);
  return status.items > status.parked ? fmt::format("{} ({})", text, status.items - status.parked) : text;
}

/// Returns the output of --line. Idle tabs are left out unless `all` is set.
std::string one_line(std::vector<TabStatus>& tabs, bool all) {
  std::vector<std::string> parts;
  for (auto& tab : tabs) {
    if (all || !tab.status.ok() || tab.status.value().severity != Severity::idle) parts.push_back(brief(tab));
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
    std::vector<Row> rows(tabs.size());
    std::ranges::transform(tabs, rows.begin(), row_for);
    if (rows.empty())
      note(
          "there are no tabs yet; start an agent with `tabq run -- claude`, or queue a prompt with `tabq add "
          "TEXT`");
    print_table({"TAB", "AGENT", "ITEMS", "HOLD", "FOR", "WAY OUT"}, rows);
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
         "neither an agent nor work. A tab that cannot be read is listed with its error, and the exit\n"
         "status is then 1.",
     .examples = {"tabq status", "tmux set -g status-right '#(tabq status --line)'"}});

}  // namespace tabq::cli::status_verb
