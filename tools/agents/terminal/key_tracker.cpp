#include "key_tracker.hpp"

#include <algorithm>
#include <utility>

#include "paste.hpp"

namespace tabq::agents {
namespace {

constexpr std::size_t max_line_bytes = 256;

}  // namespace

Keys KeyTracker::on_key(const term::Key& key, Screen screen, Instant now) {
  using Kind = term::Key::Kind;
  echoed_by_ = now + echo_time;
  if (screen == Screen::dialog) return Keys::typed;
  const bool continues_line = std::exchange(after_backslash_, key.text.ends_with('\\'));

  if (screen == Screen::picker || inferred_ == Screen::picker) {
    if (key.kind == Kind::enter || key.kind == Kind::escape || key.kind == Kind::interrupt) clear();
  } else if (key.kind == Kind::enter && !continues_line) {
    return on_enter(screen, now);
  } else if (key.kind == Kind::interrupt) {
    clear();
  } else if (key.kind == Kind::backspace) {
    if (!line_.empty()) line_.pop_back();
    maybe_text_ = !line_.empty();
  } else if (key.kind != Kind::escape && key.kind != Kind::suspend) {
    inferred_ = Screen::draft;
    maybe_text_ = true;
    draft_drawn_by_ = now + profile_.box.echo;
    line_ += key.text.substr(0, max_line_bytes - line_.size());
  }
  return Keys::typed;
}

Keys KeyTracker::on_enter(Screen screen, Instant now) {
  // Either shows that there was text: the screen may lag behind the keys, or have a draft that no key made.
  const bool had_text = inferred_ == Screen::draft || screen == Screen::draft;
  const auto line = line_;
  on_submit(line, now);
  if (!had_text || screen == Screen::unknown) return Keys::typed;
  // An agent completes a partly typed command on Enter.
  const auto completes = [&](const std::string& command) {
    return line.size() > 1 && command.starts_with(line);
  };
  const bool command = is_command(profile_, line) || std::ranges::any_of(profile_.commands, completes);
  return command ? Keys::command : Keys::submitted;
}

void KeyTracker::on_submit(std::string_view text, Instant now) {
  clear();
  echoed_by_ = now + echo_time;
  if (profile_.box.find == Profile::Box::Find::keys && opens_picker(profile_, text))
    inferred_ = Screen::picker;
}

void KeyTracker::on_abandoned_text(Instant now) {
  inferred_ = Screen::draft;
  echoed_by_ = now + echo_time;
}

void KeyTracker::observe(const std::string& snapshot, bool working, Instant now) {
  if (now < echoed_by_) return;
  if (inferred_ == Screen::draft && snapshot == empty_snapshot_) clear();
  if (inferred_ == Screen::empty && !working) empty_snapshot_ = snapshot;
}

void KeyTracker::on_empty_box(Instant now) {
  if (now >= echoed_by_) clear();
}

Instant KeyTracker::deadline(Instant now) const {
  return now < echoed_by_ ? echoed_by_ : draft_may_appear(now) ? draft_drawn_by_ : no_deadline;
}

void KeyTracker::clear() {
  inferred_ = Screen::empty;
  line_.clear();
  maybe_text_ = false;
}

}  // namespace tabq::agents
