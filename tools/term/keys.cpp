#include "keys.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <map>
#include <utility>

namespace tabq::term {
namespace {

using KeyKind = Key::Kind;
using KeyNames = std::map<int, std::string_view>;

/// Bits of xterm's modifier parameter, once 1 is subtracted from it.
constexpr int shift = 1, alt = 2, ctrl = 4, caps_and_num_lock = 64 | 128;
constexpr int kitty_keypad_enter = 57414;

const KeyNames names_by_code{
    {'\t', "tab"}, {'\r', "enter"}, {0x1b, "esc"}, {'\b', "backspace"}, {0x7f, "backspace"}};
/// Keys by the last byte of a sequence such as CSI A or SS3 A.
const KeyNames names_by_letter{{'A', "up"},  {'B', "down"}, {'C', "right"}, {'D', "left"},
                               {'F', "end"}, {'H', "home"}, {'M', "enter"}, {'Z', "shift-tab"}};
/// Keys by the first parameter of CSI … ~.
const KeyNames names_by_number{{1, "home"},      {3, "delete"}, {4, "end"}, {5, "page-up"},
                               {6, "page-down"}, {7, "home"},   {8, "end"}};
const std::map<std::string_view, KeyKind> kinds_by_name{
    {"enter", KeyKind::enter},         {"ctrl-m", KeyKind::enter},
    {"backspace", KeyKind::backspace}, {"shift-backspace", KeyKind::backspace},
    {"ctrl-h", KeyKind::backspace},    {"esc", KeyKind::escape},
    {"shift-esc", KeyKind::escape},    {"ctrl-c", KeyKind::interrupt},
    {"ctrl-z", KeyKind::suspend}};

bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' ' || byte == '\x7f'; }

std::string_view name_in(const KeyNames& names, int code) {
  const auto found = names.find(code);
  return found != names.end() ? found->second : "";
}

/// Returns a key of Kind::other, with no name if Super, Hyper or Meta is down.
Key named_key(std::string_view name, int modifiers) {
  if (name.empty() || (modifiers & ~(shift | alt | ctrl)) != 0) return {KeyKind::other};
  const auto prefix = [&](int bit, const char* text) {
    return std::string((modifiers & bit) != 0 ? text : "");
  };
  return {KeyKind::other, prefix(ctrl, "ctrl-") + prefix(alt, "alt-") + prefix(shift, "shift-").append(name)};
}

/// Decodes a key that is given as a code point and modifiers.
Key character_key(int code, int modifiers) {
  if (code == kitty_keypad_enter) code = '\r';
  // Kitty numbers the keys that type nothing, such as Shift itself, as private-use characters.
  if (utf8proc_category(code) == UTF8PROC_CATEGORY_CO) return {KeyKind::other};
  std::string name(name_in(names_by_code, code));
  const bool is_character = name.empty();
  if (is_character) {
    if (code < ' ') {
      code = utf8proc_tolower(code + '@');
      modifiers |= ctrl;
    } else if (modifiers == shift) {
      code = utf8proc_toupper(code);
      modifiers = 0;
    } else if ((modifiers & ~shift) == ctrl) {
      // Kitty reports Ctrl-^ and Ctrl-_ by their unshifted keys.
      code = code == '6' ? '^' : code == '-' ? '_' : code;
      if (code >= '\\' && code <= '_') modifiers = ctrl;
    }
    utf8proc_uint8_t encoded[4];
    name.assign(encoded, encoded + utf8proc_encode_char(code, encoded));
    if (modifiers == 0) return {KeyKind::text, name, name};
  }
  Key key = named_key(name, modifiers);
  if (key.name == "ctrl-j" || (code == '\r' && modifiers != 0)) return {KeyKind::text, key.name, "\n"};
  if (const auto known = kinds_by_name.find(key.name); known != kinds_by_name.end()) key.kind = known->second;
  return key;
}

Key csi_key(const Csi& csi) {
  const bool released = csi.parameters.size() > 1 && csi.parameters[1].ends_with(":3");
  const bool mouse_or_focus =
      csi.leader == '<' || std::string_view("IOM").find(csi.command) != std::string_view::npos;
  const bool reply = csi.leader != 0 || std::string_view("Rnty").find(csi.command) != std::string_view::npos;
  if (mouse_or_focus || reply || released)
    return {.kind = KeyKind::report, .reply = reply && !mouse_or_focus};

  const int modifiers = std::max(csi.number(1, 1) - 1, 0) & ~caps_and_num_lock;
  if (csi.command == 'u') return character_key(csi.number(0), modifiers);
  if (csi.command != '~') return named_key(name_in(names_by_letter, csi.command), modifiers);
  if (csi.number(0) == 27) return character_key(csi.number(2), modifiers);  // modifyOtherKeys
  return named_key(name_in(names_by_number, csi.number(0)), modifiers);
}

Key sequence_key(const Token& token) {
  if (token.kind == Token::Kind::csi) return csi_key(Csi(token.bytes));
  if (token.kind == Token::Kind::osc || token.kind == Token::Kind::string) {
    return {.kind = KeyKind::report, .reply = true};
  }
  if (token.bytes == "\x1b") return character_key(0x1b, 0);
  const bool with_alt = token.bytes.size() == 2 && token.bytes[0] == '\x1b' && token.bytes[1] != 'O';
  return with_alt ? character_key(static_cast<unsigned char>(token.bytes[1]), alt) : Key{KeyKind::other};
}

}  // namespace

std::vector<Key> KeyDecoder::feed(std::string_view bytes) {
  std::vector<Key> keys;
  tokenizer_.feed(bytes, [&](const Token& token) { decode(token, keys); });
  return keys;
}

std::vector<Key> KeyDecoder::flush() {
  std::vector<Key> keys;
  // Inside a paste there is no Esc key, and the unfinished sequence may be the start of `paste_end`.
  if (!pasting_) tokenizer_.flush([&](const Token& token) { decode(token, keys); });
  return keys;
}

void KeyDecoder::decode(const Token& token, std::vector<Key>& keys) {
  if (token.kind == Token::Kind::text && !pasting_) return decode_text(token.bytes, keys);
  Key key{KeyKind::text};
  after_ss3_ = !pasting_ && token.bytes == "\x1bO";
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

void KeyDecoder::decode_text(std::string_view text, std::vector<Key>& keys) {
  while (!text.empty()) {
    std::size_t size = 1;
    if (mouse_bytes_ > 0) {
      size = std::min(mouse_bytes_, text.size());
      mouse_bytes_ -= size;
      keys.push_back({KeyKind::report});
    } else if (std::exchange(after_ss3_, false) && text[0] >= '@' && text[0] <= '~') {
      keys.push_back(named_key(name_in(names_by_letter, text[0]), 0));
    } else if (is_control(text[0])) {
      keys.push_back(character_key(text[0], 0));
    } else {
      size = std::ranges::find_if(text, is_control) - text.begin();
      keys.push_back({.kind = KeyKind::text, .text = std::string(text.substr(0, size))});
    }
    keys.back().bytes = text.substr(0, size);
    text.remove_prefix(size);
  }
}

}  // namespace tabq::term
