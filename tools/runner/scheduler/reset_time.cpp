#include "reset_time.hpp"

#include <absl/time/time.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <ctime>
#include <regex>
#include <string>

#include "tabq/text.hpp"

namespace tabq::runner {
namespace {

using namespace std::chrono_literals;

/// Only this much of a message is read, as std::regex recurses once for each character.
constexpr std::size_t message_bytes = 2000;
/// A monthly quota is the longest that agents have.
constexpr std::chrono::days max_wait{32};
/// A time of day that passed less than this long ago means that the reset is late, not that it is tomorrow.
constexpr auto late_reset_grace = 1h;

constexpr std::string_view months = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec";
constexpr std::string_view weekdays = "mon|tue|wed|thu|fri|sat|sun";

/// JavaScript runtimes still give these zones their old names, which Debian and Ubuntu leave out of tzdata.
constexpr std::pair<std::string_view, std::string_view> renamed_zones[] = {
    {"Africa/Asmera", "Africa/Asmara"},
    {"America/Buenos_Aires", "America/Argentina/Buenos_Aires"},
    {"America/Catamarca", "America/Argentina/Catamarca"},
    {"America/Coral_Harbour", "America/Atikokan"},
    {"America/Cordoba", "America/Argentina/Cordoba"},
    {"America/Godthab", "America/Nuuk"},
    {"America/Indianapolis", "America/Indiana/Indianapolis"},
    {"America/Jujuy", "America/Argentina/Jujuy"},
    {"America/Louisville", "America/Kentucky/Louisville"},
    {"America/Mendoza", "America/Argentina/Mendoza"},
    {"Asia/Calcutta", "Asia/Kolkata"},
    {"Asia/Katmandu", "Asia/Kathmandu"},
    {"Asia/Rangoon", "Asia/Yangon"},
    {"Asia/Saigon", "Asia/Ho_Chi_Minh"},
    {"Atlantic/Faeroe", "Atlantic/Faroe"},
    {"Europe/Kiev", "Europe/Kyiv"},
    {"Pacific/Enderbury", "Pacific/Kanton"},
    {"Pacific/Ponape", "Pacific/Pohnpei"},
    {"Pacific/Truk", "Pacific/Chuuk"},
};

std::regex pattern(const std::string& text) { return std::regex(text, std::regex::icase); }
Time to_time(absl::Time time) { return Time(Millis(absl::ToUnixMillis(time))); }
int number(const std::ssub_match& digits) { return digits.matched ? std::stoi(digits) : 0; }

/// Parses "try again in 2 days 3 hours", "reset after 1h5m3s", "retry in 34.07s" or "again in ~42 min".
std::optional<Time> parse_relative_reset(const std::string& message, Time now) {
  static const auto opening = pattern(R"((?:resets?|again|retry|retrying) (?:in|after) (?:about |~)?)");
  static const auto part = pattern(
      R"((?:,? and |,? )?(\d+(?:\.\d+)?) ?(?:(ms)|(d)(?:ays?)?|(h)(?:(?:ou)?rs?)?|(m)(?:in(?:ute)?s?)?|(s)(?:ec(?:ond)?s?)?)(?![a-z]))");
  std::smatch found;
  if (!std::regex_search(message, found, opening)) return {};
  std::string duration;
  while (
      std::regex_search(found[0].second, message.end(), found, part, std::regex_constants::match_continuous))
    duration += boost::to_lower_copy(found.format("$1$2$3$4$5$6"));
  auto wait = parse_duration(duration);
  if (!wait.ok()) return {};
  return now + wait.value() + (duration.ends_with('s') ? 1s : 1min);
}

/// Abseil misreads a POSIX rule in TZ, such as EST5, as UTC. So if libc's offset differs, that one is used.
absl::TimeZone local_zone(Time now) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(now);
  std::tm local{};
  tzset();
  localtime_r(&seconds, &local);
  const auto zone = absl::LocalTimeZone();
  const bool agrees = zone.At(absl::FromChrono(now)).offset == local.tm_gmtoff;
  return agrees ? zone : absl::FixedTimeZone(static_cast<int>(local.tm_gmtoff));
}

/// Returns the zone named at the start of `rest`, or else the machine's; nullopt for an unknown name. An
/// abbreviation such as PST is ignored: agents use one only for the machine's own zone.
std::optional<absl::TimeZone> zone_of(const std::string& rest, Time now) {
  static const auto named = pattern(R"(^ \(([a-z]+(?:/[\w+-]+)+)\))");
  static const auto offset = pattern(R"(^ \(?(?:UTC|GMT)(?:([+-])(\d\d?)(?::(\d\d))?)?)");
  std::smatch found;
  if (std::regex_search(rest, found, named)) {
    auto name = found.str(1);
    for (const auto& [old_name, new_name] : renamed_zones) {
      if (name == old_name) name = new_name;
    }
    absl::TimeZone zone;
    return absl::LoadTimeZone(name, &zone) ? std::optional(zone) : std::nullopt;
  }
  if (!std::regex_search(rest, found, offset)) return local_zone(now);
  return absl::FixedTimeZone((number(found[2]) * 3600 + number(found[3]) * 60) * (found[1] == "-" ? -1 : 1));
}

/// Returns the index, from 0, of a three-letter name in `months` or `weekdays`.
int index_in(std::string_view names, const std::string& name) {
  return static_cast<int>(names.find(boost::to_lower_copy(name)) / 4);
}

/// Parses "resets 8:30pm (Asia/Tokyo)", "resets Mon 12:00am", "resets Feb 16, 11am (UTC)" or "try again at
/// Feb 3rd, 2027 3:04 PM".
std::optional<Time> parse_absolute_reset(const std::string& message, Time now) {
  static const auto form = pattern("(?:resets?|again)(?: at| on)? (?:(" + std::string(weekdays) +
                                   ")[a-z]*(?:,| at)? )?(?:(" + std::string(months) +
                                   R"()[a-z]* (\d\d?)(?:st|nd|rd|th)?(?:, (\d{4}))?(?:,| at)? )?)"
                                   R"((\d\d?)(?=:\d\d| ?[ap]m)(?::([0-5]\d))?(?: ?([ap])m\b)?)");
  enum Group : std::uint8_t { weekday = 1, month, day, year, hour, minute, half };
  std::smatch found;
  if (!std::regex_search(message, found, form)) return {};
  const auto zone = zone_of(found.suffix(), now);
  int hours = number(found[hour]);
  if (!zone || hours > (found[half].matched ? 12 : 23)) return {};
  if (found[half].matched) hours = hours % 12 + (boost::to_lower_copy(found.str(half)) == "p" ? 12 : 0);

  const auto today = absl::ToCivilDay(absl::FromChrono(now), *zone);
  const int month_number = index_in(months, found.str(month)) + 1;
  const auto named_day = static_cast<absl::Weekday>(index_in(weekdays, found.str(weekday)));
  const auto first_day = found[weekday].matched ? absl::NextWeekday(today - 1, named_day) : today;
  const int period_days = found[weekday].matched ? 7 : 1;
  // Try the previous, the present and the next day (or week, for a weekday; or year, for a date).
  for (int ahead = -1; ahead <= 1; ++ahead) {
    const auto years = found[year].matched ? number(found[year]) : today.year() + ahead;
    const auto date = found[month].matched ? absl::CivilDay(years, month_number, number(found[day]))
                                           : first_day + std::int64_t{ahead} * period_days;
    const auto instants = zone->At(absl::CivilMinute(date) + hours * 60 + number(found[minute]));
    // When the clocks go back, a time occurs twice. A minute is added because messages omit the seconds.
    for (const auto instant : {to_time(instants.pre), to_time(instants.post)}) {
      if (instant + 1min > now) return instant + 1min;
    }
    if (to_time(instants.post) + late_reset_grace > now) return {};
  }
  return {};
}

}  // namespace

std::optional<Time> reset_time(std::string_view message, Time now) {
  // Locales put a no-break space before AM, and a screen may have wrapped the line.
  static const std::regex spaces("(?:\\s|\u00a0|\u202f)+");
  const auto text = std::regex_replace(std::string(message.substr(0, message_bytes)), spaces, " ");
  auto time = parse_absolute_reset(text, now);
  if (!time) time = parse_relative_reset(text, now);
  return time && *time <= now + max_wait ? time : std::nullopt;
}

}  // namespace tabq::runner
