#include "console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>

#include <climits>

#include "base/os/fd.hpp"
#include "base/unicode/width.hpp"
#include "tools/term/terminal.hpp"

namespace tabq::runner {
namespace {

/// Lines beyond this are dropped while nobody reads. `tabq review` has the same facts.
constexpr std::size_t most_unwritten_bytes = std::size_t{1} << 20;

/// The live lines are drawn below the cursor, which rests on an empty line above them. Erasing from there is
/// right however the terminal has rewrapped them for a new width, and after the echo of Enter or Ctrl-C.
/// The erasing starts in the second column, since from the top corner tmux would copy the screen to its
/// history.
constexpr std::string_view erase_below = "\r\x1b[K\x1b[C\x1b[J\r";
/// With wrapping off, a line takes one row even if the terminal finds some character wider than we do.
constexpr std::string_view wrap_off = "\x1b[?7l";
constexpr std::string_view wrap_on = "\x1b[?7h";

/// Joins the cells, cut to `columns`.
std::string join_cells(const cli::Row& row, int columns) {
  std::string line;
  for (const cli::Cell& cell : row) {
    if (cell.text.empty()) continue;
    const int gap = line.empty() ? 0 : 2;
    if (columns <= gap) break;
    const std::string text = cli::fit(cell.text, columns - gap);
    line += std::string(gap, ' ') + cli::styled(text, cell.style);
    columns -= gap + display_width(text);
    if (cell.suffix.empty() || columns <= 0) continue;
    const std::string suffix = cli::fit(cell.suffix, columns);
    line += cli::styled(suffix, cli::Style::dim);
    columns -= display_width(suffix);
  }
  return line;
}

}  // namespace

bool Console::is_live() const {
  if (!open_ || !cli::on_terminal() || environment("TERM") == "dumb") return false;
  const pid_t foreground = tcgetpgrp(STDOUT_FILENO);
  return foreground < 0 || foreground == getpgrp();
}

void Console::print(const cli::Row& row) {
  if (!open_ || unwritten_.size() > most_unwritten_bytes) return;
  erase_live();
  unwritten_ += join_cells(row, INT_MAX) + '\n';
  write_some();
}

void Console::note(std::string_view message) {
  if (is_live() && isatty(STDERR_FILENO) != 0) return print({{"tabq: " + std::string(message)}});
  if (pollfd errors{STDERR_FILENO, POLLOUT}; poll(&errors, 1, 0) == 1) cli::note(message);
}

void Console::notify(std::string_view notice) {
  if (!open_ || !cli::on_terminal() || unwritten_.size() > most_unwritten_bytes) return;
  unwritten_ += term::notification(notice);
  write_some();
}

void Console::show(const std::vector<cli::Row>& rows) {
  write_some();
  if (!unwritten_.empty() || rows.empty() || !is_live()) return;
  winsize window{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) < 0 || window.ws_row == 0 || window.ws_col == 0)
    window = {24, 80};
  const std::size_t count = std::min<std::size_t>(rows.size(), window.ws_row - 1);
  std::string block;
  for (std::size_t i = 0; i < count; ++i)
    block += '\n' + join_cells(i + 1 == count ? rows.back() : rows[i], window.ws_col - 1);
  if (count > 0) block = fmt::format("{}{}{}\r\x1b[{}A", wrap_off, block, wrap_on, count);
  if (block == live_) return;
  unwritten_.append(erase_below).append(live_ = std::move(block));
  write_some();
}

void Console::watch(Poller& poller) const {
  if (!unwritten_.empty()) poller.add(STDOUT_FILENO, false, true);
}

void Console::flush() {
  erase_live();
  write_all(STDOUT_FILENO, std::exchange(unwritten_, {}));
}

void Console::erase_live() {
  if (!std::exchange(live_, {}).empty() && is_live()) unwritten_ += erase_below;
}

/// Standard output is shared with other processes, so it cannot be made non-blocking. A pipe that polls as
/// writable takes PIPE_BUF bytes at once.
void Console::write_some() {
  for (pollfd output{STDOUT_FILENO, POLLOUT}; !unwritten_.empty() && poll(&output, 1, 0) == 1;) {
    const auto count =
        write(STDOUT_FILENO, unwritten_.data(), std::min<std::size_t>(unwritten_.size(), PIPE_BUF));
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (count < 0) open_ = false;
    unwritten_.erase(0, count < 0 ? std::string::npos : count);
  }
}

}  // namespace tabq::runner
