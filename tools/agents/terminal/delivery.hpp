/// The steps that take one claimed item into the agent, as a state machine with no I/O and no clock.
///
///     claimed → pasted → entered → (running, for a slash command) → idle
///
/// - Nothing is written unless the ring found no obstacle, and nothing has happened since it was asked.
/// - The text is written at most once, and Enter at most twice.
/// - Once a key of the user's has followed the text, no Enter does.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/os/instant.hpp"
#include "paste.hpp"

namespace tabq::agents {

/// What the runner knows at one moment.
struct Sight {
  Instant now;
  Screen screen = Screen::empty;
  std::string input;  ///< The text up to the cursor.
  Intake intake = Intake::bracketed;
  bool working = false;
  bool blocked = false;
  std::uint64_t signals = 0;  ///< How many the agent has sent.
  bool writing = false;       ///< The agent has yet to be given all that was written.
  bool keys_waiting = false;
  bool typed = false;  ///< The user has pressed a key since the last delivery.
  Id current = 0;      ///< The ring's active item.
  bool started = false;
  Millis confirm_timeout{10000};
};

struct Step {
  enum class Kind : std::uint8_t {
    check,    ///< Ask the ring for an obstacle, and pass it to answer().
    send,     ///< The same, and with no obstacle tell the ring that the item is `sent`.
    paste,    ///< Write `text`.
    enter,    ///< Write Enter by itself.
    release,  ///< Nothing was typed: queue the item again.
    settle,   ///< End the turn with `outcome`, and `text` as its detail.
    abandon,  ///< The text stays in the box.
    finish,   ///< Ready for the next item.
  };
  Kind kind;
  std::string text;
  Outcome outcome = Outcome::ok;
};

class Delivery {
 public:
  /// A screen may still change for what was typed ahead of it.
  static constexpr Millis steady_time{50};
  /// The longest that a key waits, from the last byte written.
  static constexpr Millis key_time{900};
  /// How long to look for an echo when no screen rule says what one looks like.
  static constexpr Millis blind_time{500};
  static constexpr Millis second_enter_time{700};
  /// An agent may empty its box this long before it starts work or draws a picker.
  static constexpr Millis command_time{1000};

  explicit Delivery(const Profile& profile) : profile_(profile) {}

  /// The item is claimed, and the claim is on disk.
  void begin(Item item, Instant now);
  /// The ring's answer to the last check or send.
  void answer(std::optional<Hold> obstacle);
  std::vector<Step> advance(const Sight& sight);
  /// The agent has stopped or gone.
  std::vector<Step> cancel();

  /// When to call advance() again, even if nothing happens.
  [[nodiscard]] Instant deadline() const { return deadline_; }
  [[nodiscard]] bool holds_keys() const { return phase_ != Phase::idle && phase_ != Phase::running; }
  /// The item is claimed, and nothing of it is written yet.
  [[nodiscard]] bool untyped() const { return phase_ == Phase::claimed; }
  /// It is a command that has been submitted.
  [[nodiscard]] bool in_command() const {
    return kind() == Sent::command && (phase_ == Phase::entered || phase_ == Phase::running);
  }
  /// A draft on the screen is the item's text, not the user's.
  [[nodiscard]] bool owns_box() const { return phase_ == Phase::pasted || phase_ == Phase::entered; }
  [[nodiscard]] const Item& item() const { return item_; }
  [[nodiscard]] Sent kind() const { return is_command(profile_, item_.data) ? Sent::command : Sent::prompt; }

 private:
  enum class Phase : std::uint8_t { idle, claimed, pasted, entered, running };
  enum class Verdict : std::uint8_t { pending, go, stop };

  void before_paste(const Sight& sight);
  void before_enter(const Sight& sight);
  void after_enter(const Sight& sight);
  void await_command(const Sight& sight);
  Verdict consult(Step::Kind question);
  [[nodiscard]] bool has_rule() const { return profile_.box.find != Profile::Box::Find::keys; }
  [[nodiscard]] bool in_box(const Sight& sight) const;
  bool reached(Instant when, const Sight& sight);
  void write(Step step, Phase next, const Sight& sight);
  void give_up(std::string why);
  void finish();

  const Profile& profile_;
  Phase phase_ = Phase::idle;
  Item item_;
  std::vector<Step> steps_;
  Instant deadline_ = no_deadline;

  Sight last_;
  Instant changed_at_;  ///< When the box or the agent's status last did.
  Instant began_at_;    ///< Of this phase.
  Instant written_at_;
  std::string input_before_;
  int enters_ = 0;

  bool asked_ = false;
  bool stale_ = false;  ///< Something has happened since.
  bool sent_ = false;
  std::optional<std::optional<Hold>> answer_;
};

}  // namespace tabq::agents
