#include "driver.hpp"

#include <algorithm>
#include <utility>

#include "echo.hpp"
#include "tools/agents/terminal/outcome/prompt_match.hpp"
#include "tools/agents/terminal/screen_rules/screen_text.hpp"

namespace tabq::agents {
namespace {

// A screen is judged when output pauses, or has gone on for long, and not inside a synchronized frame.
constexpr Millis pause_time{10};
constexpr Millis stream_time{100};
constexpr Millis frame_time{1000};

/// Above the largest paste. An agent that asks and never reads gets no more answers.
constexpr std::size_t max_unwritten = std::size_t{4} << 20;

}  // namespace

Driver::Driver(const Profile& profile, Agent& agent, runner::Link& link, Plan& plan)
    : profile_(profile),
      agent_(agent),
      link_(link),
      hooks_(plan.hooks),
      sessions_(plan.sessions),
      shell_marks_(plan.mark_key),
      emulator_(plan.launch.size, &shell_marks_),
      tracker_(profile, emulator_, sessions_),
      typing_(profile),
      line_editor_(shell_marks_),
      delivery_(profile) {}

void Driver::on_output(std::string_view bytes, bool headless, Instant now) {
  auto effects = emulator_.feed(bytes, headless);
  if (agent_.unwritten() < max_unwritten) agent_.write(std::move(effects.replies));
  for (const auto& command : effects.osc_payloads) tracker_.on_osc(command, now);
  report_status();
  output_at_ = now;
  if (!unjudged_since_) unjudged_since_ = now;
}

void Driver::on_keys(const std::vector<term::Key>& keys, Instant now) {
  // A draft ends when the input area looks as it did before its first key, so that picture must be fresh.
  if (profile_.box.find == Profile::Box::Find::keys && !emulator_.modes().in_frame()) look(now);
  std::vector<term::Key> passing;
  for (const auto& key : keys) {
    // The agent has had the runner's reply to the status query, so the terminal's own is dropped.
    if (key.reply && key.bytes.starts_with("\x1b]") && key.bytes.substr(2).starts_with(status_query))
      continue;
    // Keys held from before a dialog stay held, while new ones pass so that the user can answer it.
    const bool behind = delivery_.holds_keys() || (!held_.empty() && !at_dialog());
    (behind && key.kind != term::Key::Kind::report ? held_ : passing).push_back(key);
  }
  forward(passing, now);
}

void Driver::forward(const std::vector<term::Key>& keys, Instant now) {
  std::string bytes;
  std::optional<Keys> last;
  for (const auto& key : keys) {
    bytes += key.bytes;
    if (key.kind == term::Key::Kind::report) continue;
    if (key.kind == term::Key::Kind::enter) line_editor_.entered(agent_.written() + bytes.size());
    if (key.bytes == term::paste_start || key.bytes == term::paste_end)
      user_pasting_ = key.bytes == term::paste_start;
    auto meaning = typing_.press(key, at_dialog() ? Screen::dialog : seen_.screen, now);
    typed_ = true;
    if (key.kind == term::Key::Kind::enter && !working()) watch_for_switch(now);
    // Until the agent has reported, Enter answers its start-up questions and begins no turn.
    if (!tracker_.signal() && !ring_.signal) meaning = Keys::typed;
    if (meaning == Keys::submitted) {
      tracker_.on_user_submit();
      emulator_.retain_alternate();
    }
    if (std::exchange(last, meaning) == meaning) continue;
    link_.report(meaning);
    ++keys_reported_;
  }
  agent_.write(std::move(bytes));
}

void Driver::on_news(Instant now) {
  for (auto& news : link_.take_news()) {
    if (auto* status = std::get_if<Status>(&news)) {
      ring_ = std::move(*status);
    } else if (const auto* answer = std::get_if<runner::Link::Answer>(&news)) {
      delivery_.answer(answer->obstacle);
    } else {
      auto& claim = std::get<runner::Link::Claim>(news);
      ring_.current = claim.item.id;
      ring_.started = false;
      ring_.outcome.reset();
      unchecked_ = false;
      delivery_.begin(std::move(claim.item), now);
      // The turn rule has not seen a key that came during the sync.
      if (claim.keys_reported != keys_reported_ || absent_) perform(delivery_.cancel(), now);
    }
  }
  for (const auto& event : hooks_.take()) on_event(event, now);
}

void Driver::on_event(const HookEvent& event, Instant now) {
  if (event.word == HookEvent::prompt) compare_prompt(event.text);
  if (event.word == HookEvent::switched) pause_for_switch(now);
  tracker_.on_hook(event, now);
  report_status();
}

void Driver::compare_prompt(const std::string& taken) {
  const auto& item = delivery_.item();
  // An item goes in behind a draft whose guard has expired.
  const bool or_more = profile_.status.adds_text || ring_.timings.guard_expiry != Millis{0};
  const auto rewritten = [&](const std::string& sign) { return contains(taken, sign); };
  if (std::exchange(unchecked_, false) && !prompt_matches(item.data, taken, or_more) &&
      std::ranges::none_of(profile_.status.rewritten, rewritten)) {
    link_.settle(item.id, Outcome::error, "the agent took other text than was sent: " + taken);
  }
}

/// The user has pressed Enter.
void Driver::watch_for_switch(Instant now) {
  sessions_.on_enter(now);
  const auto input = text_before_cursor(profile_.box, emulator_, seen_);
  const auto entered = [&](const std::string& command) {
    return contains(input, profile_.box.prompt + command);
  };
  if (std::ranges::any_of(profile_.switch_commands, entered)) pause_for_switch(now);
}

void Driver::pause_for_switch(Instant now) {
  if (ring_.items <= ring_.parked || delivery_.in_command()) return;
  link_.pause("The agent has switched to another conversation, which these items may not be meant for.");
  if (delivery_.untyped()) perform(delivery_.cancel(), now);
}

void Driver::report_status() {
  if (const auto taken = tracker_.take_prompt()) compare_prompt(*taken);
  for (auto& said : tracker_.take_reports()) {
    if (!ending_) link_.report(std::move(said));
  }
}

void Driver::on_ending(Instant now) {
  on_absence(true, now);
  ending_ = true;
}

void Driver::on_absence(bool absent, Instant now) {
  if (ending_ || std::exchange(absent_, absent) == absent) return;
  look(now);
  if (absent) {
    tracker_.flush(now);
    report_status();
    perform(delivery_.cancel(), now);
  } else {
    // Like a key, waking may change the screen in a moment.
    link_.report(Keys::typed);
    ++keys_reported_;
  }
  report_screen();
}

void Driver::resize(term::Size size) {
  emulator_.resize(size);
  agent_.resize(size);
}

Instant Driver::drawn_at() const {
  if (!unjudged_since_) return {};
  if (emulator_.modes().in_frame()) return *unjudged_since_ + frame_time;
  return std::min(output_at_ + pause_time, *unjudged_since_ + stream_time);
}

Instant Driver::advance(Instant now) {
  if (now < drawn_at()) return drawn_at();
  unjudged_since_.reset();
  look(now);
  report_screen();
  const bool unsent = delivery_.owns_box() && shows_paste(profile_, delivery_.item().data, sight(now).input);
  tracker_.advance({.started = ring_.started,
                    .empty_box = seen_.screen == Screen::empty && !unsent,
                    .typing = delivery_.owns_box() || typing_.deadline(now) != no_deadline},
                   now);
  report_status();
  report_unmarked_prompt(now);
  // A conversation that the agent opens as it starts is the one that it was started for.
  if (sessions_.switched(now) && tracker_.signal()) pause_for_switch(now);
  perform(delivery_.advance(sight(now)), now);
  if (!delivery_.holds_keys() && !at_dialog()) forward(std::exchange(held_, {}), now);
  look(now);
  report_screen();
  return std::min({delivery_.deadline(), line_editor_.deadline(), typing_.deadline(now), tracker_.deadline(),
                   sessions_.deadline()});
}

void Driver::look(Instant now) {
  if (absent_) {
    seen_ = {.why = "the agent is stopped"};
  } else if (emulator_.modes().in_frame()) {
    seen_ = {.why = "the agent has not finished drawing"};
  } else if (user_pasting_) {
    seen_ = {at_dialog() ? Screen::dialog : Screen::draft, "a paste of yours has not ended"};
  } else if (profile_.box.find == Profile::Box::Find::keys) {
    const auto [row, column] = emulator_.cursor();
    typing_.observe(emulator_.text(row) + std::to_string(column), working() || delivery_.owns_box(), now);
    seen_ = {typing_.inferred(), "box.find is \"keys\", so this follows from the keys that were pressed"};
  } else {
    seen_ = classify_screen(profile_.box, emulator_);
    if (profile_.box.find == Profile::Box::Find::mark) look_at_shell();
    if (seen_.maybe_suggestion && typing_.inferred() == Screen::empty && !delivery_.owns_box()) {
      seen_ = {Screen::empty, "no key has put the text there, so it is the agent's suggestion"};
    } else if (seen_.screen == Screen::empty && typing_.ahead_of_screen(now)) {
      seen_ = {Screen::draft, "the box is empty, but a key of yours may yet show in it within box.echo"};
    } else if (seen_.screen == Screen::empty && seen_.busy && !working()) {
      seen_ = {.why = "a box.spinner shows above the box", .mode = "it is busy"};
    }
    if (seen_.screen == Screen::empty) typing_.seen_empty(now);
  }
}

bool Driver::line_editor_reads() const {
  return emulator_.modes().bracketed_paste() && !agent_.edits_lines();
}

void Driver::look_at_shell() {
  if (seen_.screen == Screen::empty || !line_editor_.at_prompt() || !line_editor_reads()) return;
  if (line_editor_.untouched(agent_.written())) {
    seen_ = {Screen::empty, "the shell is at its prompt, and has had no input since its last command"};
  } else if (seen_.screen == Screen::unknown && delivery_.owns_box()) {
    seen_ = {Screen::draft, "the shell is at a prompt with no mark, and has been sent an item"};
  }
}

void Driver::report_unmarked_prompt(Instant now) {
  const bool reads = !absent_ && shell_marks_.is_shell() && line_editor_reads() && agent_.in_foreground();
  const auto signal = line_editor_.advance(reads, now);
  if (signal && !ending_) link_.report(StatusReport{*signal, {Source::osc133}});
}

void Driver::report_screen() {
  const auto screen = seen_.screen == Screen::draft && delivery_.owns_box() ? Screen::empty : seen_.screen;
  const auto note = screen != Screen::unknown ? "" : seen_.mode.empty() ? seen_.why : seen_.mode;
  if (reported_ == std::pair(screen, note)) return;
  reported_ = {screen, note};
  link_.report(screen, note);
}

bool Driver::working() const {
  return (tracker_.signal() ? tracker_.signal() : ring_.signal) == Signal::working;
}
bool Driver::blocked() const {
  return tracker_.signal() == Signal::blocked || ring_.signal == Signal::blocked;
}

Sight Driver::sight(Instant now) const {
  const auto unbracketed = agent_.edits_lines() ? Intake::lines : Intake::keys;
  return {.now = now,
          .screen = seen_.screen,
          .input = text_before_cursor(profile_.box, emulator_, seen_,
                                      needs_whole_row(profile_, delivery_.item().data)),
          .intake = emulator_.modes().bracketed_paste() ? Intake::bracketed : unbracketed,
          .working = working(),
          .blocked = blocked(),
          .signals = tracker_.signal_count(),
          .writing = agent_.unwritten() > 0,
          .keys_waiting = !held_.empty(),
          .typed = typed_,
          .current = ring_.outcome ? 0 : ring_.current,
          .started = ring_.started,
          .confirm_timeout = ring_.timings.confirm_timeout};
}

void Driver::perform(const std::vector<Step>& steps, Instant now) {
  const Id id = delivery_.item().id;
  for (const auto& step : steps) {
    switch (step.kind) {
      case Step::Kind::check:
        link_.check(id, std::nullopt);
        break;
      case Step::Kind::send:
        link_.check(id, delivery_.kind());
        break;
      case Step::Kind::paste:
        typed_ = false;
        emulator_.retain_alternate();
        agent_.write(step.text);
        break;
      case Step::Kind::enter:
        if (delivery_.kind() == Sent::prompt) tracker_.on_item_submit(delivery_.item().data, now);
        // The agent expands its commands.
        unchecked_ =
            !looks_like_command(delivery_.item().data) && !delivery_.item().attributes.contains(tag::raw);
        typing_.submitted(delivery_.item().data, now);
        agent_.write("\r");
        line_editor_.entered(agent_.written());
        break;
      case Step::Kind::release:
        link_.release(id);
        break;
      case Step::Kind::settle:
        link_.settle(id, step.outcome, step.text);
        break;
      case Step::Kind::abandon:
        typing_.abandoned(now);
        break;
      case Step::Kind::finish:
        // The next item must be judged with any text that this one left behind.
        look(now);
        report_screen();
        link_.finish();
        break;
    }
  }
}

}  // namespace tabq::agents
