/// The types of tabq's API. A tab is a named queue, and an item is one entry in it, usually a prompt. A tab's
/// owner is the one client that sends its items to an agent. In place of an owner it may have workers, each
/// of which sends one item at a time to an agent of its own. A turn is the agent's work on one prompt, and a
/// hold is the reason why no item is being sent. A consumer is a program that pops or claims items itself,
/// and an item that one claims is also called a job.
///
/// Enums and structs here may gain members in later releases. Existing numbers never change.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tabq/time.hpp"

namespace tabq {

using Id = std::uint64_t;        ///< An item's number. A tab's ids rise from 1, and stay below 2^53.
using Revision = std::uint64_t;  ///< Counts changes to a tab's items, pause and settings. Below 2^53.

/// Named values on an item or a tab. A name is called a tag. Tags that tabq does not know are kept.
using Attributes = std::map<std::string, std::string, std::less<>>;

inline constexpr Millis forever = Millis::max();

namespace limits {
inline constexpr std::size_t name_chars = 80;
inline constexpr std::size_t prompt_bytes = std::size_t{1} << 20;
inline constexpr std::size_t item_bytes = std::size_t{16} << 20;
inline constexpr std::size_t result_bytes = std::size_t{8} << 20;
inline constexpr std::size_t attribute_bytes = std::size_t{256} << 10;  ///< Of one item, turn or tab.
inline constexpr std::size_t tab_items = 1'000'000;
inline constexpr std::size_t tab_bytes = std::size_t{1} << 30;
inline constexpr std::size_t clients = 256;
inline constexpr std::size_t views = 64;  ///< Views and loans that one handle may have at once.
inline constexpr std::size_t tabs = 1024;
inline constexpr std::size_t merge_items = 256;
inline constexpr std::size_t history_turns = 1000;
inline constexpr std::size_t history_bytes = std::size_t{32} << 20;
inline constexpr std::size_t undo_removals = 32;
/// The largest removal that can be undone, counting 57 bytes more for each item.
inline constexpr std::size_t undo_bytes = std::size_t{8} << 20;
inline constexpr std::size_t journaled_undo_bytes = std::size_t{1} << 20;
inline constexpr std::size_t question_bytes = std::size_t{64} << 10;  ///< Of a question, or of its answer.
inline constexpr std::size_t continues = 20;       ///< Resumes after usage limits, in one attempt at an item.
inline constexpr std::size_t listed_claims = 256;  ///< In Status::claims.
}  // namespace limits

/// Item attributes that tabq itself reads.
namespace tag {
inline constexpr std::string_view key = "key";  ///< Set through PushOptions::key.
/// If present, a leading `!` is the agent's own shell escape.
inline constexpr std::string_view raw = "raw";
/// What front ends show in place of the text.
inline constexpr std::string_view label = "label";
/// The prefix of the tags of `tabq add --meta`.
inline constexpr std::string_view meta = "meta.";
/// If present, the agent's clear command is sent before the prompt.
inline constexpr std::string_view fresh = "fresh";
/// If present, the agent's compact command is sent in place of the text.
inline constexpr std::string_view compact = "compact";
/// If present, tabq made the item from the setting `fallback`, because the queue was empty.
inline constexpr std::string_view fallback = "fallback";
/// If present, the runner puts the text in a file, and types one line that names the file.
inline constexpr std::string_view as_file = "as_file";
/// A command that the runner runs before sending. Exit status 1 drops the item.
inline constexpr std::string_view condition = "if";
/// A command that the runner runs after an ok turn.
inline constexpr std::string_view check = "check";
/// How many times a failed check is sent to the agent for repair before the item stops, in decimal.
inline constexpr std::string_view repair = "repair";
/// Set by the runner: whether the check `passed` or `failed`, and how many repairs it took.
inline constexpr std::string_view check_result = "check_result";
inline constexpr std::string_view repairs = "repairs";
/// What to wait for, with one part on each line: `ID`, or `FIRST-LAST` for all of those ids, either with
/// `TAB:` before it. Later items are sent first until the runner sets `after_met`.
inline constexpr std::string_view after = "after";
inline constexpr std::string_view after_met = "after_met";
/// The lines of `after` that are met, while others are not.
inline constexpr std::string_view after_done = "after_done";
/// Why `after` can never be met.
inline constexpr std::string_view after_failed = "after_failed";
/// The tags that say how far the wait has come.
inline constexpr std::array after_progress{after_met, after_done, after_failed};
/// The ids of the items that were merged into this one, separated by spaces.
inline constexpr std::string_view merged = "merged";

/// The prefix of the tags below, which workers set. They describe the item's last attempt.
inline constexpr std::string_view work = "work.";
/// When a worker took the item, and when it set it aside, in UTC milliseconds.
inline constexpr std::string_view started = "work.started";
inline constexpr std::string_view ended = "work.ended";
/// Why the item is set aside, or why a job's last attempt failed. Untrusted text, like Turn::detail.
inline constexpr std::string_view detail = "work.detail";
/// The folder of its workspace, the subfolder of the checkout in which it ran unless that is the top, and the
/// commit that it started from. All are absent with --in-place.
inline constexpr std::string_view workspace = "work.workspace";
inline constexpr std::string_view subfolder = "work.subfolder";
inline constexpr std::string_view base = "work.base";
/// Its commit as it landed. A later `tabq reject` of another item may give that commit a new id.
inline constexpr std::string_view commit = "work.commit";
/// If present, it ended ok and changed nothing.
inline constexpr std::string_view unchanged = "work.unchanged";
/// The tools that the agent was denied, one on each line.
inline constexpr std::string_view denied = "work.denied";
/// What the agent reported, summed over all attempts, in decimal. Each is absent if it was not reported.
inline constexpr std::string_view input_tokens = "work.input_tokens";
inline constexpr std::string_view output_tokens = "work.output_tokens";
inline constexpr std::string_view cost_usd = "work.cost_usd";
/// The worker's WorkerOptions::agent, and the model and the conversation's id if the agent gave them.
inline constexpr std::string_view agent = "work.agent";
inline constexpr std::string_view model = "work.model";
inline constexpr std::string_view conversation = "work.conversation";
/// The machine whose worker had it, in a tab of a hub.
inline constexpr std::string_view host = "work.host";
/// While its agent asks: Question::text, its choices with one on each line, and then Answer::text.
inline constexpr std::string_view question = "work.question";
inline constexpr std::string_view choices = "work.choices";
inline constexpr std::string_view answer = "work.answer";
/// The text of `tabq revise`, which a worker sends in place of the item's own, and what was said before it.
inline constexpr std::string_view revise = "work.revise";
inline constexpr std::string_view recap = "work.recap";
/// If present, the item had ended ok, and that result stands until another lands. The value is its commit, if
/// it made one. The date is that commit's author time, in seconds, and its replacement gets a later one.
inline constexpr std::string_view replaces = "work.replaces";
inline constexpr std::string_view replaces_date = "work.replaces_date";
/// Work that was kept before this time, in UTC milliseconds, is not what the item goes on from.
inline constexpr std::string_view kept_since = "work.kept_since";

/// The tags that are removed when a new attempt at the item begins.
inline constexpr std::string_view of_one_attempt[] = {check_result, repairs,   started, ended,     detail,
                                                      workspace,    subfolder, commit,  unchanged, denied,
                                                      question,     choices,   answer};
}  // namespace tag

enum class State : std::uint8_t {
  queued,
  parked,   ///< Skipped until it is unparked. With an outcome, it is set aside: it could not be finished.
  active,   ///< Claimed by a consumer, or in a turn. Cannot be edited or removed.
  stopped,  ///< The turn ended badly. The item stays first, and holds the tab until retry or skip.
};

enum class Outcome : std::uint8_t {
  ok = 1,
  interrupted,
  limit,
  error,
  exited,
  unconfirmed,
  dropped,  ///< Logged without being sent, because its tag::condition was false.
  check_failed,
  timeout,   ///< A worker ended the turn at turn_timeout or idle_timeout, or a claim's lease lapsed.
  blocked,   ///< The agent needed a permission or an answer, and nobody gave it.
  conflict,  ///< Its commit conflicts with those that landed before it.
  rejected,  ///< It had landed, and `tabq reject` took it off the branch.
};

/// Why no item is sent. When several apply, the one shown is the first that decide_hold() tests.
enum class Hold : std::uint8_t {
  stopped = 1,
  no_agent,
  disk,
  booting,
  dialog,
  working,
  bad_turn,
  paused,
  picker,
  draft,
  unknown_screen,
  editing,
  settling,
  spacing,
  countdown,
  scheduled,
  question,
  needs_runner,
};

/// How much a tab needs a person. Front ends choose colours and the order of tabs by it.
enum class Severity : std::uint8_t {
  idle,       ///< No agent, and nothing to send.
  ready,      ///< No hold.
  busy,       ///< A turn, a check or the countdown runs.
  waiting,    ///< Any other hold that will end without a person.
  attention,  ///< Status::needs_person.
};

enum class Verb : std::uint8_t {
  retry = 1,
  skip,
  go_on,   ///< Lifts the holds `bad-turn` and `question`, but not the pause.
  resume,  ///< Lifts the pause alone.
  pause,
  now,
  park,
  unpark,
  remove,
  undo,
  start,   ///< Start the tab's last command. The front end does this itself.
  attach,  ///< Show the agent's terminal. The front end does this itself.
};

/// A command for Tab::act(). It carries what the person was shown, so that a stale one can be refused.
struct Action {
  Verb verb = Verb::pause;
  std::string tab;        ///< Empty matches any tab.
  Id item = 0;            ///< 0 for no item or, with retry and skip, for whichever is stopped.
  Revision revision = 0;  ///< Of the item, the pause or the removal, as shown. 0 matches any.
};

/// The state that an agent reports.
enum class Signal : std::uint8_t { working = 1, done, blocked, error, limit, idle };

/// Where a Signal came from, the most trusted first. One source at a time is the tab's "authority", and only
/// that one ends turns. The others can add a hold (blocked), confirm a start (working) or refine an outcome
/// (error, limit).
enum class Source : std::uint8_t {
  owner = 1,  ///< The owner itself. The next three are escape sequences that the agent prints.
  osc7501,
  osc1337,
  osc133,
  hook,  ///< `tabq report`, and any other client that is not the owner.
};

/// What the agent's input area shows.
enum class Screen : std::uint8_t { empty, draft, picker, dialog, unknown };

/// What the user did at the agent's keyboard.
enum class Keys : std::uint8_t {
  typed,      ///< Any key. Holds as `settling` for a moment, as the screen may not show it yet.
  submitted,  ///< Sent a prompt. Holds until its turn starts, a picker or dialog opens, or confirm_timeout.
  command,    ///< Sent a slash command. If the agent then works and goes idle, that is not a bad turn.
};

struct PushOptions {
  bool front = false;
  bool park = false;
  std::string key;             ///< If an unfinished item has this key, the push returns its id instead.
  std::optional<Time> due_at;  ///< Until this time, later items are taken first.
  Attributes attributes;
  std::int32_t priority = 0;  ///< Higher goes first. `front` is the front among items of this priority.
};

struct NewItem {
  std::string_view data;
  PushOptions options;
};

/// Changes to an item. What is not named stays as it is.
struct ItemChange {
  std::optional<std::string_view> data;
  std::optional<Revision> if_revision;  ///< As for Tab::edit().
  /// An attribute with no value is removed. A change of tag::after starts the wait afresh.
  std::map<std::string, std::optional<std::string>, std::less<>> attributes;
  std::optional<std::optional<Time>> due_at;
  std::optional<std::int32_t> priority;
};

struct Item {
  Id id = 0;
  std::string data;
  State state = State::queued;
  std::optional<Outcome> outcome;  ///< Of an item that is stopped or set aside.
  Revision revision = 0;           ///< The tab's revision when this item last changed.
  std::uint32_t attempts = 0;  ///< How often it came back unfinished, other than with a delay or by a reboot.
  bool urgent = false;         ///< Set by now(): the item ignores the pause and the countdown.
  Time added_at;               ///< To the second.
  std::optional<Time> due_at;
  Attributes attributes;
  std::int32_t priority = 0;
  std::uint32_t failures = 0;  ///< The attempts that count against max_attempts. A retry starts again from 0.
};

/// What an item's consumer gave to ack(). For a prompt, it is the Turn::detail.
struct ItemResult {
  Id id = 0;
  std::string data;
};

/// An item that a consumer has claimed.
struct Claim {
  Id item = 0;
  int pid = 0;
  std::string program;  ///< The name of the consumer's program. Safe to print, as is `last_error`.
  Time since;
  std::optional<Time> lapses_at;  ///< When its lease ends, unless it is extended.
  std::uint32_t attempts = 0;     ///< These two are the item's, so they do not count this claim.
  std::uint32_t failures = 0;
  std::string last_error;  ///< The first line of the last failure's detail.
};

/// A finished turn in a tab's history.
struct Turn {
  Id id = 0;
  std::string data;
  Outcome outcome = Outcome::ok;
  Time started_at;
  Time ended_at;
  std::string detail;  ///< The end of the agent's reply, or what went wrong. Untrusted text.
  Attributes attributes;
};

/// The delays that decide when an item is sent.
struct Timings {
  Millis countdown{0};            ///< From when nothing else holds an item until it is sent.
  Millis spacing{0};              ///< From one delivery to the next.
  Millis boot_grace{0};           ///< From the first idle report to the first delivery.
  Millis confirm_timeout{10000};  ///< From Enter to the start of the turn.
  Millis settle{300};             ///< After a key, or after a draft, picker or dialog clears.
  Millis guard_expiry{0};         ///< The age at which a draft or picker stops holding. Zero is never.
};

struct Setting {
  std::string name;
  std::string value;
  bool is_default = true;
  std::string help;
};

/// A prompt that is queued periodically. At most one of its items is unfinished at a time.
struct Repeat {
  std::uint32_t id = 0;  ///< Given by tabq, like `next_at`.
  Millis period{0};
  std::string text;
  bool compact = false;  ///< Sends the agent's compact command, if a turn ran since the last. No `text`.
  Time next_at;
};

/// A queued item that waits for another. See tag::after.
struct Dependent {
  Id id = 0;
  std::string after;
  std::string failure;  ///< Its tag::after_failed, or empty.
};

/// What an agent has used. A figure that it did not report is empty.
struct Usage {
  std::optional<std::uint64_t> input_tokens;
  std::optional<std::uint64_t> output_tokens;
  std::optional<double> cost_usd;
};

/// What a worker is doing.
enum class Activity : std::uint8_t {
  idle,
  preparing,  ///< Resetting its workspace, running `setup` or the item's --if, or starting the agent.
  working,    ///< A turn runs.
  asking,     ///< The agent has asked for a permission or an answer: see Status::questions.
  checking,
  landing,  ///< Committing, rebasing, or waiting for another worker to land.
  limited,  ///< Waiting for a usage limit to lift. No worker of the same command takes an item meanwhile.
  waiting,  ///< Backing off after a passing error, or held between two turns, as by the pause.
};

struct Worker {
  int pid = 0;
  std::string agent;  ///< WorkerOptions::agent. Safe to print, as is `note`.
  Activity activity = Activity::idle;
  Id item = 0;                ///< 0 while it is idle.
  Time since;                 ///< When it took the item, or became idle.
  std::optional<Time> until;  ///< When time alone ends the activity.
  std::string note;           ///< A few words on the activity: the agent's latest action, or its question.
  Usage usage;                ///< Of its item so far, over all attempts.
};

enum class QuestionKind : std::uint8_t {
  permission,  ///< May the agent use a tool?
  text,        ///< The agent wants words, or one of some choices.
  dialog,      ///< The agent shows a dialog in its terminal, into which tabq never types.
};

/// What a worker's agent is waiting for.
struct Question {
  Id item = 0;
  Revision number = 0;  ///< Tells it from every other question of the tab.
  QuestionKind kind = QuestionKind::permission;
  /// The tool and its command or file, or the agent's words. Safe to print, as are `choices`.
  std::string text;
  std::vector<std::string> choices;
  std::optional<Time> deny_at;  ///< When ask_timeout ends.
};

enum class Reply : std::uint8_t {
  allow = 1,  ///< Grants a permission, this once.
  deny,
  text,  ///< Answers in words. For a permission, that is a denial which tells the agent why.
};

struct Answer {
  Reply reply = Reply::deny;
  std::string text;  ///< For Reply::text.
};

/// A tab's state at one moment. Every client computes the same one.
struct Status {
  std::string tab;
  Revision revision = 0;
  std::uint32_t changes = 0;  ///< Pass it to wait_change().
  bool paused = false;

