/// Finds the words that may come next on a command line, for completion.
///
/// A verb's usage says what each word is. Lower-case words are literal, and TAB, ID, FILE, PROFILE, KEY,
/// VALUE and COMMAND are looked up. Nothing here starts a broker or creates a tab.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tabq::cli {

struct Candidate {
  std::string word;  ///< Has no control characters; nor has `help`.
  std::string help;
};

struct Candidates {
  std::vector<Candidate> words;
  bool files = false;                  ///< The shell should complete file names too.
  std::optional<std::size_t> command;  ///< The index at which another program's command line starts.
};

/// `words` are the unquoted words after "tabq". The last is the one being typed, and may be empty.
Candidates candidates(std::span<const std::string> words);

}  // namespace tabq::cli
