// Telling a usage or rate limit from any other error.
#include "tools/agents/terminal/outcome/limits.hpp"

#include <gtest/gtest.h>

namespace tabq::agents {
namespace {

Signal signal_for(const std::string& message, Signal signal = Signal::error) {
  return detect_limit({.limit_words = {"429", "rate limit"}}, {signal, {.detail = message}}).signal;
}

TEST(Limits, AWordMatchesInAnyCaseAndAStatusByItself) {
  for (const auto* message :
       {"Rate Limit reached", "429", "HTTP 429.", "(429)", "{\"code\":429,\"a\":1}", "req_4290 gave 429"}) {
    EXPECT_EQ(signal_for(message), Signal::limit) << message;
  }
}

TEST(Limits, AStatusDoesNotMatchInsideSomethingElse) {
  for (const auto* message : {"", "204290", "req_429x", "1,429", "429.5", "a/429", "429 tokens",
                              "at line 429", "column 429", "messages[429].text"}) {
    EXPECT_EQ(signal_for(message), Signal::error) << message;
  }
}

TEST(Limits, AnErrorWordOverridesALimitWord) {
  EXPECT_EQ(signal_for("429: request Too Large"), Signal::error);
}

TEST(Limits, OnlyAnErrorBecomesALimit) {
  EXPECT_EQ(signal_for("I added a rate limit.", Signal::done), Signal::done);
}

}  // namespace
}  // namespace tabq::agents
