/// The interface between the runner, which decides what to send, and a driver, which talks to the agent.
///
/// A driver is one kind of AgentSession, in a folder below this one. One item is delivered like this:
///
///     runner                      session
///     send(item)              ->
///                             <-  CheckRequest with mark_sent
///     on_check_result(none)   ->  submits the text to the agent
///                             <-  DeliveryFinished
///                             <-  StatusReport: working, and later done
///
/// A session that does not submit the text sends ItemReleased or ItemEnded, and then DeliveryFinished.
/// One thread makes every call. While the agent runs, a session must not call any Tab function, so that the
/// agent's I/O never waits for the tab's lock or the journal.
#pragma once

#include <vector>

#include "base/os/poller.hpp"
#include "events.hpp"

namespace tabq::agents {

struct SessionExit {
  int status = 0;       ///< The agent's exit code, or 128 plus the signal that ended it.
  std::string warning;  ///< A failure that did not affect the agent, such as of a recording, or "".
};

class AgentSession {
 public:
  virtual ~AgentSession() = default;

  /// Returns the options for Tab::own(), by which the runner becomes the tab's owner.
  [[nodiscard]] virtual OwnOptions own_options() const = 0;
  /// The names of the tab's settings whose values on_tab_update() should get.
  [[nodiscard]] virtual std::vector<std::string> watched_settings() const { return {}; }

  /// Starts the agent, or throws a Failure. The runner owns the tab by now, and has started no thread.
  /// No item is sent until the session has reported Signal::idle.
  virtual void start(EventHandler emit) = 0;
  /// Frees what only the tab's owner may have, such as the attach socket, just before Tab::disown(). Also
  /// called after a failure, even one of start(). No event may follow.
  virtual void stop() {}

  /// Takes an item that is on disk as active. The delivery of `item.data` begins in the next prepare_wait(),
  /// so a cancel() before then only releases the item.
  virtual void send(Item item) = 0;
  /// Answers the last CheckRequest: with the hold that forbids the delivery, or nullopt to go on.
  virtual void on_check_result(std::optional<Hold> obstacle) = 0;
  /// Abandons the delivery in progress. ItemReleased or ItemEnded then says what became of the item.
  virtual void cancel() = 0;
  /// Answers a QuestionAsked, and lets the turn go on. Does nothing if the agent no longer waits for it.
  /// - Reply::allow comes only for a permission, and grants that one call: never "always" or "for the
  /// session".
  /// - Reply::deny is followed by ToolDenied. Its text, which may be empty, is a reason that can be left out.
  /// - Reply::text is a person's words, and must reach the agent. For a permission, it is also a denial.
  /// A QuestionKind::dialog gets only Reply::deny, which ends the item as `blocked`.
  virtual void answer(const std::string& /*request*/, const Answer& /*answer*/) {}

  /// Gives the tab's status after each change, with those watched_settings() that could be read.
  virtual void on_tab_update(const Status& /*status*/, const Attributes& /*settings*/) {}
  /// Shows one line, which is safe to print, to whoever is watching the agent.
  virtual void notify(const std::string& /*notice*/) {}

  /// Does the work that is due, and adds the session's descriptors to `poller`. Returns the time until which
  /// the runner's event loop may then sleep.
  virtual Instant prepare_wait(Poller& poller) = 0;
  /// Handles the descriptors that became ready. Returns a value once the agent has exited.
  virtual std::optional<SessionExit> handle_ready(const Poller& poller) = 0;
};

}  // namespace tabq::agents
