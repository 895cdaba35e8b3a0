/// Items from and to JSON.
#pragma once

#include <functional>
#include <string>

#include "plan.hpp"

namespace tabq::cli {

/// A line is a string, or an object with `text` and the options of add.
Plan read_json_lines(const Reading& reading);
/// An array of what such lines hold, Munder Difflin's roster, or devhost's state. It also takes JSON Lines.
Plan read_json(const Reading& reading);
/// For a file with no name to go by. True of JSON Lines too.
bool looks_like_json(const Source& source);

/// Prints what a dry run shows, as one line of JSON.
void print_plan_json(const Plan& plan);

/// Gives `write` each line of what read_json_lines() reads back as these items. It refuses before the first.
void write_json_lines(const PackedListing& listing, const std::function<void(const std::string&)>& write);

}  // namespace tabq::cli
