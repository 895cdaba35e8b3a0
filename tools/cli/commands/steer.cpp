// now, pause, resume and set.
#include "tools/cli/command.hpp"
#include "tools/cli/json.hpp"
#include "tools/cli_common/table.hpp"
#include "tools/cli_common/tabs.hpp"

namespace tabq::cli {
namespace {

constexpr Option all_option{"all", "", "Every tab"};
constexpr Option keep_pause_option{"keep-pause", "", "Lift only the hold after a bad turn or a question"};

constexpr std::size_t value_columns = 32;

Exit now(const Args& args) {
  const Id id = args.id();
  auto tab = open_tab(args);
  tab.now(id).value();
  commit(tab);
  note_missing_agent(tab);
  return Exit::done;
}

void pause(Tab& tab, const Args&) { tab.pause().value(); }

void resume(Tab& tab, const Args& args) {
  if (!args.has(keep_pause_option)) return tab.resume().value();
  // As with resume itself, it is no error if there is nothing to lift.
  if (auto done = tab.act({Verb::go_on}); !done.ok() && done.error().code != Code::conflict) done.value();
}

/// With --all, a tab that fails does not keep the others from changing.
template <void (*change)(Tab&, const Args&), Tab (*open)(const Args&)>
Exit change_tabs(const Args& args) {
  const auto apply = [&args](Tab tab) {
    change(tab, args);
    return commit(tab);
  };
  if (!args.has(all_option)) return apply(open(args));
  if (args.has(tab_option)) refuse("give --all or --tab, not both");
  auto status = Exit::done;
  for (const auto& name : list_tabs().value()) {
    try {
      apply(Tab::open(name, {.create = false}).value());
    } catch (const Failure& failure) {
      note(failure.what());
      status = Exit::failed;
    }
  }
  return status;
}

Exit show_settings(const Args& args) {
  auto tab = open_tab(args);
  const bool one = !args.operands.empty();
  apply_config(tab, one ? OtherFile::keep : OtherFile::replace);
  const auto configured = configured_settings(tab);
  std::vector<Setting> settings;
  if (one) {
    settings.push_back({args.operands[0], tab.setting(args.operands[0]).value()});
  } else {
    settings = tab.settings().value();
  }
  if (args.has(json_option)) {
    print(to_json(settings));
  } else if (one) {
    print(printable(settings[0].value, true) + '\n');
  } else {
    std::vector<Row> rows;
    rows.reserve(settings.size());
    for (const auto& setting : settings) {
      const auto* origin = configured.contains(setting.name) ? "config" : "default";
      rows.push_back({{setting.name},
                      {fit(printable(setting.value), value_columns), Style::bold},
                      {setting.is_default ? origin : "set", Style::dim},
                      {setting.help}});
    }
    print_table({"KEY", "VALUE", "FROM", "MEANING"}, rows);
  }
  return Exit::done;
}

Exit set(const Args& args) {
  if (args.operands.size() < 2) return show_settings(args);
  return try_on_tab(args, [&args](Tab& tab) {
    tab.set(args.operands[0], args.operands[1]).value();
    return commit(tab);
  });
}

}  // namespace

Commands steer_commands() {
  return {
      {.name = "now",
       .summary = "Send an item next, past its due time, the pause and the countdown",
       .operands = {"ID", 1, 1},
       .options = {tab_option},
       .details = "It still waits for the running turn, and for any draft, picker or dialog. A later\n"
                  "pause holds it again. An item that waits for another is refused.",
       .examples = {"tabq now 7"},
       .run = now},
      {.name = "pause",
       .summary = "Send nothing more until resume",
       .options = {tab_option, all_option},
       .details = "A running turn goes on.",
       .examples = {"tabq pause", "tabq pause --all"},
       .run = change_tabs<pause, open_or_create_bare_tab>},
      {.name = "resume",
       .summary = "Lift the pause, and the hold after a bad turn of your own",
       .options = {tab_option, all_option, keep_pause_option},
       .examples = {"tabq resume", "tabq resume --all"},
       .run = change_tabs<resume, open_tab>},
      {.name = "set",
       .summary = "List or change a tab's settings",
       .operands = {"[KEY [VALUE]]", 0, 2},
       .options = {tab_option, json_option},
       .details = "Durations look like 250ms, 12s or 2h. The value `default` undoes a setting.\nDefaults "
                  "come from config.toml.",
       .examples = {"tabq set", "tabq set countdown 12s", "tabq set countdown default"},
       .run = set},
  };
}

}  // namespace tabq::cli