  std::optional<Hold> hold;  ///< Empty if an item would be sent.
  Time hold_since;
  Millis hold_age{0};
  std::string reason;             ///< The hold as a sentence. Safe to print, as are `fix` and `notice`.
  std::string fix;                ///< How to end the hold.
  std::optional<Time> deadline;   ///< The end of the running countdown.
  std::optional<Millis> recheck;  ///< How soon the hold may change through time alone.
  bool needs_person = false;      ///< Neither time nor the agent will end the hold.
  std::string notice;             ///< Why tabq itself paused the tab, until resume().

  std::size_t items = 0;  ///< In any state.
  std::size_t parked = 0;
  std::size_t bytes = 0;
  Id current = 0;                  ///< The item in a turn or stopped, or 0.
  std::optional<Outcome> outcome;  ///< Set when `current` is stopped.
  bool started = false;            ///< The turn of `current` was seen to start.
  bool checking = false;           ///< That turn ended ok, so the owner must run the check and call settle().
  /// When the stopped item resumes by itself: with a repair, or because a usage limit has lifted.
  std::optional<Time> follow_up_at;
  std::string detail;  ///< A stopped item's Turn::detail. Untrusted text.

  int owner_pid = 0;             ///< 0 with no owner.
  std::string agent;             ///< OwnOptions::agent.
  std::optional<Signal> signal;  ///< The last signal from the Source that ends turns.
  Screen screen = Screen::empty;
  Timings timings;  ///< The tab's settings, or else the owner's defaults.

