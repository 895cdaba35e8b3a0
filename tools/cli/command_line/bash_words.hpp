/// Unquotes a bash command line and quotes completions for it. zsh and fish do both themselves.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tabq::cli {

/// A command line up to the cursor. Nothing in it is expanded.
class BashLine {
 public:
  /// `tail` is the end of the line that bash will replace. It may be less than the last word, because bash
  /// also breaks words at `=`, `:` and a quote.
  BashLine(std::string_view line, std::string_view tail);

  /// The unquoted words, starting with the program's name. The last is the one being typed.
  [[nodiscard]] const std::vector<std::string>& words() const { return words_; }
  /// Returns the quoted text to put in place of the tail, so that the last word becomes `word`.
  [[nodiscard]] std::string reply(std::string_view word) const;

 private:
  std::vector<std::string> words_{""};
  std::size_t kept_ = 0;  ///< Bytes of the last word that lie before the tail.
  char quote_ = 0;        ///< The quote character that is still open, or 0.
};

}  // namespace tabq::cli
