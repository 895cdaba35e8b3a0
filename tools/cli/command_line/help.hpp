/// The text of --help, and the reference manual (manual.cpp), all made from the table of verbs.
#pragma once

#include "verb.hpp"

namespace tabq::cli {

inline constexpr std::string_view introduction =
    R"(tabq queues prompts for a terminal coding agent, and sends the next whenever a turn ends.
A tab is a named queue of prompts for one agent. Each prompt in it is called an item.
)";
inline constexpr std::string_view conventions =
    R"(Without -t or TABQ_TAB, a verb uses the tab of this git checkout, or else of this directory.
Options follow the verb, and -- ends them. Durations look like 250ms, 12s or 1h30m.
)";
inline constexpr std::string_view exit_statuses =
    R"(0 done, and any change is on disk; 1 failed; 2 bad usage or input, and nothing changed;
3 empty or timed out; 4 conflict: the item has changed or is active, or an agent already runs.
)";

std::string_view title(Group group);
/// Returns the verb's synopsis, on one line.
std::string usage(const VerbSpec& verb);
/// Returns an option as the help lists it, such as "--tab TAB".
std::string usage(const Option& option);
std::string help(const VerbSpec& verb);
/// Returns what tabq is, and the verbs to start with.
std::string short_overview();
/// Returns the text of `tabq --help`.
std::string overview();

std::string man_page();
/// Returns Markdown with an index of the verbs, and a section for each.
std::string verbs_markdown();
std::string settings_markdown();

}  // namespace tabq::cli
