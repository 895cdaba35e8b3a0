// import and export.
#include <algorithm>
#include <filesystem>

#include "every.hpp"
#include "tools/cli/import/json_formats.hpp"
#include "tools/cli/import/list_item.hpp"
#include "tools/cli/import/prose.hpp"
#include "tools/cli_common/item_options.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/tabs.hpp"

namespace tabq::cli {
namespace {

constexpr Option format_option{"format", "md|text|jsonl|json",
                               "The format (default: from the name of the file)"};
constexpr Option export_format_option{"format", "md|jsonl",
                                      "Markdown is the default; jsonl keeps the options"};
constexpr Option split_option{"split", "tasks|lists|headings|rules|paragraphs|lines",
                              "Cut Markdown or text there"};
constexpr Option preamble_option{"preamble", "", "Put the plan's opening prose before each item"};
constexpr Option dry_run_option{"dry-run", "", "Show what would be added, and add nothing"};
constexpr Option name_option{"name", "NAME", "Read standard input as a file of this name"};
constexpr Option allow_option{"allow-commands", "", "Accept a file that holds commands"};

enum class Format : std::uint8_t { md, text, text_or_md, jsonl, json };

std::optional<Format> format_named(std::string_view word) {
  const auto name = plain_key(word);
  if (name == "md" || name == "markdown") return Format::md;
  if (name == "text" || name == "txt") return Format::text;
  if (name == "jsonl" || name == "ndjson") return Format::jsonl;
  return name == "json" ? std::optional(Format::json) : std::nullopt;
}

/// Empty if only the content can tell.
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
  if (plain_key(*word) == "tasks") return Split::tasks;
  if (plain_key(*word) == "lists") return Split::lists;
  if (plain_key(*word) == "headings") return Split::headings;
  if (plain_key(*word) == "lines") return Split::lines;
  if (plain_key(*word) == "paragraphs") return Split::paragraphs;
  if (plain_key(*word) == "rules") return Split::rules;
  refuse(in_quotes(*word) + " is no place to split; give tasks, lists, headings, rules, paragraphs or lines");
}

Plan read_plan(const Reading& reading, std::optional<Format> format, std::optional<Split> split) {
  if (split) return read_split(reading, *split);
  if (format == Format::jsonl) {
    return reading.source.opening().starts_with('[') ? read_json(reading) : read_json_lines(reading);
  }
  if (format ? format == Format::json : looks_like_json(reading.source)) return read_json(reading);
  if (format == Format::text) return read_split(reading, Split::lines);
  return read_prose(reading, format != Format::md);
}

/// The file's text is freed on return, so that it is not held while the tab grows.
Plan plan_for(const Args& args) {
  const auto format = given_format(args);
  const auto split = given_split(args);
  if (split && (format == Format::json || format == Format::jsonl))
    refuse("--split is for Markdown and text, not JSON");
  const auto defaults = push_options(args);
  const Source source(args.operands[0], args.text(name_option));

  auto plan = read_plan({source, defaults, args.has(allow_option), args.has(preamble_option)}, format, split);
  std::erase_if(plan.batches, [](const Batch& batch) { return batch.entries.size() == 0; });
  check_dependencies(plan, source, args);
  if (plan.batches.empty()) {
    plan.notes.push_back(source.name() + " has no items to add");
  } else if (args.has(preamble_option) && plan.preamble.empty()) {
    plan.notes.push_back(source.name() + " has no opening prose to put before its items");
  }
  return plan;
}

Exit import_file(const Args& args) {
  if (args.has(json_option) && !args.has(dry_run_option)) refuse("--json needs --dry-run");
  const auto plan = plan_for(args);
  if (args.has(json_option)) {
    print_plan_json(plan);
    return Exit::done;
  }
  args.has(dry_run_option) ? show_plan(plan) : carry_out(plan, args);
  flush();
  std::ranges::for_each(plan.notes, note);
  if (!plan.preamble.empty() && !plan.batches.empty() && !args.has(preamble_option)) note_preamble(plan);
  return Exit::done;
}

Exit export_tab(const Args& args) {
  const auto word = args.text(export_format_option).value_or("md");
  const auto format = format_named(word);
  if (format != Format::md && format != Format::jsonl)
    refuse("cannot export as " + in_quotes(word) + "; give md or jsonl");
  const auto listing = open_tab(args).packed_items().value();
  // All are checked first, so that a refusal leaves no partial export.
  listing.each([](const Item& item) {
    if (const auto checked = check_prompt(item.data); !checked.ok()) {
      throw Failure(Code::refused, "item " + std::to_string(item.id) + " could not be imported again: " +
                                       checked.error().message + "; tabq ls --json shows any bytes");
    }
  });
  const auto write = [](const std::string& text) { print(on_terminal() ? printable(text, true) : text); };
  std::size_t with_options = 0;
  if (format == Format::jsonl) {
    write_json_lines(listing, write);
  } else {
    listing.each([&](const Item& item) {
      write(as_task(item.data));
      if (!options_of(item).empty()) ++with_options;
    });
  }
  flush();
  if (with_options > 0)
    note("left out the options of " + counted(with_options, "item") + "; --format jsonl keeps them");
  return Exit::done;
}

std::vector<Option> import_options() {
  auto options = with_item_options({tab_option, format_option, name_option, split_option, preamble_option,
                                    dry_run_option, json_option, allow_option});
  // With one key for all, only the first item would be added.
  std::erase_if(options, [](const Option& option) { return option.name == tag::key; });
  return options;
}

}  // namespace

Commands import_commands() {
  return {
      {.name = "import",
       .summary = "Queue the items of a file, all or none, and print their ids",
       .operands = {"FILE | -", 1, 1},
       .options = import_options(),
       .details =
           "md     each \"Task N\" section; else each open task, with what follows it; else each list\n"
           "       item, or what is between --- rules. A file that is not clear needs --split.\n"
           "text   each line that is not blank. A .txt file that holds a list is read as md.\n"
           "jsonl  on each line a string, or an object with \"text\" and the options of add\n"
           "json   an array of those, Munder Difflin's roster.json, or devhost's state file\n"
           "The options of add apply to every item.",
       .examples = {"tabq import plan.md --dry-run", R"(tabq import plan.md --fresh --check "make test")",
                    "tabq import --split headings --preamble design.md",
                    "tabq export -t web --format jsonl | tabq import -t api -"},
       .run = import_file},
      {.name = "export",
       .summary = "Print the queue in a form that import reads back",
       .options = {tab_option, export_format_option},
       .examples = {"tabq export > plan.md", "tabq export --format jsonl > plan.jsonl"},
       .run = export_tab},
      every_command(),
  };
}

}  // namespace tabq::cli
