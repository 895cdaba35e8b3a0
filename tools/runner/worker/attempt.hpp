/// One attempt at an item, from its claim to its outcome.
///
///     prepare → turn → commit → check → land → ok
///                ↑       ↓        ↓      ↓
///                a repair, or a conflict to resolve
///
/// An item that is revised starts with its earlier work. Under `retry --check-only` it also has no turn.
#pragma once

#include "conversation.hpp"
#include "tools/runner/git/branch/results_branch.hpp"
#include "tools/runner/git/workspace/workspace.hpp"
#include "tools/runner/recovery/lease.hpp"

namespace tabq::runner {

class Replay;

class Attempt {
 public:
  /// `prompt` is the text of the first turn.
  Attempt(const WorkerContext& context, Item item, std::string prompt);

  /// Leaves the item logged, set aside or queued again, with no process of it running. Returns false for the
  /// last.
  bool run();

 private:
  // attempt.cpp has the steps before the first turn and after the last.
  Verdict reach_verdict();
  void prepare();
  void prepare_workspace();
  void run_setup(const std::string& setup);
  Prompt start_agent();
  void sync_claim();
  void end_processes();
  bool keep_work(Verdict& verdict);
  bool settle(const Verdict& verdict);
  Command::Ending run_command(std::string_view script);
  void annotate(std::string_view tag, std::optional<std::string_view> value);

  // landing.cpp has those after a turn that ended ok. Each returns the next turn, if the item needs one.
  std::optional<Prompt> commit_and_land();
  std::optional<Prompt> run_check();
  std::optional<Prompt> land();
  std::optional<Prompt> append_commit();
  std::optional<Prompt> rebase(const git::Commit& tip);
  std::optional<Prompt> finish_unchanged();
  Prompt resolve(const std::vector<std::string>& conflicts);
  void set_aside_if_stuck() const;
  void move_branch(const git::Commit& from, const git::Commit& to);
  void publish();
  void note_commit();
  Prompt repair(Verdict failure, const std::string& text = {});
  [[noreturn]] void set_aside_as_denied() const;
  [[nodiscard]] bool was_denied() const { return conversation_ && !conversation_->denied().empty(); }
  [[nodiscard]] bool can_resolve() const { return conversation_ && !context_.shell; }
  void wait_for_resume(const std::string& reason);

  // remote_landing.cpp has those of a hub's item, which lands at a git remote.
  void reach_remote(const std::function<void()>& work);
  void check_sole_result(const git::Commit& tip);
  void await_hub();

  // revising.cpp has those of an item that goes on from its earlier work.
  [[nodiscard]] bool has_turn() const;
  void check_can_go_on() const;
  Prompt revise_prompt(agents::AgentSpec& spec, const AgentRecord& now);
  std::optional<Prompt> replace_commit();
  std::optional<Prompt> land_last(std::span<const git::LoggedCommit> commits);
  void rewrite_branch(std::span<const git::LoggedCommit> commits, const git::Commit& to,
                      const Replay& replay);
  Replay replay_on(const git::Commit& parent);

  const WorkerContext& context_;
  Tab& tab_;
  const Item item_;
  const std::string prompt_;
  TranscriptWriter transcript_;
  const bool goes_on_;  ///< It starts with the item's earlier work.
  std::optional<AgentRecord> earlier_agent_;

  std::optional<Lease> lease_;
  AttemptNote note_;
  std::string subfolder_;
  std::string directory_;
  std::vector<std::string> env_;
  std::optional<git::ResultsBranch> branch_;  ///< These two are empty with --in-place.
  std::optional<git::Workspace> workspace_;
  std::optional<Conversation> conversation_;
  bool begun_ = false;  ///< The agent has started or, with no turn, the commit.
  std::string last_words_;

  git::Commit base_;    ///< The parent of `commit_`.
  git::Commit commit_;  ///< The item's latest commit, if it has one.
  git::Commit published_;
  git::Commit earlier_work_;  ///< The commit that it started with, if any.
  std::vector<std::string> earlier_conflicts_;
  bool replaces_commit_ = false;  ///< The item has a commit on the branch already.
  std::string in_the_way_;        ///< Why its new commit cannot take the place of that one, and goes last.
  bool may_have_landed_ = false;
  bool landed_ = false;
  int conflicts_ = 0;
  bool resolving_ = false;  ///< The turn is to resolve a conflict.
};

}  // namespace tabq::runner
