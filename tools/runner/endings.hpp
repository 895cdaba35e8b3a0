/// Completes the signal that ends a turn: with the agent's last words, and with what only its screen says.
#pragma once

#include "instant.hpp"
#include "screen_rules.hpp"
#include "status.hpp"

namespace tabq::runner {

class Endings {
 public:
  /// A turn that took longer may have done its work without a word.
  static constexpr Millis at_once{10000};

  /// `screen` must outlive this object.
  Endings(const Profile& profile, const Emulator& screen) : profile_(profile), screen_(screen) {}

  /// The turn that starts next is an item's.
  void delivered(std::string_view text);
  void replied(std::string words);
  /// These return what to report.
  std::vector<Said> hear(const Said& said, Instant now);
  std::vector<Said> advance(Instant now);
  /// Gives up waiting for the screen.
  std::vector<Said> flush(Instant now);
  [[nodiscard]] Instant deadline() const { return deadline_; }

 private:
  /// Its status cannot tell a good end from a bad one, or from a pause between two steps.
  [[nodiscard]] bool vague() const { return profile_.status.own == Profile::Status::Own::title; }
  [[nodiscard]] bool screen_adds_to(Signal ending) const;
  /// A turn that is over before the agent redraws never reaches its title, but is on its screen.
  std::vector<Said> find_unheard_turn(Instant now);
  Said complete(Said said, Instant now);

  const Profile& profile_;
  const Emulator& screen_;
  std::optional<Instant> began_at_;  ///< Of the turn that is running.
  bool delivered_ = false;
  std::optional<std::string> unheard_;  ///< The item whose turn has not been heard of yet.
  bool acted_ = false;                  ///< It has told of a tool or a question in this turn.
  std::optional<std::string> words_;
  std::optional<Said> waiting_;
  Instant deadline_ = never;
};

}  // namespace tabq::runner
