// tabq log: prints the finished turns as a table, as JSON, or as a report in Markdown.
#include <fmt/ranges.h>

#include <cctype>
#include <map>
#include <nlohmann/json.hpp>

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "tabq/clock.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli/support/logged_jobs.hpp"
#include "tools/cli_common/item_options.hpp"
#include "tools/cli_common/jobs.hpp"
#include "tools/cli_common/times.hpp"
#include "tools/cli_common/workers.hpp"
#include "tools/review/text.hpp"
#include "tools/runner/records/attempts.hpp"

namespace tabq::cli::log_verb {

constexpr Option report_option{"report", "", "Print a report in Markdown"};
constexpr Option attempts_option{"attempts", "", "List the workers' attempts, with their waits"};
constexpr Option since_option{"since", "WHEN",
                              "Only turns that ended after this: 12h (ago), 22:00, a date, or RFC 3339"};
constexpr std::size_t detail_columns = 60;
constexpr std::size_t title_columns = 100;
constexpr std::size_t quoted_result_bytes = 2000;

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

template <class ItemOrTurn>
std::string heading(const ItemOrTurn& item, Outcome outcome) {
  const auto title = preview(item.data, item.attributes);
  std::string text =
      fmt::format("\n## {}. {}{}\n\n- Outcome: {}\n", item.id, escaped(fit(title.text, title_columns)),
                  title.suffix, outcome == Outcome::ok ? "ok" : fmt::format("**{}**", name(outcome)));
  if (const auto check = value_of(item.attributes, tag::check); !check.empty()) {
    const auto result = review::check_text(outcome, item.attributes);
    text += fmt::format("- Check: {} {}", code_span(check), result.empty() ? "did not run" : escaped(result));
    if (const auto repairs = value_of(item.attributes, tag::repairs); !repairs.empty()) {
      text += fmt::format(", after {} repair{}", escaped(printable(repairs)), repairs == "1" ? "" : "s");
    }
    text += '\n';
  }
  if (outcome == Outcome::dropped && item.attributes.contains(tag::condition)) {
    text +=
        fmt::format("- Condition: {} did not hold\n", code_span(value_of(item.attributes, tag::condition)));
  }
  return text;
}

std::string_view detail_title(Outcome outcome) {
  if (outcome == Outcome::ok) return "Last words";
  if (outcome == Outcome::check_failed) return "The check's output";
  return outcome == Outcome::dropped ? "The condition's output" : "What went wrong";
}

std::string quote_detail(Outcome outcome, std::string_view detail) {
  detail = trim_end(detail);
  return detail.empty() ? "" : fmt::format("\n{}:\n\n{}", detail_title(outcome), code_block(detail));
}

/// Quotes the start of a job's result, which may be megabytes of any bytes.
std::string quote_result(const std::string& tab, const Turn& turn) {
  const std::string_view result = turn.detail;
  const auto command = hint("result", tab, std::to_string(turn.id));
  if (!looks_like_text(result))
    return fmt::format("- Result: binary, {}; {} prints it\n", size_text(result.size()), command);
  if (result.size() <= quoted_result_bytes) return "\nResult:\n\n" + code_block(trim_end(result));
  return fmt::format("\nThe start of its result, of {}; {} prints all of it:\n\n{}", size_text(result.size()),
                     command,
                     code_block(result.substr(0, complete_utf8_size(result.substr(0, quoted_result_bytes)))));
}

/// The lines for what a worker has recorded.
std::string work_lines(const runner::ItemResult& item) {
  constexpr std::size_t listed_files = 20;
  using Standing = runner::ItemResult::Standing;
  const WorkFacts facts = work_facts(item.turn);
  std::string text;
  if (item.standing == Standing::set_aside) text += "- Set aside: it waits for you\n";
  if (item.standing == Standing::dropped)
    text += fmt::format("- Not landed: {}\n", review::dropped_commit_text);
  if (facts.unchanged) text += "- Change: changed nothing\n";
  if (item.commit) {
    const bool landed = item.turn.outcome == Outcome::ok && item.standing != Standing::dropped;
    text += fmt::format("- {}: `{}`, {}{}\n", landed ? "Commit" : "Kept work",
                        printable(item.commit->substr(0, 12)), review::change_text(item.stat),
                        item.standing == Standing::on_branch ? ", not accepted yet" : "");
    const auto& files = item.stat.files;
    for (const auto& file : std::span(files).first(std::min(files.size(), listed_files))) {
      text += fmt::format("  - {}\n", code_span(file));
    }
    if (files.size() > listed_files) text += fmt::format("  - and {} more\n", files.size() - listed_files);
  }
  for (const auto tool : facts.denied) text += fmt::format("- Denied: {}\n", code_span(tool));
  if (facts.model) text += fmt::format("- Model: {}\n", code_span(*facts.model));
  if (facts.conversation) text += fmt::format("- Conversation: {}\n", code_span(*facts.conversation));
  if (const auto usage = review::usage_text(facts.usage); !usage.empty())
    text += fmt::format("- Used: {}\n", usage);
  return text;
}

std::string describe(const std::string& tab, const runner::ItemResult& item, const LoggedJobs& jobs) {
  const Turn& turn = item.turn;
  return heading(turn, turn.outcome) + work_lines(item) +
         fmt::format("- Took: {}, from {}\n", format_rounded(turn.ended_at - turn.started_at),
                     local_time(turn.started_at)) +
         (jobs.has_result(turn) ? quote_result(tab, turn) : quote_detail(turn.outcome, turn.detail));
}

std::string summary(std::span<const runner::ItemResult> items) {
  if (items.empty()) return "No finished turns.\n";
  std::map<Outcome, std::size_t> outcomes;
  Millis busy{0};
  Time first = Time::max();
  Time last = Time::min();
  // An item's last turn has its present commit, and its usage over all attempts.
  std::map<Id, const runner::ItemResult*> latest;
  for (const auto& item : items) {
    const Turn& turn = item.turn;
    ++outcomes[turn.outcome];
    busy += turn.ended_at - turn.started_at;
    first = std::min(first, turn.started_at);
    last = std::max(last, turn.ended_at);
    latest[turn.id] = &item;
  }
  std::vector<const runner::ItemResult*> once;
  once.reserve(latest.size());
  for (const auto& [id, item] : latest) once.push_back(item);
  const auto totals = review::totals_of(once);
  auto text =
      fmt::format("{} took {}, from {} to {}: {}.\n", counted(items.size(), "turn"), format_rounded(busy),
                  local_time(first), local_time(last), review::outcome_counts(outcomes));
  if (const auto changes = review::changes_text(totals); !changes.empty())
    text += "Landed: " + changes + ".\n";
  if (const auto usage = review::usage_text(totals); !usage.empty()) text += "Used: " + usage + ".\n";
  return text;
}

std::string queue_state(const Status& status) {
  if (status.items == 0) return "\nThe queue is empty.\n";
  auto text = fmt::format("\n{}The queue still has {}{}.", status.needs_person ? "**It needs you.** " : "",
                          counted(status.items, "item"),
                          status.parked > 0 ? fmt::format(" ({} parked)", status.parked) : "");
  if (!status.hold) return text + '\n';
  // A `stopped` item's reason would repeat its `detail`, which has a section of its own.
  const bool stuck = status.outcome && !status.follow_up_at;
  const auto reason = stuck ? fmt::format("Item {} is stopped: see the end of this report.", status.current)
                            : escaped(with_local_times(status.reason));
  // status.fix is not escaped: it is tabq's own text, with its commands in backticks.
  return fmt::format("{} {} {}\n", text, reason, status.fix);
}

/// The turns that ended since `from`: unaccepted ones that have left the log, the log's, and those set aside.
std::vector<runner::ItemResult> reported_turns(runner::TabResults& results, Time from) {
  auto review = runner::review(results);
  std::vector<runner::ItemResult> logged;
  std::map<Id, std::size_t> last_logged;
  for (auto& turn : review.history) {
    last_logged[turn.id] = logged.size();
    logged.push_back({std::move(turn)});
  }
  std::vector<runner::ItemResult> items;
  for (auto& item : review.items) {
    if (item.standing == runner::ItemResult::Standing::set_aside) {
      logged.push_back(std::move(item));
    } else if (const auto at = last_logged.find(item.turn.id); at != last_logged.end()) {
      logged[at->second] = std::move(item);
    } else {
      items.push_back(std::move(item));
    }
  }
  std::ranges::move(logged, std::back_inserter(items));
  std::erase_if(items, [from](const auto& item) { return item.turn.ended_at < from; });
  runner::measure(results, items);
  return items;
}

/// Returns the text of --report: a summary, the state of the queue, and a section for each turn. `listing`
/// needs only its first item, which is reported if `stopped`.
std::string report_of(const Listing& listing, std::span<const runner::ItemResult> turns,
                      const std::string& proposals, const LoggedJobs& jobs) {
  const Status& status = listing.status;
  auto text = fmt::format("# Report for {}\n\n{}{}", escaped(printable(status.tab)), summary(turns),
                          queue_state(status));
  if (!proposals.empty()) text += '\n' + proposals + '\n';
  for (const auto& turn : turns) text += describe(status.tab, turn, jobs);
  if (status.outcome && !listing.items.empty()) {
    text += heading(listing.items[0], *status.outcome) +
            fmt::format("- Stopped: since {}\n", local_time(status.hold_since)) +
            quote_detail(*status.outcome, status.detail);
  }
  return text;
}

nlohmann::ordered_json attempt_json(const runner::AttemptRecord& attempt) {
  using Json = nlohmann::ordered_json;
  const auto end_of = [](std::optional<Time> time) { return time ? Json(format_time(*time)) : Json(); };
  Json waits = Json::array();
  for (const auto& [kind, started_at, ended_at] : attempt.waits) {
    waits.push_back({{"kind", runner::wait_name(kind)},
                     {"started_at", format_time(started_at)},
                     {"ended_at", end_of(ended_at)}});
  }
  return {{"item", attempt.item},
          {"title", attempt.title},
          {"row", attempt.row},
          {"agent", attempt.agent},
          {"started_at", format_time(attempt.started_at)},
          {"ended_at", end_of(attempt.ended_at)},
          {"outcome", attempt.outcome ? Json(name(*attempt.outcome)) : Json()},
          {"waits", std::move(waits)}};
}

Row attempt_row(const runner::AttemptRecord& attempt, Time now) {
  std::map<runner::WaitKind, Millis> waited;
  for (const auto& wait : attempt.waits) waited[wait.kind] += wait.ended_at.value_or(now) - wait.started_at;
  std::string waits;
  for (const auto& [kind, length] : waited) {
    waits +=
        fmt::format("{}{} {}", waits.empty() ? "" : ", ", runner::wait_name(kind), format_rounded(length));
  }
  return {{std::to_string(attempt.item), Style::bold},
          {std::to_string(attempt.row), Style::dim},
          attempt.outcome ? outcome_cell(*attempt.outcome) : Cell{attempt.ended_at ? "requeued" : "running"},
          {local_time(attempt.started_at)},
          {format_rounded(attempt.ended_at.value_or(now) - attempt.started_at)},
          {attempt.title, Style::plain, waits.empty() ? "" : " (waits: " + waits + ')'}};
}

void print_attempts(const Args& args, Tab& tab, Time from) {
  runner::TabResults results(tab, note);
  auto attempts = runner::read_attempts(results.work, results.survey().accepted_at);
  std::erase_if(attempts, [from](const auto& each) { return each.ended_at.value_or(from) < from; });
  if (args.has(json_option)) {
    auto all = nlohmann::ordered_json::array();
    for (const auto& attempt : attempts) all.push_back(attempt_json(attempt));
    return print(dump_json(all) + '\n');
  }
  std::vector<Row> rows(attempts.size());
  std::ranges::transform(attempts, rows.begin(),
                         [now = clock::utc()](const auto& each) { return attempt_row(each, now); });
  if (rows.empty()) note("there is no attempt to list; only the workers of `tabq work` record them");
  print_table({"ID", "ROW", "OUTCOME", "STARTED", "TOOK", "TEXT"}, rows);
}

/// Returns how much of a line in the table is left for a result that follows `text`.
std::size_t result_columns(const Cell& text) {
  constexpr std::size_t other_columns = 46;
  constexpr std::size_t text_columns = 16;
  constexpr std::size_t least = 18;
  const std::size_t used = other_columns + std::min(text.text.size(), text_columns) + text.suffix.size();
  return std::clamp(line_columns(), used + least, used + detail_columns) - used;
}

void run(const Args& args) {
  if (args.has(report_option) && args.has(attempts_option)) refuse("give --report or --attempts, not both");
  if (args.has(report_option) && args.has(json_option)) refuse("give --report or --json, not both");
  const auto since = args.text(since_option);
  const Time from = since ? parse_past_time(*since) : Time::min();
  if (args.has(attempts_option) && hub_tabs() != nullptr) refuse("a hub keeps no record of attempts");
  auto tab = args.has(report_option) ? open_tab_with_results(args) : open_tab(args);
  if (args.has(attempts_option)) return print_attempts(args, tab, from);
  if (args.has(report_option)) {
    runner::TabResults results(tab, note);
    const auto turns = reported_turns(results, from);
    return print(
        report_of(tab.items({.limit = 1}).value(), turns, review::proposals_text(tab), LoggedJobs(tab)));
  }
  // This logs what had landed before a kill. The rest of the log needs no repository.
  if (const auto opened = attempt([&] { const runner::TabResults results(tab, note); }); !opened.ok()) {
    note(opened.error().message);
  }
  auto turns = tab.history().value();
  std::erase_if(turns, [from](const Turn& turn) { return turn.ended_at < from; });
  if (args.has(json_option)) return print(to_json(turns));
  const LoggedJobs jobs(tab);
  std::vector<Row> rows;
  for (const auto& turn : turns) {
    const bool ok = turn.outcome == Outcome::ok;
    auto text = with_remarks(text_cell(turn), work_facts(turn));
    if (!ok && !turn.detail.empty()) text.suffix += " [" + fit(printable(turn.detail), detail_columns) + ']';
    if (jobs.has_result(turn)) text.suffix += " → " + brief_result(turn.detail, result_columns(text));
    rows.push_back({{std::to_string(turn.id), Style::bold},
                    {std::string(name(turn.outcome)), ok ? Style::green : Style::red},
                    {local_time(turn.ended_at)},
                    {format_rounded(turn.ended_at - turn.started_at)},
                    text});
  }
  if (rows.empty() && since) note("no turn has ended since then; leave out --since to see them all");
  if (rows.empty() && !since) {
    const Status status = tab.status().value();
    note(has_only_consumers(status) || lacks_consumer(status)
             ? "nothing is logged yet; a job is logged only if its ack has a result, or if it is skipped"
             : "no turn has finished yet; " + hint("ls", tab.name()) + " shows what is waiting");
  }
  print_table({"ID", "OUTCOME", "ENDED", "TOOK", "TEXT"}, rows);
}

const Registration verb(
    "log", {Group::basics, 60}, run,
    {.summary = "List the finished prompts and how each ended, oldest first",
     .synonyms = {"history", "results"},
     .options = {tab_option, json_option, report_option, attempts_option, since_option},
     .details =
         "A turn is the agent's work on one prompt. The log keeps the last 1,000 turns, up to 32 MiB.\n"
         "A job is logged if its ack has a result, whose start follows an arrow; tabq result prints all.\n"
         "An attempt that you retry is not logged. For the items of tabq work, the report also has\n"
         "each commit, its files and its cost, with totals, and the items that are set aside.\n"
         "--attempts lists every attempt of a worker since the last accept, retried and running ones\n"
         "too, or else those of the last night, up to 3,000. One worker's attempts share a row.",
     .examples = {"tabq log", "tabq log --report --since 22:00 > night.md",
                  R"(tabq log --json | jq '.[] | select(.outcome != "ok")')"},
     .hub = OnHub::acts});

}  // namespace tabq::cli::log_verb
