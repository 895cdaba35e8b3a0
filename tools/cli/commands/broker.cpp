// drop and broker: the verbs that the broker carries out.
#include <fmt/format.h>

#include "tools/cli/command.hpp"
#include "tools/cli/dependency.hpp"
#include "tools/cli/json.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/tabs.hpp"

namespace tabq::cli {
namespace {

constexpr Option force_option{"force", "", "Drop it even if it has items"};

Exit drop(const Args& args) {
  // A tab that is named is not opened, so that a damaged one can be dropped too.
  const auto named = named_tab(args);
  const std::string name = named ? *named : open_tab(args).name();
  check_name(name).value();
  record_dependencies(name);
  drop_tab(name, args.has(force_option)).value();
  record_dependencies(name);
  return Exit::done;
}

Exit print_broker(const Args& args, Result<BrokerInfo> found) {
  std::optional<BrokerInfo> info;
  if (found.ok() || found.error().code != Code::no_broker) info = found.value();
  if (args.has(json_option)) {
    print(to_json(info));
  } else if (info) {
    print(fmt::format("tabqd {} runs as pid {}\n  tabs      {}\n  journals  {}\n  segments  {}\n",
                      printable(info->version), info->pid, info->tabs, printable(info->state_dir),
                      printable(info->runtime_dir)));
  } else {
    print("No broker runs for " + printable(state_dir().value()) + '\n');
  }
  return info ? Exit::done : Exit::failed;
}

Exit broker(const Args& args) {
  const auto& action = args.operands[0];
  if (action == "status") return print_broker(args, broker_status());
  if (action == "start") return print_broker(args, start_broker().value());
  if (action != "stop") refuse(in_quotes(action) + " is not a broker action: give start, stop or status");
  if (!stop_broker().value()) note("no broker was running");
  return Exit::done;
}

}  // namespace

Commands broker_commands() {
  return {
      {.name = "drop",
       .summary = "Delete a tab, its log and its journal",
       .options = {tab_option, force_option},
       .details = "Refused while the tab has a runner, or has items and --force is not given.",
       .examples = {"tabq drop -t scratch --force"},
       .run = drop},
      {.name = "broker",
       .summary = "Start, stop or find the broker, which writes the journals",
       .operands = {"start|stop|status", 1, 1},
       .options = {json_option},
       .details = "Any verb starts the broker when it needs one. status exits 1 when none runs.",
       .examples = {"tabq broker status --json | jq .pid", "tabq broker stop"},
       .run = broker},
  };
}

}  // namespace tabq::cli
