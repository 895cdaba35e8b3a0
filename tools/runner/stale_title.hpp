/// Finds the end of a turn that the title missed, as Gemini CLI's can after a resize.
#pragma once

#include "instant.hpp"
#include "screen_rules.hpp"

namespace tabq::runner {

class StaleTitle {
 public:
  /// Both must outlive this object.
  StaleTitle(const Profile::Box& box, const Emulator& screen) : box_(box), screen_(screen) {}

  /// For while the title says working. True once a spinner has shown and gone, and the screen has since stood
  /// still with its box. `picture` differs when the screen does.
  bool ended(std::size_t picture, Instant now);
  /// The title no longer says working.
  void reset();
  [[nodiscard]] Instant deadline() const { return deadline_; }

 private:
  [[nodiscard]] bool shows_mode() const;

  const Profile::Box& box_;
  const Emulator& screen_;
  bool spun_ = false;
  std::size_t picture_ = 0;
  Instant deadline_ = never;
};

}  // namespace tabq::runner
