/// Finds the end of a turn that the title missed, as Gemini CLI's can after a resize.
#pragma once

#include <functional>

#include "base/os/instant.hpp"
#include "tools/agents/terminal/screen_rules/screen_rules.hpp"

namespace tabq::agents {

class StaleTitle {
 public:
  /// Both must outlive this object.
  StaleTitle(const Profile::Box& box, const term::Emulator& screen) : box_(box), screen_(screen) {}

  /// For while the title says working. True once the screen has stood still with its box and no spinner, if
  /// one showed before or the end is `recorded`. `picture` differs when the screen does.
  bool ended(std::size_t picture, Instant now, const std::function<bool()>& recorded);
  /// The title no longer says working.
  void reset();
  [[nodiscard]] Instant deadline() const { return deadline_; }

 private:
  [[nodiscard]] bool shows_mode() const;

  const Profile::Box& box_;
  const term::Emulator& screen_;
  bool spun_ = false;
  std::size_t picture_ = 0;
  Instant deadline_ = no_deadline;
};

}  // namespace tabq::agents
