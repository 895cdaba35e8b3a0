#include "line_stream.hpp"

#include "base/text/strings.hpp"
#include "redraw.hpp"

namespace tabq::term {
namespace {

constexpr std::chrono::milliseconds batch_time{200};
constexpr std::chrono::milliseconds pause_time{1000};

std::vector<std::string> lines(std::string_view text) {
  const auto parts = split(text, '\n');
  return {parts.begin(), parts.end() - 1};
}

}  // namespace

void LineStream::on_output(Instant now) {
  output_at_ = now;
  due_ = std::min(due_, now + batch_time);
}

Instant LineStream::due(const Emulator& screen) const {
  // In a flood of output, lines must be taken before the scrollback drops them.
  const bool flood = screen.grid().scrollback().end() - scrollback_end_ > Scrollback::kept_bytes / 4;
  return flood ? Instant{} : due_;
}

std::string LineStream::take(const Emulator& screen, Instant now, bool all) {
  const Scrollback& scrollback = screen.grid().scrollback();
  const bool defer_last =
      !all && now < output_at_ + pause_time && screen.cursor().row + 1 == used_rows(screen.grid().rows());
  due_ = defer_last ? output_at_ + pause_time : no_deadline;

  auto found = lines(plain_text(screen, read_from_));
  std::string new_lines;
  bool deferred = false;
  for (const auto& line : found) {
    if (const auto old = returned_.find(line); old != returned_.end()) {
      returned_.erase(old);
    } else if (defer_last && &line == &found.back()) {
      deferred = true;
    } else {
      new_lines.append(line) += '\n';
    }
  }

  scrollback_end_ = scrollback.end();
  read_from_ = scrollback.line_start();
  found = lines(plain_text(screen, read_from_));
  returned_ = {found.begin(), found.end() - (deferred && !found.empty() ? 1 : 0)};
  return new_lines;
}

}  // namespace tabq::term
