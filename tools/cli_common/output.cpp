#include "output.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "base/os/environment.hpp"
#include "base/text/fail.hpp"
#include "tabq/text.hpp"

namespace tabq::cli {

bool on_terminal() {
  static const bool terminal = isatty(STDOUT_FILENO) != 0;
  return terminal;
}

std::size_t line_columns() {
  constexpr std::size_t without_terminal = 200;
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : without_terminal;
}

std::string styled(std::string_view text, Style style) {
  static const bool colour =
      on_terminal() && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
  if (!colour || style == Style::plain) return std::string(text);
  return "\x1b[" + std::to_string(static_cast<int>(style)) + 'm' + std::string(text) + "\x1b[0m";
}

void print(std::string_view text) {
  if (!text.empty() && std::fwrite(text.data(), text.size(), 1, stdout) != 1) {
    fail_errno("write to standard output");
  }
}

void flush() {
  if (std::fflush(stdout) != 0) fail_errno("write to standard output");
}

void print_item(std::string_view data) {
  if (on_terminal()) {
    print(printable(data, true) + '\n');
  } else {
    print(data);
  }
}

std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count) + ' ' + std::string(noun) + (count == 1 ? "" : "s");
}

void note(std::string_view message) {
  std::fprintf(stderr, "tabq: %.*s\n", static_cast<int>(message.size()), message.data());
}

}  // namespace tabq::cli
