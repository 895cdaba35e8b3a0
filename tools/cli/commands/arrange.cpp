// mv, rm, merge, clear, park and unpark.
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/tabs.hpp"

namespace tabq::cli {
namespace {

Exit mv(const Args& args) {
  const Id id = args.id();
  const auto position = args.number(1, "a position");
  auto tab = open_tab(args);
  tab.move(id, position).value();
  return commit(tab);
}

Exit rm(const Args& args) {
  const auto ids = args.ids();
  auto tab = open_tab(args);
  // The library passes over a missing id. From a person it is a typo, and the others may be too.
  for (const Id id : ids) tab.item(id).value();
  tab.remove(ids).value();
  return commit(tab);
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
  tab.clear().value();
  return commit(tab);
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
       .summary = "Remove items, all or none",
       .operands = {"ID...", 1, Operands::many},
       .options = {tab_option},
       .examples = {"tabq rm 3 4"},
       .run = rm},
      {.name = "merge",
       .summary = "Join items into one and print its id",
       .operands = {"ID ID...", 2, Operands::many},
       .options = {tab_option},
       .details = "Up to 256 items are joined in the order given, by a blank line, at the first one's place.",
       .examples = {"tabq merge 3 5 4"},
       .run = merge},
      {.name = "clear",
       .summary = "Remove every item that is not active or stopped",
       .options = {tab_option},
       .examples = {"tabq clear -t web"},
       .run = clear},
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
