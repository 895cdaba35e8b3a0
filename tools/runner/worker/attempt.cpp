#include "attempt.hpp"

#include <sys/wait.h>

#include "base/os/proc.hpp"
#include "base/os/process_tree.hpp"
#include "base/text/fail.hpp"
#include "tools/runner/recovery/recovery.hpp"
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
      transcript_(context.work, item_.id) {}

bool Attempt::run() {
  Waiter& waiter = context_.waiter;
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
    verdict = {Outcome::error, why.notice};
  } catch (...) {
    if (waiter.interrupted()) {
      verdict = {Outcome::interrupted, waiter.quitting() ? "its worker was told to end" : "it was cancelled"};
    } else {
      verdict = {Outcome::error, current_error().message};
    }
    // An item that never reached the agent is unharmed, and is set aside only if a person named it.
    if (!agent_started_ && waiter.quitting()) put_back.emplace();
    if (!agent_started_ && !waiter.interrupted())
      put_back = {fmt::format("Item {} cannot be started: {}.", item_.id, verdict.detail)};
  }
  waiter.interruptible = false;
  // Pause first, so that no other worker meets the same trouble meanwhile.
  if (put_back && !put_back->notice.empty()) (void)tab_.pause(put_back->notice);
  end_processes();
  const bool kept = keep_work(verdict);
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
  conversation_.emplace(context_, item_,
                        agents::AgentSpec{.command = context_.options.command,
                                          .directory = directory_,
                                          .env = env_,
                                          .checkout = workspace_ ? context_.options.directory : "",
                                          .profile = context_.options.profile},
                        transcript_);
  agent_started_ = true;
  for (std::optional<Prompt> prompt = Prompt{prompt_}; prompt; prompt = commit_and_land()) {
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

void Attempt::prepare() {
  // An earlier attempt that was cut off may have processes and files that nobody has dealt with yet.
  if (item_.attributes.contains(tag::base)) recover(tab_);
  lease_ = take_lease(tab_, context_.work);
  git::Repository* repository = context_.repository;
  note_ = {item_.id, std::string(value_of(item_.attributes, tag::started)),
           repository != nullptr ? repository->root() : "", "", item_.data};
  lease_->write(note_);
  directory_ = context_.options.directory;
  env_ = command_env(tab_, item_.id);
  env_.insert(env_.end(),
              {lease_->mark(), "TABQ_STATE_DIR=" + state_dir().value(), "TABQ_PROGRAM=" + own_program()});
  if (repository != nullptr) prepare_workspace();
  env_.push_back("PWD=" + directory_);

  const std::string setup = tab_.setting("setup").value();
  const bool conditional = item_.attributes.contains(tag::condition);
  const bool leaves_files = workspace_ && (conditional || !setup.empty());
  if (leaves_files) workspace_->begin_setup();
  if (!setup.empty()) {
    tab_.report(Activity::preparing, "setup").value();
    if (const auto ending = run_command(setup); ending.status != 0) {
      transcript_.add(
          {agents::TranscriptEntry::Kind::notice, command_failure("The setup command failed", ending)});
      throw CannotRun{fmt::format("Its setup command failed: {}. {} has more.", last_output(ending),
                                  hint("tail", tab_.name(), std::to_string(item_.id)))};
    }
  }
  if (conditional) {
    tab_.report(Activity::preparing, "--if").value();
    if (auto verdict = condition_verdict(run_command(value_of(item_.attributes, tag::condition))))
      throw ItemOver{*verdict};
  }
  if (leaves_files) workspace_->exclude_leftovers();
  note_.base = base_;
  lease_->write(note_);
  annotate(tag::base, workspace_ ? std::optional(base_) : std::nullopt);
  if (!workspace_) return;
  annotate(tag::workspace, lease_->folder());
  if (!repository->prefix().empty()) annotate(tag::subfolder, repository->prefix());
}

void Attempt::prepare_workspace() {
  git::Repository& repository = *context_.repository;
  repository.env = env_;
  repository.time_limit = duration_setting(tab_, "command_timeout").value();
  branch_.emplace(repository, tab_.name());
  const std::string earlier_base(value_of(item_.attributes, tag::base));
  if (const auto landed = earlier_base.empty() ? std::nullopt : branch_->find_item(item_.id, earlier_base)) {
    annotate(tag::commit, *landed);
    throw ItemOver{{Outcome::ok, "an earlier attempt had landed before it was cut off"}};
  }
  base_ = branch_->follow_head();
  workspace_.emplace(repository, lease_->folder());
  workspace_->reset(base_, copy_patterns(tab_));
  directory_ = working_directory(workspace_->root(), repository.prefix());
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
  if (verdict.outcome == Outcome::ok || !workspace_ || !agent_started_) return true;
  const auto kept = attempt([&] {
    if (const auto landed = may_have_landed_ ? branch_->find_item(item_.id, note_.base) : std::nullopt) {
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
