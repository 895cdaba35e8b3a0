/// Where a seat's output goes: the runner's own terminal, or the attach socket.
#pragma once

#include <string_view>

#include "geometry.hpp"

namespace tabq::term {

class Viewer {
 public:
  virtual ~Viewer() = default;

  virtual void show(std::string_view output) = 0;
  /// One printable line. The output so far ends between sequences and characters.
  virtual void notify(std::string_view notice) = 0;
  /// The agent's screen has this size from here on.
  virtual void resized(Size) {}
  /// The bytes that it has not taken yet.
  [[nodiscard]] virtual std::size_t backlog() const { return 0; }
};

}  // namespace tabq::term
