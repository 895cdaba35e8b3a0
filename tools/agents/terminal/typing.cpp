#include "typing.hpp"

#include <algorithm>
#include <utility>

#include "paste.hpp"

namespace tabq::agents {
namespace {

constexpr std::size_t max_line_bytes = 256;

}  // namespace

Keys Typing::press(const term::Key& key, Screen screen, Instant now) {
  using Kind = term::Key::Kind;
  shown_at_ = now + echo_time;
  if (screen == Screen::dialog) return Keys::typed;
  const bool continues_line = std::exchange(after_backslash_, key.text.ends_with('\\'));

  if (screen == Screen::picker || inferred_ == Screen::picker) {
    if (key.kind == Kind::enter || key.kind == Kind::escape || key.kind == Kind::interrupt) clear();
  } else if (key.kind == Kind::enter && !continues_line) {
    return enter(screen, now);
  } else if (key.kind == Kind::interrupt) {
    clear();
  } else if (key.kind == Kind::backspace) {
    if (!line_.empty()) line_.pop_back();
    maybe_text_ = !line_.empty();
  } else if (key.kind != Kind::escape && key.kind != Kind::suspend) {
    inferred_ = Screen::draft;
    maybe_text_ = true;
    drawn_at_ = now + profile_.box.echo;
    line_ += key.text.substr(0, max_line_bytes - line_.size());
  }
  return Keys::typed;
}

Keys Typing::enter(Screen screen, Instant now) {
  // The keys may be ahead of the screen, and the screen may show a draft that no key made.
  const bool had_text = inferred_ == Screen::draft || screen == Screen::draft;
  const auto line = line_;
  submitted(line, now);
  if (!had_text || screen == Screen::unknown) return Keys::typed;
  const auto completes = [&](const std::string& command) {
    return line.size() > 1 && command.starts_with(line);
  };
  const bool command = is_command(profile_, line) || std::ranges::any_of(profile_.commands, completes);
  return command ? Keys::command : Keys::submitted;
}

void Typing::submitted(std::string_view text, Instant now) {
  clear();
  shown_at_ = now + echo_time;
  if (profile_.box.find == Profile::Box::Find::keys && opens_picker(profile_, text))
    inferred_ = Screen::picker;
}

void Typing::abandoned(Instant now) {
  inferred_ = Screen::draft;
  shown_at_ = now + echo_time;
}

void Typing::observe(const std::string& area, bool working, Instant now) {
  if (now < shown_at_) return;
  if (inferred_ == Screen::draft && area == empty_area_) clear();
  if (inferred_ == Screen::empty && !working) empty_area_ = area;
}

void Typing::seen_empty(Instant now) {
  if (now >= shown_at_) clear();
}

Instant Typing::deadline(Instant now) const {
  return now < shown_at_ ? shown_at_ : ahead_of_screen(now) ? drawn_at_ : no_deadline;
}

void Typing::clear() {
  inferred_ = Screen::empty;
  line_.clear();
  maybe_text_ = false;
}

}  // namespace tabq::agents
