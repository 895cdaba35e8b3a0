// tabq inspect: applies a profile's screen rules to a recording.
#include "tools/agents/terminal/screen_rules/asciicast.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/json.hpp"

namespace tabq::cli::inspect_verb {

constexpr Option explain_option{"explain", "", "Print the screen, and the rule that matched or failed"};

void run(const Args& args) {
  const auto profile = args.text(profile_option);
  if (!profile) refuse("inspect needs --profile, as in: tabq inspect --profile claude FILE.cast");
  const auto [screen, explanation] = agents::inspect_cast(*profile, args.operands[0]);
  if (args.has(json_option)) {
    print(to_json(screen));
  } else {
    print((args.has(explain_option) ? explanation : std::string(name(screen))) + '\n');
  }
}

const Registration verb(
    "inspect", {Group::profiles, 20}, run,
    {.summary = "Say how a profile reads the last screen of a recording",
     .operands = {"FILE.cast", 1, 1},
     .options = {profile_option, explain_option, json_option},
     .details =
         "Prints empty (ready for a prompt), draft (unsent text), picker (a menu), dialog or unknown.\n"
         "The file is an asciicast v2, as from tabq run --record. --profile is required.",
     .examples = {"tabq inspect --profile claude --explain stuck.cast"}});

}  // namespace tabq::cli::inspect_verb
