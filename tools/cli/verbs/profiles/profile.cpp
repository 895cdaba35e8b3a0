// tabq profile: lists, prints and checks profiles.
#include <nlohmann/json.hpp>

#include "tools/agents/terminal/profiles/profiles.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli_common/table.hpp"

namespace tabq::cli::profile_verb {

using Json = nlohmann::ordered_json;
using agents::ProfileEntry;

struct Loaded {
  ProfileEntry entry;
  agents::Profile profile;
  std::string error;  ///< Why the profile could not be loaded, or empty.
};

Loaded load(const ProfileEntry& entry) {
  try {
    return {entry, agents::load_profile(entry)};
  } catch (const Failure& failure) {
    return {entry, {}, failure.what()};
  }
}

Json json_of(const Loaded& each) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  return {{"name", each.entry.name},           {"description", each.profile.description},
          {"programs", each.profile.programs}, {"builtin", !each.entry.builtin.empty()},
          {"file", or_null(each.entry.file)},  {"error", or_null(each.error)}};
}

Row row_of(const Loaded& each) {
  const auto* from = each.entry.file.empty()      ? "built-in"
                     : each.entry.builtin.empty() ? "yours"
                                                  : "overridden";
  const Cell about =
      each.error.empty() ? Cell{printable(each.profile.description)} : Cell{each.error, Style::red};
  return {{printable(each.entry.name)}, {from}, about};
}

Exit list_or_check(const Args& args, bool checking) {
  Json all = Json::array();
  std::vector<Row> rows;
  bool all_valid = true;
  const bool one = args.operands.size() > 1;
  for (const auto& entry :
       one ? std::vector{agents::find_profile(args.operands[1])} : agents::list_profiles()) {
    const auto each = load(entry);
    all.push_back(json_of(each));
    rows.push_back(checking ? Row{{printable(entry.name)}, {each.error.empty() ? "ok" : "faulty"}}
                            : row_of(each));
    all_valid &= each.error.empty();
    if (checking && !each.error.empty()) note(each.error);
  }
  if (args.has(json_option)) {
    print(dump_json(all) + '\n');
  } else if (checking) {
    print_table({"PROFILE", "STATE"}, rows);
  } else {
    print_table({"PROFILE", "FROM", "FOR"}, rows);
  }
  return all_valid || !checking ? Exit::done : Exit::usage;
}

Exit show_profile(const Args& args) {
  if (args.operands.size() < 2) refuse("profile show needs a name, as in: tabq profile show claude");
  const auto entry = agents::find_profile(args.operands[1]);
  const auto texts = agents::profile_texts(entry);
  auto object = json_of({entry, agents::parse_profile(entry.name, texts)});
  // A profile that comes from one file is printed verbatim, with its comments.
  const auto toml = texts.size() == 1 ? texts[0].toml
                                      : fmt::format("# The built-in profile, under the keys of {}\n{}",
                                                    printable(entry.file), agents::merge_profile(texts));
  object["toml"] = toml;
  args.has(json_option) ? print(dump_json(object) + '\n') : print_item(toml);
  return Exit::done;
}

Exit run(const Args& args) {
  const auto& action = args.operands[0];
  if (action == "show") return show_profile(args);
  if (action != "list" && action != "check") {
    refuse(in_quotes(action) + " is not a profile action: give list, show or check");
  }
  return list_or_check(args, action == "check");
}

const Registration verb(
    "profile", {Group::profiles, 10}, run,
    {.summary = "List the agent profiles, print one, or check them for errors",
     .operands = {"list | show PROFILE | check [PROFILE|FILE.toml]", 1, 2},
     .options = {json_option},
     .details = "A profile tells tabq how to type into one kind of agent, and how to see that it is idle.\n"
                "Yours are NAME.toml in the folder profiles/ beside config.toml. One with a built-in name\n"
                "overrides only the keys that it has. check exits 2 at an error, naming its file and line.",
     .examples = {"tabq profile list", "tabq profile show claude", "tabq profile check"}});

}  // namespace tabq::cli::profile_verb
