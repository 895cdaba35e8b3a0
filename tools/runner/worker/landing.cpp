/// The steps of an Attempt after a turn that ended ok: commit, check and land.
#include <absl/strings/str_replace.h>
#include <fmt/ranges.h>

#include "attempt.hpp"
#include "base/text/fail.hpp"
#include "latest_action.hpp"
#include "shm/types/stored_text.hpp"
#include "tabq/item_rules.hpp"
#include "tools/runner/records/check_run.hpp"
#include "tools/runner/records/shown_text.hpp"

namespace tabq::runner {
namespace {

/// While the agent resolves one conflict, others land and may cause the next. This bounds what that can cost.
constexpr int most_conflicts = 5;
constexpr std::size_t most_named_files = 50;

std::string file_list(const std::vector<std::string>& paths) {
  const auto shown = std::span(paths).first(std::min(paths.size(), most_named_files));
  return printable(
      fmt::format("{}{}", fmt::join(shown, ", "), shown.size() < paths.size() ? " and more" : ""));
}

}  // namespace

std::optional<Prompt> Attempt::commit_and_land() {
  if (!workspace_) {
    // With no commit, only a check can show that the item did its work despite a denial.
    if (was_denied() && !item_.attributes.contains(tag::check)) set_aside_as_denied();
    return run_check();
  }
  using Result = git::Workspace::Committed::Result;
  tab_.report(Activity::landing, "committing").value();
  const auto [result, commit, detail] = workspace_->commit({tab_.name(), item_.id, item_.data});
  if (result == Result::markers)
    throw ItemOver{{Outcome::conflict, "the agent left a conflict unresolved: " + detail}};
  if (result == Result::nothing && resolving_)
    throw ItemOver{
        {Outcome::conflict, "the agent resolved a conflict by dropping all of the item's changes"}};
  resolving_ = false;
  if (result == Result::would_lose) throw ItemOver{{Outcome::error, detail}};
  if (result == Result::refused) {
    return repair({Outcome::error, "a git hook refused its commit: " + detail},
                  fmt::format(stored_text::hook_refused, printable(detail, true)));
  }
  commit_ = commit;
  if (result == Result::nothing) {
    set_aside_if_stuck();
    if (auto prompt = finish_unchanged(); prompt || !replaces_commit_) return prompt;
    return land();
  }
  if (!earlier_work_.empty() && conversation_) {
    publish();
    if (git::same_change(*context_.repository, commit_, earlier_work_)) set_aside_if_stuck();
  }
  if (!note_.commit.empty()) note_commit();
  if (auto prompt = run_check()) return prompt;
  return land();
}

/// For an attempt whose turns have changed nothing.
void Attempt::set_aside_if_stuck() const {
  if (was_denied()) set_aside_as_denied();
  if (ends_with_question(last_words_))
    throw ItemOver{{Outcome::blocked, "the agent changed nothing, and asks: " + last_words_}};
}

std::optional<Prompt> Attempt::finish_unchanged() {
  auto prompt = run_check();
  if (!prompt) annotate(tag::unchanged, "");
  return prompt;
}

std::optional<Prompt> Attempt::run_check() {
  if (!item_.attributes.contains(tag::check)) return std::nullopt;
  const std::string_view check = value_of(item_.attributes, tag::check);
  tab_.report(Activity::checking, action_line(check)).value();
  const Command::Ending ending = run_command(check);
  if (ending.ran) save_check(context_.work, item_, ending.status == 0, ending.long_output, ending.how);
  Verdict verdict = check_verdict(tab_, item_.id, ending);
  transcript_.add(
      {agents::TranscriptEntry::Kind::check, fmt::format("{}\n{}", check, shown_text(verdict.detail))});
  if (verdict.outcome == Outcome::ok) return std::nullopt;
  if (verdict.outcome != Outcome::check_failed) throw ItemOver{std::move(verdict)};
  return repair(std::move(verdict));
}

/// Returns the turn that asks the agent to mend `failure`, with `text` in place of the usual repair prompt.
/// Throws ItemOver if the item has no repair left.
Prompt Attempt::repair(Verdict failure, const std::string& text) {
  if (!conversation_) throw ItemOver{std::move(failure)};
  const auto follow_up = tab_.plan_follow_up(Outcome::check_failed, failure.detail).value();
  if (!follow_up && was_denied()) set_aside_as_denied();
  if (!follow_up) throw ItemOver{std::move(failure)};
  if (workspace_) workspace_->undo_check();
  return {text.empty() ? follow_up->text : text, std::move(failure), Step::repair};
}

void Attempt::set_aside_as_denied() const {
  throw ItemOver{{Outcome::blocked,
                  fmt::format("the agent was denied {}\n\nIts last words: {}",
                              absl::StrReplaceAll(conversation_->denied(), {{"\n", "; "}}), last_words_)}};
}

/// Holds the branch's lock from the rebase to the landing, so that the check is of the very commit that
/// lands.
std::optional<Prompt> Attempt::land() {
  tab_.report(Activity::landing).value();
  // Done before the lock is taken, so that other workers do not wait for it.
  publish();
  for (;;) {
    std::string obstacle;
    try {
      std::optional<Prompt> prompt;
      reach_remote([&] {
        const Fd lock = context_.work.lock_branch(context_.waiter.as_wait());
        prompt = replaces_commit_ ? replace_commit() : append_commit();
      });
      if (prompt || landed_) return prompt;
    } catch (const Failure& failure) {
      if (failure.code() != Code::conflict || context_.waiter.interrupted()) throw;
      obstacle = failure.what();
    }
    context_.waiter.interruptible = true;
    if (!obstacle.empty()) wait_for_resume(obstacle);
  }
}

std::optional<Prompt> Attempt::append_commit() {
  if (const git::Commit tip = branch_->follow_head(); tip != base_) {
    if (branch_->remote() != nullptr) check_sole_result(tip);
    if (auto prompt = rebase(tip)) return prompt;
  }
  if (commit_.empty()) {
    landed_ = true;
  } else {
    move_branch(base_, commit_);
  }
  return std::nullopt;
}

/// Sets `landed_`, unless the user has just moved the branch.
void Attempt::move_branch(const git::Commit& from, const git::Commit& to) {
  publish();
  may_have_landed_ = true;
  // A git that is killed here would leave the branch locked.
  context_.waiter.interruptible = false;
  landed_ = replaces_commit_ ? branch_->rewrite(from, to, "revise") : branch_->advance(from, to);
  if (landed_ && !commit_.empty()) annotate(tag::commit, commit_);
}

void Attempt::publish() {
  if (!commit_.empty() && published_ != commit_) workspace_->publish(commit_);
  published_ = commit_;
}

/// Lets recovery keep `commit_`, whatever a power cut does to the workspace.
void Attempt::note_commit() {
  publish();
  note_.commit = commit_;
  lease_->write(note_);
}

/// Leaves `commit_` empty if the branch has all of the item's changes already.
std::optional<Prompt> Attempt::rebase(const git::Commit& tip) {
  note_commit();
  const auto [commit, conflicts] = workspace_->rebase(tip);
  base_ = tip;
  if (conflicts.empty()) {
    commit_ = commit.value_or("");
    return commit ? run_check() : finish_unchanged();
  }
  return resolve(conflicts);
}

/// Returns the turn that asks the agent to resolve the conflicts. Throws ItemOver if it cannot have one.
Prompt Attempt::resolve(const std::vector<std::string>& conflicts) {
  resolving_ = true;
  Verdict unresolved{Outcome::conflict,
                     "it conflicts with what landed before it, in " + file_list(conflicts)};
  if (!can_resolve() || ++conflicts_ > most_conflicts) throw ItemOver{std::move(unresolved)};
  return Prompt{fmt::format(stored_text::conflict, file_list(conflicts)), std::move(unresolved)};
}

/// The finished commit waits, as when the user has checked the branch out, since only a person can help.
void Attempt::wait_for_resume(const std::string& reason) {
  if (!context_.has_agent()) throw ItemOver{{Outcome::error, "it cannot land: " + reason}};
  tab_.pause(fmt::format("Item {} cannot land: {}.", item_.id, reason)).value();
  context_.attempts.set_wait(WaitKind::other);
  tab_.report(Activity::waiting, reason).value();
  while (tab_.status().value().paused) {
    if (context_.waiter.leaving()) throw ItemOver{{Outcome::error, "it cannot land: " + reason}};
    context_.waiter.sleep();
  }
  context_.attempts.set_wait(std::nullopt);
  tab_.report(Activity::landing).value();
}

}  // namespace tabq::runner
