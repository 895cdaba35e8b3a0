/// The settings turn_timeout and idle_timeout, for one turn.
#pragma once

#include <string>

#include "base/os/process_tree.hpp"
#include "tabq/tabq.hpp"

namespace tabq::runner {

/// The value of a setting that is a duration, or nothing if it is off. Throws a Failure.
std::optional<Millis> duration_setting(Tab& tab, std::string_view name);

class Deadlines {
 public:
  /// With `reads_processor`, use of the processor by this process's descendants counts as life.
  Deadlines(Tab& tab, bool reads_processor);

  void on_sign_of_life();
  /// Time for which the agent has waited for a person counts toward neither limit.
  void leave_out(Millis waited);
  /// Returns why the turn must end, or "".
  std::string expired();
  /// How soon to call expired() again.
  [[nodiscard]] std::optional<Millis> time_left() const;

 private:
  const std::optional<Millis> turn_timeout_;
  const std::optional<Millis> idle_timeout_;
  const bool reads_processor_;
  Millis started_;
  Millis alive_at_;
  ProcessorMeter processor_;
};

}  // namespace tabq::runner
