/// Imports items from JSON, and exports them to it.
#pragma once

#include <functional>
#include <string>

#include "plan.hpp"

namespace tabq::cli {

/// Reads JSON Lines. Each line is a string, or an object with `text` and the options of add.
Plan read_json_lines(const ImportRequest& request);
/// Reads a JSON array of such values, JSON Lines, GitHub issues, or another program's queues (see
/// other_programs.cpp).
Plan read_json(const ImportRequest& request);
/// Guesses from the content whether a file is JSON or JSON Lines.
bool looks_like_json(const TextFile& source);

/// Prints what a dry run shows, as one line of JSON.
void print_plan_json(const Plan& plan);

/// Calls `write` with a line for each item, in the form that read_json_lines() reads. If an item cannot be
/// exported, throws before the first call. `listing` is of `tab`.
void write_json_lines(Tab& tab, const PackedListing& listing,
                      const std::function<void(const std::string&)>& write);

}  // namespace tabq::cli
