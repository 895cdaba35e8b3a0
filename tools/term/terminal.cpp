#include "terminal.hpp"

#include <sys/ioctl.h>

#include "base/os/environment.hpp"
#include "base/os/fd.hpp"
#include "base/text/fail.hpp"

namespace tabq::term {

bool Terminal::present() { return isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0; }

termios Terminal::settings() {
  // tcdrain() suspends a background job until `fg`. Otherwise the shell's line-editing settings are read.
  tcdrain(STDIN_FILENO);
  termios now{};
  checked(tcgetattr(STDIN_FILENO, &now), "read the terminal's settings");
  return now;
}

Size Terminal::size() {
  winsize window{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) < 0 || window.ws_col == 0 || window.ws_row == 0) return {};
  return clamp_size({window.ws_col, window.ws_row});
}

std::optional<std::string_view> Terminal::read() {
  const auto count = ::read(STDIN_FILENO, buffer_.data(), buffer_.size());
  if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) return {};
  return std::string_view(buffer_.data(), std::max<ssize_t>(count, 0));
}

// A failure means a hangup, which the next read() reports.
void Terminal::show(std::string_view output) { write_all(STDOUT_FILENO, output); }

void Terminal::notify(std::string_view notice) { show(notification(notice)); }

std::string notification(std::string_view notice) {
  // Only one of OSC 777 and OSC 9 is sent, as a terminal that knows both would show two notifications.
  const bool only_777 = !environment("VTE_VERSION").empty() || environment("TERM").starts_with("rxvt");
  const auto sequence = (only_777 ? "\x1b]777;notify;tabq;" : "\x1b]9;tabq: ") + std::string(notice) + '\a';
  // tmux forwards the sequence only inside this wrapper. The bell after it makes tmux flag the window.
  return (environment("TMUX").empty() ? sequence : "\x1bPtmux;\x1b" + sequence + "\x1b\\") + '\a';
}

void Terminal::enter(const Modes& modes) {
  const bool again = saved_.has_value();
  if (!again) saved_ = settings();
  termios raw = *saved_;
  cfmakeraw(&raw);
  TEMP_FAILURE_RETRY(tcsetattr(STDIN_FILENO, TCSADRAIN, &raw));
  if (!again) show(modes.redo());
}

void Terminal::leave(const Modes& modes, bool unfinished) {
  if (!saved_) return;
  if (unfinished) show("\x18");  // CAN cancels the sequence.
  show(modes.undo());
  TEMP_FAILURE_RETRY(tcsetattr(STDIN_FILENO, TCSADRAIN, &*saved_));
  saved_.reset();
}

}  // namespace tabq::term
