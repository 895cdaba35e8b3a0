/// One attempt at an item, from its claim to its outcome.
///
///     prepare → turn → commit → check → land → ok
///                ↑       ↓        ↓      ↓
///                a repair, or a conflict to resolve
#pragma once

#include "conversation.hpp"
#include "tools/runner/git/results_branch.hpp"
#include "tools/runner/git/workspace/workspace.hpp"
#include "tools/runner/recovery/lease.hpp"

namespace tabq::runner {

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
  std::optional<Prompt> rebase(const git::Commit& tip);
  std::optional<Prompt> finish_unchanged();
  void publish();
  void note_commit();
  Prompt repair(Verdict failure, const std::string& text = {});
  [[noreturn]] void set_aside_as_denied() const;
  void wait_for_resume(const std::string& reason);

  const WorkerContext& context_;
  Tab& tab_;
  const Item item_;
  const std::string prompt_;
  TranscriptWriter transcript_;

  std::optional<Lease> lease_;
  AttemptNote note_;
  std::string directory_;
  std::vector<std::string> env_;
  std::optional<git::ResultsBranch> branch_;  ///< These two are empty with --in-place.
  std::optional<git::Workspace> workspace_;
  std::optional<Conversation> conversation_;
  bool agent_started_ = false;
  std::string last_words_;

  git::Commit base_;    ///< The parent of `commit_`.
  git::Commit commit_;  ///< The item's latest commit, if it has one.
  git::Commit published_;
  bool may_have_landed_ = false;
  int conflicts_ = 0;
  bool resolving_ = false;  ///< The turn is to resolve a conflict.
};

}  // namespace tabq::runner
