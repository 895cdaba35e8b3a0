#include "tools/agents/protocol/verdict.hpp"

#include <gtest/gtest.h>

namespace tabq::agents {
namespace {

TEST(Failures, AreJudgedByTheirStatusAndElseByTheirWords) {
  using enum TurnVerdict::Kind;
  struct Case {
    int status;
    const char* text;
    TurnVerdict::Kind kind;
  };
  for (const auto& [status, text, kind] : {
           Case{429, "Check your API key's quota", limit},
           Case{503, "Authentication service unavailable", transient},
           Case{400, "API key not valid. Please pass a valid API key.", unusable},
           Case{400, "Your credit balance is too low", unusable},
           Case{400, "At most 500 tools, and no quota for more", error},
           Case{-32603, "Internal error: Rate limit reached", limit},
           Case{-32603, "Internal error", error},
           Case{0, "unexpected status 401", unusable},
           Case{0, "connect ECONNREFUSED 127.0.0.1:8099", transient},
           Case{0, "204290 tokens > 500 tokens, in req_401x at line 429", error},
       }) {
    EXPECT_EQ(judge_failure(status, text).kind, kind) << text;
  }
}

}  // namespace
}  // namespace tabq::agents
