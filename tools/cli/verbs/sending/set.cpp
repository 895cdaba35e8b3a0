// tabq set: lists, prints or changes settings.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli_common/table.hpp"

namespace tabq::cli::set_verb {

constexpr std::size_t value_columns = 32;

void show_settings(const Args& args) {
  auto tab = open_tab(args);
  const bool one = !args.operands.empty();
  Config::get().apply(tab, one ? OtherFile::keep : OtherFile::replace);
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
}

void run(const Args& args) {
  if (args.operands.size() < 2) return show_settings(args);
  with_tab(args, [&args](Tab& tab) {
    tab.set(args.operands[0], args.operands[1]).value();
    sync_tab(tab);
  });
}

const Registration verb(
    "set", {Group::sending, 60}, run,
    {.summary = "List or change a tab's settings",
     .synonyms = {"config", "settings"},
     .operands = {"[KEY [VALUE]]", 0, 2},
     .options = {tab_option, json_option},
     .details =
         "With no operand it lists every setting with its meaning, and with KEY it prints one. The\n"
         "value `default` undoes a change, and `off` clears a text, a limit or a hotkey. Defaults come\n"
         "from config.toml.",
     .examples = {"tabq set", "tabq set countdown 12s", "tabq set countdown default"}});

}  // namespace tabq::cli::set_verb
