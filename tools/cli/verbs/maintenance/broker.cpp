// tabq broker: controls tabqd.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/json.hpp"

namespace tabq::cli::broker_verb {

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

Exit run(const Args& args) {
  const auto& action = args.operands[0];
  if (action == "status") return print_broker(args, broker_status());
  if (action == "start") return print_broker(args, start_broker().value());
  if (action != "stop") refuse(in_quotes(action) + " is not a broker action: give start, stop or status");
  if (!stop_broker().value()) note("no broker was running");
  return Exit::done;
}

const Registration verb(
    "broker", {Group::maintenance, 30}, run,
    {.summary = "Start, stop or check the background process that saves tabs to disk",
     .operands = {"start|stop|status", 1, 1},
     .options = {json_option},
     .details =
         "Any verb starts the broker when it needs one. status exits 1 when none runs, and stop exits\n"
         "1 while changes cannot be written to disk.",
     .examples = {"tabq broker status --json | jq .pid", "tabq broker stop"}});

}  // namespace tabq::cli::broker_verb