  Severity severity = Severity::ready;
  std::optional<Time> ends_at;  ///< When time alone ends the hold.
  std::string excerpt;          ///< The last lines of `detail`, safe to print. Empty if `reason` quotes them.
  std::size_t undoable = 0;     ///< How many items undo() would bring back.
  /// The actions that end the hold, the usual one first; then pause or resume; then undo.
  std::vector<Action> actions;

  std::vector<Worker> workers;
  std::size_t set_aside = 0;        ///< How many of the parked items are set aside.
  std::vector<Question> questions;  ///< At most one for each worker, the oldest first.

  std::size_t consumers = 0;  ///< The open handles that have called pop() or claim().
  std::size_t claimed = 0;    ///< How many items they have claimed.
  std::vector<Claim> claims;  ///< The oldest of those, up to limits::listed_claims, oldest first.
};

/// A tab's figures, for monitoring. Each item counts in one of the first seven.
struct Metrics {
  std::size_t ready = 0;      ///< Queued, and could be taken now.
  std::size_t scheduled = 0;  ///< Queued, and not due yet.
  std::size_t dependent = 0;  ///< Queued, and waiting for another item.
  std::size_t active = 0;
  std::size_t stopped = 0;
  std::size_t parked = 0;
  std::size_t set_aside = 0;
  std::size_t bytes = 0;
  std::size_t claims = 0;  ///< Of consumers and workers.
  std::size_t consumers = 0;
  std::size_t workers = 0;
  bool paused = false;
  std::optional<Time>
      oldest_ready_at;  ///< When the ready item that has waited longest was added or fell due.
  std::optional<Time> oldest_claim_at;
  std::uint64_t added = 0;  ///< How many ids the tab has ever given out.
  std::uint64_t acked = 0;  ///< These two start again from 0 when the tab is rebuilt, as after a reboot.
  std::uint64_t failed = 0;
};

struct Listing {
  Status status;
  std::vector<Item> items;  ///< Active and stopped ones first, then in queue order.
};

/// A part of a long list.
struct Page {
  std::size_t offset = 0;
  std::size_t limit = SIZE_MAX;
};

struct OwnOptions {
  std::string agent;  ///< A short name to display, such as the profile's.
  Timings defaults;   ///< Used where the tab has no setting.
  /// The Source that ends turns. If empty: the first to report, until a more trusted one does between turns.
  std::optional<Source> authority;
  Screen screen = Screen::empty;  ///< Assumed until a Screen is reported.
  std::string clear_command;      ///< For tag::fresh. An item that needs a missing command stops as `error`.
  std::string compact_command;    ///< For tag::compact.
  /// The owner acts on Status::checking. If not, an item with tag::check holds as `needs-runner`.
  bool runs_checks = false;
  /// The owner runs tag::condition before it types. If not, such an item holds as `needs-runner`.
  bool runs_conditions = false;
  /// The agent executes what is typed, so it is sent no repair, no "continue" and no line that names a file.
  /// An agent whose authority is Source::osc133 counts as a shell too.
  bool shell = false;
};

struct WorkerOptions {
  std::string agent;    ///< A short name to display, such as the program's.
  std::string command;  ///< Workers that give the same text share a usage limit.
  bool shell = false;   ///< As OwnOptions::shell.
};

/// What others have asked of a worker.
struct WorkerOrders {
  bool cancel = false;    ///< End the item's turn, and settle it as `interrupted`.
  bool quit = false;      ///< The same, and then close the tab.
  Revision question = 0;  ///< The number of its question, until that has an answer.
};

struct Report {
  Source source = Source::owner;  ///< A client that is not the owner always counts as Source::hook.
  std::string detail;  ///< Stored with the turn, if this report ends it. With done: the end of the reply.
};

struct NextOptions {
  /// No item has this id, so with it as `expect`, next() names the next item without taking it.
  static constexpr Id no_item = ~Id{0};

