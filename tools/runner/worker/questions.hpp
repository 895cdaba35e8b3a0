/// The questions of one item's agent. They are put to the user one at a time, through the tab.
#pragma once

#include <deque>

#include "context.hpp"
#include "tools/agents/agent_session.hpp"
#include "tools/runner/records/transcript.hpp"

namespace tabq::runner {

class Questions {
 public:
  Questions(const WorkerContext& context, Id item, TranscriptWriter& transcript)
      : context_(context), item_(item), transcript_(transcript) {}

  void add(const agents::QuestionAsked& question);
  void withdraw(const std::string& request);
  /// Call when the turn is over.
  void clear();

  /// Gives the session the answers that have come, and denies what has waited for ask_timeout. If a question
  /// still waits, returns for how long it will.
  std::optional<Millis> serve(agents::AgentSession& session);
  /// Whether serve() has a question to put.
  [[nodiscard]] bool has_news() const { return !waiting_.empty() && number_ == 0; }

 private:
  std::optional<Answer> await_answer();
  void publish(Time deny_at);
  std::optional<Answer> close();
  void note(const std::string& text);

  const WorkerContext& context_;
  const Id item_;
  TranscriptWriter& transcript_;
  std::deque<agents::QuestionAsked> waiting_;
  Revision number_ = 0;          ///< Of the first of `waiting_` while it is in the tab, or 0.
  std::optional<Time> deny_at_;  ///< Of the same question.
  bool unattended_ = false;      ///< A question has timed out, so the later ones do not wait.
};

}  // namespace tabq::runner
