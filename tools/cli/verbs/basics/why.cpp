// tabq why: explains the tab's hold.
#include <nlohmann/json.hpp>

#include "tabq/clock.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli/support/runner_calls.hpp"
#include "tools/cli_common/hold.hpp"
#include "tools/cli_common/jobs.hpp"
#include "tools/cli_common/workers.hpp"

namespace tabq::cli::why_verb {

constexpr Option screen_option{"screen", "", "Also print the agent's screen, and how tabq reads it"};
constexpr Option full_option{"full", "", "Print the whole error of an item, not only its last lines"};
constexpr std::size_t items_explained = 10;
constexpr std::size_t claims_listed = 20;

/// Returns the item's last error, indented. A long one is cut to its first and last lines, unless `whole`.
std::string quote_error(const std::string& tab, const Item& item, bool whole) {
  const auto detail = last_error(item).value_or("");
  auto all = detail_lines(detail, "    ");
  const auto end = detail_lines(detail_excerpt(item.outcome.value_or(Outcome::error), detail), "    ");
  if (whole || end.empty() || end == all) return all;
  // The start has the cause, except in a check's output.
  const auto cause = is_set_aside(item) ? set_aside_reason(item) : last_error_line(item);
  return fmt::format(
      "{}    …\n{}  {} prints all of it.\n",
      item.outcome != Outcome::check_failed ? detail_lines(fit(cause, line_columns()), "    ") : "", end,
      hint("show", tab, std::to_string(item.id)));
}

/// Returns the line that starts the paragraph on an item.
std::string item_heading(const Item& item, const Cell& state) {
  return fmt::format("\nItem {} is {}: {}\n", item.id, styled(state.text, state.style),
                     fit(preview(item.data, item.attributes).text, line_columns() / 2));
}

/// Returns a paragraph on a set-aside item: what it is, what went wrong, and the ways out.
std::string explain_set_aside(const std::string& tab, const Item& item, bool whole_detail) {
  const auto command = [&](std::string_view verb) { return hint(verb, tab, std::to_string(item.id)); };
  auto text = item_heading(item, set_aside_cell(item)) + quote_error(tab, item, whole_detail);
  if (is_failed_job(item)) text += fmt::format("  It {}.\n", failures_text(item.failures));
  for (const auto& remark : remarks(facts_beside_reason(item)))
    text += fmt::format("  Its agent was {}.\n", remark);
  text += fmt::format("  Run {} to queue it again, or {} to log it.\n", command("retry"), command("skip"));
  if (!item.attributes.contains(tag::started)) return text;
  const bool has_diff = item.attributes.contains(tag::base);
  return fmt::format("{}  {} shows its transcript{}{}.\n", text, command("tail"), on_host(item.attributes),
                     has_diff ? ", and " + command("diff") + " its work" : "");
}

/// Returns a paragraph on a job that has failed, and is queued to be retried.
std::string explain_failed_job(const Status& status, const Item& item, std::uint32_t most_attempts,
                               bool whole_detail) {
  const auto command = [&](std::string_view verb) { return hint(verb, status.tab, std::to_string(item.id)); };
  JobFacts facts = job_facts(item, status);
  facts.last_error.clear();
  const bool backing_off = facts.retry_at > clock::utc();
  return fmt::format("{}{}  It has {}.\n  Wait, or run {}{} to keep it from running.\n",
                     item_heading(item, {backing_off ? "backing off" : "queued again", Style::yellow}),
                     quote_error(status.tab, item, whole_detail), job_line(facts, most_attempts),
                     backing_off ? command("now") + " to retry it at once, or " : "", command("park"));
}

void print_failed_jobs(Tab& tab, bool whole_detail) {
  // Finding them takes a read of every item. The count of failures starts again at a reboot.
  if (const Metrics counts = tab.metrics().value(); counts.failed == 0 && counts.scheduled == 0) return;
  const auto listing = tab.packed_items().value();
  const auto most_attempts = max_attempts(tab);
  std::size_t count = 0;
  listing.each([&](const Item& item) {
    if (item.state == State::queued && item.failures != 0 && ++count <= items_explained)
      print(explain_failed_job(listing.status(), item, most_attempts, whole_detail));
  });
  if (count > items_explained)
    print(fmt::format("\n{} lists all {} jobs that wait for a retry.\n", hint("ls", tab.name()), count));
}

void print_explanation(Tab& tab, const Status& status, bool whole_detail) {
  Status summary = status;
  if (status.hold == Hold::dialog && !status.questions.empty()) summary.reason = summary.fix = "";
  print(describe_hold(summary, whole_detail) + (status.workers.empty() && status.claims.empty() ? "" : "\n"));
  print_workers(status);
  print_claims(status, max_attempts(tab), claims_listed);
  for (const Question& question : status.questions) print('\n' + describe_question(question, status.tab));
  print_failed_jobs(tab, whole_detail);
  if (status.set_aside == 0) return;
  for (const Item& item : first_set_aside(tab, items_explained))
    print(explain_set_aside(tab.name(), item, whole_detail));
  if (status.set_aside > items_explained) {
    print(fmt::format("\n{} lists all {} items that are set aside.\n", hint("ls", tab.name()),
                      status.set_aside));
  }
}

/// Asks the runner for the text of the agent's screen, and for what the screen rules make of it.
std::pair<std::string, std::string> read_screen(Tab& tab) {
  refuse_workers(tab);
  std::string text;
  std::string verdict;
  if (auto connection = connect_or_fail(tab, {attach::Role::screen})) {
    read_reply(tab, *connection, [&](const attach::Frame& frame) {
      if (frame.type == attach::Frame::Type::text) text += frame.payload;
      if (frame.type == attach::Frame::Type::verdict) verdict += frame.payload;
    });
  }
  if (text.empty())
    fail_on(tab, Code::not_found, "no agent runs", hint("tail", tab.name()) + " has the last one's output");
  return {text, verdict};
}

void run(const Args& args) {
  auto tab = open_tab(args);
  const auto status = tab.status().value();
  auto text = args.has(json_option) ? to_json(status) : "";
  if (args.has(screen_option)) {
    const auto [screen, verdict] = read_screen(tab);
    if (args.has(json_option)) {
      text.insert(text.rfind('}'), fmt::format(R"(,"screen_text":{},"screen_rules":{})", dump_json(screen),
                                               dump_json(verdict)));
    } else {
      text += fmt::format("\n{}\n\n{}{}", screen.substr(0, screen.find_last_not_of('\n') + 1), verdict,
                          verdict.ends_with('\n') ? "" : "\n");
    }
  }
  if (!args.has(json_option)) print_explanation(tab, status, args.has(full_option));
  print(text);
  mark_shown(tab, status);
}

const Registration verb(
    "why", {Group::basics, 50}, run,
    {.summary = "Say why nothing is being sent, and what to do",
     .options = {tab_option, json_option, screen_option, full_option},
     .details = "The reason that a tab is not sending is called its hold. This prints the hold, how long it\n"
                "has lasted, and how to end it. It then lists the workers, their agents' questions, and the\n"
                "20 oldest claims. It explains the first ten jobs that wait for a retry, and the first ten\n"
                "items that are set aside.",
     .examples = {"tabq why", "tabq why --screen", "tabq why -t web --json | jq -r .hold"},
     .hub = OnHub::shows});

}  // namespace tabq::cli::why_verb
