#include "keys.hpp"

#include <algorithm>

#include "tools/agents/terminal/status/status_parser.hpp"

namespace tabq::term {
namespace {

bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' ' || byte == '\x7f'; }

Key control_key(char byte) {
  switch (byte) {
    case '\r':
      return {Key::Kind::enter};
    case '\n':
      return {Key::Kind::text, {}, "\n"};
    case '\b':
    case '\x7f':
      return {Key::Kind::backspace};
    case '\x1b':
      return {Key::Kind::escape};
    case '\x03':
      return {.kind = Key::Kind::interrupt, .control = byte};
    case '\x1a':
      return {.kind = Key::Kind::suspend, .control = byte};
    default:
      return {.kind = Key::Kind::other, .control = byte};
  }
}

/// A key given as a code point and xterm's modifier parameter.
Key coded_key(int code, int parameter) {
  constexpr int shift = 1, control = 4, locks = 64 | 128, keypad_enter = 57414;
  const int modifiers = (parameter - 1) & ~locks;
  if (code == '\r' || code == keypad_enter) return control_key(modifiers == 0 ? '\r' : '\n');
  if (modifiers == control && code >= 'a' && code <= 'z') return control_key(static_cast<char>(code & 0x1f));
  if ((modifiers & ~shift) == control) {
    // Kitty names the key without its shift.
    const int sign = code == '6' ? '^' : code == '-' ? '_' : code;
    if (sign >= '\\' && sign <= '_') return control_key(static_cast<char>(sign & 0x1f));
  }
  if ((modifiers & ~shift) != 0 || code > 0x7f) return {Key::Kind::other};
  const auto byte = static_cast<char>(code);
  return is_control(byte) ? control_key(byte) : Key{Key::Kind::text, {}, {byte}};
}

Key csi_key(const Csi& csi) {
  const bool released = csi.parameters.size() > 1 && csi.parameters[1].ends_with(":3");
  const bool pointer =
      csi.leader == '<' || std::string_view("IOM").find(csi.command) != std::string_view::npos;
  const bool reply = csi.leader != 0 || std::string_view("Rnty").find(csi.command) != std::string_view::npos;
  if (pointer || reply || released) return {.kind = Key::Kind::report, .reply = reply && !pointer};
  if (csi.command == 'u') return coded_key(csi.number(0), csi.number(1, 1));
  if (csi.command == '~' && csi.number(0) == 27) return coded_key(csi.number(2), csi.number(1, 1));
  return {Key::Kind::other};
}

Key sequence_key(const Token& token) {
  switch (token.kind) {
    case Token::Kind::csi:
      return csi_key(Csi(token.bytes));
    case Token::Kind::osc:
      return {.kind = token.payload().starts_with(agents::status_query) ? Key::Kind::status_answer
                                                                        : Key::Kind::report,
              .reply = true};
    case Token::Kind::string:
      return {.kind = Key::Kind::report, .reply = true};
    default:
      if (token.bytes == "\x1b\r") return control_key('\n');
      return {token.bytes == "\x1b" ? Key::Kind::escape : Key::Kind::other};
  }
}

}  // namespace

std::vector<Key> KeyDecoder::feed(std::string_view bytes) {
  std::vector<Key> keys;
  tokenizer_.feed(bytes, [&](const Token& token) { take(token, keys); });
  return keys;
}

std::vector<Key> KeyDecoder::flush() {
  std::vector<Key> keys;
  // Inside a paste there is no Esc key, and what is unfinished may be the paste's end.
  if (!pasting_) tokenizer_.flush([&](const Token& token) { take(token, keys); });
  return keys;
}

void KeyDecoder::take(const Token& token, std::vector<Key>& keys) {
  if (token.kind == Token::Kind::text && !pasting_) return take_text(token.bytes, keys);
  Key key{Key::Kind::text};
  if (token.bytes == paste_start || token.bytes == paste_end) {
    pasting_ = token.bytes == paste_start;
  } else if (pasting_) {
    key.text = token.bytes;
  } else {
    key = sequence_key(token);
    mouse_bytes_ = token.bytes == "\x1b[M" ? 3 : 0;
  }
  key.bytes = token.bytes;
  keys.push_back(std::move(key));
}

void KeyDecoder::take_text(std::string_view text, std::vector<Key>& keys) {
  while (!text.empty()) {
    std::size_t size = 1;
    if (mouse_bytes_ > 0) {
      size = std::min(mouse_bytes_, text.size());
      mouse_bytes_ -= size;
      keys.push_back({Key::Kind::report});
    } else if (is_control(text[0])) {
      keys.push_back(control_key(text[0]));
    } else {
      size = std::ranges::find_if(text, is_control) - text.begin();
      keys.push_back({Key::Kind::text, {}, std::string(text.substr(0, size))});
    }
    keys.back().bytes = text.substr(0, size);
    text.remove_prefix(size);
  }
}

}  // namespace tabq::term
