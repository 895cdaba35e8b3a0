/// What an import would add. The whole file is read into a plan before any tab is touched.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "entries.hpp"
#include "tools/cli_common/args.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/source.hpp"

namespace tabq::cli {

/// The entries for one tab.
struct Batch {
  std::string tab;    ///< Empty: the tab that the verb was given.
  std::string pause;  ///< If not empty, the tab is paused with this notice.
  Attributes attributes;
  Entries entries;
};

struct Plan {
  std::deque<Batch> batches;
  std::map<std::string_view, std::size_t> passed_over;  ///< How many of each kind, by its noun.
  std::string preamble;                                 ///< The prose before the first item.
  std::vector<std::string> notes;                       ///< For standard error.
};

/// What a reader is given.
struct Reading {
  const Source& source;
  PushOptions defaults;  ///< From the command line, for every entry.
  bool allow_commands = false;
  bool preamble = false;  ///< The opening prose goes before each entry.
};

/// Refuses dependencies that can never be met. It makes no tab.
void check_dependencies(Plan& plan, const Source& source, const Args& args);
/// Prints each entry in full.
void show_plan(const Plan& plan);
/// Quotes the opening prose on standard error, and names the option that keeps it.
void note_preamble(const Plan& plan);
/// Adds all the entries or none, and prints their ids.
void carry_out(const Plan& plan, const Args& args);

}  // namespace tabq::cli
