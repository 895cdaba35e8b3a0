#include "completions.hpp"

#include <cctype>

#include "candidates.hpp"
#include "verb.hpp"

namespace tabq::cli {
namespace {

constexpr std::string_view bash_script = R"sh(# bash completion for tabq: source <(tabq completions bash)
_tabq() {
  local reply i
  mapfile -t reply < <(command tabq __complete bash "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
  COMPREPLY=("${reply[@]:1}")
  case ${reply[0]-} in
    files) compopt -o default ;;
    command*)
      if declare -F _command_offset >/dev/null; then
        # COMP_WORDS has --name=value as three words.
        local first=${reply[0]#command }
        for ((i = 1; i < first; i++)); do [[ ${COMP_WORDS[i + 1]-} != = ]] || ((first += 2)); done
        _command_offset "$first"
      else
        compopt -o default
        mapfile -t COMPREPLY < <(compgen -c -- "$2")
      fi
      ;;
  esac
}
complete -F _tabq tabq
)sh";

constexpr std::string_view zsh_script = R"sh(#compdef tabq
# zsh completion for tabq: after compinit, source <(tabq completions zsh)
_tabq() {
  local -a reply described
  local line typed=$PREFIX
  [[ -n $compstate[quote] ]] || typed=${(Q)typed}
  reply=("${(@f)$(command tabq __complete zsh "${(@Q)words[2,CURRENT-1]}" "$typed" 2>/dev/null)}")
  case $reply[1] in
    files)
      compset -P '--*='
      _files
      ;;
    command*)
      shift ${reply[1]#command } words
      ((CURRENT -= ${reply[1]#command }))
      _normal
      ;;
    words)
      for line in "${(@)reply[2,-1]}"; do
        line=${line//\\/\\\\}
        described+=("${${${line%$'\t'}//:/\\:}/$'\t'/:}")
      done
      _describe -V tabq described -M 'm:{a-zA-Z}={A-Za-z}'
      ;;
  esac
}
if [[ $funcstack[1] == _tabq ]]; then _tabq "$@"; else compdef _tabq tabq; fi
)sh";

constexpr std::string_view fish_script = R"sh(# fish completion for tabq: tabq completions fish | source
function __tabq_complete
    set -l words (commandline -opc)
    set -l token (commandline -ct)
    set -l typed (string unescape -- "$token")
    set -l reply (command tabq __complete fish $words[2..] "$typed" 2>/dev/null)
    switch "$reply[1]"
        case files
            # A command with no completions of its own takes files.
            complete -C "__tabq_files $token"
        case 'command *'
            set -e words[1..(string split -f2 ' ' $reply[1])]
            complete -C (string join -- ' ' (string escape -- $words) "$token")
        case words
            string join -- \n $reply[2..]
    end
end
complete -c tabq -f -k -a '(__tabq_complete)'
)sh";

/// A bash command line up to the cursor, with nothing expanded. zsh and fish unquote words and quote
/// completions themselves, but bash leaves both to the completer.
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

bool among(std::string_view bytes, char byte) { return bytes.find(byte) != std::string_view::npos; }

constexpr std::string_view special_in_quotes = "\"$`\\";

BashLine::BashLine(std::string_view line, std::string_view tail) {
  bool in_word = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char byte = line[i];
    const bool blank = quote_ == 0 && among(" \t\n", byte);
    if (blank) {
      if (in_word) words_.emplace_back();
    } else if (byte == '\\' && i + 1 == line.size() && quote_ != '\'') {
      break;
    } else if (byte == '\\' && (quote_ == 0 || (quote_ == '"' && among(special_in_quotes, line[i + 1])))) {
      words_.back() += line[++i];
    } else if (quote_ == 0 ? among("'\"", byte) : byte == quote_) {
      quote_ = quote_ == 0 ? byte : '\0';
    } else {
      words_.back() += byte;
    }
    in_word = !blank;
    if (i + tail.size() < line.size()) kept_ = words_.back().size();
  }
}

std::string BashLine::reply(std::string_view word) const {
  std::string quoted;
  for (const char byte : word.substr(std::min(kept_, word.size()))) {
    const auto code = static_cast<unsigned char>(byte);
    const bool plain = code > 0x7f || std::isalnum(code) != 0 || among("-_./+", byte);
    if (quote_ != 0 && byte == (quote_ == '"' ? '!' : '\'')) {
      quoted += {quote_, '\\', byte, quote_};
    } else if (quote_ == 0 ? !plain : quote_ == '"' && among(special_in_quotes, byte)) {
      quoted += {'\\', byte};
    } else {
      quoted += byte;
    }
  }
  // readline adds the closing quote, unless the completion already ends with that character.
  if (quote_ != 0 && quoted.ends_with(quote_)) quoted += quote_;
  return quoted;
}

std::string kind_of(const Candidates& found) {
  if (found.command) return "command " + std::to_string(*found.command + 1) + '\n';
  return found.files ? "files\n" : "words\n";
}

}  // namespace

std::string_view completion_script(std::string_view shell) {
  if (shell == "bash") return bash_script;
  if (shell == "zsh") return zsh_script;
  if (shell != "fish")
    refuse("there are no completions for " + in_quotes(shell) + ": give bash, zsh or fish");
  return fish_script;
}

std::string complete(std::span<const std::string> request) {
  if (request.size() < 2) refuse("__complete is for the scripts of tabq completions");
  std::optional<BashLine> line;
  if (request[0] == "bash") line.emplace(request[1], request.back());
  const auto found = candidates((line ? std::span(line->words()) : request).subspan(1));
  std::string answer = kind_of(found);
  for (const auto& each : found.words)
    answer += (line ? line->reply(each.word) : each.word + '\t' + each.help) + '\n';
  return answer;
}

}  // namespace tabq::cli
