// completions and man: the verbs that print a file to install.
#include "tools/cli/command.hpp"
#include "tools/cli/shell/completions.hpp"
#include "tools/cli/shell/man.hpp"
#include "tools/cli_common/output.hpp"

namespace tabq::cli {
namespace {

Exit completions(const Args& args) {
  print(shell::completion_script(args.operands[0]));
  return Exit::done;
}

Exit man(const Args&) {
  print(shell::man_page());
  return Exit::done;
}

}  // namespace

Commands shell_commands() {
  return {
      {.name = "completions",
       .summary = "Print the script that completes tabq in a shell",
       .operands = {"bash|zsh|fish", 1, 1},
       .details = "It completes verbs, options, settings and profiles, and tabs and ids while a broker runs.",
       .examples = {"source <(tabq completions bash)", "source <(tabq completions zsh)",
                    "tabq completions fish | source"},
       .run = completions},
      {.name = "man", .summary = "Print the man page", .examples = {"tabq man | man -l -"}, .run = man},
  };
}

}  // namespace tabq::cli