  /// Take only this item. If another is first, next() takes none and names it in Next::candidate.
  std::optional<Id> expect;
  /// The owner will call sent(). Until then, no signal counts for the item, and confirm_timeout is paused.
  bool stepwise = false;
};

/// What is typed for an item. One item can need several steps, and next() returns it once for each.
enum class Step : std::uint8_t {
  prompt,
  clear,   ///< Before the prompt of an item with tag::fresh.
  repair,  ///< After a failed check.
  resume,  ///< After a limit, with the setting `on_limit wait`.
};

struct Next {
  std::optional<Item> item;  ///< Now active. Sync before you type `text`.
  std::string text;          ///< What to type: the tab's prefix and the item's data, or the step's own text.
  Step step = Step::prompt;
  bool begins = false;            ///< This is the first step of this attempt.
  std::optional<Hold> hold;       ///< Why there is no item. Empty if there is none to send.
  std::optional<Millis> recheck;  ///< Call again after this long, or at the tab's next change.
  Id candidate = 0;               ///< The item that is next in line, or 0.
};

/// What a worker sends next in the same conversation: a repair, or "continue" after a usage limit.
struct FollowUp {
  std::string text;
  Time at;  ///< Not before this time.
};

/// How the agent will treat what was typed.
enum class Sent : std::uint8_t {
  prompt,   ///< A turn must start within confirm_timeout. That turn's outcome is the item's.
  command,  ///< No turn need start. An error or limit stops the item; otherwise the owner calls settle().
};

/// The names that the CLI and JSON use, such as "no-agent".
std::string_view name(State state);
std::string_view name(Outcome outcome);
std::string_view name(Hold hold);
std::string_view name(Signal signal);
std::string_view name(Screen screen);
std::string_view name(Step step);
std::string_view name(Severity severity);
std::string_view name(Verb verb);
std::string_view name(Activity activity);
std::string_view name(QuestionKind kind);
std::optional<Signal> parse_signal(std::string_view word);

}  // namespace tabq
