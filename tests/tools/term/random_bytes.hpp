/// Seeded random byte streams for the tests of the key decoder and the screen model.
#pragma once

#include <random>
#include <string>

#include "base/text/strings.hpp"

namespace tabq::term {

/// Joins `count` random picks from `parts`, which are separated by "|".
inline std::string random_picks(std::mt19937& random, std::string_view parts, std::size_t count) {
  const auto choices = split(parts, '|');
  std::string bytes;
  for (; count > 0; --count) bytes += choices[random() % choices.size()];
  return bytes;
}

/// Returns pieces of escape sequences and characters, most of them malformed.
inline std::string noise(std::mt19937& random) {
  return random_picks(
      random,
      "\x1b|\x1b[|\x1b]|\x1b_|\x1b\\|\a|;|:|?|>|2|38|999999999999|200~|m|b|r|H|L|@|u|7|8|\n|\t|"
      "日|\xe6|\xc2\x9b|\u0301|1049h|1049l|133;B| |x|P|X|S",
      random() % 40);
}

/// Returns well-formed output, half of the time on the alternate screen.
inline std::string random_output(std::mt19937& random) {
  const std::string start = random() % 2 == 0 ? "before\r\n\x1b[?1049h" : "";
  return start +
         random_picks(random,
                      "text |a longer run of text|日本|é|\r\n|\r\n\r\n|\x1b[1;31m|\x1b[2;7m|\x1b[m|"
                      "\x1b[48;2;1;2;3m|\x1b[K|\x1b[J|\x1b[2;3H|\x1b[38;5;99m|\x1b[2L|\x1b[M|\x1b[2;4r|"
                      "\x1b[r|\x1bM|\x1b[3P|\x1b[2@|\x1b[?2004h|\x1b[?1000h|\x1b[>1u|\x1b[?25l|"
                      "\x1b]2;title\a",
                      60);
}

}  // namespace tabq::term
