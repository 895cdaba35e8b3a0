/// Decides the steps that type one claimed item into the agent: a state machine with no I/O or clock.
///
///     claimed → pasted → entered → (running, for a slash command) → idle
///
/// - Nothing is written unless a check of the tab found no hold, and the agent has not changed since.
/// - The text is written at most once, and Enter at most twice.
/// - If the user presses a key after the text was written, Enter is not sent.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/os/instant.hpp"
#include "paste.hpp"

namespace tabq::agents {

/// What is known of the agent, the user and the tab at one moment.
struct Observation {
  Instant now;
  Screen screen = Screen::empty;
  std::string input;  ///< The input box's text, up to the cursor.
  InputMode input_mode = InputMode::bracketed_paste;
  bool working = false;
  bool blocked = false;
  std::uint64_t signals = 0;  ///< How many status reports the agent has made.
  bool writing = false;       ///< Some input is still buffered, because the agent has not read it.
  bool keys_waiting = false;  ///< The user has pressed keys that are deferred until the delivery ends.
  bool typed = false;         ///< The user has pressed a key since the last delivery.
  Id current = 0;             ///< The tab's active item, or 0.
  bool started = false;       ///< The active item's turn has started.
  Millis confirm_timeout{10000};
};

/// Something for the caller to do.
struct DeliveryStep {
  enum Kind : std::uint8_t {
    check,                ///< Send a CheckRequest, and pass the answer to on_check_result().
    check_and_mark_sent,  ///< The same, with CheckRequest::mark_sent.
    paste,                ///< Write `text`.
    enter,                ///< Write Enter by itself.
    release,              ///< Queue the item again, as nothing was typed.
    end_item,             ///< End the item with `outcome`, and `text` as the detail.
    abandon,              ///< Note that the item's text stays in the input box.
    finish,               ///< Send DeliveryFinished.
  } kind;
  std::string text;
  Outcome outcome = Outcome::ok;
};

class Delivery {
 public:
  /// After the user has typed, the screen must be unchanged this long before a paste.
  static constexpr Millis steady_time{50};
  /// The longest that the user's keys are deferred, from the last byte written.
  static constexpr Millis key_time{900};
  /// If the profile cannot find the box on screen, the paste is assumed to be echoed after this long.
  static constexpr Millis assumed_echo_time{500};
  static constexpr Millis second_enter_time{700};
  /// After a command, an agent may show an empty box this long before it starts work or draws a picker.
  static constexpr Millis command_time{1000};

  explicit Delivery(const Profile& profile) : profile_(profile) {}

  void begin(Item item, Instant now);
  void on_check_result(std::optional<Hold> obstacle);
  std::vector<DeliveryStep> advance(const Observation& state);
  /// Writes nothing more: an item not yet pasted is released, and one pasted without Enter is unconfirmed.
  std::vector<DeliveryStep> cancel();

  /// When to call advance() again, even if nothing happens.
  [[nodiscard]] Instant deadline() const { return deadline_; }
  /// Whether the user's keys must wait, so that they do not mix with the item.
  [[nodiscard]] bool defers_keys() const { return phase_ != Phase::idle && phase_ != Phase::running; }
  [[nodiscard]] bool awaits_paste() const { return phase_ == Phase::claimed; }
  /// Whether the item is a slash command that has been submitted and has not ended.
  [[nodiscard]] bool command_running() const {
    return kind() == Sent::command && (phase_ == Phase::entered || phase_ == Phase::running);
  }
  /// Whether text in the input box is the item's, and not a draft of the user's.
  [[nodiscard]] bool owns_box() const { return phase_ == Phase::pasted || phase_ == Phase::entered; }
  [[nodiscard]] const Item& item() const { return item_; }
  [[nodiscard]] Sent kind() const { return is_command(profile_, item_.data) ? Sent::command : Sent::prompt; }

 private:
  enum class Phase : std::uint8_t { idle, claimed, pasted, entered, running };
  enum class Check : std::uint8_t { none, pending, passed, failed };

  void before_paste();
  void before_enter();
  void after_enter();
  void await_command();
  Check run_check(DeliveryStep::Kind request);
  [[nodiscard]] bool has_screen_rule() const { return profile_.box.find != Profile::Box::Find::keys; }
  [[nodiscard]] bool item_in_box() const;
  bool reached(Instant when);
  void write(DeliveryStep step, Phase next);
  void give_up(std::string why);
  void finish();

  const Profile& profile_;
  Phase phase_ = Phase::idle;
  Item item_;
  std::vector<DeliveryStep> steps_;
  Instant deadline_ = no_deadline;

  Observation state_;
  Instant changed_at_;  ///< When the input box or the agent's status last changed.
  Instant phase_began_at_;
  Instant written_at_;
  std::string input_before_paste_;
  int enters_ = 0;

  Check check_ = Check::none;
  Hold obstacle_{};           ///< Why the check failed.
  bool check_stale_ = false;  ///< The screen or the agent's status has changed since the check was requested.
  bool marked_sent_ = false;
};

}  // namespace tabq::agents
