#include "command_session.hpp"

#include "tools/agents/piped/excerpts.hpp"
#include "tools/agents/terminal/profiles/command_line.hpp"

namespace tabq::agents {
namespace {

OwnOptions describe(const Strings& command) {
  const CommandLine line(command);
  return {.agent = line.program.substr(line.program.rfind('/') + 1),
          .authority = Source::owner,
          .shell = line.executes_input(command)};
}

class CommandSession final : public PipedSession {
 public:
  explicit CommandSession(const AgentSpec& spec) : PipedSession(spec), options_(describe(spec.command)) {}

  [[nodiscard]] OwnOptions own_options() const override { return options_; }

 private:
  void begin_turn(std::string prompt) override {
    output_ = printed_ = {};
    // A shell's `read` fails on a last line that has no LF.
    if (!prompt.ends_with('\n')) prompt += '\n';
    if (const auto& resume = spec().resume; resume && task_.empty()) {
      emit(resume_notice("a plain command keeps none"));
      prompt = with_recap(resume->recap, std::move(prompt));
    }
    auto& program = launch();
    program.write(prompt);
    // A new process knows nothing of the turns before it.
    if (task_.empty()) {
      task_ = std::move(prompt);
    } else {
      program.write("\nThe original task was:\n\n" + task_);
    }
    program.close_input();
  }

  void on_printed(Stream stream, std::string_view bytes) override {
    printed_.append(bytes);
    if (stream == Stream::output) output_.append(bytes);
    emit(TranscriptEntry{TranscriptEntry::Kind::output, std::string(bytes)});
  }

  void on_exit(const ProcessExit& exit) override {
    if (!exit.code) {
      end_item(Outcome::exited, printed_.after(exit.how));
    } else if (*exit.code == 0) {
      end_turn({Signal::done, {.detail = output_.text()}});
    } else {
      end_turn({Signal::error, {.detail = printed_.after(exit.how)}});
    }
  }

  OwnOptions options_;
  std::string task_;  ///< The first prompt.
  TextTail output_;
  TextTail printed_;  ///< Both streams.
};

}  // namespace

std::unique_ptr<AgentSession> make_command_session(const AgentSpec& spec) {
  return std::make_unique<CommandSession>(spec);
}

}  // namespace tabq::agents
