// tabq add: queues a prompt.
#include "tools/cli/command_line/priority.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/changes.hpp"
#include "tools/cli/support/dependency.hpp"
#include "tools/cli/support/input.hpp"
#include "tools/cli_common/item_options.hpp"

namespace tabq::cli::add_verb {

constexpr Option wait_option{"wait", "DURATION", "If the tab is full, wait this long for room"};

void run(const Args& args) {
  auto options = push_options(args);
  options.priority = given_priority(args).value_or(0);
  const Millis timeout = args.duration(wait_option).value_or(Millis(0));
  Dependencies([&args] { return find_tab(args); }).check(options.attributes);
  const auto queue = [&](const std::string& prompt) {
    until_stored([&] {
      with_tab(args, [&](Tab& tab) { report_added(tab, tab.push(prompt, options, timeout).value()); });
    });
  };
  const auto prompt = given_prompt(args, args.operands);
  prompt ? queue(*prompt) : with_editor("", queue);
}

const Registration verb(
    "add", {Group::basics, 20}, run,
    {.summary = "Queue a prompt, and print its id",
     .synonyms = {"push", "queue", "enqueue", "new", "create", "send"},
     .operands = {"[TEXT... | -]", 0, Operands::many},
     .options = with_item_options({tab_option, file_option, priority_option, wait_option}),
     .details = "The words are joined by spaces. With -, the text is standard input; with none, $EDITOR\n"
                "opens. A prompt is UTF-8, at most 1 MiB, with no control character but tab and newline.\n"
                "While an item waits for --at, --in or --after, later items go ahead of it. With\n"
                "several --after, or a range such as --after 3-7, all of those items must end ok.\n"
                "Items of one priority keep their order, and --front is the front among those. A tab is\n"
                "full at the settings max_items and max_bytes; with no room in time, the exit status is 1.",
     .examples = {R"(tabq add "write the tests")", "git diff | tabq add -t review -",
                  "tabq add --front -f plan.md", "tabq add -t jobs --priority 5 --wait 1m resize 42.png",
                  R"(tabq add --at 23:30 --fresh --check "make test" --repair 2 "port the parser")",
                  R"(tabq add -t review --after web:3 "review the last commit")",
                  "tabq add -- --force does nothing: find out why"},
     .hub = OnHub::acts});

}  // namespace tabq::cli::add_verb
