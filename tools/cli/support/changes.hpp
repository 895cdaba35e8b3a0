/// Steps that several verbs share when they change a tab.
#pragma once

#include <algorithm>

#include "inside_worker.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/tabs.hpp"

namespace tabq::cli {

/// Syncs a change, and then prints its result: an id or a count.
inline void report_number(Tab& tab, std::uint64_t number) {
  sync_tab(tab);
  print(std::to_string(number) + '\n');
  flush();
}

/// Reports the id of a new item or repeat, and warns if no agent would receive it.
inline void report_added(Tab& tab, Id id) {
  report_number(tab, id);
  if (const auto notice = parking_notice(tab, {&id, 1}); !notice.empty()) note(notice);
  note_missing_agent(tab);
}

/// Reports the count of removed items, and says on standard error how to bring them back.
inline void report_removal(Tab& tab, std::size_t count) {
  const bool undoable = hub_tabs() != nullptr || tab.status().value().undoable != 0;
  report_number(tab, count);
  const auto undo = (hub_tabs() != nullptr ? hub_tabs()->way_back() : hint("undo", tab.name())) +
                    (count == 1 ? " brings it back" : " brings them back");
  if (count > 0)
    note("removed " + counted(count, "item") + "; " + (undoable ? undo : "that is more than undo can keep"));
}

inline constexpr Option all_option{"all", "", "Every tab"};

/// Changes the tab that `open` returns, or with --all every tab. A failure in one does not stop the rest.
inline Exit change_tabs(const Args& args, Tab (*open)(const Args&), const std::function<void(Tab&)>& change) {
  const auto apply = [&change](Tab tab) {
    change(tab);
    sync_tab(tab);
    return Exit::done;
  };
  if (!args.has(all_option)) return apply(open(args));
  if (args.has(tab_option)) refuse("give --all or --tab, not both");
  auto status = Exit::done;
  for (const auto& name : tab_names()) {
    try {
      apply(open_existing(name).value());
    } catch (const Failure& failure) {
      note(failure.what());
      status = Exit::failed;
    }
  }
  return status;
}

inline constexpr Option revision_option{"if-revision", "N",
                                        "Exit 4 if the item has changed since revision N"};

/// Returns a retry or skip Action, limited to the item and the revision that `args` name, if any.
inline Action on_stopped_item(Verb verb, const Args& args) {
  const auto revision = args.number(revision_option);
  if (revision == 0U || (!args.operands.empty() && args.id() == 0)) refuse("ids and revisions count from 1");
  return {.verb = verb, .item = args.operands.empty() ? 0 : args.id(), .revision = revision.value_or(0)};
}

/// Retries the `stopped` item of `seen`. Does nothing if another client has dealt with the item since.
inline void retry_if_unchanged(Tab& tab, const Status& seen) {
  const auto action = std::ranges::find(seen.actions, Verb::retry, &Action::verb);
  if (action == seen.actions.end()) return;
  auto retried = tab.act(*action);
  if (!retried.ok() && retried.error().code != Code::conflict) retried.value();
}

/// The start of Status::notice in a tab that was paused because its agent kept failing.
inline constexpr std::string_view no_restart_notice = "Its agent is no longer restarted: ";

}  // namespace tabq::cli
