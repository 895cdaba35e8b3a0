#include "viewer_session.hpp"

#include "tabq/result.hpp"
#include "tabq/time.hpp"

namespace tabq::attach {
namespace {

constexpr Millis paint_interval{16};
constexpr std::size_t max_unshown_notices = 16;

/// Removes the queries from missed output. The emulator has replied to them, so the terminal must not.
std::string without_queries(std::string_view bytes) {
  std::string kept;
  const auto keep = [&](const term::Token& token) { kept += token.is_query() ? "" : token.bytes; };
  term::Tokenizer tokenizer;
  tokenizer.feed(bytes, keep);
  tokenizer.flush(keep);
  return kept;
}

}  // namespace

ViewerSession::ViewerSession(ViewerContext& context, term::Viewer& viewer, Options given)
    : options(given), context_(context), viewer_(viewer) {
  if (!options.local) resume_point_ = ResumePoint{};
}

void ViewerSession::on_output(std::string_view output) {
  if (direct() && viewer_.backlog() <= max_backlog) return viewer_.show(output);
  if (direct()) leave_direct();
  changed_ = true;
  auto& missed = resume_point_->missed;
  if (missed) *missed += output;
  if (missed && missed->size() > max_backlog) missed.reset();
}

void ViewerSession::before_resize(term::Size size) {
  // Leave direct mode before the resize, so that the redraw has the rows that it pushes into the scrollback.
  if (direct() && options.fixed && options.size && options.size != size) leave_direct();
}

void ViewerSession::notify(const std::string& notice) {
  if (notices_.size() == max_unshown_notices) notices_.pop_front();
  notices_.push_back(notice);
}

void ViewerSession::on_input(std::string_view bytes, Instant now) {
  if (!options.may_type) return;
  route_keys(decoder_.feed(bytes), now);
  flush_at_ = decoder_.unfinished() ? now + term::escape_time : no_deadline;
}

void ViewerSession::end_open_paste(Instant now) {
  if (decoder_.pasting()) on_input(term::paste_end, now);
}

void ViewerSession::route_keys(std::vector<term::Key> keys, Instant now) {
  std::erase_if(keys, [&](const term::Key& key) {
    // Drop a remote terminal's reply to a query: the emulator or the local terminal has already replied.
    if (key.reply) return !options.local;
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
    route_keys(decoder_.flush(), now);
  }
  if (!composer_) return;
  changed_ |= composer_->serve(poller);
  // The rest of a paste that was meant for the composer must not reach the program.
  if (!composer_->ended() || decoder_.pasting()) return;
  if (!composer_->error().empty()) notify(composer_->error());
  composer_.reset();
  changed_ = true;
}

Instant ViewerSession::refresh(Instant now) {
  if (!direct() && viewer_.backlog() > 0) return flush_at_;
  update_size();
  const bool painted = composer_ || window() != screen().size();
  const Instant next = painted ? paint(now) : no_deadline;
  if (!painted && !direct()) resume_direct();
  for (; !notices_.empty() && (painted || !screen().unfinished()); notices_.pop_front()) {
    viewer_.notify(notices_.front());
  }
  return std::min(next, flush_at_);
}

void ViewerSession::finish() {
  composer_.reset();
  update_size();
  if (!direct()) resume_direct();
}

void ViewerSession::update_size() {
  if (sent_size_ == screen().size() && window_ == window()) return;
  if (sent_size_ != screen().size()) viewer_.resized(sent_size_ = screen().size());
  window_ = window();
  changed_ = true;
  if (resume_point_) resume_point_->missed.reset();
}

void ViewerSession::leave_direct() {
  // CAN cancels an unfinished escape sequence.
  resume_point_ = {(screen().unfinished() ? "\x18" : "") + screen().modes().undo(),
                   screen().grid().scrollback().end(), std::nullopt,
                   options.local && !redrawn_ && screen().grid().scrolled_rows() == 0};
}

void ViewerSession::resume_direct() {
  const auto& [undo, scrollback_seen, missed, has_earlier_lines] = *resume_point_;
  auto bytes = painter_ ? painter_->end() : undo;
  // A redraw erases the screen, so the earlier lines are first pushed into the viewer's scrollback.
  if (!missed && has_earlier_lines) bytes.append(window().rows, '\n');
  redrawn_ |= !missed;
  viewer_.show(bytes + (missed ? without_queries(*missed) : term::redraw(screen(), scrollback_seen)));
  painter_.reset();
  resume_point_.reset();
}

Instant ViewerSession::paint(Instant now) {
  if (direct()) {
    leave_direct();
    if (window() == screen().size()) resume_point_->missed = term::resume(screen());
  }
  if (!painter_) {
    viewer_.show(resume_point_->undo + term::Painter::begin());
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
