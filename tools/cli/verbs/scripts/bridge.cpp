// tabq bridge: runs tools/bridge.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/parts.hpp"

namespace tabq::cli::bridge_verb {

constexpr Option from_option{"from", "TOPIC", "Queue each sample of this topic"};
constexpr Option to_option{"to", "TOPIC", "Publish each item on this topic, and remove it"};
constexpr Option push_back_option{"push-back", "", "With --from: make publishers wait while the tab is full"};
constexpr Option max_items_option{"max-items", "N", "With --from: the tab is full at this many items"};

void run(const Args& given) {
  if (given.operands[0] != "iceoryx") {
    refuse("there is no bridge " + in_quotes(given.operands[0]) + "; the only one is iceoryx");
  }
  if (given.number(max_items_option) == 0U) refuse("--max-items must be at least 1");
  const auto program = find_part({"lib/tabq/tabq-bridge-iceoryx"});
  if (!program) {
    throw Failure(
        Code::system,
        "the iceoryx bridge is not installed. It comes with tabq's .deb.\n"
        "To build it, install iceoryx 2 (libiceoryx-posh-dev, libacl1-dev and libcpptoml-dev), and run "
        "tools/install in tabq's checkout");
  }
  Args args = given;
  if (const auto name = named_tab(given)) args.options[tab_option.name] = {*name};
  exec_part({*program}, args, "the bridge");
}

const Registration verb(
    "bridge", {Group::scripts, 40}, run,
    {.summary = "Copy an iceoryx topic into a tab, or a tab out to a topic",
     .operands = {"iceoryx", 1, 1},
     .options = {tab_option, from_option, to_option, push_back_option, max_items_option},
     .details = "A topic is SERVICE/INSTANCE/EVENT, and one sample is one item. iox-roudi must be running.\n"
                "Samples that are lost while the tab is full are counted on standard error.",
     .examples = {"tabq bridge iceoryx -t frames --from camera/front/image",
                  "tabq bridge iceoryx -t orders --to robot/arm/move"}});

}  // namespace tabq::cli::bridge_verb
