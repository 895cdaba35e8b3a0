#include "log_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <map>

#include "tabq/text.hpp"
#include "tools/cli_common/table.hpp"
#include "tools/cli_common/times.hpp"

namespace tabq::cli {
namespace {

constexpr std::size_t title_columns = 100;

/// Escapes Markdown markup in text that goes in the middle of a line.
std::string escaped(std::string_view text) {
  const auto in_word = [text](std::size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  std::string safe;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool markup = std::string_view("\\`*[<&~#").find(text[i]) != std::string::npos;
    if (markup || (text[i] == '_' && !(in_word(i - 1) && in_word(i + 1)))) safe += '\\';
    safe += text[i];
  }
  return safe;
}

/// Returns a run of backticks that is longer than any in `text`, and at least `least` long.
std::string ticks_around(std::string_view text, std::size_t least) {
  std::size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  return std::string(least, '`');
}

std::string code_span(std::string_view text) {
  const auto ticks = ticks_around(text, 1);
  return fmt::format("{0}{1}{2}{1}{0}", ticks, ticks.size() > 1 ? " " : "", printable(text));
}

std::string code_block(std::string_view text) {
  return fmt::format("{0}\n{1}\n{0}\n", ticks_around(text, 3), printable(text, true));
}

std::string_view attribute(const Attributes& attributes, std::string_view name) {
  const auto found = attributes.find(name);
  return found == attributes.end() ? std::string_view() : found->second;
}

template <class ItemOrTurn>
std::string heading(const ItemOrTurn& item, Outcome outcome) {
  const auto title = preview(item.data, item.attributes);
  std::string text =
      fmt::format("\n## {}. {}{}\n\n- Outcome: {}\n", item.id, escaped(fit(title.text, title_columns)),
                  title.suffix, outcome == Outcome::ok ? "ok" : fmt::format("**{}**", name(outcome)));
  if (const auto check = attribute(item.attributes, tag::check); !check.empty()) {
    auto result = outcome == Outcome::check_failed ? "failed" : attribute(item.attributes, tag::check_result);
    text += fmt::format("- Check: {} {}", code_span(check),
                        result.empty() ? "did not run" : escaped(printable(result)));
    if (const auto repairs = attribute(item.attributes, tag::repairs); !repairs.empty()) {
      text += fmt::format(", after {} repair{}", escaped(printable(repairs)), repairs == "1" ? "" : "s");
    }
    text += '\n';
  }
  if (outcome == Outcome::dropped && item.attributes.contains(tag::condition)) {
    text +=
        fmt::format("- Condition: {} did not hold\n", code_span(attribute(item.attributes, tag::condition)));
  }
  return text;
}

std::string_view detail_title(Outcome outcome) {
  if (outcome == Outcome::ok) return "Last words";
  if (outcome == Outcome::check_failed) return "The check's output";
  return outcome == Outcome::dropped ? "The condition's output" : "What went wrong";
}

std::string quote_detail(Outcome outcome, std::string_view detail) {
  detail = detail.substr(0, detail.find_last_not_of(" \t\r\n") + 1);
  return detail.empty() ? "" : fmt::format("\n{}:\n\n{}", detail_title(outcome), code_block(detail));
}

std::string describe(const Turn& turn) {
  return heading(turn, turn.outcome) +
         fmt::format("- Took: {}, from {}\n", format_rounded(turn.ended_at - turn.started_at),
                     local_time(turn.started_at)) +
         quote_detail(turn.outcome, turn.detail);
}

std::string summary(std::span<const Turn> turns) {
  if (turns.empty()) return "No finished turns.\n";
  std::map<Outcome, std::size_t> outcomes;
  Millis busy{0};
  for (const auto& turn : turns) {
    ++outcomes[turn.outcome];
    busy += turn.ended_at - turn.started_at;
  }
  std::vector<std::string> counts;
  counts.reserve(outcomes.size());
  for (const auto& [outcome, count] : outcomes) counts.push_back(fmt::format("{} {}", count, name(outcome)));
  return fmt::format("{} took {}, from {} to {}: {}.\n", counted(turns.size(), "turn"), format_rounded(busy),
                     local_time(turns.front().started_at), local_time(turns.back().ended_at),
                     fmt::join(counts, ", "));
}

std::string queue_state(const Status& status) {
  if (status.items == 0) return "\nThe queue is empty.\n";
  auto text = fmt::format("\n{}The queue still has {}{}.", status.needs_person ? "**It needs you.** " : "",
                          counted(status.items, "item"),
                          status.parked > 0 ? fmt::format(" ({} parked)", status.parked) : "");
  if (!status.hold) return text + '\n';
  // A stopped item's reason would repeat its detail, which has a section of its own.
  const bool stuck = status.outcome && !status.follow_up_at;
  const auto reason = stuck ? fmt::format("Item {} is stopped: see the end of this report.", status.current)
                            : escaped(with_local_times(status.reason));
  // status.fix is not escaped: it is tabq's own text, with its commands in backticks.
  return fmt::format("{} {} {}\n", text, reason, status.fix);
}

}  // namespace

std::string report_of(const Listing& listing, std::span<const Turn> turns) {
  const Status& status = listing.status;
  auto text = fmt::format("# Report for {}\n\n{}{}", escaped(printable(status.tab)), summary(turns),
                          queue_state(status));
  for (const auto& turn : turns) text += describe(turn);
  if (status.outcome && !listing.items.empty()) {
    text += heading(listing.items[0], *status.outcome) +
            fmt::format("- Stopped: since {}\n", local_time(status.hold_since)) +
            quote_detail(*status.outcome, status.detail);
  }
  return text;
}

}  // namespace tabq::cli
