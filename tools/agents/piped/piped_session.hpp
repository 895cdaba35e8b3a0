/// What every driver of an agent on pipes shares: taking an item, starting the program, and ending the turn
/// exactly once. tools/agents/drivers/drivers.hpp has the contract.
#pragma once

#include <memory>

#include "piped_process.hpp"
#include "tools/agents/agent_session.hpp"

namespace tabq::agents {

/// The notice that a new conversation is used in place of AgentSpec::resume.
TranscriptEntry resume_notice(std::string_view why);
std::string with_recap(std::string_view recap, std::string prompt);
/// The pause for when no item can run.
PauseRequest cannot_work(const std::string& reason);

class PipedSession : public AgentSession {
 public:
  using Launcher = std::function<std::unique_ptr<AgentProcess>(const AgentSpec&)>;
  /// Replaces the start of a real process.
  void set_launcher(Launcher launcher) { launcher_ = std::move(launcher); }

  void start(EventHandler emit) final;
  void stop() final { emit_ = nullptr; }
  void send(Item item) final { waiting_ = std::move(item); }
  void on_check_result(std::optional<Hold> /*obstacle*/) final {}
  void cancel() final;
  Instant prepare_wait(Poller& poller) final;
  std::optional<SessionExit> handle_ready(const Poller& poller) final;

 protected:
  explicit PipedSession(AgentSpec spec) : spec_(std::move(spec)) {}

  /// Gives the agent a prompt. A Failure means that the program cannot run.
  virtual void begin_turn(std::string prompt) = 0;
  virtual void on_printed(Stream stream, std::string_view bytes) = 0;
  virtual void on_exit(const ProcessExit& exit) = 0;
  /// Asks the agent to end its turn, which lets it report what it has used. Returns false if it cannot be
  /// asked. Either way the turn ends as interrupted, and the process with it.
  virtual bool interrupt() { return false; }
  /// Called before each wait during a turn. Returns the time by which it must be called again. May throw as
  /// begin_turn() does.
  virtual Instant on_tick() { return no_deadline; }

  /// Starts the program, in place of any earlier process.
  AgentProcess& launch();
  /// Ends the process before the next wait. Nothing more is heard of it, not even on_exit().
  void discard_process() { discarded_ = true; }
  [[nodiscard]] AgentSpec& spec() { return spec_; }
  [[nodiscard]] const AgentSpec& spec() const { return spec_; }
  /// Null before launch(), and after a cancel().
  [[nodiscard]] AgentProcess* process() { return discarded_ ? nullptr : process_.get(); }
  [[nodiscard]] bool in_turn() const { return turn_.has_value(); }
  [[nodiscard]] bool cancelling() const { return cancel_at_.has_value(); }
  void emit(SessionEvent event) const;

  /// The three ends of a turn. Each does nothing outside one.
  void end_turn(StatusReport status);
  void end_item(Outcome outcome, std::string detail);
  void release_and_pause(const std::string& reason);

 private:
  /// Returns the turn's item, unless there is none or cancel() has decided how it ends.
  std::optional<Id> take_turn();

  AgentSpec spec_;
  EventHandler emit_;
  std::optional<Item> waiting_;
  std::optional<Id> turn_;
  std::optional<Instant> cancel_at_;  ///< After cancel(): when to stop waiting for the agent.
  Launcher launcher_;
  std::unique_ptr<AgentProcess> process_;
  bool discarded_ = false;
};

}  // namespace tabq::agents
