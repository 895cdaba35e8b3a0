// tabq man: prints the reference manual.
#include "tools/cli/command_line/help.hpp"
#include "tools/cli/command_line/verb.hpp"

namespace tabq::cli::man_verb {

constexpr Option markdown_option{"markdown", "verbs|settings", "Print that part as Markdown instead"};

void run(const Args& args) {
  const auto part = args.text(markdown_option);
  if (part && part != "verbs" && part != "settings") refuse("--markdown takes verbs or settings");
  print(!part ? man_page() : part == "verbs" ? verbs_markdown() : settings_markdown());
}

const Registration verb("man", {Group::maintenance, 50}, run,
                        {.summary = "Print the man page",
                         .options = {markdown_option},
                         .examples = {"tabq man | man -l -", "tabq man --markdown settings"}});

}  // namespace tabq::cli::man_verb
