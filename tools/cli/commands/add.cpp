// add and edit: the verbs that take a prompt.
#include "tools/cli/command.hpp"
#include "tools/cli/dependency.hpp"
#include "tools/cli/input.hpp"
#include "tools/cli_common/item_options.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/tabs.hpp"

namespace tabq::cli {
namespace {

constexpr Option revision_option{"if-revision", "N", "Conflict if the item changed after revision N"};

Exit add(const Args& args) {
  auto options = push_options(args);
  Dependencies([&args] { return find_tab(args); }).check(options.attributes);

  const auto queue = [&](const std::string& prompt) {
    try_on_tab(args, [&](Tab& tab) {
      const Id id = tab.push(prompt, options).value();
      commit(tab);
      print(std::to_string(id) + '\n');
      flush();
      note_missing_agent(tab);
      return Exit::done;
    });
  };
  if (const auto prompt = given_prompt(args, args.operands)) {
    queue(*prompt);
  } else {
    with_editor("", queue);
  }
  return Exit::done;
}

Exit edit(const Args& args) {
  const Id id = args.id();
  const auto revision = args.number(revision_option);
  const auto prompt = given_prompt(args, std::span(args.operands).subspan(1));
  auto tab = open_tab(args);
  if (prompt) {
    tab.edit(id, *prompt, revision).value();
    return commit(tab);
  }

  // The hold comes first, so that the item is not sent between the read and the edit.
  tab.editing(true).value();
  const auto item = tab.item(id).value();
  if (item.state == State::active) {
    throw Failure(Code::conflict, "item " + std::to_string(id) + " is active, so it cannot be edited");
  }
  with_editor(item.data + '\n', [&](const std::string& edited) {
    if (edited == item.data) return;
    tab.edit(id, edited, revision.value_or(item.revision)).value();
    commit(tab);
  });
  return Exit::done;
}

}  // namespace

Commands add_commands() {
  return {
      {.name = "add",
       .summary = "Queue one prompt and print its id",
       .operands = {"[TEXT... | -]", 0, Operands::many},
       .options = with_item_options({tab_option, file_option}),
       .details =
           "The words are joined by spaces. With -, the text is standard input; with none, $EDITOR opens.\n"
           "A prompt is UTF-8, at most 1 MiB, with no control character but tab and newline.",
       .examples = {R"(tabq add "write the tests")", "git diff | tabq add -t review -",
                    "tabq add --front -f plan.md",
                    R"(tabq add --at 23:30 --fresh --check "make test" --repair 2 "port the parser")",
                    R"(tabq add -t review --after web:3 "review the last commit")",
                    "tabq add -- --force does nothing: find out why"},
       .run = add},
      {.name = "edit",
       .summary = "Change an item's text",
       .operands = {"ID [TEXT... | -]", 1, Operands::many},
       .options = {tab_option, file_option, revision_option},
       .details = "With no text, $EDITOR opens and the tab holds as `editing` until it closes.",
       .examples = {R"(tabq edit 3 "write the tests first")", "tabq edit 3"},
       .run = edit},
  };
}

}  // namespace tabq::cli
