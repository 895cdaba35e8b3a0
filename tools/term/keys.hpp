/// Decodes what a terminal sends into keys, pasted text, and reports such as mouse clicks.
///
/// terminfo is not used, since keys come in whichever encoding the program on the terminal has asked for.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "escapes.hpp"

namespace tabq::term {

inline constexpr std::string_view paste_start = "\x1b[200~";
inline constexpr std::string_view paste_end = "\x1b[201~";

/// How long to wait for more bytes before a lone ESC counts as the Esc key.
inline constexpr std::chrono::milliseconds escape_time{25};

struct Key {
  /// The key's usual effect on a line of input.
  enum class Kind : std::uint8_t {
    text,  ///< Typed or pasted characters, a newline that does not submit, or the start or end of a paste.
    enter,
    backspace,
    escape,
    interrupt,  ///< Ctrl-C
    suspend,    ///< Ctrl-Z
    other,      ///< Any other key, which may change the input in any way.
    report,     ///< Not a key press: focus, mouse, a key's release, or the reply to a query.
  };
  Kind kind;
  /// Such as "enter" or "ctrl-q", in any encoding. Empty for plain or pasted text, reports and unknown keys.
  std::string name;
  std::string text;    ///< What a Kind::text types. May start or end inside a UTF-8 character.
  std::string bytes;   ///< As the terminal sent them.
  bool reply = false;  ///< Whether a Kind::report answers a query.
};

/// Reads the legacy, kitty and modifyOtherKeys encodings. Every byte comes out in exactly one Key, in order.
class KeyDecoder {
 public:
  std::vector<Key> feed(std::string_view bytes);
  /// Decodes an unfinished sequence as it stands. Call this if no byte has followed for `escape_time`.
  std::vector<Key> flush();
  [[nodiscard]] bool unfinished() const { return tokenizer_.unfinished(); }
  [[nodiscard]] bool pasting() const { return pasting_; }

 private:
  void decode(const Token& token, std::vector<Key>& keys);
  void decode_text(std::string_view text, std::vector<Key>& keys);

  Tokenizer tokenizer_;
  bool pasting_ = false;
  bool after_ss3_ = false;       ///< The last token was ESC O, so the next letter names a key.
  std::size_t mouse_bytes_ = 0;  ///< How many bytes of an X10 mouse report are still to come.
};

}  // namespace tabq::term
