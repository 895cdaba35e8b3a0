/// Formats and parses times in the local time zone. JSON output uses UTC instead.
#pragma once

#include <string>

#include "tabq/types.hpp"

namespace tabq::cli {

/// Formats a time as "2030-01-31 23:30:00".
std::string local_time(Time time);

/// Like local_time(), but leaves out today's date and zero seconds: "23:30".
std::string short_time(Time time);

/// Replaces each UTC time in a message from the library with its short_time().
std::string with_local_times(std::string sentence);

/// Parses a past time: a duration ago, a time of day (its last occurrence), a date (its start) or RFC 3339.
Time parse_past_time(const std::string& text);

}  // namespace tabq::cli
