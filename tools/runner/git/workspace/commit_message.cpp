#include "commit_message.hpp"

#include <fmt/ranges.h>
#include <strings.h>

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "tabq/printable.hpp"
#include "tools/runner/git/history.hpp"

namespace tabq::git {
namespace {

constexpr std::string_view item_key = "Tabq-Item";
constexpr std::size_t max_subject_bytes = 72;

bool starts_like(std::string_view line, std::string_view start) {
  return line.size() >= start.size() && strncasecmp(line.data(), start.data(), start.size()) == 0;
}

/// The KEY of "KEY: value", or nothing. See git-interpret-trailers(1).
std::string_view trailer_key(std::string_view line) {
  const auto key = trim_end(line.substr(0, line.find(':')));
  const bool is_token = std::ranges::all_of(key, [](unsigned char c) { return std::isalnum(c) || c == '-'; });
  return is_token && line.find(':') != std::string_view::npos ? key : "";
}

/// Whether some git command takes the line as the end of the message.
bool ends_message(std::string_view line) {
  return line.starts_with("---") || line.starts_with("diff -") ||
         (!line.starts_with(' ') && line.find("-- >8 --") != std::string_view::npos);
}

bool is_special(std::string_view line) {
  return ends_message(line) || line.starts_with('#') || starts_like(line, item_key);
}

std::string subject_of(std::string_view line) {
  line.remove_prefix(line.find_first_not_of(" \t"));
  // A subject such as "fix: the parser" must stay as it is, and git never takes a subject for a trailer.
  const auto key = trailer_key(line);
  const bool quoted = is_special(line) || (key.size() > 3 && starts_like(key.substr(key.size() - 3), "-by"));
  std::string subject(line);
  if (const auto room = max_subject_bytes - (quoted ? 2 : 0); line.size() > room) {
    line = line.substr(0, complete_utf8_size(line.substr(0, room - 3)));
    if (const auto space = line.rfind(' '); space != std::string_view::npos && space > room / 2) {
      line = line.substr(0, space);
    }
    subject = fmt::format("{}...", line);
  }
  return quoted ? '"' + subject + '"' : subject;
}

}  // namespace

std::string commit_message(const CommitFor& item) {
  std::string subject;
  std::string body;
  for (const auto raw : split(item.text, '\n')) {
    const auto line = printable(trim_end(raw), true);
    if (line.empty() && body.empty()) continue;
    if (subject.empty()) {
      subject = subject_of(line);
      if (subject == line) continue;
    }
    body += fmt::format("{}{}\n", is_special(line) || !trailer_key(line).empty() ? "  " : "", line);
  }
  if (subject.empty()) subject = fmt::format("Item {}", item.id);
  return fmt::format("{}\n\n{}{}{}\n", subject, trim_end(body), body.empty() ? "" : "\n\n",
                     trailer_line(item.tab, item.id));
}

std::string with_item_trailer(std::string_view message, const CommitFor& item) {
  const auto trailer = trailer_line(item.tab, item.id);
  std::vector<std::string> lines;
  for (const auto line : split(trim_end(message), '\n')) {
    if (trim_end(line).empty() && lines.empty()) continue;
    const bool misleads = ends_message(line) || (starts_like(line, item_key) && line != trailer);
    lines.push_back(fmt::format("{}{}", misleads ? "  " : "", trim_end(line)));
  }
  // The trailers are the last paragraph, unless that is the subject.
  const auto trailers = [&] {
    const auto other = std::find_if(lines.rbegin(), lines.rend(),
                                    [](const std::string& line) { return trailer_key(line).empty(); });
    return other != lines.rend() && other->empty() ? other.base() : lines.end();
  };
  if (std::ranges::count(lines, trailer) != 1 || std::find(trailers(), lines.end(), trailer) == lines.end()) {
    std::erase(lines, trailer);
    while (!lines.empty() && lines.back().empty()) lines.pop_back();
    if (lines.empty()) return commit_message(item);
    if (trailers() == lines.end()) lines.emplace_back();
    lines.push_back(trailer);
  }
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

}  // namespace tabq::git
