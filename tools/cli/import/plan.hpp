/// What an import would add. The whole file is read into a plan before any tab is touched.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "entries.hpp"
#include "tools/cli_common/args.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/text_file.hpp"

namespace tabq::cli {

/// The file formats. `text_or_md` is a .txt file, which is read as Markdown if it contains a list.
enum class Format : std::uint8_t { md, text, text_or_md, jsonl, json };

inline std::optional<Format> format_named(std::string_view word) {
  const auto name = normalize_key(word);
  if (name == "md" || name == "markdown") return Format::md;
  if (name == "text" || name == "txt") return Format::text;
  if (name == "jsonl" || name == "ndjson") return Format::jsonl;
  return name == "json" ? std::optional(Format::json) : std::nullopt;
}

/// The entries for one tab.
struct Batch {
  std::string tab;           ///< If empty, the tab of -t, or else the default tab.
  std::string pause_notice;  ///< If not empty, the tab is paused with this notice.
  Attributes attributes;
  Entries entries;
  bool of_issues = false;  ///< The entries are strangers' words, and each has a key.
};

struct Plan {
  std::deque<Batch> batches;
  std::map<std::string_view, std::size_t> passed_over;  ///< Counts of what was left out, by noun.
  std::string preamble;                                 ///< The prose before the first item.
  std::vector<std::string> notes;                       ///< For standard error.
};

/// The file to import, and the options that apply to it.
struct ImportRequest {
  const TextFile& source;
  PushOptions defaults;  ///< From the command line, for every entry.
  bool allow_commands = false;
  bool preamble = false;  ///< Put Plan::preamble before each entry.
};

/// Leaves out the issues that the tab has or has had, and parks the rest if a shell would run them.
void screen_issues(Plan& plan, const Args& args);
/// Throws for an --after that can never be met. Creates no tab.
void check_dependencies(Plan& plan, const TextFile& source, const Args& args);
void print_plan(const Plan& plan);
/// Quotes Plan::preamble on standard error, and says that --preamble would keep it.
void note_preamble(const Plan& plan);
/// Adds all the entries or none, and prints their ids.
void apply_plan(const Plan& plan, const Args& args);

}  // namespace tabq::cli
