// Comparing the prompt that was sent with the one that the agent received.
#include "tools/agents/terminal/outcome/prompt_match.hpp"

#include <gtest/gtest.h>

namespace tabq::agents {
namespace {

TEST(PromptMatch, SpacesInvisibleCharactersAndUnicodeFormAreIgnored) {
  EXPECT_TRUE(prompt_matches("a\tb\ncaf\u00e9\u200b", " a    b cafe\u0301 ", false));
  EXPECT_TRUE(prompt_matches("\xff a", "\xff  a", false));
}

TEST(PromptMatch, AddedTextMayBeAllowedButLostTextNeverIs) {
  EXPECT_FALSE(prompt_matches("fix it", "please fix it", false));
  EXPECT_TRUE(prompt_matches("fix it", "please fix it", true));
  EXPECT_FALSE(prompt_matches("fix it", "fix", true));
}

}  // namespace
}  // namespace tabq::agents
