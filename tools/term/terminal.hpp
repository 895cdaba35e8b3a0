/// The terminal that `tabq run` or `tabq attach` was started in.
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
  /// Within what a screen can be.
  static Size size();

  /// Call it when stdin is readable. The keys last until the next call. Empty once it has hung up.
  std::optional<std::string_view> read();
  /// The caller waits for as long as this takes.
  void show(std::string_view output) override;
  void notify(std::string_view notice) override;

  /// Takes it over for an agent with these modes. It may be called again, to restore raw mode.
  void enter(const Modes& modes);
  /// Gives it back as it was found. With `unfinished`, the output ended inside a sequence.
  void leave(const Modes& modes, bool unfinished);

 private:
  std::optional<termios> found_;  ///< Set while the terminal is taken over.
  std::array<char, 4096> keys_{};
};

}  // namespace tabq::term
