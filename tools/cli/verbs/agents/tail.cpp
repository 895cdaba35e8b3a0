// tabq tail: prints the agent's output, from its runner or from the file that the last runner left, or an
// item's transcript.
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/text/strings.hpp"
#include "tools/attach/run_record.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli/support/runner_calls.hpp"
#include "tools/runner/records/check_run.hpp"
#include "tools/runner/records/transcript.hpp"
#include "tools/runner/results/review.hpp"

namespace tabq::cli::tail_verb {

using attach::Frame;
using attach::Role;

constexpr Option follow_option{"follow", "", "Go on printing new lines until the agent or the item ends",
                               'f'};
constexpr Option lines_option{"lines", "N", "Only the last N lines", 'n'};
constexpr Option check_option{"check", "", "Print the last run of the item's check instead"};

std::string_view last_lines(std::string_view text, std::uint64_t count) {
  std::size_t start = text.size();
  for (; count > 0 && start > 0; --count) start = start > 1 ? text.rfind('\n', start - 2) + 1 : 0;
  return text.substr(start);
}

/// Whether a worker has the item, or may yet take it.
bool is_unfinished(Tab& tab, Id id) {
  const auto item = tab.item(id);
  if (!item.ok() && item.error().code == Code::not_found) return false;
  return item.value().state == State::active || item.value().state == State::queued;
}

bool is_claimed_or_failed_job(Tab& tab, const Item& item) {
  return runner::is_set_aside_job(item) ||
         std::ranges::count(tab.status().value().claims, item.id, &Claim::item) != 0;
}

std::string safe_lines(std::string text) {
  boost::replace_all(text, "\r\n", "\n");
  return printable(text, true);
}

/// Prints `text`, and then what is added, until the item ends.
void follow_transcript(Tab& tab, Id id, runner::TranscriptReader& reader, std::string text) {
  constexpr Millis read_period{100};
  for (bool last = false;;) {
    // The rest of a character, or of a CRLF, may be yet to come.
    const std::size_t whole = last ? text.size() : complete_utf8_size(text) - (text.ends_with('\r') ? 1 : 0);
    print(safe_lines(text.substr(0, whole)));
    flush();
    text.erase(0, whole);
    if (last) return;
    const auto seen = tab.status().value().changes;
    last = !is_unfinished(tab, id);
    if (!last) tab.wait_change(seen, read_period).value();
    text += reader.read();
  }
}

void print_transcript(const Args& args, std::uint64_t count) {
  const Id id = args.id();
  auto tab = open_tab(args);
  const runner::TabResults results(tab, note);
  const auto item = tab.item(id);
  runner::TranscriptReader reader(results.work, id);
  const std::string all = reader.read();
  if (all.empty() && !item.ok() && !runner::last_result(results, id)) {
    fail_on(tab, Code::not_found, fmt::format("item {} has no transcript", id),
            "only `tabq work` keeps them, and only as long as the item is in the review or the log");
  }
  if (all.empty() && item.ok() && is_claimed_or_failed_job(tab, item.value())) {
    fail_on(tab, Code::not_found, fmt::format("item {} is a consumer's job, so it has no transcript", id),
            "see " + hint("show", tab.name(), std::to_string(id)));
  }
  const std::string text(last_lines(all, count));
  if (args.has(follow_option)) {
    if (item.ok() && item.value().state == State::queued)
      note(fmt::format("waiting for item {} to start", id));
    follow_transcript(tab, id, reader, text);
  } else if (args.has(json_option)) {
    const bool running = item.ok() && item.value().state == State::active;
    print(dump_json({{"tab", printable(tab.name())}, {"id", id}, {"running", running}, {"text", text}}) +
          '\n');
  } else {
    if (all.empty()) note(fmt::format("the transcript of item {} is empty", id));
    print(safe_lines(text));
  }
}

/// The item's attempt that runs now or ran last, under `tabq work` or `tabq run`.
Turn last_attempt(const runner::TabResults& results, Id id) {
  Tab& tab = results.tab;
  if (const auto item = tab.item(id); item.ok() || item.error().code != Code::not_found) {
    Turn turn = runner::turn_of_set_aside(item.value());
    if (const Status status = tab.status().value(); status.current == id) turn.detail = status.detail;
    return turn;
  }
  if (auto turn = runner::last_result(results, id)) return *std::move(turn);
  const auto history = tab.history().value();
  const auto logged = std::ranges::find(history.rbegin(), history.rend(), id, &Turn::id);
  if (logged == history.rend()) {
    fail_on(tab, Code::not_found, fmt::format("there is no item {}", id),
            "a check is kept only as long as its item is in the queue, the review or the log");
  }
  return *logged;
}

void print_check(const Args& args, std::uint64_t count) {
  if (args.operands.empty()) refuse("--check needs the ID of an item");
  if (args.has(follow_option)) refuse("--check prints a check that has ended, so it cannot go with --follow");
  const Id id = args.id();
  auto tab = open_tab(args);
  const runner::TabResults results(tab, note);
  const auto check = runner::last_check(results.work, last_attempt(results, id));
  const std::string_view output = check ? last_lines(check->output, count) : "";
  if (args.has(json_option)) {
    nlohmann::ordered_json json{{"command", nullptr}, {"result", nullptr}, {"output", output}};
    if (check) {
      json["command"] = check->command;
      json["result"] = check->passed ? "passed" : "failed";
    }
    return print(dump_json(json) + '\n');
  }
  if (!check) return note(fmt::format("no check has run in the last attempt at item {}", id));
  note(fmt::format("the check of item {} {}: {}", id, check->passed ? "passed" : "failed", check->command));
  if (!output.empty()) print(std::string(output) + '\n');
}

void run(const Args& args) {
  const bool follows = args.has(follow_option);
  if (follows && args.has(json_option)) refuse("--follow prints text, so it cannot go with --json");
  const auto count = args.number(lines_option).value_or(UINT64_MAX);
  if (args.has(check_option)) return print_check(args, count);
  if (!args.operands.empty()) return print_transcript(args, count);
  auto tab = open_tab(args);

  std::optional<std::string> text;
  std::optional<attach::ExitStatus> ending;
  bool streaming = false;
  const auto on_frame = [&](const Frame& frame) {
    if (frame.type == Frame::Type::exit) ending = attach::read_exit_status(frame.payload);
    if (frame.type != Frame::Type::text) return;
    (text ? *text : text.emplace()) += frame.payload;
    // The runner first sends its saved output, which ends with the first frame that is not full.
    if (!follows || frame.payload.size() == Frame::max_payload) return;
    print(std::exchange(streaming, true) ? *text : last_lines(*text, count));
    flush();
    text->clear();
  };
  if (auto connection = connect_or_fail(tab, {follows ? Role::follow : Role::tail})) {
    follows ? (void)attach::read_frames(*connection, {}, on_frame) : read_reply(tab, *connection, on_frame);
  }
  if (!text) {
    attach::FrameReader kept;
    kept.feed(attach::RunRecord(tab).kept_output().value_or(""));
    while (const auto frame = kept.next()) on_frame(*frame);
  }
  if (!text && !runner::WorkDir(tab.name()).items().empty()) {
    fail_on(tab, Code::not_found, "there is a transcript for each item",
            "see one with " + hint("tail", tab.name(), "ID"));
  }
  if (!text) fail_on(tab, Code::not_found, "no agent runs", "no output of an earlier one is kept");

  const auto rest = streaming ? std::string_view(*text) : last_lines(*text, count);
  if (args.has(json_option)) {
    const auto status = ending ? nlohmann::ordered_json(ending->status) : nullptr;
    print(
        dump_json(
            {{"tab", printable(tab.name())}, {"running", !ending}, {"exit_status", status}, {"text", rest}}) +
        '\n');
  } else {
    print(rest);
  }
}

const Registration verb(
    "tail", {Group::agents, 20}, run,
    {.summary = "Print the agent's recent output, or an item's transcript",
     .synonyms = {"logs", "output"},
     .operands = {"[ID]", 0, 1},
     .options = {tab_option, follow_option, lines_option, check_option, json_option},
     .details = "It still works after the agent has gone, for as long as the setting keep_output says.\n"
                "With the ID of an item of tabq work, it prints the prompts, replies, tool calls and checks\n"
                "of every attempt. At least the last 512 KiB are kept, while the item is in the queue, the\n"
                "review or the log.\n"
                "--check prints the last 256 KiB of the item's last check, without colours or overdrawn\n"
                "text. Under tabq run, only the output of a failed check is kept, and less of it.",
     .examples = {"tabq tail -n 20", "tabq tail -f -t review", "tabq tail -f 4", "tabq tail 4 --check"},
     .hub = OnHub::own_workers});

}  // namespace tabq::cli::tail_verb
