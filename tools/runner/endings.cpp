#include "endings.hpp"

#include <utility>

#include "screen_text.hpp"
#include "transcript.hpp"

namespace tabq::runner {

void Endings::delivered(std::string_view text) {
  delivered_ = true;
  unheard_.reset();
  if (!vague() || began_at_) return;
  // An earlier answer to the same text would pass for this one's.
  const int top = judge(profile_.box, screen_).top;
  if (top >= 0 && !shows_answer(profile_.transcript, screen_, top, text)) unheard_ = text;
}

void Endings::replied(std::string words) {
  if (!words_ || !trimmed(words).empty()) words_ = std::move(words);
}

std::vector<Said> Endings::hear(const Said& said, Instant now) {
  const bool goes_on = said.signal == Signal::working || said.signal == Signal::blocked;
  if (waiting_ && vague()) {
    if (!goes_on) return {};
    waiting_.reset();
  }
  auto out = flush(now);
  if (goes_on) {
    unheard_.reset();
    if (said.signal == Signal::working && !began_at_) began_at_ = now;
    acted_ |= began_at_ && (said.signal == Signal::blocked || !said.report.detail.empty());
    out.push_back(said);
  } else if (began_at_ && screen_adds_to(said.signal)) {
    waiting_ = said;
    deadline_ = now + profile_.transcript.delay;
  } else {
    out.push_back(complete(said, now));
  }
  return out;
}

std::vector<Said> Endings::find_unheard_turn(Instant now) {
  if (!unheard_ || !shows_answer(profile_.transcript, screen_, judge(profile_.box, screen_).top, *unheard_))
    return {};
  auto out = hear({Signal::working, {Source::owner}}, now);
  for (auto& ending : hear({Signal::done, {Source::owner}}, now)) out.push_back(std::move(ending));
  return out;
}

std::vector<Said> Endings::advance(Instant now) {
  if (auto turn = find_unheard_turn(now); !turn.empty()) return turn;
  if (!waiting_ || (deadline_ != never && now < deadline_)) return {};
  deadline_ = never;
  const auto judgement = judge(profile_.box, screen_);
  if (vague() && (judgement.top < 0 || judgement.busy)) return {};
  return flush(now);
}

std::vector<Said> Endings::flush(Instant now) {
  deadline_ = never;
  if (!waiting_) return {};
  auto said = *std::exchange(waiting_, {});
  auto entry = last_entry(profile_.transcript, screen_, judge(profile_.box, screen_).top);
  if (vague()) said.signal = entry.signal;
  // A key just as a turn ends can make the agent report idle in place of done.
  if (said.signal == Signal::idle && entry.signal == Signal::done && entry.finished)
    said.signal = Signal::done;
  if (said.signal == entry.signal && said.report.detail.empty()) said.report.detail = std::move(entry.text);
  return {complete(with_limits(profile_.status, std::move(said)), now)};
}

bool Endings::screen_adds_to(Signal ending) const {
  return !(ending == Signal::idle ? profile_.transcript.finished : profile_.transcript.reply).empty();
}

Said Endings::complete(Said said, Instant now) {
  const auto began_at = std::exchange(began_at_, {});
  // A key can bring an idle between an Enter and the start of its turn.
  if (!began_at && said.signal == Signal::idle) return said;
  const auto words = std::exchange(words_, {});
  const bool acted = std::exchange(acted_, false), delivered = std::exchange(delivered_, false);
  if (said.signal != Signal::done || !words) return said;
  said.report.detail = *words;
  if (trimmed(*words).empty() && delivered && !acted && now - began_at.value_or(now) < at_once) {
    said = {Signal::error, {said.report.source, "the agent ended its turn at once, with an empty reply"}};
  }
  return said;
}

}  // namespace tabq::runner
