#include "attempt.hpp"

#include <sys/wait.h>

#include <ctime>
#include <filesystem>

#include "base/os/proc.hpp"
#include "base/os/process_tree.hpp"
#include "base/text/fail.hpp"
#include "tools/cli_common/table.hpp"
#include "tools/runner/recovery/recovery.hpp"
#include "tools/runner/results/earlier_work.hpp"
#include "tools/runner/scheduler/workspace_settings.hpp"

namespace tabq::runner {
namespace {

constexpr Millis sync_step = std::chrono::seconds(1);
constexpr Millis outcome_sync_timeout = std::chrono::seconds(30);

}  // namespace

Attempt::Attempt(const WorkerContext& context, Item item, std::string prompt)
    : context_(context),
      tab_(context.tab),
      item_(std::move(item)),
      prompt_(std::move(prompt)),
      transcript_(context.work, item_.id),
      goes_on_(!context.has_agent() || goes_on(item_.attributes)) {}

bool Attempt::run() {
  Waiter& waiter = context_.waiter;
  context_.attempts.begin(item_.id, cli::preview(item_.data, item_.attributes).text);
  waiter.running_attempt = &context_.attempts;
  waiter.read_orders();
  waiter.interruptible = true;
  Verdict verdict;
  std::optional<CannotRun> put_back;
  try {
    verdict = reach_verdict();
  } catch (const ItemOver& over) {
    verdict = over.verdict;
  } catch (const CannotRun& why) {
    put_back = why;
    verdict = {Outcome::error, why.notice.empty() ? "the tab's journal cannot be written" : why.notice};
  } catch (...) {
    if (waiter.interrupted()) {
      verdict = {Outcome::interrupted, waiter.quitting() ? "its worker was told to end" : "it was cancelled"};
    } else {
      verdict = {Outcome::error, current_error().message};
    }
    // An item that never reached the agent is unharmed, and is set aside only if a person named it.
    if (!begun_ && waiter.quitting()) put_back.emplace();
    if (!begun_ && !waiter.interrupted())
      put_back = {fmt::format("Item {} cannot be started: {}.", item_.id, verdict.detail)};
  }
  waiter.interruptible = false;
  // In the queue it would get a turn that nobody asked for.
  if (!context_.has_agent()) put_back.reset();
  // Pause first, so that no other worker meets the same trouble meanwhile.
  if (put_back && !put_back->notice.empty()) (void)tab_.pause(put_back->notice);
  end_processes();
  const bool kept = keep_work(verdict);
  // Views read the attempts when the tab changes, so this comes before that change.
  context_.attempts.end(put_back ? std::nullopt : std::optional(verdict.outcome));
  waiter.running_attempt = nullptr;
  const bool on_disk =
      put_back ? tab_.release(item_.id).ok() && tab_.sync(outcome_sync_timeout).ok() : settle(verdict);
  // A lease that is not cleared has recover() finish the job.
  if (lease_ && kept && on_disk) (void)attempt([&] { lease_->clear(); });
  return !put_back;
}

Verdict Attempt::reach_verdict() {
  if (item_.attributes.contains(tag::compact))
    return {Outcome::dropped,
            "each item of a worker has a fresh conversation, so there is nothing to compact"};
  prepare();
  sync_claim();
  if (!has_turn()) {
    begun_ = true;
    last_words_ = "its work was checked with no turn of the agent";
    // With no agent, whatever would need a turn throws.
    if (!earlier_conflicts_.empty()) resolve(earlier_conflicts_);
    commit_and_land();
    return {Outcome::ok, last_words_};
  }
  for (std::optional<Prompt> prompt = start_agent(); prompt; prompt = commit_and_land()) {
    try {
      last_words_ = conversation_->say(*prompt);
    } catch (ItemOver& over) {
      if (resolving_ && over.verdict.outcome != Outcome::conflict)
        over.verdict = {Outcome::conflict, fmt::format("{}, and the turn to resolve that failed: {}",
                                                       prompt->if_unsent.detail, over.verdict.detail)};
      throw;
    }
  }
  return {Outcome::ok, last_words_};
}

/// Returns the first turn.
Prompt Attempt::start_agent() {
  const WorkOptions& options = context_.options;
  agents::AgentSpec spec{
      .command = options.command, .directory = directory_, .env = env_, .profile = options.profile};
  if (workspace_)
    spec.checkout = (std::filesystem::path(context_.repository->root()) / subfolder_ / "").parent_path();
  const AgentRecord record{.driver = options.driver,
                           .agent = agents::make_session(options.driver, spec)->own_options().agent,
                           .shell = context_.shell,
                           .workspace = workspace_ ? lease_->folder() : "",
                           .subfolder = subfolder_,
                           .directory = directory_,
                           .started = note_.started,
                           .command = options.command};
  Prompt first = goes_on_ ? revise_prompt(spec, record) : Prompt{prompt_};
  // The record must never be paired with another agent's conversation.
  if (!spec.resume || spec.resume->conversation.empty()) {
    for (const auto stale : {tag::conversation, tag::model}) annotate(stale, std::nullopt);
  }
  context_.work.save_agent(item_.id, record);
  conversation_.emplace(context_, item_, spec, transcript_);
  begun_ = true;
  if (earlier_conflicts_.empty()) return first;
  if (context_.shell) {
    resolving_ = true;
    first.if_unsent = {Outcome::conflict, "it conflicts with what landed before it"};
    return first;
  }
  const Prompt conflict = resolve(earlier_conflicts_);
  return {first.text + "\n\n" + conflict.text, conflict.if_unsent};
}

void Attempt::prepare() {
  // An earlier attempt that was cut off may have processes and files that nobody has dealt with yet.
  if (goes_on_ || item_.attributes.contains(tag::base)) recover(tab_);
  git::Repository* repository = context_.repository;
  if (repository != nullptr) subfolder_ = repository->prefix();
  if (goes_on_) {
    earlier_agent_ = context_.work.load_agent(item_.id);
    check_can_go_on();
    if (earlier_agent_) subfolder_ = earlier_agent_->subfolder;
  } else if (item_.attributes.contains(tag::kept_since)) {
    annotate(tag::kept_since, std::nullopt);
  }
  // Some agents find a conversation only in the directory where it ran.
  lease_ = take_lease(tab_, context_.work, earlier_agent_ ? earlier_agent_->workspace : "");
  note_ = {item_.id, std::string(value_of(item_.attributes, tag::started)),
           repository != nullptr ? repository->root() : "", "", item_.data};
  note_.replaces_date = number_of(item_.attributes, tag::replaces_date);
  lease_->write(note_);
  directory_ = context_.options.directory;
  env_ = command_env(tab_, item_.id);
  env_.insert(env_.end(),
              {lease_->mark(), "TABQ_STATE_DIR=" + state_dir().value(), "TABQ_PROGRAM=" + own_program()});
  if (repository != nullptr) prepare_workspace();
  env_.push_back("PWD=" + directory_);

  const std::string setup = tab_.setting("setup").value();
  const bool conditional = !goes_on_ && item_.attributes.contains(tag::condition);
  const bool leaves_files = workspace_ && (conditional || !setup.empty());
  if (leaves_files) workspace_->begin_setup();
  if (!setup.empty()) run_setup(setup);
  if (conditional) {
    tab_.report(Activity::preparing, "--if").value();
    if (auto verdict = condition_verdict(run_command(value_of(item_.attributes, tag::condition))))
      throw ItemOver{*verdict};
  }
  if (leaves_files) workspace_->exclude_leftovers();
  if (!earlier_work_.empty())
    earlier_conflicts_ = workspace_->continue_work(base_, {tab_.name(), item_.id, item_.data});
  note_.base = base_;
  lease_->write(note_);
  annotate(tag::base, workspace_ ? std::optional(base_) : std::nullopt);
  if (!workspace_) return;
  annotate(tag::workspace, lease_->folder());
  if (!subfolder_.empty()) annotate(tag::subfolder, subfolder_);
}

void Attempt::run_setup(const std::string& setup) {
  tab_.report(Activity::preparing, "setup").value();
  const auto ending = run_command(setup);
  if (ending.status == 0) return;
  transcript_.add(
      {agents::TranscriptEntry::Kind::notice, command_failure("The setup command failed", ending)});
  // The item's own work may be the cause, which must not hold up the rest.
  if (!earlier_work_.empty())
    throw ItemOver{{Outcome::error, "the setup command failed: " + last_output(ending)}};
  throw CannotRun{fmt::format("Its setup command failed: {}. {} has more.", last_output(ending),
                              hint("tail", tab_.name(), std::to_string(item_.id)))};
}

void Attempt::prepare_workspace() {
  git::Repository& repository = *context_.repository;
  repository.env = env_;
  repository.time_limit = duration_setting(tab_, "command_timeout").value();
  branch_.emplace(repository, tab_.name());
  std::optional<git::Commit> fetched;
  if (branch_->remote() != nullptr) reach_remote([&] { fetched = branch_->follow_head(); });
  const std::string earlier_base(value_of(item_.attributes, tag::base));
  if (const auto landed = earlier_base.empty()
                              ? std::nullopt
                              : branch_->find_item(item_.id, earlier_base, note_.replaces_date)) {
    annotate(tag::commit, *landed);
    throw ItemOver{{Outcome::ok, "an earlier attempt had landed before it was cut off"}};
  }
  if (note_.replaces_date != 0) {
    // Only its later date tells the new commit from the old, once either has been replayed.
    const auto date = std::max<std::int64_t>(std::time(nullptr), note_.replaces_date + 1);
    repository.env.push_back(fmt::format("GIT_AUTHOR_DATE=@{}", date));
  }
  const StartingPoint start = goes_on_ ? starting_point(repository, *branch_, tab_.name(), item_)
                                       : StartingPoint{fetched ? *fetched : branch_->follow_head()};
  base_ = start.base;
  earlier_work_ = start.work.value_or("");
  replaces_commit_ = start.replaces_commit;
  workspace_.emplace(repository, lease_->folder());
  workspace_->reset(start.work.value_or(base_), copy_patterns(tab_));
  directory_ = working_directory(workspace_->root(), subfolder_);
}

/// The claim must be on disk before the agent gets any text, or after a power cut the item could run again.
void Attempt::sync_claim() {
  for (;;) {
    const auto synced = tab_.sync(sync_step);
    context_.waiter.sleep(Millis(0));
    if (synced.ok()) return;
    // The hold `disk` keeps the item from being taken again until the journal can be written.
    if (synced.error().code != Code::timeout) throw CannotRun{};
  }
}

void Attempt::end_processes() {
  conversation_.reset();
  // Orphans become this process's children, so with no child there is no need to search all processes.
  if (siginfo_t child{}; waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0)
    kill_descendants(getpid());
}

/// Keeps the files of an attempt that did not land. Returns false, and says so in `verdict`, if it could not.
bool Attempt::keep_work(Verdict& verdict) {
  if (landed_) verdict = {Outcome::ok, last_words_};
  if (verdict.outcome == Outcome::ok || !workspace_ || !begun_) return true;
  const auto kept = attempt([&] {
    if (const auto landed =
            may_have_landed_ ? branch_->find_item(item_.id, note_.base, note_.replaces_date) : std::nullopt) {
      annotate(tag::commit, *landed);
      verdict = {Outcome::ok, last_words_};
      return;
    }
    workspace_->keep({tab_.name(), item_.id, item_.data});
  });
  if (!kept.ok()) {
    verdict.detail += fmt::format("\nIts files stay in {} until they can be kept: {}", workspace_->root(),
                                  kept.error().message);
  }
  return kept.ok();
}

/// Returns whether the outcome is on disk.
bool Attempt::settle(const Verdict& verdict) {
  const auto& [outcome, detail] = verdict;
  if (outcome != Outcome::ok) {
    transcript_.add(
        {agents::TranscriptEntry::Kind::notice, fmt::format("The item ended as {}.", name(outcome))});
    annotate(tag::ended, std::to_string(clock::utc().time_since_epoch().count()));
  }
  auto item = tab_.item(item_.id);
  const Turn turn = turn_of(item.ok() ? std::move(item).value() : item_, outcome, detail);
  // The item must end even on a full disk, where the tab's history still has this turn.
  (void)attempt([&] { context_.work.save(turn); });
  const auto settled = tab_.settle(item_.id, outcome, detail);
  // A rebuilt tab may have taken the item away. After any other failure, the worker must not go on with it.
  if (!settled.ok() && settled.error().code == Code::conflict) return false;
  settled.value();
  const bool synced = tab_.sync(outcome_sync_timeout).ok();
  if (context_.link.on_ended) context_.link.on_ended(turn);
  return synced;
}

Command::Ending Attempt::run_command(std::string_view script) {
  Command::Spec spec = item_command(tab_, item_, script);
  spec.env = env_;
  spec.directory = directory_;
  return run_to_end(spec, context_.waiter.as_wait());
}

/// A tab with no room for a tag must not stop the item.
void Attempt::annotate(std::string_view tag, std::optional<std::string_view> value) {
  (void)tab_.annotate(item_.id, tag, value);
}

}  // namespace tabq::runner
