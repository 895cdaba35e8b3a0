/// Splits a terminal's byte stream, in either direction, into text and escape sequences.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace tabq::term {

struct Token {
  enum class Kind : std::uint8_t {
    text,      ///< Has no ESC. It may end inside a UTF-8 character.
    escape,    ///< ESC, any intermediates, and one more byte.
    csi,       ///< ESC [ …
    osc,       ///< ESC ] … BEL or ST
    string,    ///< DCS, APC, PM or SOS.
    fragment,  ///< Part of a sequence that is too long or was broken off.
  };
  Kind kind;
  std::string_view bytes;

  /// Of an osc: what lies between the introducer and the terminator.
  [[nodiscard]] std::string_view payload() const;
  /// Whether a terminal would answer it.
  [[nodiscard]] bool is_query() const;
};

/// The parts of a Token::Kind::csi.
struct Csi {
  explicit Csi(std::string_view bytes);
  /// The parameter at `index` without its subparameters, at most `max_number`.
  [[nodiscard]] int number(std::size_t index, int missing = 0) const;

  static constexpr int max_number = 99'999;
  char leader = 0;  ///< One of < = > ?, or 0.
  std::vector<std::string_view> parameters;
  std::string_view intermediates;
  char command = 0;
};

/// Every byte fed comes out in exactly one token, in order. It keeps at most `max_sequence` bytes.
class Tokenizer {
 public:
  static constexpr std::size_t max_sequence = 8192;
  /// A token's bytes last only for the call.
  using Sink = std::function<void(const Token&)>;

  void feed(std::string_view bytes, const Sink& sink);
  /// Gives up on an unfinished sequence, which comes out as a fragment.
  void flush(const Sink& sink);
  [[nodiscard]] bool unfinished() const { return state_ != State::ground; }
  /// The start of that sequence. For one too long to keep, the start of one that terminals ignore.
  [[nodiscard]] std::string unfinished_bytes() const;

 private:
  enum class State : std::uint8_t { ground, escape, csi, string, string_escape };

  void step(char byte, const Sink& sink);
  void finish(Token::Kind kind, const Sink& sink);

  State state_ = State::ground;
  Token::Kind string_kind_ = Token::Kind::osc;
  std::string pending_;
  bool overflowed_ = false;
};

}  // namespace tabq::term
