/// Times as people read and give them: in the local time zone. JSON keeps to UTC.
#pragma once

#include <string>
#include <string_view>

#include "tabq/types.hpp"

namespace tabq::cli {

/// 2030-01-31 23:30:00.
std::string local_time(Time time);

/// With no date if it is today, and no seconds if they are zero: 23:30.
std::string short_time(Time time);

/// A sentence of the queue's, with each of its UTC times as short_time() gives it.
std::string with_local_times(std::string sentence);

/// Reads a duration ago, the last occurrence of a time of day, the start of a date, or RFC 3339.
Time parse_past_time(const std::string& text);

}  // namespace tabq::cli
