/// bash, unlike zsh and fish, neither unquotes the words that it completes nor quotes the answers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tabq::cli::shell {

/// A command line as far as the cursor. Nothing in it is expanded.
class BashLine {
 public:
  /// `tail` is the end of the line that bash will replace: it also breaks words at `=`, `:` and a quote.
  BashLine(std::string_view line, std::string_view tail);

  /// Unquoted, with the program's name. The last is the one being typed.
  [[nodiscard]] const std::vector<std::string>& words() const { return words_; }
  /// What to put in place of the tail, so that the last word becomes `word`.
  [[nodiscard]] std::string reply(std::string_view word) const;

 private:
  std::vector<std::string> words_{""};
  std::size_t kept_ = 0;  ///< Bytes of the last word that lie before the tail.
  char quote_ = 0;        ///< The one that is still open.
};

}  // namespace tabq::cli::shell
