#include "cli/hold.hpp"

#include "cli/times.hpp"
#include "tabq/clock.hpp"
#include "tabq/text.hpp"

namespace tabq::cli {

Cell hold_cell(const Status& status) {
  if (!status.hold) return {"ready", Style::green};
  Cell cell{std::string(name(*status.hold)), Style::yellow};
  if (status.hold == Hold::working) cell.style = Style::green;
  const bool stuck = status.hold == Hold::stopped && !status.follow_up_at;
  if (stuck || status.hold == Hold::disk || status.hold == Hold::bad_turn) {
    cell.style = Style::red;
  }
  return cell;
}

std::string time_left(Time deadline) {
  return rounded(std::chrono::ceil<std::chrono::seconds>(deadline - clock::utc()));
}

std::string explain(const Status& status) {
  const auto hold = hold_cell(status);
  std::string text = styled(printable(status.tab), Style::bold) + ": " + styled(hold.text, hold.style);
  if (status.hold) text += " for " + rounded(status.hold_age);
  if (status.deadline) text += ", " + time_left(*status.deadline) + " left";
  if (status.paused && status.hold != Hold::paused) text += ", and paused";
  text += '\n';
  // The reason of a pause already holds the notice.
  for (const auto& line : {status.reason, status.fix, status.hold == Hold::paused ? "" : status.notice}) {
    if (!line.empty()) text += "  " + with_local_times(line) + '\n';
  }
  return text;
}

}  // namespace tabq::cli
