// tabq completions: prints a shell's completion script.
#include "tools/cli/command_line/completions.hpp"
#include "tools/cli/command_line/verb.hpp"

namespace tabq::cli::completions_verb {

void run(const Args& args) { print(completion_script(args.operands[0])); }

const Registration verb(
    "completions", {Group::maintenance, 40}, run,
    {.summary = "Print the script that completes tabq commands in a shell",
     .operands = {"bash|zsh|fish", 1, 1},
     .details = "It completes verbs, options, settings and profiles. While a broker runs, it also completes\n"
                "tabs and the ids of a tab's first 500 items; it never starts one.",
     .examples = {"source <(tabq completions bash)", "source <(tabq completions zsh)",
                  "tabq completions fish | source"}});

}  // namespace tabq::cli::completions_verb
