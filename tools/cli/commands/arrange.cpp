// mv, rm, merge, clear, undo, park and unpark.
#include <fmt/format.h>

#include "tools/cli/command.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/tabs.hpp"

namespace tabq::cli {
namespace {

Exit mv(const Args& args) {
  const Id id = args.id();
  const auto position = args.number(1, "a position");
  auto tab = open_tab(args);
  tab.move(id, position).value();
  return commit(tab);
}

/// The count goes to standard output, and the way back to standard error.
Exit report_removal(Tab& tab, std::size_t count) {
  const bool undoable = tab.status().value().undoable != 0;
  commit(tab);
  print(fmt::format("{}\n", count));
  flush();
  if (count == 0) return Exit::done;
  const auto way_back =
      undoable ? fmt::format("{} brings {} back", hint("undo", tab.name()), count == 1 ? "it" : "them")
               : "that is more than undo can keep";
  note(fmt::format("removed {} item{}; {}", count, count == 1 ? "" : "s", way_back));
  return Exit::done;
}

Exit rm(const Args& args) {
  const auto ids = args.ids();
  auto tab = open_tab(args);
  // The library passes over a missing id. From a person it is a typo, and the others may be too.
  for (const Id id : ids) tab.item(id).value();
  return report_removal(tab, tab.remove(ids).value());
}

Exit merge(const Args& args) {
  const auto ids = args.ids();
  auto tab = open_tab(args);
  const Id id = tab.merge(ids).value();
  commit(tab);
  print(std::to_string(id) + '\n');
  return Exit::done;
}

Exit clear(const Args& args) {
  auto tab = open_tab(args);
  return report_removal(tab, tab.clear().value());
}

Exit undo(const Args& args) {
  auto tab = open_tab(args);
  const auto count = tab.undo().value();
  commit(tab);
  print(fmt::format("{}\n", count));
  return Exit::done;
}

template <Result<> (Tab::*change)(Id)>
Exit change_item(const Args& args) {
  const Id id = args.id();
  auto tab = open_tab(args);
  (tab.*change)(id).value();
  return commit(tab);
}

}  // namespace

Commands arrange_commands() {
  return {
      {.name = "mv",
       .summary = "Move an item to a position",
       .operands = {"ID POSITION", 2, 2},
       .options = {tab_option},
       .details =
           "Positions count from 1, as ls shows them. Nothing moves ahead of an active or stopped item.",
       .examples = {"tabq mv 7 1"},
       .run = mv},
      {.name = "rm",
       .summary = "Remove items, all or none, and print their count",
       .operands = {"ID...", 1, Operands::many},
       .options = {tab_option},
       .examples = {"tabq rm 3 4"},
       .run = rm},
      {.name = "merge",
       .summary = "Join items into one and print its id",
       .operands = {"ID ID...", 2, Operands::many},
       .options = {tab_option},
       .details =
           "Up to 256 items are joined in the order given, by a blank line, at the first one's place.\n"
           "The result has the strictest of their options. If no one item can, the merge is refused.",
       .examples = {"tabq merge 3 5 4"},
       .run = merge},
      {.name = "clear",
       .summary = "Remove every item that is not active or stopped, and print their count",
       .options = {tab_option},
       .examples = {"tabq clear -t web"},
       .run = clear},
      {.name = "undo",
       .summary = "Bring back what the last rm or clear removed",
       .options = {tab_option},
       .details =
           "The items return with their ids, places and options, and it prints their count. Run it again\n"
           "to go further back. A removal of more than 8 MiB is not kept.",
       .examples = {"tabq undo"},
       .run = undo},
      {.name = "park",
       .summary = "Keep an item in its place, but pass it over",
       .operands = {"ID", 1, 1},
       .options = {tab_option},
       .examples = {"tabq park 3"},
       .run = change_item<&Tab::park>},
      {.name = "unpark",
       .summary = "Queue a parked item again",
       .operands = {"ID", 1, 1},
       .options = {tab_option},
       .examples = {"tabq unpark 3"},
       .run = change_item<&Tab::unpark>},
  };
}

}  // namespace tabq::cli
