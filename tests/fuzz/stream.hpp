/// Turns a fuzzer's input into a terminal's byte stream, and that into reads.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "tools/term/escapes.hpp"

namespace tabq::fuzz {

using Reads = std::vector<std::string_view>;

/// The first 0xfe, a byte that UTF-8 never has, stands for digits that nearly fill the longest sequence.
/// So a short input can reach that limit.
inline std::string stretched(std::string_view input) {
  std::string bytes(input);
  if (const auto at = bytes.find('\xfe'); at != bytes.npos) {
    bytes.replace(at, 1, term::Tokenizer::max_sequence - 8, '1');
  }
  return bytes;
}

/// Cuts at places that depend only on the bytes, so that a failure repeats.
inline Reads pieces(std::string_view bytes) {
  std::minstd_rand random(std::hash<std::string_view>{}(bytes));
  Reads reads;
  for (; !bytes.empty(); bytes.remove_prefix(reads.back().size())) {
    const bool in_stretch = bytes.size() > 256 && bytes.find_first_not_of('1') > 256;
    reads.push_back(bytes.substr(0, in_stretch ? 240 : 1 + random() % 4));
  }
  return reads;
}

}  // namespace tabq::fuzz
