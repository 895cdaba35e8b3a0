#include "kept_output.hpp"

#include <fmt/format.h>

#include <csignal>

#include "tabq/text.hpp"
#include "tools/term/screen/redraw.hpp"

namespace tabq::attach {
namespace {

constexpr Millis save_delay{100};
constexpr Millis save_interval{1000};
/// A large file is written less often, so that writes average at most this rate.
constexpr std::size_t saved_bytes_per_ms = 100;
/// The file expires after the `keep_output` setting's time, so it is renewed even with no new output.
constexpr std::chrono::hours renewal_interval{1};

}  // namespace

std::string output_to_carry_over(Tab& tab, const RunRecord& runs) {
  FrameReader reader;
  reader.feed(runs.kept_output().value_or(""));
  std::string text;
  ExitStatus exit;
  try {
    while (const auto frame = reader.next()) {
      if (frame->type == Frame::Type::text) text += frame->payload;
      if (frame->type == Frame::Type::exit) exit = read_exit_status(frame->payload);
    }
  } catch (const Failure&) {
    return {};  // A damaged file must not keep the next run from starting.
  }
  const auto status = tab.status().value();
  const bool died = exit.status != 0 && !exit.killed;
  if (text.empty() || !(status.outcome || (died && status.items > status.parked))) return {};

  if (text.size() > term::Scrollback::kept_bytes)
    text.erase(0, text.find('\n', text.size() - term::Scrollback::kept_bytes) + 1);
  return fmt::format("{}[tabq: the agent ended here, with status {}, and was started again]\n",
                     printable(text, true), exit.status);
}

void KeptOutput::on_output(Instant now) { due_ = std::min(due_, std::max(now + save_delay, earliest_)); }

Instant KeptOutput::advance(Instant now) {
  if (now < due_) return due_;
  if (writing_.valid() && writing_.wait_for(Millis{0}) != std::future_status::ready) {
    return due_ = now + save_interval;
  }
  // finish() replaces this file unless the runner is killed, so record the status of a SIGKILL.
  auto bytes = frames({.status = 128 + SIGKILL});
  earliest_ = now + std::max(save_interval, Millis(bytes.size() / saved_bytes_per_ms));
  // An exception here is dropped: the next write tries again, and finish() throws its own.
  writing_ = std::async(std::launch::async, [this, bytes = std::move(bytes)] { runs_.keep_output(bytes); });
  return due_ = now + renewal_interval;
}

void KeptOutput::finish(ExitStatus exit) {
  if (writing_.valid()) writing_.wait();
  runs_.keep_output(frames(exit));
}

/// Returns the file's contents: the frames that a viewer would get if it connected just before the exit.
std::string KeptOutput::frames(ExitStatus exit) const {
  std::string bytes;
  put_frames(bytes, Frame::Type::size, to_json(screen_.size()));
  put_frames(bytes, Frame::Type::output, term::redraw(screen_));
  put_frames(bytes, Frame::Type::text, term::plain_text(screen_));
  put_frames(bytes, Frame::Type::exit, to_json(exit));
  return bytes;
}

}  // namespace tabq::attach
