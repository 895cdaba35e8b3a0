/// What may come next on a command line, from the table of verbs.
///
/// The usage says what a word is: lower-case words stand for themselves, and TAB, ID, FILE, PROFILE, KEY,
/// VALUE and COMMAND are looked up. Nothing here starts a broker or makes a tab.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tabq::cli::shell {

struct Candidate {
  std::string word;  ///< Printable, as is `help`.
  std::string help;
};

struct Candidates {
  std::vector<Candidate> words;
  bool files = false;
  std::optional<std::size_t> command;  ///< Another program's command line starts at the word of this index.
};

/// `words` follow "tabq", unquoted. The last is the one being typed, and may be empty.
Candidates candidates(std::span<const std::string> words);

}  // namespace tabq::cli::shell
