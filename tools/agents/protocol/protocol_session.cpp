#include "protocol_session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text/strings.hpp"
#include "tabq/clock.hpp"
#include "tabq/result.hpp"

namespace tabq::agents {
namespace {

/// An agent that only retries or warns must not fill the transcript.
constexpr int max_notices_without_progress = 10;
constexpr std::size_t name_bytes = 200;
constexpr std::size_t conversation_id_bytes = 4096;  // It may be a path.
constexpr std::size_t max_denials = 1000;
constexpr std::size_t max_questions = 64;
constexpr std::size_t max_question_bytes = 2 * JsonLineReader::max_line_bytes;
/// More than the largest prompt, with every byte escaped.
constexpr std::size_t max_unread_bytes = std::size_t{8} << 20;

}  // namespace

ProtocolSession::ProtocolSession(AgentSpec spec, std::string agent, std::string title)
    : PipedSession(std::move(spec)), agent_(std::move(agent)), title_(std::move(title)) {
  if (const auto& resume = this->spec().resume) to_resume_ = resume->conversation;
}

OwnOptions ProtocolSession::own_options() const { return {.agent = agent_, .authority = Source::owner}; }

void ProtocolSession::begin_turn(std::string prompt) {
  notices_ = 0;
  questions_.clear();
  denied_.clear();
  unread_since_.reset();
  if (ready_ && (exit_ || process() == nullptr))
    return end_item(Outcome::exited, title_ + " ended between two turns: " + exit_.value_or("cancelled"));
  if (ready_) return send_prompt(std::move(prompt));
  if (!prompt_) {
    prompt_ = std::move(prompt);
    if (spec().resume && to_resume_.empty()) resume_failed("it has no id");
  }
  start_process();
}

void ProtocolSession::start_process() {
  relaunch_ = false;
  exit_.reset();
  lines_ = {};
  noise_ = {};
  launched_at_ = clock::monotonic();
  launch();
  on_launched();
}

void ProtocolSession::ready() {
  if (ready_ || relaunch_ || !prompt_ || !in_turn() || cancelling()) return;
  ready_ = true;
  send_prompt(with_recap(recap_, *std::exchange(prompt_, {})));
}

void ProtocolSession::resume_failed(std::string_view why) {
  to_resume_.clear();
  if (const auto& resume = spec().resume) recap_ = resume->recap;
  emit(resume_notice(text_head(trim_end(why), excerpt_bytes)));
}

void ProtocolSession::relaunch(std::vector<std::string> command) {
  if (ready_) return;
  spec().command = std::move(command);
  relaunch_ = true;
  discard_process();
}

Instant ProtocolSession::wake_after(Millis left) {
  return Instant::clock::now() + clock::nap(std::max(left, Millis(0)));
}

Instant ProtocolSession::on_tick() {
  if (cancelling()) return no_deadline;
  if (relaunch_) start_process();
  if (!ready_) {
    const Millis left = launched_at_ + handshake_limit - clock::monotonic();
    if (left > Millis(0)) return wake_after(left);
    end_process("it did not answer");
    release_and_pause(
        noise_.after(fmt::format("{} did not answer within {} minutes", title_, handshake_limit.count())));
    return {};
  }
  const Instant due = on_timer();
  const auto left = watch_input();
  if (!left) return due;
  if (*left <= Millis(0)) give_up_on_input();
  return std::min(due, wake_after(*left));
}

/// Returns how much longer the agent may leave its input unread, if there is any.
std::optional<Millis> ProtocolSession::watch_input() {
  const auto* agent = process();
  if (agent == nullptr || agent->unread() == 0) return unread_since_ = std::nullopt;
  const Millis now = clock::monotonic();
  const auto consumed = posted_ - agent->unread();
  if (std::exchange(consumed_, consumed) != consumed || !unread_since_) unread_since_ = now;
  return *unread_since_ + unread_limit - now;
}

void ProtocolSession::give_up_on_input() {
  end_process("it stopped reading its input");
  end_item(Outcome::exited, noise_.after(title_ + " stopped reading its input"));
}

void ProtocolSession::end_process(std::string why) {
  exit_ = std::move(why);
  discard_process();
}

void ProtocolSession::post(const Json& message) {
  auto* agent = process();
  if (agent == nullptr || exit_) return;
  if (agent->unread() > max_unread_bytes) return give_up_on_input();
  const auto line = json_line(message);
  posted_ += line.size();
  agent->write(line);
}

void ProtocolSession::on_printed(Stream stream, std::string_view bytes) {
  if (stream == Stream::errors) return on_noise(bytes);
  const auto wanted = [this] { return !exit_ && !relaunch_; };
  lines_.feed(
      bytes,
      [&](const Json& message) {
        if (wanted()) on_message(message);
      },
      [this](std::string_view line) {
        on_noise(line);
        noise_.append("\n");
      },
      [&](std::string_view head) {
        if (wanted()) on_oversized(head);
      });
}

void ProtocolSession::on_noise(std::string_view text) {
  noise_.append(text);
  notice(text);
}

void ProtocolSession::on_oversized(std::string_view head) {
  const auto size = fmt::format("over {} MiB or {} values", JsonLineReader::max_line_bytes >> 20,
                                JsonLineReader::max_values);
  if (!head.starts_with('{') || can_skip(head))
    return notice(fmt::format("(a line of {} is left out)", size));
  const auto why = fmt::format("{} sent a message that is too large: {}", title_, size);
  end_process(why);
  finish({TurnVerdict::Kind::error, why});
}

void ProtocolSession::on_exit(const ProcessExit& exit) {
  on_printed(Stream::output, "\n");  // Its last line may have no LF.
  if (exit_ || relaunch_) return;
  const auto how = noise_.after(exit.how);
  exit_ = how;
  on_ended(exit, how);
  if (relaunch_) return;
  if (!ready_ && exit.code) {
    release_and_pause(fmt::format("{} ended at its start, with {}", title_, how));
  } else {
    end_item(Outcome::exited, how);
  }
}

void ProtocolSession::progress(SessionEvent event) {
  notices_ = 0;
  unread_since_.reset();
  emit(std::move(event));
}

void ProtocolSession::notice(std::string_view text) {
  if (trim_end(text).empty() || notices_ >= max_notices_without_progress) return;
  ++notices_;
  emit(TranscriptEntry{TranscriptEntry::Kind::notice, text_head(trim_end(text), excerpt_bytes)});
}

void ProtocolSession::report_conversation(std::string_view id, std::string_view model) {
  const auto update = [](std::string& known, std::string_view said, std::size_t max_bytes) {
    if (said.empty() || said.size() > max_bytes || said == known) return false;
    known = said;
    return true;
  };
  const bool new_id = update(conversation_.id, id, conversation_id_bytes);
  if (update(conversation_.model, model, name_bytes) || new_id) emit(conversation_);
}

void ProtocolSession::ask(QuestionAsked question, AnswerHandler on_answer, std::string_view call_id,
                          std::string_view tool) {
  // `on_answer` may hold any part of the message.
  OpenQuestion open{question.request,
                    question.kind,
                    lines_.message_bytes() + question.text.size(),
                    text_head(call_id, name_bytes),
                    text_head(tool.empty() ? question.text : tool, name_bytes),
                    std::move(on_answer)};
  for (const auto& choice : question.choices) open.bytes += sizeof(std::string) + choice.size();
  std::size_t bytes = open.bytes;
  for (const auto& [request, other] : questions_) bytes += other.bytes;
  if (!in_turn() || cancelling() || questions_.size() >= max_questions || bytes > max_question_bytes)
    return settle(open, {Reply::deny});
  question.request = std::to_string(++asked_);
  questions_.emplace(question.request, std::move(open));
  progress(std::move(question));
}

void ProtocolSession::answer(const std::string& request, const Answer& answer) {
  const auto found = questions_.find(request);
  if (found == questions_.end() || !in_turn() || cancelling()) return;
  if (answer.reply == Reply::allow && found->second.kind != QuestionKind::permission) return;
  settle(questions_.extract(found).mapped(), answer);
}

void ProtocolSession::settle(const OpenQuestion& question, const Answer& answer) {
  if (answer.reply == Reply::deny ||
      (answer.reply == Reply::text && question.kind == QuestionKind::permission))
    report_denial(question.call_id, question.tool);
  question.on_answer(answer);
}

void ProtocolSession::withdraw(const std::string& request) {
  std::erase_if(questions_, [&](const auto& open) {
    if (open.second.request != request) return false;
    if (in_turn()) emit(QuestionWithdrawn{open.first});
    return true;
  });
}

void ProtocolSession::report_denial(std::string_view call_id, std::string_view description) {
  auto line = text_head(description, name_bytes);
  std::ranges::replace(line, '\n', ' ');
  if (!in_turn() || denied_.size() >= max_denials) return;
  if (denied_.insert(call_id.empty() ? line : text_head(call_id, name_bytes)).second)
    emit(ToolDenied{std::move(line)});
}

void ProtocolSession::finish(TurnVerdict verdict) {
  using Kind = TurnVerdict::Kind;
  if (verdict.kind == Kind::unusable || (verdict.kind == Kind::error && !ready_))
    return release_and_pause(verdict.detail);
  end_turn(status_of(std::move(verdict)));
}

}  // namespace tabq::agents
