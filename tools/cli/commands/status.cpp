// status and why.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include <nlohmann/json.hpp>

#include "tools/cli/command.hpp"
#include "tools/cli/json.hpp"
#include "tools/cli/terminals.hpp"
#include "tools/cli_common/hold.hpp"
#include "tools/cli_common/table.hpp"
#include "tools/cli_common/tabs.hpp"

namespace tabq::cli {
namespace {

constexpr Option line_option{"line", "", "Print one short line, for a status bar"};
constexpr Option screen_option{"screen", "", "Also print the agent's screen, and what the screen rules say"};
constexpr Option full_option{"full", "", "Print all that went wrong with a stopped item, not only its end"};
constexpr std::size_t tabs_in_line = 6;

std::vector<TabStatus> read_tabs(const Args& args) {
  if (args.has(only_option)) {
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
          {status.hold ? rounded(status.hold_age) : "-"},
          {status.fix}};
}

std::string brief(TabStatus& tab) {
  // tmux would take what follows a # for a style or a format.
  const auto name = boost::replace_all_copy(fit(printable(tab.name), 24), "#", "＃");
  if (!tab.status.ok()) return "!" + name + ": error";
  const auto& status = tab.status.value();
  auto text = fmt::format("{}{}: {}", needs_attention(tab) ? "!" : "", name, hold_cell(status).text);
  if (status.ends_at) text += ' ' + time_left(*status.ends_at);
  return status.items > status.parked ? fmt::format("{} ({})", text, status.items - status.parked) : text;
}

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

Exit status(const Args& args) {
  if (args.has(json_option) && args.has(line_option)) refuse("give --json or --line, not both");
  auto tabs = read_tabs(args);
  if (!args.has(json_option)) {
    std::ranges::stable_partition(tabs, needs_attention);
  }
  if (args.has(json_option)) {
    print(to_json(tabs));
  } else if (args.has(line_option)) {
    print(one_line(tabs, args.has(only_option)));
  } else {
    std::vector<Row> rows(tabs.size());
    std::ranges::transform(tabs, rows.begin(), row_for);
    if (rows.empty() && on_terminal()) print("No tabs. tabq add or tabq run makes one.\n");
    print_table({"TAB", "AGENT", "ITEMS", "HOLD", "FOR", "WAY OUT"}, rows);
  }
  const bool all_read = std::ranges::all_of(tabs, [](const TabStatus& tab) { return tab.status.ok(); });
  return all_read ? Exit::done : Exit::failed;
}

Exit why(const Args& args) {
  auto tab = open_tab(args);
  const auto status = tab.status().value();
  auto text = args.has(json_option) ? to_json(status) : explain(status, args.has(full_option));
  if (args.has(screen_option)) {
    const auto [screen, verdict] = seen_screen(tab);
    if (args.has(json_option)) {
      text.insert(text.rfind('}'), fmt::format(R"(,"screen_text":{},"screen_rules":{})", json_piece(screen),
                                               json_piece(verdict)));
    } else {
      text += fmt::format("\n{}\n\n{}{}", screen.substr(0, screen.find_last_not_of('\n') + 1), verdict,
                          verdict.ends_with('\n') ? "" : "\n");
    }
  }
  print(text);
  return Exit::done;
}

}  // namespace

Commands status_commands() {
  return {
      {.name = "status",
       .summary = "List all tabs with their holds",
       .options = {only_option, json_option, line_option},
       .details =
           "Tabs that need a person come first; --line marks them with !, and leaves out those that\n"
           "have neither an agent nor work. A tab that cannot be read is listed with its error, and the\n"
           "exit status is 1.",
       .examples = {"tabq status", "tmux set -g status-right '#(tabq status --line)'"},
       .run = status},
      {.name = "why",
       .summary = "Say what holds this tab, for how long, and the way out",
       .options = {tab_option, json_option, screen_option, full_option},
       .examples = {"tabq why", "tabq why --screen", "tabq why -t web --json | jq -r .hold"},
       .run = why},
  };
}

}  // namespace tabq::cli
