#include "modes.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tabq::term {
namespace {

constexpr std::size_t max_keyboard_depth = 16;
/// DEC private modes for the cursor, wrapping, reverse video, keys, the mouse, pastes, frames and reports.
constexpr std::array tracked_modes{1,    5,    7,    9,    25,   66,   1000, 1001, 1002, 1003,
                                   1004, 1005, 1006, 1015, 1016, 2004, 2026, 2031, 2048};

bool on_by_default(int mode) { return mode == 7 || mode == 25; }
std::string private_mode(int mode, bool on) { return fmt::format("\x1b[?{}{}", mode, on ? 'h' : 'l'); }

std::string undo_keyboard(const std::vector<int>& stack) {
  const auto pops = stack.size() > 1 ? fmt::format("\x1b[<{}u", stack.size() - 1) : "";
  return pops + (stack[0] != 0 ? "\x1b[=0u" : "");
}

std::string redo_keyboard(const std::vector<int>& stack) {
  auto bytes = stack[0] != 0 ? fmt::format("\x1b[={}u", stack[0]) : "";
  for (std::size_t i = 1; i < stack.size(); ++i) bytes += fmt::format("\x1b[>{}u", stack[i]);
  return bytes;
}

}  // namespace

void Modes::feed(const Token& token) {
  if (token.kind == Token::Kind::escape) {
    if (token.bytes[1] == '=' || token.bytes[1] == '>') application_keypad_ = token.bytes[1] == '=';
    if (token.bytes[1] == 'c') *this = {};
  }
  if (token.kind != Token::Kind::csi) return;
  if (std::string_view("qhlumr").find(token.bytes.back()) == std::string_view::npos) return;
  const Csi csi(token.bytes);
  if (csi.command == 'q' && csi.intermediates == " ") cursor_shape_ = csi.number(0);
  if (!csi.intermediates.empty()) return;

  if (csi.leader == '?' && (csi.command == 'h' || csi.command == 'l')) {
    for (std::size_t i = 0; i < csi.parameters.size(); ++i) set_private(csi.number(i), csi.command == 'h');
  } else if (csi.command == 'u') {
    set_keyboard_flags(csi);
  } else if (csi.leader == '>' && csi.command == 'm' && csi.number(0, 4) == 4) {
    modify_other_keys_ = csi.number(1);
  } else if (csi.leader == 0 && csi.command == 'm') {
    styled_ = csi.parameters.size() > 1 || csi.number(0) != 0;
  } else if (csi.leader == 0 && csi.command == 'r') {
    margins_ = csi.number(0) != 0 || csi.number(1) != 0 ? token.bytes : "";
  }
}

void Modes::set_private(int mode, bool on) {
  if (mode == 47 || mode == 1047 || mode == 1049) alternate_screen_ = on ? mode : 0;
  if (std::ranges::count(tracked_modes, mode) == 0) return;
  if (on == on_by_default(mode)) {
    changed_modes_.erase(mode);
  } else {
    changed_modes_.insert(mode);
  }
}

void Modes::set_keyboard_flags(const Csi& csi) {
  auto& stack = keyboard_stacks_[alternate_screen_ != 0 ? 1 : 0];
  if (csi.leader == '>' && stack.size() < max_keyboard_depth) stack.push_back(csi.number(0));
  if (csi.leader == '<') stack.resize(std::max(1, static_cast<int>(stack.size()) - csi.number(0, 1)));
  if (csi.leader == '=') {
    const int flags = csi.number(0), how = csi.number(1, 1);
    stack.back() = how == 2 ? stack.back() | flags : how == 3 ? stack.back() & ~flags : flags;
  }
}

Modes Modes::for_input() const {
  Modes input;
  input.changed_modes_ = changed_modes_;
  for (const int mode : {5, 7, 25, 2026}) input.changed_modes_.erase(mode);
  if (const int flags = keyboard_stacks_[alternate_screen() ? 1 : 0].back())
    input.keyboard_stacks_[0].push_back(flags);
  input.modify_other_keys_ = modify_other_keys_;
  input.cursor_shape_ = cursor_shape_;
  input.application_keypad_ = application_keypad_;
  return input;
}

std::string Modes::undo() const {
  std::string bytes;
  for (const int mode : changed_modes_) bytes += private_mode(mode, on_by_default(mode));
  // Resetting the margins homes the cursor, so the cursor is saved before and restored after.
  if (!margins_.empty()) bytes += "\0337\x1b[r\0338";
  if (alternate_screen_ != 0)
    bytes += undo_keyboard(keyboard_stacks_[1]) + private_mode(alternate_screen_, false);
  bytes += undo_keyboard(keyboard_stacks_[0]);
  if (modify_other_keys_ != 0) bytes += "\x1b[>4m";
  if (cursor_shape_ != 0) bytes += "\x1b[0 q";
  if (application_keypad_) bytes += "\x1b>";
  if (styled_) bytes += "\x1b[m";
  return bytes;
}

std::string Modes::redo() const {
  auto bytes = redo_keyboard(keyboard_stacks_[0]);
  if (alternate_screen_ != 0)
    bytes += private_mode(alternate_screen_, true) + redo_keyboard(keyboard_stacks_[1]);
  if (!margins_.empty()) bytes += "\0337" + margins_ + "\0338";
  for (const int mode : changed_modes_) bytes += private_mode(mode, !on_by_default(mode));
  if (modify_other_keys_ != 0) bytes += fmt::format("\x1b[>4;{}m", modify_other_keys_);
  if (cursor_shape_ != 0) bytes += fmt::format("\x1b[{} q", cursor_shape_);
  if (application_keypad_) bytes += "\x1b=";
  return bytes;
}

}  // namespace tabq::term
