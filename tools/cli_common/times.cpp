#include "times.hpp"

#include <fmt/chrono.h>

#include <ctime>

#include "args.hpp"

namespace tabq::cli {
namespace {

std::tm local_parts(Time time) {
  const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
  std::tm parts{};
  ::localtime_r(&seconds, &parts);
  return parts;
}

Time from_local_parts(std::tm parts) {
  parts.tm_isdst = -1;
  return Time(std::chrono::seconds(std::mktime(&parts)));
}

}  // namespace

std::string local_time(Time time) { return fmt::format("{:%F %T}", local_parts(time)); }

std::string short_time(Time time) {
  const auto parts = local_parts(time);
  const auto now = local_parts(clock::utc());
  const bool today = parts.tm_year == now.tm_year && parts.tm_yday == now.tm_yday;
  return (today ? "" : fmt::format("{:%F} ", parts)) +
         (parts.tm_sec == 0 ? fmt::format("{:%R}", parts) : fmt::format("{:%T}", parts));
}

std::string with_local_times(std::string sentence) {
  const std::size_t size = format_time({}).size();
  for (auto last = sentence.find('Z', size - 1); last != std::string::npos;
       last = sentence.find('Z', last + 1)) {
    const std::size_t first = last + 1 - size;
    const auto text = sentence.substr(first, size);
    if (auto time = parse_time(text); time.ok() && format_time(time.value()) == text) {
      sentence.replace(first, size, short_time(time.value()));
      last = first + size - 1;
    }
  }
  return sentence;
}

Time parse_past_time(const std::string& text) {
  if (auto ago = parse_duration(text); ago.ok()) return clock::utc() - ago.value();
  std::tm date{};
  if (const char* end = strptime(text.c_str(), "%F", &date); end != nullptr && *end == '\0') {
    return from_local_parts(date);
  }
  auto time = parse_time(text);
  if (!time.ok()) {
    refuse(in_quotes(text) + " is not a time; write it like 12h, 22:00, 2030-01-31 or 2030-01-31T22:00:00Z");
  }
  if (text.find('-') != std::string::npos) return time.value();
  auto next = local_parts(time.value());
  --next.tm_mday;
  return from_local_parts(next);
}

}  // namespace tabq::cli
