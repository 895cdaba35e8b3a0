#include "composer.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>

#include <thread>

#include "base/os/process.hpp"
#include "base/text/fail.hpp"
#include "tools/term/screen/redraw.hpp"

namespace tabq::attach {
namespace {

term::Size composer_size(term::Size window) {
  return {window.columns, std::min(window.rows, std::clamp(window.rows / 2, 3, 12))};
}

}  // namespace

Composer::Composer(const std::string& tab, term::Size window)
    : screen_({}), master_(checked(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK), "open a PTY")) {
  std::array<char, 64> slave{};
  checked(unlockpt(master_.get()), "open a PTY");
  ptsname_r(master_.get(), slave.data(), slave.size());
  // Raw mode from the start, as keys may come before the process has set its terminal up.
  termios settings{};
  tcgetattr(master_.get(), &settings);
  cfmakeraw(&settings);
  settings.c_oflag |= OPOST;
  tcsetattr(master_.get(), TCSANOW, &settings);
  fit(window);

  auto env = environment_without({"TERM", "LINES", "COLUMNS"});
  env.emplace_back("TERM=xterm-256color");
  pid_ = spawn({.path = "/proc/self/exe",
                .argv = {"tabq", "compose", "--tab=" + tab},
                .env = std::move(env),
                .terminal = slave.data()});
}

Composer::~Composer() {
  if (!ended()) std::thread(wait_exit, pid_).detach();
}

void Composer::watch(Poller& poller) const {
  if (!ended()) poller.add(master_.get(), true, !unwritten_.empty());
}

bool Composer::serve(const Poller& poller) {
  if (poller.writable(master_.get())) type({});
  if (ended() || !poller.readable(master_.get())) return false;
  std::array<char, 4096> buffer;
  const auto count = read(master_.get(), buffer.data(), buffer.size());
  if (count > 0) {
    type(screen_.feed({buffer.data(), static_cast<std::size_t>(count)}, true).replies);
  } else if (count == 0 || errno == EIO) {
    // The PTY closes only when the process exits, so this does not block.
    const int status = wait_exit(std::exchange(pid_, 0)).value_or(0);
    const auto text = term::plain_text(screen_);
    if (status != 0) error_ = "the composer failed: " + text.substr(0, text.find('\n'));
  }
  return true;
}

void Composer::type(std::string_view bytes) {
  if (ended()) return;
  unwritten_ += bytes;
  if (unwritten_.empty()) return;
  const auto count = write(master_.get(), unwritten_.data(), unwritten_.size());
  if (count > 0) unwritten_.erase(0, count);
}

void Composer::fit(term::Size window) {
  if (composer_size(window) == screen_.size()) return;
  screen_.resize(composer_size(window));
  const auto [columns, rows] = screen_.size();
  const winsize size{static_cast<unsigned short>(rows), static_cast<unsigned short>(columns)};
  ioctl(master_.get(), TIOCSWINSZ, &size);
}

}  // namespace tabq::attach
