/// Names the keys in what a terminal sends.
///
/// terminfo is of no use here: the composer gets keys in whatever encoding the agent has asked for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/term/escapes.hpp"

namespace tabq::cli::top {

struct Key {
  std::string name;  ///< Such as "a", "enter", "ctrl-q", "shift-up" or "paste".
  std::string text;  ///< What it types. A character may come a byte at a time.
};

class Keyboard {
 public:
  void feed(std::string_view bytes);
  /// Only time tells the Esc key from the start of a sequence: flush() if no more bytes follow soon.
  [[nodiscard]] bool unfinished() const { return tokenizer_.unfinished() && !paste_; }
  void flush();
  std::vector<Key> take();

 private:
  void on_token(const term::Token& token);
  void on_csi(const term::Csi& csi);
  void press(int code, int modifiers);

  term::Tokenizer tokenizer_;
  std::vector<Key> keys_;
  std::optional<std::string> paste_;
  bool after_ss3_ = false;
  int mouse_bytes_ = 0;
};

}  // namespace tabq::cli::top
