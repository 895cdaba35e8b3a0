/// Shows a program's output to a person, and reads their terminal.
#pragma once

#include <termios.h>

#include <optional>

#include "geometry.hpp"
#include "modes.hpp"

namespace tabq::term {

/// Returns what makes the terminal raise a one-line desktop notification, and ring its bell.
std::string notification(std::string_view notice);

/// A destination for a program's output: a real terminal, or a client of the attach socket.
class Viewer {
 public:
  virtual ~Viewer() = default;

  virtual void show(std::string_view output) = 0;
  /// Raises a one-line desktop notification. The output so far must not end inside a sequence or character.
  virtual void notify(std::string_view notice) = 0;
  /// Announces that the output from here on is for a screen of this size.
  virtual void resized(Size) {}
  /// Returns how many bytes of output still wait to be sent.
  [[nodiscard]] virtual std::size_t backlog() const { return 0; }
};

/// The real terminal on this process's stdin and stdout.
class Terminal final : public Viewer {
 public:
  /// Whether stdin and stdout are both a terminal.
  static bool present();
  static termios settings();
  /// Returns the size after clamp_size(), or the default Size if the terminal reports none.
  static Size size();

  /// Call when stdin is readable. The bytes are valid until the next call. Returns nullopt after a hangup.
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
