/// What the drivers that speak lines of JSON share: one process for the whole conversation, its start and its
/// end, noise, questions and denials. A driver adds only its protocol:
///
///     on_launched()    ->  the handshake, perhaps resume_failed(), and then ready()
///     send_prompt()    ->  post()
///     on_message()     ->  progress(), ask(), report_denial(), and at last finish()
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "tools/agents/piped/excerpts.hpp"
#include "tools/agents/piped/json_lines.hpp"
#include "tools/agents/piped/piped_session.hpp"
#include "verdict.hpp"

namespace tabq::agents {

class ProtocolSession : public PipedSession {
 public:
  /// A process that has not finished its handshake by then cannot work. npx may first have to download it.
  static constexpr std::chrono::minutes handshake_limit{5};
  /// A process that reads none of its input for this long, and makes no progress, has stopped reading.
  static constexpr std::chrono::minutes unread_limit{1};
  /// For the description of a tool call or its result in a transcript, and for a notice.
  static constexpr std::size_t excerpt_bytes = 2000;

  [[nodiscard]] OwnOptions own_options() const override;
  void answer(const std::string& request, const Answer& answer) final;

 protected:
  using AnswerHandler = std::function<void(const Answer&)>;

  /// `agent` is the name in the tab's status, such as "claude", and `title` that in messages, such as "Claude
  /// Code". The spec's command is run as it is.
  ProtocolSession(AgentSpec spec, std::string agent, std::string title);

  /// The process has started. Call ready() once its conversation can take a prompt. If a turn ends before
  /// that, the next one starts a new process, and its prompt is still the first.
  virtual void on_launched() = 0;
  /// Called once in each turn, after ready(). The prompt has the recap before it, if one is needed.
  virtual void send_prompt(std::string prompt) = 0;
  /// Gets each JSON object, also between turns. It is never too deep to copy or dump.
  virtual void on_message(const Json& message) = 0;
  /// Whether a message that is too large to read can be done without, given its first bytes. If not, it may
  /// have been a request or the turn's end, so the turn ends as an error, and the process with it.
  virtual bool can_skip(std::string_view /*head*/) { return false; }
  /// The process has ended, and `how` has its status and last words. May call finish() or relaunch(). If it
  /// calls neither, the tab pauses for an exit before ready(), and otherwise the item ends as exited.
  virtual void on_ended(const ProcessExit& /*exit*/, const std::string& /*how*/) {}
  /// Called before each wait during a turn, after ready(). Returns the time by which it must be called again.
  virtual Instant on_timer() { return no_deadline; }

  /// For on_timer(): the time to return, for something that is due after `left` on tabq's clock.
  static Instant wake_after(Millis left);

  void ready();
  [[nodiscard]] bool is_ready() const { return ready_; }
  /// The conversation to resume. Empty if there is none, and after resume_failed().
  [[nodiscard]] const std::string& conversation_to_resume() const { return to_resume_; }
  /// Before ready(): says that a new conversation is used, and puts the recap before the prompt. A Resume
  /// with no conversation gets this by itself.
  void resume_failed(std::string_view why);
  /// Before ready(): replaces the process with one of this command, for which on_launched() is called.
  void relaunch(std::vector<std::string> command);

  /// Writes a message. An agent that leaves many megabytes unread is ended.
  void post(const Json& message);

  /// Emits an event that shows that the turn is getting somewhere.
  void progress(SessionEvent event);
  /// Adds a notice to the transcript. It is cut to a length, and so is a run of them with no progress.
  void notice(std::string_view text);
  /// Emits a ConversationReport, if it says something new. Either part may be empty.
  void report_conversation(std::string_view id, std::string_view model);

  /// Emits the question, and calls `on_answer` at most once: not after withdraw(), or the turn's end. Outside
  /// a turn, or with too many waiting, it is denied at once. Any denial is reported for `call_id`, as `tool`
  /// or else as the question's text. Only a permission can get Reply::allow. `question.request` is only for
  /// withdraw().
  void ask(QuestionAsked question, AnswerHandler on_answer, std::string_view call_id = {},
           std::string_view tool = {});
  void withdraw(const std::string& request);
  /// Emits ToolDenied once in a turn for each call, or without an id, for each description.
  void report_denial(std::string_view call_id, std::string_view description);

  /// Ends the turn, if there is one. Before ready(), a plain error means that the agent cannot work.
  void finish(TurnVerdict verdict);

 private:
  struct OpenQuestion {
    std::string request;  ///< The driver's name for it.
    QuestionKind kind;
    std::size_t bytes;
    std::string call_id;
    std::string tool;
    AnswerHandler on_answer;
  };

  void begin_turn(std::string prompt) final;
  void on_printed(Stream stream, std::string_view bytes) final;
  void on_exit(const ProcessExit& exit) final;
  Instant on_tick() final;

  void start_process();
  void on_noise(std::string_view text);
  void on_oversized(std::string_view head);
  void end_process(std::string why);
  void give_up_on_input();
  void settle(const OpenQuestion& question, const Answer& answer);
  std::optional<Millis> watch_input();

  std::string agent_;
  std::string title_;
  std::string to_resume_;
  std::string recap_;                  ///< To put before the first prompt.
  std::optional<std::string> prompt_;  ///< The first, until ready().
  bool ready_ = false;
  bool relaunch_ = false;
  std::optional<std::string> exit_;  ///< How the process ended.
  Millis launched_at_{};
  std::optional<Millis> unread_since_;
  std::uint64_t consumed_ = 0;  ///< The bytes that it had read by then.
  std::uint64_t posted_ = 0;
  JsonLineReader lines_;
  TextTail noise_;  ///< What it has printed besides messages.
  int notices_ = 0;
  ConversationReport conversation_;
  /// By a name that is never used again, so that an answer cannot reach a later request with the same id.
  std::map<std::string, OpenQuestion> questions_;
  std::uint64_t asked_ = 0;
  std::set<std::string> denied_;
};

}  // namespace tabq::agents
