/// The real terminal on this process's stdin and stdout.
#pragma once

#include <termios.h>

#include <optional>

#include "modes.hpp"
#include "viewer.hpp"

namespace tabq::term {

class Terminal final : public Viewer {
 public:
  /// Whether stdin and stdout are both a terminal.
  static bool present();
  static termios settings();
  /// Returns the size after clamp_size(), or the default Size if the terminal reports none.
  static Size size();

  /// Call it when stdin is readable. The bytes are valid until the next call. Returns nullopt after a hangup.
  std::optional<std::string_view> read();
  /// Blocks until the terminal has taken all of `output`.
  void show(std::string_view output) override;
  void notify(std::string_view notice) override;

  /// Switches to raw mode, and sets a program's `modes`. Until leave(), further calls only restore raw mode.
  void enter(const Modes& modes);
  /// Undoes `modes` and raw mode. `unfinished` says that the output has stopped inside an escape sequence.
  void leave(const Modes& modes, bool unfinished);

 private:
  std::optional<termios> saved_;  ///< The settings before enter(). Empty after leave().
  std::array<char, 4096> buffer_{};
};

}  // namespace tabq::term
