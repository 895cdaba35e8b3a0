#include "viewer_session.hpp"

#include "tools/term/screen/redraw.hpp"

namespace tabq::attach {
namespace {

constexpr Millis paint_interval{16};
constexpr std::size_t max_unshown_notices = 16;

/// The runner has answered them.
std::string without_queries(std::string_view bytes) {
  std::string kept;
  const auto keep = [&](const term::Token& token) { kept += token.is_query() ? "" : token.bytes; };
  term::Tokenizer tokenizer;
  tokenizer.feed(bytes, keep);
  tokenizer.flush(keep);
  return kept;
}

}  // namespace

ViewerSession::ViewerSession(ViewerContext& context, term::Viewer& viewer, Terms given)
    : terms(given), context_(context), viewer_(viewer) {
  if (!terms.local) parting_ = Parting{};
}

void ViewerSession::show(std::string_view output) {
  if (direct() && viewer_.backlog() <= max_backlog) return viewer_.show(output);
  if (direct()) part();
  changed_ = true;
  auto& missed = parting_->missed;
  if (missed) *missed += output;
  if (missed && missed->size() > max_backlog) missed.reset();
}

void ViewerSession::before_resize(term::Size size) {
  // The rows that the resize pushes off the screen are not in this viewer's scrollback.
  if (direct() && terms.fixed && terms.size && terms.size != size) part();
}

void ViewerSession::notify(const std::string& notice) {
  if (notices_.size() == max_unshown_notices) notices_.pop_front();
  notices_.push_back(notice);
}

void ViewerSession::type(std::string_view bytes, Instant now) {
  if (!terms.controls) return;
  route(decoder_.feed(bytes), now);
  flush_at_ = decoder_.unfinished() ? now + term::escape_time : no_deadline;
}

void ViewerSession::abandon(Instant now) {
  if (decoder_.pasting()) type(term::paste_end, now);
}

void ViewerSession::route(std::vector<term::Key> keys, Instant now) {
  std::erase_if(keys, [&](const term::Key& key) {
    if (key.reply) return !terms.local;
    if (composer_) {
      composer_->type(key.bytes);
      return true;
    }
    if (context_.compose_key != key.name) return false;
    try {
      composer_.emplace(context_.tab, window());
      changed_ = true;
    } catch (const Failure& failure) {
      notify(failure.what());
    }
    return true;
  });
  if (!keys.empty()) context_.program.on_keys(keys, now);
}

void ViewerSession::watch(Poller& poller) const {
  if (composer_) composer_->watch(poller);
}

void ViewerSession::serve(const Poller& poller, Instant now) {
  if (now >= flush_at_) {
    flush_at_ = no_deadline;
    route(decoder_.flush(), now);
  }
  if (!composer_) return;
  changed_ |= composer_->serve(poller);
  // The rest of a paste that was meant for it must not reach the agent.
  if (!composer_->ended() || decoder_.pasting()) return;
  if (!composer_->complaint().empty()) notify(composer_->complaint());
  composer_.reset();
  changed_ = true;
}

Instant ViewerSession::refresh(Instant now) {
  if (!direct() && viewer_.backlog() > 0) return flush_at_;
  tell_size();
  const bool painted = composer_ || window() != screen().size();
  const Instant next = painted ? paint(now) : no_deadline;
  if (!painted && !direct()) rejoin();
  for (; !notices_.empty() && (painted || !screen().unfinished()); notices_.pop_front()) {
    viewer_.notify(notices_.front());
  }
  return std::min(next, flush_at_);
}

void ViewerSession::settle() {
  composer_.reset();
  tell_size();
  if (!direct()) rejoin();
}

void ViewerSession::tell_size() {
  if (told_ == screen().size() && window_ == window()) return;
  if (told_ != screen().size()) viewer_.resized(told_ = screen().size());
  window_ = window();
  changed_ = true;
  if (parting_) parting_->missed.reset();
}

void ViewerSession::part() {
  // CAN ends a sequence that is under way.
  parting_ = {(screen().unfinished() ? "\x18" : "") + screen().modes().undo(),
              screen().grid().scrollback().end(), std::nullopt,
              terms.local && !redrawn_ && screen().grid().scrolled() == 0};
}

void ViewerSession::rejoin() {
  const auto& [undo, seen, missed, has_own_lines] = *parting_;
  auto bytes = painter_ ? painter_->end() : undo;
  // A redraw erases the screen, so those lines first go to the viewer's scrollback.
  if (!missed && has_own_lines) bytes.append(window().rows, '\n');
  redrawn_ |= !missed;
  viewer_.show(bytes + (missed ? without_queries(*missed) : term::redraw(screen(), seen)));
  painter_.reset();
  parting_.reset();
}

Instant ViewerSession::paint(Instant now) {
  if (direct()) {
    part();
    if (window() == screen().size()) parting_->missed = term::resume(screen());
  }
  if (!painter_) {
    viewer_.show(parting_->undo + term::Painter::begin());
    painter_.emplace();
  }
  if (!changed_) return no_deadline;
  if (now < paint_at_) return paint_at_;
  if (composer_) composer_->fit(window());
  viewer_.show(painter_->paint(screen(), composer_ ? &composer_->screen() : nullptr, window()));
  changed_ = false;
  paint_at_ = now + paint_interval;
  return no_deadline;
}

}  // namespace tabq::attach
