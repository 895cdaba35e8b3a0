/// Tells the user's keys from what else a terminal sends.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "escapes.hpp"

namespace tabq::term {

inline constexpr std::string_view paste_start = "\x1b[200~";
inline constexpr std::string_view paste_end = "\x1b[201~";

struct Key {
  enum class Kind : std::uint8_t {
    text,  ///< Typed or pasted characters, or a newline that does not submit.
    enter,
    backspace,
    escape,
    interrupt,      ///< Ctrl-C
    suspend,        ///< Ctrl-Z
    other,          ///< Any other key. It may change the input in any way.
    report,         ///< No typing: focus, mouse, a key's release, or the reply to a query.
    status_answer,  ///< The terminal's own answer to the OSC 7501 query.
  };
  Kind kind;
  std::string bytes;   ///< As they came.
  std::string text;    ///< Of Kind::text.
  char control = 0;    ///< Of Ctrl with a key: its control character, in whatever encoding it came.
  bool reply = false;  ///< It answers a query.
};

/// After this, a lone ESC is the Esc key.
inline constexpr std::chrono::milliseconds escape_time{25};

/// The Key::control of a setting such as "ctrl-q", or nothing for "off".
inline std::optional<char> hotkey(std::string_view setting) {
  return setting.starts_with("ctrl-") ? std::optional<char>(setting.back() & 0x1f) : std::nullopt;
}

/// Reads legacy, kitty and modifyOtherKeys encodings. Every byte comes out in exactly one Key, in order.
class KeyDecoder {
 public:
  std::vector<Key> feed(std::string_view bytes);
  /// Only time tells the Esc key from the start of a sequence: call this when no more bytes followed.
  std::vector<Key> flush();
  [[nodiscard]] bool unfinished() const { return tokenizer_.unfinished(); }
  [[nodiscard]] bool pasting() const { return pasting_; }

 private:
  void take(const Token& token, std::vector<Key>& keys);
  void take_text(std::string_view text, std::vector<Key>& keys);

  Tokenizer tokenizer_;
  bool pasting_ = false;
  std::size_t mouse_bytes_ = 0;  ///< Still to come of an X10 mouse report.
};

}  // namespace tabq::term
