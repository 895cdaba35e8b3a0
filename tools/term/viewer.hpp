/// A destination for a program's output: a real terminal, or a client of the attach socket.
#pragma once

#include <string_view>

#include "geometry.hpp"

namespace tabq::term {

class Viewer {
 public:
  virtual ~Viewer() = default;

  virtual void show(std::string_view output) = 0;
  /// Raises a desktop notification with one printable line. The output shown so far must not end inside an
  /// escape sequence or a character.
  virtual void notify(std::string_view notice) = 0;
  /// Announces that the output from here on is for a screen of this size.
  virtual void resized(Size) {}
  /// Returns how many bytes of output still wait to be sent.
  [[nodiscard]] virtual std::size_t backlog() const { return 0; }
};

}  // namespace tabq::term
