/// The rules for text that people type: prompts, tab names, durations and times.
#pragma once

#include <string>
#include <string_view>

#include "tabq/result.hpp"
#include "tabq/types.hpp"

namespace tabq {

/// Makes a prompt of what a person gave: drops a leading BOM, turns CRLF and CR into LF and trims blank
/// ends. Then refuses what check_prompt() refuses, with the line and column of the text as given.
Result<std::string> clean_prompt(std::string_view text);

/// Refuses, saying where: invalid UTF-8, control characters other than tab and LF, blank text, and more
/// than limits::prompt_bytes.
Result<> check_prompt(std::string_view text);

/// Whether the text opens with a slash command such as `/model`, and not with a path.
bool looks_like_command(std::string_view text);

/// Refuses a tab name that is blank, too long, not UTF-8 or holds a control character.
Result<> check_name(std::string_view name);

/// Any bytes as text that a terminal only shows: control characters, direction overrides and invalid
/// bytes become escapes such as `\x1b`. With `keep_lines`, tab and LF stay as they are.
std::string printable(std::string_view bytes, bool keep_lines = false);

/// A command for a person to run, in backticks, such as `tabq skip -t web 3`. It names the tab, so it means
/// the same in any directory.
std::string hint(std::string_view verb, std::string_view tab, std::string_view rest = {});

/// Reads `250ms`, `4.5s`, `2h`, `1h30m` or `0`. The units are ms, s, m, h and d.
Result<Millis> parse_duration(std::string_view text);

/// The shortest text that parse_duration() reads back as `duration`.
std::string format_duration(Millis duration);

/// Reads RFC 3339, or a time of day such as `23:30`: its next occurrence, in the local time zone.
Result<Time> parse_time(std::string_view text);

/// RFC 3339 in UTC, with milliseconds.
std::string format_time(Time time);

}  // namespace tabq
