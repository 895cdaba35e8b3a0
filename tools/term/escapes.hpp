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
    text,      ///< A run of bytes with no ESC, which may end inside a UTF-8 character.
    escape,    ///< ESC, any intermediate bytes, and one more byte.
    csi,       ///< ESC [ …
    osc,       ///< ESC ] … BEL or ST
    string,    ///< DCS, APC, PM or SOS.
    fragment,  ///< Part of a sequence that is too long or was broken off.
  };
  Kind kind;
  std::string_view bytes;

  /// For a Kind::osc, returns what lies between ESC ] and the terminator.
  [[nodiscard]] std::string_view payload() const;
  /// Whether a terminal would reply to this token.
  [[nodiscard]] bool is_query() const;
};

/// The parts of a Token::Kind::csi.
struct Csi {
  explicit Csi(std::string_view bytes);
  /// Returns the parameter at `index`, without subparameters and capped at `max_number`, or else `missing`.
  [[nodiscard]] int number(std::size_t index, int missing = 0) const;

  static constexpr int max_number = 99'999;
  char leader = 0;  ///< The private marker before the parameters: one of < = > ?, or 0 for none.
  std::vector<std::string_view> parameters;
  std::string_view intermediates;
  char command = 0;  ///< The final byte.
};

/// Every byte fed comes out in exactly one token, in order. At most `max_sequence` bytes are buffered.
class Tokenizer {
 public:
  static constexpr std::size_t max_sequence = 8192;
  /// A token's bytes are valid only during the call.
  using Sink = std::function<void(const Token&)>;

  void feed(std::string_view bytes, const Sink& sink);
  /// Gives up on an unfinished sequence, which comes out as a fragment.
  void flush(const Sink& sink);
  [[nodiscard]] bool unfinished() const { return state_ != State::ground; }
  /// Returns the unfinished sequence so far. If that was too long to buffer, returns the start of a sequence
  /// that terminals ignore, so that a terminal still swallows the rest.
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
