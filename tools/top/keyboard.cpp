#include "keyboard.hpp"

#include <utf8proc.h>

#include <map>
#include <utility>

#include "tabq/types.hpp"
#include "tools/term/keys.hpp"

namespace tabq::cli::top {
namespace {

using term::Token;

constexpr int shift = 1, alt = 2, ctrl = 4;
/// Enough to see that a paste is over the limit, even if all its line ends are CRLF.
constexpr std::size_t paste_bytes = 2 * limits::prompt_bytes + 4;

std::string with_modifiers(std::string_view name, int modifiers) {
  return std::string((modifiers & ctrl) != 0 ? "ctrl-" : "")
      .append((modifiers & alt) != 0 ? "alt-" : "")
      .append((modifiers & shift) != 0 ? "shift-" : "")
      .append(name);
}

std::string_view name_in(const std::map<int, std::string_view>& names, int code) {
  const auto found = names.find(code);
  return found != names.end() ? found->second : "";
}

const std::map<int, std::string_view> by_code{{'\t', "tab"}, {'\r', "enter"},     {57414, "enter"},
                                              {0x1b, "esc"}, {'\b', "backspace"}, {0x7f, "backspace"}};
const std::map<int, std::string_view> by_letter{{'A', "up"},       {'B', "down"}, {'C', "right"},
                                                {'D', "left"},     {'H', "home"}, {'F', "end"},
                                                {'Z', "shift-tab"}};
const std::map<int, std::string_view> by_number{{1, "home"},      {3, "delete"}, {4, "end"}, {5, "page-up"},
                                                {6, "page-down"}, {7, "home"},   {8, "end"}};

/// Terminals paste a line end as CR.
std::string with_line_feeds(std::string_view pasted) {
  std::string text;
  char previous = 0;
  for (const char byte : pasted) {
    if (std::exchange(previous, byte) != '\r' || byte != '\n') text += byte == '\r' ? '\n' : byte;
  }
  return text;
}

}  // namespace

void Keyboard::feed(std::string_view bytes) {
  tokenizer_.feed(bytes, [this](const Token& token) { on_token(token); });
}

void Keyboard::flush() {
  tokenizer_.flush([this](const Token& token) { on_token(token); });
}

std::vector<Key> Keyboard::take() { return std::exchange(keys_, {}); }

void Keyboard::on_token(const Token& token) {
  const auto bytes = token.bytes;
  if (paste_ && bytes == term::paste_end) {
    keys_.push_back({"paste", with_line_feeds(*paste_)});
    paste_.reset();
  } else if (paste_) {
    paste_->append(bytes.substr(0, paste_bytes - paste_->size()));
  } else if (bytes == term::paste_start) {
    paste_.emplace();
  } else if (bytes == "\x1b[M") {
    mouse_bytes_ = 3;
  } else if (bytes == "\x1bO") {
    after_ss3_ = true;
  } else if (token.kind == Token::Kind::csi) {
    on_csi(term::Csi(bytes));
  } else if (token.kind != Token::Kind::text) {
    if (bytes.size() <= 2) press(static_cast<unsigned char>(bytes.back()), bytes.size() == 2 ? alt : 0);
  } else {
    for (const char byte : bytes) {
      if (mouse_bytes_ > 0) {
        --mouse_bytes_;
      } else if (std::exchange(after_ss3_, false)) {
        keys_.push_back({std::string(byte == 'M' ? "enter" : name_in(by_letter, byte))});
      } else if (static_cast<unsigned char>(byte) > 0x7f) {
        keys_.push_back({"", {byte}});
      } else {
        press(byte, 0);
      }
    }
  }
}

void Keyboard::on_csi(const term::Csi& csi) {
  const bool released = csi.parameters.size() > 1 && csi.parameters[1].ends_with(":3");
  if (csi.leader != 0 || released) return;
  const int modifiers = std::max(csi.number(1, 1) - 1, 0) & (shift | alt | ctrl);
  if (csi.command == 'u') return press(csi.number(0), modifiers);
  if (csi.command == '~' && csi.number(0) == 27) return press(csi.number(2), modifiers);
  const auto name = csi.command == '~' ? name_in(by_number, csi.number(0)) : name_in(by_letter, csi.command);
  if (!name.empty()) keys_.push_back({with_modifiers(name, modifiers)});
}

void Keyboard::press(int code, int modifiers) {
  if (const auto name = name_in(by_code, code); !name.empty()) {
    keys_.push_back({with_modifiers(name, modifiers)});
    return;
  }
  // kitty numbers its other keys, such as Shift itself, as private characters.
  if (utf8proc_category(code) == UTF8PROC_CATEGORY_CO) return;
  if (code < ' ') {
    code = utf8proc_tolower(code + '@');
    modifiers |= ctrl;
  } else if (modifiers == shift) {
    code = utf8proc_toupper(code);
    modifiers = 0;
  }
  utf8proc_uint8_t encoded[4];
  const std::string text(encoded, encoded + utf8proc_encode_char(code, encoded));
  keys_.push_back({with_modifiers(text, modifiers), modifiers == 0 ? text : ""});
}

}  // namespace tabq::cli::top
