#include "untrusted_text.hpp"

#include <utf8proc.h>

#include "base/text/utf8.hpp"
#include "tools/agents/terminal/profiles/command_line.hpp"
#include "tools/attach/run_record.hpp"
#include "tools/cli_common/workers.hpp"

namespace tabq::cli {
namespace {

bool is_invisible(std::uint32_t point) {
  const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(point));
  return category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CF;
}

bool executes_input(const std::vector<std::string>& command) {
  return agents::CommandLine(command).executes_input(command);
}

}  // namespace

bool starts_like_command(std::string_view text) {
  while (!text.empty()) {
    if (const auto point = take_code_point(text); !is_invisible(point)) return point == '!' || point == '/';
  }
  return false;
}

bool feeds_shell(Tab& tab) {
  if (has_agent(tab.status().value())) return tab.agent_is_shell().value();
  const attach::RunRecord runs(tab);
  if (!runs.has_command()) return false;
  // A shell behind another program, such as ssh, is known by the name of its profile.
  const attach::RunCommand last = runs.command();
  return executes_input(last.argv) || (!last.profile.empty() && executes_input({last.profile}));
}

}  // namespace tabq::cli
