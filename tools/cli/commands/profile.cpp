// profile and inspect: the verbs that fit an agent to tabq.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tools/agents/terminal/profiles/profiles.hpp"
#include "tools/agents/terminal/screen_rules/asciicast.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/hook.hpp"
#include "tools/cli/json.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/table.hpp"

namespace tabq::cli {
namespace {

using Json = nlohmann::ordered_json;
using agents::ProfileEntry;

constexpr Option explain_option{"explain", "", "Print the screen, and the rule that matched or failed"};

struct Checked {
  ProfileEntry entry;
  agents::Profile profile;
  std::string fault;
};

Checked checked(const ProfileEntry& entry) {
  try {
    return {entry, agents::load_profile(entry)};
  } catch (const Failure& failure) {
    return {entry, {}, failure.what()};
  }
}

Json json_of(const Checked& each) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  return {{"name", each.entry.name},           {"description", each.profile.description},
          {"programs", each.profile.programs}, {"builtin", !each.entry.builtin.empty()},
          {"file", or_null(each.entry.file)},  {"error", or_null(each.fault)}};
}

void print_json(const Json& value) {
  print(value.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n');
}

Row row_of(const Checked& each) {
  const auto* from = each.entry.file.empty()      ? "built-in"
                     : each.entry.builtin.empty() ? "yours"
                                                  : "overridden";
  const Cell about =
      each.fault.empty() ? Cell{printable(each.profile.description)} : Cell{each.fault, Style::red};
  return {{printable(each.entry.name)}, {from}, about};
}

Exit survey(const Args& args, bool checking) {
  Json all = Json::array();
  std::vector<Row> rows;
  bool sound = true;
  const bool one = args.operands.size() > 1;
  for (const auto& entry :
       one ? std::vector{agents::find_profile(args.operands[1])} : agents::list_profiles()) {
    const auto each = checked(entry);
    all.push_back(json_of(each));
    if (checking) {
      rows.push_back({{printable(entry.name)}, {each.fault.empty() ? "ok" : "faulty"}});
    } else {
      rows.push_back(row_of(each));
    }
    sound &= each.fault.empty();
    if (checking && !each.fault.empty()) note(each.fault);
  }
  if (args.has(json_option)) {
    print_json(all);
  } else if (checking) {
    print_table({"PROFILE", "STATE"}, rows);
  } else {
    print_table({"PROFILE", "FROM", "FOR"}, rows);
  }
  return sound || !checking ? Exit::done : Exit::usage;
}

Exit show_profile(const Args& args) {
  if (args.operands.size() < 2) refuse("profile show needs a name, as in: tabq profile show claude");
  const auto entry = agents::find_profile(args.operands[1]);
  const auto texts = agents::profile_texts(entry);
  auto object = json_of({entry, agents::parse_profile(entry.name, texts)});
  // One text is shown as it is, comments and all.
  const auto toml = texts.size() == 1 ? texts[0].toml
                                      : fmt::format("# The built-in profile, under the keys of {}\n{}",
                                                    printable(entry.file), agents::merge_profile(texts));
  object["toml"] = toml;
  args.has(json_option) ? print_json(object) : print_item(toml);
  return Exit::done;
}

Exit profile(const Args& args) {
  const auto& action = args.operands[0];
  if (action == "show") return show_profile(args);
  if (action != "list" && action != "check") {
    refuse(in_quotes(action) + " is not a profile action: give list, show or check");
  }
  return survey(args, action == "check");
}

Exit inspect(const Args& args) {
  const auto profile = args.text(profile_option);
  if (!profile) refuse("inspect needs --profile, as in: tabq inspect --profile claude FILE.cast");
  const auto [screen, explanation] = agents::inspect_cast(*profile, args.operands[0]);
  if (args.has(json_option)) {
    print(to_json(screen));
  } else {
    print((args.has(explain_option) ? explanation : std::string(name(screen))) + '\n');
  }
  return Exit::done;
}

}  // namespace

Commands profile_commands() {
  auto commands = hook_commands();
  commands.push_back(
      {.name = "profile",
       .summary = "List the profiles, print one, or check them for faults",
       .operands = {"list | show PROFILE | check [PROFILE|FILE.toml]", 1, 2},
       .options = {json_option},
       .details =
           "Your profiles are NAME.toml in the folder profiles/ beside config.toml. One with a built-in\n"
           "name overrides only the keys that it has. check exits 2 at a fault, naming its file and line.",
       .examples = {"tabq profile list", "tabq profile show claude", "tabq profile check"},
       .run = profile});
  commands.push_back({.name = "inspect",
                      .summary = "Judge the last screen of an asciicast v2 recording",
                      .operands = {"FILE.cast", 1, 1},
                      .options = {profile_option, explain_option, json_option},
                      .details = "Prints empty, draft, picker, dialog or unknown. --profile is required.",
                      .examples = {"tabq inspect --profile claude --explain stuck.cast"},
                      .run = inspect});
  return commands;
}

}  // namespace tabq::cli
