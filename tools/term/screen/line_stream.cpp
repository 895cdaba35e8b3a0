#include "line_stream.hpp"

#include "base/text/strings.hpp"
#include "redraw.hpp"

namespace tabq::term {
namespace {

constexpr std::chrono::milliseconds look_time{200};
constexpr std::chrono::milliseconds silence_time{1000};

std::vector<std::string> lines(std::string_view text) {
  const auto parts = split(text, '\n');
  return {parts.begin(), parts.end() - 1};
}

}  // namespace

void LineStream::on_output(Instant now) {
  output_at_ = now;
  due_ = std::min(due_, now + look_time);
}

Instant LineStream::due(const Emulator& screen) const {
  const bool flood = screen.grid().scrollback().end() - looked_ > Scrollback::kept_bytes / 4;
  return flood ? Instant{} : due_;
}

std::string LineStream::take(const Emulator& screen, Instant now, bool all) {
  const Scrollback& scrollback = screen.grid().scrollback();
  const bool waits =
      !all && now < output_at_ + silence_time && screen.cursor().row + 1 == extent(screen.grid().rows());
  due_ = waits ? output_at_ + silence_time : no_deadline;

  auto found = lines(plain_text(screen, read_));
  std::string fresh;
  bool held = false;
  for (const auto& line : found) {
    if (const auto told = told_.find(line); told != told_.end()) {
      told_.erase(told);
    } else if (waits && &line == &found.back()) {
      held = true;
    } else {
      fresh.append(line) += '\n';
    }
  }

  looked_ = scrollback.end();
  read_ = scrollback.line_start();
  found = lines(plain_text(screen, read_));
  told_ = {found.begin(), found.end() - (held && !found.empty() ? 1 : 0)};
  return fresh;
}

}  // namespace tabq::term
