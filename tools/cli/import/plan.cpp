#include "plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <set>
#include <utility>

#include "order.hpp"
#include "tabq/item_rules.hpp"
#include "tools/cli/support/dependency.hpp"
#include "tools/cli/support/inside_worker.hpp"
#include "tools/cli/support/known_keys.hpp"
#include "tools/cli/support/untrusted_text.hpp"
#include "tools/cli_common/item_options.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/tabs.hpp"

namespace tabq::cli {
namespace {

constexpr std::size_t max_quoted_lines = 20;
constexpr std::size_t max_quoted_columns = 500;

Args args_for(const Batch& batch, const Args& args) {
  return batch.tab.empty() ? args : Args{.options = {{tab_option.name, {batch.tab}}}};
}

/// A tab that gets a batch, and what is needed to undo the import.
struct Target {
  Tab tab;
  bool created = false;
  bool paused = false;
  std::vector<Id> ids;
};

void add_batch(const Batch& batch, Target& target) {
  Tab& tab = target.tab;
  if (!batch.pause_notice.empty() && !tab.status().value().paused) {
    tab.pause(batch.pause_notice).value();
    target.paused = true;
  }
  for (const auto& [name, value] : batch.attributes) tab.set_attribute(name, value).value();
  target.ids = push_entries(tab, batch.entries);
}

void undo(Target& target) {
  if (!target.ids.empty()) (void)target.tab.remove(target.ids);
  if (target.paused) (void)target.tab.resume();
  if (target.created) (void)drop_tab(target.tab.name(), false);
}

std::vector<Target> add_batches(const Plan& plan, const Args& args) {
  std::vector<Target> targets;
  try {
    for (const auto& batch : plan.batches) {
      const auto named = args_for(batch, args);
      const bool created = !find_tab(named);
      targets.push_back({open_or_create_tab(named), created});
    }
    for (std::size_t i = 0; i < targets.size(); ++i) add_batch(plan.batches[i], targets[i]);
  } catch (const Failure&) {
    for (auto& target : targets) undo(target);
    throw;
  }
  return targets;
}

}  // namespace

void screen_issues(Plan& plan, const Args& args) {
  if (plan.batches.empty() || !plan.batches[0].of_issues) return;
  const Entries all = std::exchange(plan.batches[0].entries, {});
  Entries& fresh = plan.batches[0].entries;
  std::set<std::string> keys;
  for (std::size_t i = 0; i < all.size(); ++i) keys.insert(all.options(i).key);
  auto tab = find_tab(args);
  const auto known = tab ? find_keys(*tab, keys) : std::map<std::string, KeyedItem>();
  const bool for_shell = tab && feeds_shell(*tab);
  for (std::size_t i = 0; i < all.size(); ++i) {
    Entry entry{std::string(all.text(i)), all.options(i), all.line(i)};
    entry.options.park = entry.options.park || for_shell;
    if (!known.contains(entry.options.key) && keys.erase(entry.options.key) != 0) fresh.add(entry);
  }
  if (!known.empty())
    plan.notes.push_back("left out " + counted(known.size(), "issue") + " that the tab has, or has finished");
  if (for_shell && fresh.size() != 0)
    plan.notes.emplace_back(
        "the issues are parked, as the tab's agent is a shell, which would run their text");
}

void check_dependencies(Plan& plan, const TextFile& source, const Args& args) {
  for (auto& batch : plan.batches) {
    Dependencies dependencies([&] { return find_tab(args_for(batch, args)); });
    Entries& entries = batch.entries;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      auto options = entries.options(i);
      if (!options.attributes.contains(tag::after)) continue;
      try {
        dependencies.check(options.attributes);
      } catch (const Failure& failure) {
        if (failure.code() != Code::invalid || entries.line(i) == 0) throw;
        source.fail(entries.line(i), failure.what());
      }
      entries.set_options(i, options);
    }
  }
}

void print_plan(const Plan& plan) {
  for (const auto& batch : plan.batches) {
    if (!batch.tab.empty()) {
      print(styled("Tab " + in_quotes(batch.tab) + (batch.pause_notice.empty() ? ":" : ", paused:"),
                   Style::bold) +
            '\n');
    }
    const std::size_t width = std::to_string(batch.entries.size()).size();
    const std::string new_line = '\n' + std::string(width + 2, ' ');
    const Entries& entries = batch.entries;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      auto text = printable(entries.text(i), true);
      const PushOptions options = entries.options(i);
      if (options.priority != 0)
        text += '\n' + styled(fmt::format("--priority {}", options.priority), Style::dim);
      for (const auto& given : options_of(options)) text += '\n' + styled(format_option(given), Style::dim);
      for (const auto& [first, last] : entries.awaited(entries.wait(i))) {
        text += '\n' + styled(fmt::format("--after number{} {} here", first == last ? "" : "s",
                                          after_line(std::nullopt, first + 1, last + 1)),
                              Style::dim);
      }
      boost::replace_all(text, "\n", new_line);
      print(fmt::format("{:>{}}. {}\n", i + 1, width, text));
    }
  }
}

void note_preamble(const Plan& plan) {
  std::string quoted;
  std::string_view rest = plan.preamble;
  for (std::size_t lines = 0; !rest.empty() && lines < max_quoted_lines; ++lines) {
    const auto line = rest.substr(0, rest.find('\n'));
    quoted += line.empty() ? "\n  >" : "\n  > " + fit(printable(line, true), max_quoted_columns);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  if (!rest.empty()) quoted += "\n  and " + counted(std::ranges::count(rest, '\n') + 1, "more line");
  note("no item has the opening prose; --preamble puts it before each:" + quoted);
}

void apply_plan(const Plan& plan, const Args& args) {
  if (hub_tabs() != nullptr &&
      std::ranges::any_of(plan.batches, [](const Batch& batch) { return !batch.tab.empty(); }))
    refuse(
        "this file names tabs of its own, and a hub takes one at a time; import it with --hub off, and "
        "export each");
  auto targets = add_batches(plan, args);
  for (auto& target : targets) sync_tab(target.tab);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    auto& [tab, created, paused, ids] = targets[i];
    for (const Id id : ids) print(std::to_string(id) + '\n');
    flush();
    if (const auto notice = parking_notice(tab, ids); !notice.empty()) note(notice);
    if (plan.batches[i].tab.empty()) {
      note_missing_agent(tab);
    } else {
      note(fmt::format("added {} to tab {}{}", counted(ids.size(), "item"), in_quotes(tab.name()),
                       plan.batches[i].pause_notice.empty() ? "" : ", which is paused"));
    }
  }
}

}  // namespace tabq::cli
