/// Items from and to JSON.
#pragma once

#include <string>

#include "cli/import/plan.hpp"

namespace tabq::cli {

/// A line is a string, or an object with `text` and the options of add.
Plan read_json_lines(const Reading& reading);
/// An array of what such lines hold, Munder Difflin's roster, or devhost's state. It also takes JSON Lines.
Plan read_json(const Reading& reading);
/// For a file with no name to go by. True of JSON Lines too.
bool looks_like_json(const Source& source);

/// Prints what a dry run shows, as one line of JSON.
void print_plan_json(const Plan& plan);

/// What read_json_lines() reads back as these items.
std::string as_json_lines(const Listing& listing);

}  // namespace tabq::cli
