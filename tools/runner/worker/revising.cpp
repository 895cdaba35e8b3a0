/// The steps of an Attempt that goes on from its item's earlier work, and may replace the item's commit.
#include "attempt.hpp"
#include "base/text/fail.hpp"
#include "shm/types/stored_text.hpp"
#include "tabq/text.hpp"
#include "tools/runner/results/replay.hpp"

namespace tabq::runner {
namespace {

[[noreturn]] void set_aside_for_later_work(const std::string& obstacle) {
  throw ItemOver{{Outcome::conflict, "it breaks what landed after it: " + obstacle}};
}

}  // namespace

/// A `retry` after a failed --check-only queues an item that has a commit to replace, and no text to send.
bool Attempt::has_turn() const {
  return !goes_on_ || (context_.has_agent() && item_.attributes.contains(tag::revise));
}

void Attempt::check_can_go_on() const {
  const bool in_place = context_.repository == nullptr;
  const bool was_in_place = earlier_agent_ && earlier_agent_->workspace.empty();
  if (in_place ? item_.attributes.contains(tag::base) || (earlier_agent_ && !was_in_place) : was_in_place) {
    throw ItemOver{
        {Outcome::error, fmt::format("it first ran {} --in-place, so this worker does not have its work",
                                     in_place ? "without" : "with")}};
  }
  if (has_turn() && context_.shell && earlier_agent_ && !earlier_agent_->shell) {
    throw ItemOver{{Outcome::error,
                    fmt::format("the text to revise it is for {}, and this worker's shell would execute it",
                                earlier_agent_->agent)}};
  }
}

/// Also sets AgentSpec::resume, but for a shell: that would execute the recap.
Prompt Attempt::revise_prompt(agents::AgentSpec& spec, const AgentRecord& now) {
  const std::string text(value_of(item_.attributes, tag::revise));
  const std::string_view prefix = std::string_view(prompt_).substr(0, prompt_.size() - item_.data.size());
  Prompt prompt{looks_like_command(text) ? text : std::string(prefix) + text};

  std::string recap(value_of(item_.attributes, tag::recap));
  const std::string entry = fmt::format(stored_text::recap_revise, text);
  if (recap.ends_with(entry)) recap.resize(recap.size() - entry.size());
  annotate(tag::recap, recap + entry);
  if (context_.shell) return prompt;

  auto& resume = spec.resume.emplace();
  resume.recap = fmt::format(stored_text::recap, item_.data, recap);
  if (!earlier_agent_ || earlier_agent_->driver != now.driver || earlier_agent_->agent != now.agent ||
      !agents::may_resume(now.driver, earlier_agent_->command, now.command))
    return prompt;
  resume.conversation = value_of(item_.attributes, tag::conversation);
  // The conversation is full of paths in the other workspace.
  if (!resume.conversation.empty() && earlier_agent_->directory != directory_)
    prompt.text += fmt::format(stored_text::moved, directory_, earlier_agent_->directory);
  return prompt;
}

Replay Attempt::replay_on(const git::Commit& parent) {
  const auto tell = [this](std::string_view what) {
    tab_.report(Activity::checking, what).value();
    transcript_.add({agents::TranscriptEntry::Kind::notice, fmt::format("Now {}.", what)});
  };
  return {tab_, *context_.repository, parent, tell, lease_->mark()};
}

/// Puts `commit_` in the place of the item's commit, or only takes that out if `commit_` is empty. The later
/// commits are made and checked again. The branch is locked.
std::optional<Prompt> Attempt::replace_commit() {
  branch_->check_movable();
  const git::Results found = branch_->survey();
  const auto commits = found.from_item(item_.id);
  if (commits.empty()) {
    throw ItemOver{
        {Outcome::conflict,
         fmt::format(
             "its commit was accepted or taken off the branch meanwhile; {} lands this work as a new one",
             hint("retry", tab_.name(), fmt::format("{} --check-only", item_.id)))}};
  }
  if (!is_linear(commits))
    set_aside_for_later_work(branch_->name() + " has a merge, which tabq cannot make again");
  const git::Commit& old = commits.front().id;
  const git::Commit& parent = commits.front().parents.front();
  if (!in_the_way_.empty()) return land_last(commits);
  if (!commit_.empty() && base_ != parent) {
    if (auto prompt = rebase(parent)) return prompt;
  }
  publish();
  if (!commit_.empty() && git::same_change(*context_.repository, commit_, old)) {
    annotate(tag::commit, old);
    last_words_.insert(0, "nothing more was changed, so its commit stays\n\n");
    landed_ = true;
    return std::nullopt;
  }
  Replay replay = replay_on(commit_.empty() ? parent : commit_);
  if (const auto obstacle = replay.add_all(commits.subspan(1))) {
    if (!obstacle->conflicts || !can_resolve() || commit_.empty())
      set_aside_for_later_work(obstacle->sentence);
    in_the_way_ = obstacle->sentence;
    return land_last(commits);
  }
  rewrite_branch(commits, replay.tip(), replay);
  return std::nullopt;
}

/// A conflict with a later commit is one that the agent can resolve if its own commit comes last. That is
/// possible if the later ones do not need the item's.
std::optional<Prompt> Attempt::land_last(std::span<const git::LoggedCommit> commits) {
  Replay replay = replay_on(commits.front().parents.front());
  const auto depends = [&](const git::LoggedCommit& later) {
    return later.item != 0 &&
           first_awaited(replay.landed_item(later.item).attributes, tab_.name(), {item_.id});
  };
  if (std::ranges::any_of(commits.subspan(1), depends) || replay.add_all(commits.subspan(1)))
    set_aside_for_later_work(in_the_way_);
  if (!commit_.empty() && base_ != replay.tip()) {
    if (auto prompt = rebase(replay.tip())) return prompt;
  }
  rewrite_branch(commits, commit_.empty() ? replay.tip() : commit_, replay);
  return std::nullopt;
}

/// `commits` are the item's old one, and all that the branch has after it.
void Attempt::rewrite_branch(std::span<const git::LoggedCommit> commits, const git::Commit& to,
                             const Replay& replay) {
  if (commit_.empty()) {
    // No trailer will show that this has landed. The branch itself keeps the commit that it loses.
    note_.kind = AttemptNote::Kind::removal;
    lease_->write(note_);
  } else {
    git::keep_commit(*context_.repository, tab_.name(), item_.id, commits.front().id);
  }
  move_branch(commits.back().id, to);
  if (landed_) replay.save_commits();
}

}  // namespace tabq::runner
