/// The attach socket's wire format, which README.md specifies. Bad input throws a Failure.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tools/term/geometry.hpp"

namespace tabq::attach {

struct Frame {
  enum class Type : char {
    hello = 'H',
    keys = 'K',
    size = 'S',
    output = 'O',
    notice = 'N',
    text = 'T',
    verdict = 'V',
    exit = 'X',
    error = 'E',
  };
  static constexpr std::size_t max_payload = 65536;

  Type type;
  std::string_view payload;
};

/// Appends one frame, or as many as the payload needs.
void put_frames(std::string& out, Frame::Type type, std::string_view payload);

class FrameReader {
 public:
  void feed(std::string_view bytes);
  /// Returns the next whole frame, if any. The payload is valid until the next feed().
  std::optional<Frame> next();

 private:
  std::string bytes_;
  std::size_t read_ = 0;
};

enum class Role : std::uint8_t { control, watch, tail, follow, screen, kill };

/// A client's first frame.
struct Hello {
  Role role = Role::watch;
  std::optional<term::Size> size;
  bool fixed = false;  ///< The client's terminal cannot be resized to match the program's screen.
};

struct ExitStatus {
  int status = 0;
  bool killed = false;  ///< The program was killed at a client's request.
};

std::string to_json(const Hello& hello);
std::string to_json(term::Size size);
std::string to_json(ExitStatus exit);
std::string error_json(std::string_view message);

Hello read_hello(std::string_view json);
term::Size read_size(std::string_view json);
ExitStatus read_exit_status(std::string_view json);
std::string read_error(std::string_view json);

}  // namespace tabq::attach
