// tabq import: reads a file into a Plan, and then queues or prints the plan.
#include <malloc.h>

#include <filesystem>

#include "base/text/strings.hpp"
#include "tools/cli/command_line/priority.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/import/json_formats.hpp"
#include "tools/cli/import/markdown/prose.hpp"
#include "tools/cli/import/order.hpp"
#include "tools/cli_common/item_options.hpp"

namespace tabq::cli::import_verb {

constexpr Option format_option{"format", "md|text|jsonl|json",
                               "The format (default: from the name of the file)"};
constexpr Option split_option{"split", "tasks|lists|headings|rules|paragraphs|lines",
                              "Split Markdown or text into items at these"};
constexpr Option preamble_option{"preamble", "", "Put the text above the first item before every item"};
constexpr Option chain_option{"chain", "", "Make each item wait for the one before"};
constexpr Option phases_option{"phases", "",
                               "Make each heading's items wait for those of the heading before"};
constexpr Option dry_run_option{"dry-run", "", "Show what would be added, and add nothing"};
constexpr Option name_option{"name", "NAME", "Read standard input as a file of this name"};
constexpr Option allow_option{"allow-commands", "", "Trust a file whose items would run shell commands"};

/// Returns the format that --format or the file's name gives, or nullopt if only the content can tell.
std::optional<Format> given_format(const Args& args) {
  if (const auto word = args.text(format_option)) {
    if (const auto format = format_named(*word)) return format;
    refuse(in_quotes(*word) + " is not a format; give md, text, jsonl or json");
  }
  const std::filesystem::path path = args.text(name_option).value_or(args.operands[0]);
  const std::string extension = path.extension();
  if (const auto format = format_named(extension.empty() ? "" : extension.substr(1))) {
    return format == Format::text ? Format::text_or_md : format;
  }
  if (path.filename().string().starts_with("agent-queue-")) return Format::json;
  if (extension.empty() || args.has(split_option)) return {};
  refuse("cannot tell the format of " + in_quotes(path.string()) +
         " from its name; give --format md, text, jsonl or json");
}

std::optional<Split> given_split(const Args& args) {
  const auto word = args.text(split_option);
  if (!word) return {};
  const auto names = split(split_option.value, '|');  // In the order of Split.
  const auto found = std::ranges::find(names, normalize_key(*word));
  if (found != names.end()) return static_cast<Split>(found - names.begin());
  refuse(in_quotes(*word) + " is no place to split; give tasks, lists, headings, rules, paragraphs or lines");
}

Plan read_plan(const ImportRequest& request, std::optional<Format> format, std::optional<Split> split) {
  if (split) return read_split(request, *split);
  if (format == Format::jsonl) {
    return request.source.first_text_line().starts_with('[') ? read_json(request) : read_json_lines(request);
  }
  if (format ? format == Format::json : looks_like_json(request.source)) return read_json(request);
  if (format == Format::text) return read_split(request, Split::lines);
  return read_prose(request, format != Format::md);
}

/// Reads the file into a Plan. The file's text is freed on return, before the tab takes memory.
Plan plan_for(const Args& args) {
  const auto format = given_format(args);
  const auto split = given_split(args);
  if (split && (format == Format::json || format == Format::jsonl))
    refuse("--split is for Markdown and text, not JSON");
  auto defaults = push_options(args);
  defaults.priority = given_priority(args).value_or(0);
  const TextFile source(args.operands[0], args.text(name_option));

  auto plan = read_plan({source, defaults, args.has(allow_option), args.has(preamble_option)}, format, split);
  screen_issues(plan, args);
  std::erase_if(plan.batches, [](const Batch& batch) { return batch.entries.size() == 0; });
  // A chain keeps the phases in order too.
  if (args.has(chain_option)) {
    chain(plan);
  } else if (args.has(phases_option)) {
    order_by_phases(plan, source);
  }
  refuse_circles(plan, source);
  check_dependencies(plan, source, args);
  if (plan.batches.empty()) {
    plan.notes.push_back(source.name() + " has no items to add");
  } else if (args.has(preamble_option) && plan.preamble.empty()) {
    plan.notes.push_back(source.name() + " has no opening prose to put before its items");
  }
  return plan;
}

void run(const Args& args) {
  if (args.has(json_option) && !args.has(dry_run_option)) refuse("--json needs --dry-run");
  // By default malloc raises this threshold as buffers grow, and then keeps the ones that they have outgrown.
  ::mallopt(M_MMAP_THRESHOLD, 128 << 10);
  const auto plan = plan_for(args);
  if (args.has(json_option)) return print_plan_json(plan);
  args.has(dry_run_option) ? print_plan(plan) : until_stored([&] { apply_plan(plan, args); });
  flush();
  std::ranges::for_each(plan.notes, note);
  if (!plan.preamble.empty() && !plan.batches.empty() && !args.has(preamble_option)) note_preamble(plan);
}

std::vector<Option> import_options() {
  auto options =
      with_item_options({tab_option, format_option, name_option, split_option, preamble_option, chain_option,
                         phases_option, dry_run_option, json_option, allow_option, priority_option});
  // There is no --key: with one key for every item, only the first item would be added.
  std::erase_if(options, [](const Option& option) { return option.name == tag::key; });
  return options;
}

const Registration verb(
    "import", {Group::plans, 10}, run,
    {.summary = "Queue the prompts in a file, and print their ids",
     .synonyms = {"load"},
     .operands = {"FILE | -", 1, 1},
     .options = import_options(),
     .details =
         "Either every item is queued or none is. The options of add apply to each. The formats:\n"
         "- md: an item for each \"Task N\" section; failing that, for each open task, each list item,\n"
         "  or each part between --- lines. If the items are not clear, --split is required.\n"
         "- text: an item for each line that is not blank. A .txt file with a list is read as md.\n"
         "- jsonl: on each line a string, or an object with \"text\" and the options of add.\n"
         "- json: an array of those, Munder Difflin's roster.json, or devhost's state file.\n"
         "  Or GitHub issues, from gh issue list --json number,title,body,url: an item for each, oldest\n"
         "  first, but for those that the tab has in its queue or its log.\n"
         "With --phases, a heading of any level starts a phase, and one with no open item is passed over.\n"
         "Items above the first heading come first. --chain implies --phases.",
     .examples = {"tabq import plan.md --dry-run", R"(tabq import plan.md --fresh --check "make test")",
                  "tabq import plan.md --phases", "tabq import --split headings --preamble design.md",
                  "gh issue list --label ready --json number,title,body,url | tabq import -",
                  "tabq export -t web --format jsonl | tabq import -t api -"},
     .hub = OnHub::acts});

}  // namespace tabq::cli::import_verb
