// tabq edit: replaces an item's text.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/changes.hpp"
#include "tools/cli/support/input.hpp"

namespace tabq::cli::edit_verb {

void run(const Args& args) {
  const Id id = args.id();
  const auto revision = args.number(revision_option);
  const auto prompt = given_prompt(args, std::span(args.operands).subspan(1));
  auto tab = open_tab(args);
  if (prompt) {
    tab.edit(id, *prompt, revision).value();
    return sync_tab(tab);
  }

  // Hold the tab before reading the item, so that the item is not sent while the editor is open.
  tab.editing(true).value();
  const auto item = tab.item(id).value();
  if (item.state == State::active) {
    throw Failure(Code::conflict, "item " + std::to_string(id) + " is active, so it cannot be edited");
  }
  with_editor(item.data + '\n', [&](const std::string& edited) {
    if (edited == item.data) return;
    tab.edit(id, edited, revision.value_or(item.revision)).value();
    sync_tab(tab);
  });
}

const Registration verb(
    "edit", {Group::queue, 20}, run,
    {.summary = "Change an item's text",
     .synonyms = {"change", "update"},
     .operands = {"ID [TEXT... | -]", 1, Operands::many},
     .options = {tab_option, file_option, revision_option},
     .details =
         "With no text, $EDITOR opens, and the tab sends nothing until it closes. --if-revision looks\n"
         "only at changes to this item's text. An item from every --compact has no text to edit.",
     .examples = {R"(tabq edit 3 "write the tests first")", "tabq edit 3"}});

}  // namespace tabq::cli::edit_verb
