#include "words.hpp"

#include <algorithm>

#include "tabq/tabq.hpp"

namespace tabq::cli::top {
namespace {

using namespace std::chrono_literals;

Millis step_of(Millis duration) { return duration < 1min ? 1s : 1min; }

Millis left(const Status& status) { return std::max(status.ends_at.value_or(Time()) - clock::utc(), 0ms); }

}  // namespace

std::string age(const Status& status) {
  if (!status.hold) return "";
  return format_duration(std::max(status.hold_age - status.hold_age % step_of(status.hold_age), 0ms));
}

std::string timer(const Status& status) {
  if (!status.ends_at) return "";
  const Millis wait = left(status);
  const Millis step = status.deadline ? 1s : step_of(wait);
  const auto shown = format_duration((wait + step - 1ms) / step * step);
  return (status.deadline ? "sends in " : "goes on in ") + shown;
}

Millis steady_for(const Status& status) {
  if (!status.hold) return forever;
  // Ages share one beat, so that many tabs cost one frame a second and not one each.
  const Millis beat = 1s - clock::monotonic() % 1s;
  const Millis wait = status.deadline ? left(status) : 0ms;
  return wait == 0ms ? beat : std::min(beat, (wait - 1ms) % 1s + 1ms);
}

}  // namespace tabq::cli::top
