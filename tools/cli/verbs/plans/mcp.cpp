// tabq mcp: the Model Context Protocol server, which is in tools/mcp.
#include "tools/mcp/mcp.hpp"

#include <unistd.h>

#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/inside_worker.hpp"
#include "tools/cli_common/item_options.hpp"

namespace tabq::cli::mcp_verb {

void run(const Args& args) {
  const mcp::Backlog backlog{args, push_options(args)};
  restore_tab_variables();
  if (const auto name = named_tab(args)) check_name(*name).value();
  if (isatty(STDIN_FILENO) != 0) note("this is a server for an agent to start; see tabq mcp --help");
  mcp::serve(backlog);
}

std::vector<Option> mcp_options() {
  std::vector<Option> options{tab_option};
  for (const ItemOption& each : item_options()) {
    if (each.tag == tag::check || each.tag == tag::repair || each.tag == tag::fresh ||
        each.kind == ItemOption::Kind::park)
      options.push_back(each.option);
  }
  return options;
}

const Registration verb(
    "mcp", {Group::plans, 40}, run,
    {.summary = "Let an agent add items and read results, as a Model Context Protocol server",
     .options = mcp_options(),
     .details =
         "An agent starts it, and speaks on standard input and output. Its tools are add, add_plan, list,\n"
         "review and show, all on one tab. They take no command, and cannot unpark, answer or accept.\n"
         "The options here apply to each new item. An item is parked if the tab's agent is a shell, or\n"
         "if one of the tab's own workers adds it. To set it up, give your agent this command:\n"
         "  claude mcp add tabq -- tabq mcp\n"
         "  codex mcp add tabq -- tabq mcp",
     .examples = {"tabq mcp", R"(tabq mcp -t web --check "make test" --repair 2)", "tabq mcp --park"}});

}  // namespace tabq::cli::mcp_verb
