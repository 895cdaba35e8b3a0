#include "controller.hpp"

#include <algorithm>
#include <utility>

#include "echo.hpp"
#include "tabq/text.hpp"
#include "tools/agents/terminal/outcome/prompt_match.hpp"
#include "tools/agents/terminal/screen_rules/screen_text.hpp"

namespace tabq::agents {
namespace {

// The screen is classified once output has paused for pause_time, or has streamed for stream_time. Inside a
// synchronized update (DEC mode 2026) the wait is synchronized_update_time.
constexpr Millis pause_time{10};
constexpr Millis stream_time{100};
constexpr Millis synchronized_update_time{1000};

/// Limits the buffered replies to an agent that sends queries but never reads. Exceeds the largest paste.
constexpr std::size_t max_unwritten = std::size_t{4} << 20;

}  // namespace

Controller::Controller(const Profile& profile, PtyProcess& process, Launch& launch, EventHandler emit)
    : profile_(profile),
      process_(process),
      session_files_(launch.session_files),
      emit_(std::move(emit)),
      shell_marks_(launch.mark_key),
      emulator_(launch.pty.size, &shell_marks_),
      status_(profile, emulator_, session_files_),
      keys_(profile),
      line_editor_(shell_marks_),
      delivery_(profile) {}

void Controller::on_output(std::string_view bytes, bool headless, Instant now) {
  auto effects = emulator_.feed(bytes, headless);
  if (process_.unwritten() < max_unwritten) process_.write(std::move(effects.replies));
  for (const auto& payload : effects.osc_payloads) status_.on_osc(payload, now);
  report_status();
  last_output_at_ = now;
  if (!unclassified_since_) unclassified_since_ = now;
}

void Controller::on_keys(const std::vector<term::Key>& keys, Instant now) {
  // KeyTracker ends a draft when the box looks as it did before the first key, so show it the box first.
  if (profile_.box.find == Profile::Box::Find::keys && !emulator_.modes().in_synchronized_update())
    classify(now);
  std::vector<term::Key> passing;
  for (const auto& key : keys) {
    // The emulator has already answered the status query, so the real terminal's answer is dropped.
    if (key.reply && key.bytes.starts_with("\x1b]") && key.bytes.substr(2).starts_with(status_query))
      continue;
    // Keys deferred before a dialog opened stay deferred, but new ones pass so that the user can answer it.
    const bool defer = delivery_.defers_keys() || (!deferred_keys_.empty() && !at_dialog());
    (defer && key.kind != term::Key::Kind::report ? deferred_keys_ : passing).push_back(key);
  }
  forward(passing, now);
}

/// Writes the user's keys to the agent, and reports each run of keys with the same meaning once.
void Controller::forward(const std::vector<term::Key>& keys, Instant now) {
  std::string bytes;
  std::optional<Keys> last;
  for (const auto& key : keys) {
    bytes += key.bytes;
    if (key.kind == term::Key::Kind::report) continue;
    if (key.kind == term::Key::Kind::enter) line_editor_.on_enter(process_.input_bytes() + bytes.size());
    if (key.bytes == term::paste_start || key.bytes == term::paste_end)
      user_pasting_ = key.bytes == term::paste_start;
    auto meaning = keys_.on_key(key, at_dialog() ? Screen::dialog : verdict_.screen, now);
    typed_since_paste_ = true;
    if (key.kind == term::Key::Kind::enter && !working()) detect_switch(now);
    // Until the agent has reported a status, Enter answers its start-up questions and begins no turn.
    if (!status_.signal() && !tab_status_.signal) meaning = Keys::typed;
    if (meaning == Keys::submitted) {
      status_.on_user_submit();
      session_files_.on_submit({}, now);
      emulator_.retain_alternate();
    }
    if (std::exchange(last, meaning) != meaning) emit_(meaning);
  }
  process_.write(std::move(bytes));
}

void Controller::send(Item item, Instant now) {
  // The status that shows this claim arrives only later, so update the local copy now.
  tab_status_.current = item.id;
  tab_status_.started = false;
  tab_status_.outcome.reset();
  prompt_unverified_ = false;
  delivery_.begin(std::move(item), now);
  if (!running_) cancel(now);
}

void Controller::on_hook(const HookEvent& event, Instant now) {
  if (event.word == HookEvent::prompt) verify_prompt(event.text);
  if (event.word == HookEvent::switched) pause_for_switch(now);
  session_files_.on_hook(event);
  report_conversation(now);
  status_.on_hook(event, now);
  report_status();
}

/// Ends the item as an error if the prompt that the agent `received` is not the item's text.
void Controller::verify_prompt(const std::string& received) {
  const auto& item = delivery_.item();
  // With the `guard_expiry` setting, an item may be typed after an old draft, and the agent gets both.
  const bool allow_extra = profile_.status.adds_text || tab_status_.timings.guard_expiry != Millis{0};
  const auto rewritten = [&](const std::string& sign) { return contains(received, sign); };
  if (std::exchange(prompt_unverified_, false) && !prompt_matches(item.data, received, allow_extra) &&
      std::ranges::none_of(profile_.status.rewritten, rewritten)) {
    emit_(ItemEnded{item.id, Outcome::error, "the agent took other text than was sent: " + received});
  }
}

/// Checks whether the user's Enter submits a command that loads another conversation.
void Controller::detect_switch(Instant now) {
  session_files_.on_enter(now);
  const auto input = text_before_cursor(profile_.box, emulator_, verdict_);
  const auto entered = [&](const std::string& command) {
    return contains(input, profile_.box.prompt + command);
  };
  if (std::ranges::any_of(profile_.switch_commands, entered)) pause_for_switch(now);
}

/// Pauses the tab, unless no item is waiting or an item itself asked for the switch.
void Controller::pause_for_switch(Instant now) {
  if (tab_status_.items <= tab_status_.parked || delivery_.command_running()) return;
  emit_(PauseRequest{
      "The agent has switched to another conversation, which these items may not be meant for."});
  if (delivery_.awaits_paste()) cancel(now);
}

void Controller::report_conversation(Instant now) {
  if (auto id = session_files_.take_conversation(now)) emit_(ConversationReport{std::move(*id)});
}

void Controller::report_status() {
  for (auto& tool : status_.take_denials()) emit_(ToolDenied{std::move(tool)});
  if (const auto received = status_.take_prompt()) verify_prompt(*received);
  for (auto& report : status_.take_reports()) {
    if (!terminating_) emit_(std::move(report));
  }
}

void Controller::on_terminating(Instant now) {
  set_running(false, now);
  terminating_ = true;
}

void Controller::set_running(bool running, Instant now) {
  if (terminating_ || std::exchange(running_, running) == running) return;
  classify(now);
  if (running) {
    // A continued agent may redraw, so the tab waits for the `settle` time, as it does after a key.
    emit_(Keys::typed);
  } else {
    status_.flush(now);
    report_conversation(now);
    report_status();
    cancel(now);
  }
  report_screen();
}

void Controller::resize(term::Size size) {
  emulator_.resize(size);
  process_.resize(size);
}

Instant Controller::screen_stable_at() const {
  if (!unclassified_since_) return {};
  if (emulator_.modes().in_synchronized_update()) return *unclassified_since_ + synchronized_update_time;
  return std::min(last_output_at_ + pause_time, *unclassified_since_ + stream_time);
}

Instant Controller::advance(Instant now) {
  if (now < screen_stable_at()) return screen_stable_at();
  unclassified_since_.reset();
  classify(now);
  report_screen();
  const bool unsent =
      delivery_.owns_box() && shows_paste(profile_, delivery_.item().data, observe(now).input);
  status_.advance({.started = tab_status_.started,
                   .empty_box = verdict_.screen == Screen::empty && !unsent,
                   .typing = delivery_.owns_box() || keys_.deadline(now) != no_deadline},
                  now);
  report_conversation(now);
  report_status();
  was_ready_ |= verdict_.screen == Screen::empty && (status_.signal() || tab_status_.signal) && !blocked();
  report_unmarked_prompt(now);
  // Before the agent's first status, a switch is only the agent opening its initial conversation.
  if (session_files_.switched(now) && status_.signal()) pause_for_switch(now);
  perform(delivery_.advance(observe(now)), now);
  if (!delivery_.defers_keys() && !at_dialog()) forward(std::exchange(deferred_keys_, {}), now);
  classify(now);
  report_screen();
  return std::min({delivery_.deadline(), line_editor_.deadline(), keys_.deadline(now), status_.deadline(),
                   session_files_.deadline()});
}

/// Sets verdict_ from the profile's screen rules, corrected by what is known of the user's keys.
void Controller::classify(Instant now) {
  if (!running_) {
    verdict_ = {.why = "the agent is stopped"};
  } else if (emulator_.modes().in_synchronized_update()) {
    verdict_ = {.why = "the agent has not finished drawing"};
  } else if (user_pasting_) {
    verdict_ = {at_dialog() ? Screen::dialog : Screen::draft, "a paste of yours has not ended"};
  } else if (profile_.box.find == Profile::Box::Find::keys) {
    const auto [row, column] = emulator_.cursor();
    keys_.observe(emulator_.text(row) + std::to_string(column), working() || delivery_.owns_box(), now);
    verdict_ = {keys_.inferred(), "box.find is \"keys\", so this follows from the keys that were pressed"};
  } else {
    verdict_ = classify_screen(profile_.box, emulator_);
    if (profile_.box.find == Profile::Box::Find::mark) classify_shell();
    if (verdict_.maybe_suggestion && keys_.inferred() == Screen::empty && !delivery_.owns_box()) {
      verdict_ = {Screen::empty, "no key has put the text there, so it is the agent's suggestion"};
    } else if (verdict_.screen == Screen::empty && keys_.draft_may_appear(now)) {
      verdict_ = {Screen::draft, "the box is empty, but a key of yours may yet show in it within box.echo"};
    } else if (verdict_.screen == Screen::empty && verdict_.busy && !working()) {
      verdict_ = {.why = "a box.spinner shows above the box", .mode = "it is busy"};
    }
    if (verdict_.screen == Screen::empty && session_files_.loading())
      verdict_ = {.why = "the agent has not yet loaded its conversation"};
    if (verdict_.screen == Screen::empty) keys_.on_empty_box(now);
  }
}

/// Readline and zle turn bracketed paste on, and canonical mode off, only while they read a line.
bool Controller::line_editor_active() const {
  return emulator_.modes().bracketed_paste() && !process_.canonical();
}

void Controller::classify_shell() {
  if (verdict_.screen == Screen::empty || !line_editor_.at_prompt() || !line_editor_active()) return;
  if (line_editor_.known_empty(process_.input_bytes())) {
    verdict_ = {Screen::empty, "the shell is at its prompt, and has had no input since its last command"};
  } else if (verdict_.screen == Screen::unknown && delivery_.owns_box()) {
    verdict_ = {Screen::draft, "the shell is at a prompt with no mark, and has been sent an item"};
  }
}

void Controller::report_unmarked_prompt(Instant now) {
  const bool reading =
      running_ && shell_marks_.is_shell() && line_editor_active() && process_.in_foreground();
  const auto signal = line_editor_.advance(reading, now);
  if (signal && !terminating_) emit_(StatusReport{*signal, {Source::osc133}});
}

/// Reports the verdict if it has changed. The item's own text in the box does not count as a draft.
void Controller::report_screen() {
  ScreenReport report{verdict_.screen == Screen::draft && delivery_.owns_box() ? Screen::empty
                                                                               : verdict_.screen};
  if (report.screen == Screen::unknown) report.note = verdict_.mode.empty() ? verdict_.why : verdict_.mode;
  if (report != reported_) emit_(reported_ = std::move(report));
}

bool Controller::working() const {
  return (status_.signal() ? status_.signal() : tab_status_.signal) == Signal::working;
}
bool Controller::blocked() const {
  return status_.signal() == Signal::blocked || tab_status_.signal == Signal::blocked;
}

Observation Controller::observe(Instant now) const {
  const auto unbracketed = process_.canonical() ? InputMode::canonical : InputMode::raw;
  return {.now = now,
          .screen = verdict_.screen,
          .input = text_before_cursor(profile_.box, emulator_, verdict_,
                                      needs_whole_row(profile_, delivery_.item().data)),
          .input_mode = emulator_.modes().bracketed_paste() ? InputMode::bracketed_paste : unbracketed,
          .working = working(),
          .blocked = blocked(),
          .signals = status_.signal_count(),
          .writing = process_.unwritten() > 0,
          .keys_waiting = !deferred_keys_.empty(),
          .typed = typed_since_paste_,
          .current = tab_status_.outcome ? 0 : tab_status_.current,
          .started = tab_status_.started,
          .confirm_timeout = tab_status_.timings.confirm_timeout};
}

void Controller::perform(const std::vector<DeliveryStep>& steps, Instant now) {
  const Item& item = delivery_.item();
  for (const auto& step : steps) {
    switch (step.kind) {
      case DeliveryStep::check:
        emit_(CheckRequest{item.id});
        break;
      case DeliveryStep::check_and_mark_sent:
        emit_(CheckRequest{item.id, delivery_.kind()});
        break;
      case DeliveryStep::paste:
        typed_since_paste_ = false;
        emulator_.retain_alternate();
        process_.write(step.text);
        break;
      case DeliveryStep::enter:
        if (delivery_.kind() == Sent::prompt) {
          status_.on_item_submit(item.data, now);
          session_files_.on_submit(item.data, now);
        }
        // An agent expands commands, so the text that it reports for one cannot be compared.
        prompt_unverified_ = !looks_like_command(item.data) && !item.attributes.contains(tag::raw);
        keys_.on_submit(item.data, now);
        process_.write("\r");
        line_editor_.on_enter(process_.input_bytes());
        break;
      case DeliveryStep::release:
        emit_(ItemReleased{item.id});
        break;
      case DeliveryStep::end_item:
        emit_(ItemEnded{item.id, step.outcome, step.text});
        break;
      case DeliveryStep::abandon:
        keys_.on_abandoned_text(now);
        break;
      case DeliveryStep::finish:
        // Tab::next() must know of any text left in the box before it chooses the next item.
        classify(now);
        report_screen();
        emit_(DeliveryFinished{});
        break;
    }
  }
}

}  // namespace tabq::agents
