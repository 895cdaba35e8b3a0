#include "tools/runner/scheduler/reset_time.hpp"

#include <gtest/gtest.h>

#include "tabq/text.hpp"

namespace tabq::runner {
namespace {

/// To the second, or "none". It is a Friday, and 09:00 in Berlin.
std::string reset(std::string_view message, std::string_view now = "2027-01-15T08:00:00Z") {
  const auto time = reset_time(message, parse_time(now).value());
  return time ? format_time(*time).substr(0, 19) : "none";
}

TEST(ResetTime, ReadsClaudeCode) {
  EXPECT_EQ(reset("You've hit your session limit · resets 3pm (Europe/Berlin)"), "2027-01-15T14:01:00");
  EXPECT_EQ(reset("You've hit your limit · resets 8:30am (Asia/Kolkata)"), "2027-01-16T03:01:00");
  EXPECT_EQ(reset("Weekly limit reached · resets 12am (UTC) · /upgrade"), "2027-01-16T00:01:00");
  EXPECT_EQ(reset("resets 12pm (America/Argentina/Buenos_Aires)"), "2027-01-15T15:01:00");
  EXPECT_EQ(reset("resets Jan 19, 11am (Europe/Berlin)"), "2027-01-19T10:01:00");
  EXPECT_EQ(reset("resets Feb 1 at 9:15pm (Etc/GMT+5)"), "2027-02-02T02:16:00");
  EXPECT_EQ(reset("resets Jan 2, 3am (UTC)", "2026-12-30T08:00:00Z"), "2027-01-02T03:01:00");
  EXPECT_EQ(reset("resets\n    3pm\n    (Europe/Berlin)"), "2027-01-15T14:01:00");
}

TEST(ResetTime, ReadsAWeekday) {
  EXPECT_EQ(reset("You've hit your weekly limit · resets Mon 12:00am (UTC)"), "2027-01-18T00:01:00");
  EXPECT_EQ(reset("resets Thursday at 9am (Europe/Berlin)"), "2027-01-21T08:01:00");
  EXPECT_EQ(reset("resets Fri 3pm (UTC)"), "2027-01-15T15:01:00");
  EXPECT_EQ(reset("resets Fri 3am (UTC)"), "2027-01-22T03:01:00");
  EXPECT_EQ(reset("resets Fri 7:30am (UTC)"), "none");
  EXPECT_EQ(reset("resets Tue, Jan 19, 11am (UTC)"), "2027-01-19T11:01:00");
}

TEST(ResetTime, ReadsTheOtherAgents) {
  EXPECT_EQ(reset("hit your usage limit. Try again at Feb 3rd, 2027 3:04 PM UTC."), "2027-02-03T15:05:00");
  EXPECT_EQ(reset("Rate limit reached. Please try again in 20s."), "2027-01-15T08:00:21");
  EXPECT_EQ(reset("Please try again in 250ms."), "2027-01-15T08:00:01");
  EXPECT_EQ(reset("Access resets at 3:04\u202fPM GMT+5:30."), "2027-01-15T09:35:00");
  EXPECT_EQ(reset("Access resets at 6:00 AM GMT-3."), "2027-01-15T09:01:00");
  EXPECT_EQ(reset("Your quota will reset after 2h3m4s."), "2027-01-15T10:03:05");
  EXPECT_EQ(reset("Please retry in 34.07s."), "2027-01-15T08:00:35");
  EXPECT_EQ(reset("Suggested retry after 60s."), "2027-01-15T08:01:01");
  EXPECT_EQ(reset("ChatGPT usage limit (plus plan). Try again in ~42 min."), "2027-01-15T08:43:00");
  EXPECT_EQ(reset("Usage limit reached. It will reset in 2 days 1 hour. To continue"), "2027-01-17T09:01:00");
}

TEST(ResetTime, FollowsAZonesChangesOfTime) {
  EXPECT_EQ(reset("resets 4am (Europe/Berlin)", "2027-03-27T22:00:00Z"), "2027-03-28T02:01:00");
  EXPECT_EQ(reset("resets 2:30am (Europe/Berlin)", "2027-10-30T22:00:00Z"), "2027-10-31T00:31:00");
  EXPECT_EQ(reset("resets 2:30am (Europe/Berlin)", "2027-10-31T00:31:00Z"), "2027-10-31T01:31:00");
}

TEST(ResetTime, TakesATimeJustPastForToday) {
  EXPECT_EQ(reset("resets 8am (UTC)", "2027-01-15T08:00:30Z"), "2027-01-15T08:01:00");
  EXPECT_EQ(reset("resets 7:30am (UTC)"), "none");
  EXPECT_EQ(reset("resets 11:50pm (UTC)", "2027-01-15T00:10:00Z"), "none");
  EXPECT_EQ(reset("resets 6am (UTC)"), "2027-01-16T06:01:00");
}

TEST(ResetTime, GuessesNothing) {
  for (const char* message :
       {"", "Request rejected (429)", "Try again later.", "resets 3pm (Mars/Olympus)", "resets 13pm (UTC)",
        "resets 25:00 UTC", "try again 3 times", "resets Jan 10, 3pm (UTC)", "resets in 2 months",
        "try again in 99999999999999999999999s", "try again at Jan 1st, 2020 3:04 PM.", "resets in \xff"}) {
    EXPECT_EQ(reset(message), "none") << message;
  }
  EXPECT_EQ(reset("resets in " + std::string(1 << 20, '9')), "none");
}

}  // namespace
}  // namespace tabq::runner
