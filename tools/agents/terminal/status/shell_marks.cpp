#include "shell_marks.hpp"

#include <charconv>

#include "base/text/strings.hpp"
#include "status_parser.hpp"

namespace tabq::agents {

bool ShellMarks::accept(std::string_view mark) {
  if (!key_.empty() && !is_current(mark)) return false;
  ++count_;
  if (mark.starts_with('C')) {
    in_command_ = true;
    ++commands_;
  } else if (mark.starts_with('D')) {
    in_command_ = false;
    prefilled_ = mark.find(";prefilled") != mark.npos;
  }
  return true;
}

bool ShellMarks::on_osc(const term::Token& token, std::string& replies) {
  const auto payload = token.payload();
  if (payload == status_query && !keyed_) replies += token.bytes;
  return !payload.starts_with("133;") || accept(payload.substr(4));
}

bool ShellMarks::is_current(std::string_view mark) {
  const auto option = ";tabq=" + key_ + '.';
  const auto at = mark.find(option);
  if (at == mark.npos) return !keyed_;
  const auto parts = split(split(mark.substr(at + option.size()), ';')[0], '.');
  if (parts.size() != 2) return false;
  keyed_ = true;
  if (in_command_ && mark.starts_with('B')) return false;
  if (parts[1].empty()) return true;

  std::uint64_t number = 0;
  if (std::from_chars(parts[1].data(), parts[1].data() + parts[1].size(), number).ec != std::errc{})
    return false;
  // A wrapper script may start one shell after another, so NUMBER is compared only within one PID.
  const bool ends_command = in_command_ && mark.starts_with('D');
  if (parts[0] == pid_ && (ends_command ? number <= number_ : number < number_)) return false;
  pid_ = parts[0];
  number_ = number;
  return true;
}

}  // namespace tabq::agents
