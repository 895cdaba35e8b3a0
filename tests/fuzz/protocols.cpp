// Fuzzes the sessions of the drivers that speak lines of JSON, with no real process.
//
// The input's first byte picks the driver, and its second whether a conversation is resumed. Each line after
// those is the agent's output, or if it starts with `!`, something that happens: see Run::act().
#include <array>
#include <map>
#include <set>

#include "base/text/strings.hpp"
#include "property.hpp"
#include "tools/agents/drivers/drivers.hpp"
#include "tools/agents/piped/json_lines.hpp"
#include "tools/agents/piped/piped_session.hpp"

namespace tabq::fuzz {
namespace {

using namespace agents;

constexpr std::array driver_list{"claude", "codex", "acp", "pi"};
constexpr std::string_view prompt_mark = "<zq prompt>";

/// What the next wait brings, and who hears the session's messages.
struct Script {
  Stream stream = Stream::output;
  std::string printed;
  std::optional<ProcessExit> exit;
  std::function<void(std::string_view)> on_written;
};

class ScriptedProcess final : public AgentProcess {
 public:
  explicit ScriptedProcess(Script& script) : script_(script) {}

  void write(std::string_view bytes) override { script_.on_written(bytes); }
  void close_input() override {}
  [[nodiscard]] std::size_t unread() const override { return 0; }
  void watch(Poller& /*poller*/) const override {}
  [[nodiscard]] pid_t pid() const override { return getpid(); }

  std::optional<ProcessExit> handle_ready(const Poller& /*poller*/, const Reader& reader) override {
    if (ended_) return {};
    const std::string_view bytes = script_.printed;
    reader(script_.stream, bytes.substr(0, bytes.size() / 2));
    reader(script_.stream, bytes.substr(bytes.size() / 2));
    ended_ = script_.exit.has_value();
    return script_.exit;
  }

 private:
  Script& script_;
  bool ended_ = false;
};

class Run {
 public:
  Run(std::string_view driver, bool resume) {
    AgentSpec spec{.command = {"agent"}, .directory = "/nonexistent"};
    if (resume) spec.resume = Resume{"00000000-0000-4000-8000-000000000002", "The recap."};
    session_ = make_session(driver, spec);
    script_.on_written = [this](std::string_view line) { on_written(line); };
    dynamic_cast<PipedSession&>(*session_).set_launcher(
        [this](const AgentSpec&) { return std::make_unique<ScriptedProcess>(script_); });
    session_->start([this](const SessionEvent& event) {
      require(++events_ < 10'000, "one step gives a bounded number of events");
      std::visit([this](const auto& each) { this->on(each); }, event);
    });
    act('s', {});
  }

  void act(char action, std::string_view rest) {
    if (action == 's' && !std::exchange(in_turn_, true)) {
      prompts_ = 0;
      session_->send({.id = 1, .data = std::string(prompt_mark)});
    }
    if (action == 'a') answer(Reply::allow);
    if (action == 'd') answer(Reply::deny);
    if (action == 't') answer(Reply::text);
    if (action == 'c') {
      cancelled_ = in_turn_;
      session_->cancel();
    }
    if (action == 'x')
      script_.exit = rest.empty() ? ProcessExit{0, "exit status 0"} : ProcessExit{{}, "killed"};
    if (action == 'e') print(Stream::errors, rest);
    serve();
  }

  void print(Stream stream, std::string_view line) {
    script_.stream = stream;
    script_.printed = std::string(line) + '\n';
    if (line.find("optionId") != line.npos) note_options(script_.printed);
    serve();
  }

  /// A process that has ended may be replaced, but not for ever.
  void finish() {
    for (int exits = 0; in_turn_ && exits < 4; ++exits) act('x', {});
    require(!in_turn_, "the end of the process ends the turn");
  }

 private:
  void serve() {
    Poller poller;
    events_ = 0;
    session_->prepare_wait(poller);
    session_->handle_ready(poller);
    script_.printed.clear();
    script_.exit.reset();
    session_->prepare_wait(poller);
  }

  /// Answers the oldest question. With none open, repeats an old answer, which must change nothing.
  void answer(Reply reply) {
    if (!open_.empty()) {
      const auto [request, kind] = *open_.begin();
      const bool permission = kind == QuestionKind::permission;
      answered_ = request;
      // Claude Code takes the answer to a question as a permission for the tool that asked it.
      may_allow_ = reply == (permission ? Reply::allow : Reply::text);
      if (permission || reply != Reply::allow) open_.erase(request);
    }
    session_->answer(answered_, {reply, "words"});
    may_allow_ = false;
  }

  /// An ACP agent names its own options, so their kinds tell what a choice means.
  void note_options(std::string_view line) {
    const auto ignore = [](std::string_view) {};
    const auto note = [this](const Json& message) {
      for (const Json& option : array_member(member(message, "params"), "options"))
        options_.emplace(member(option, "optionId").dump(), text_member(option, "kind"));
    };
    JsonLineReader().feed(line, note, ignore, ignore);
  }

  void on_written(std::string_view line) {
    require(line.find('\n') == line.size() - 1, "a message is one line");
    const Json message = Json::parse(line);
    if (line.find(prompt_mark) != line.npos && !message.contains("error") && !message.contains("result") &&
        !message.contains("response")) {
      require(in_turn_ && ++prompts_ == 1, "a prompt is sent once, in its turn");
    }
    const Json& claude = member(member(message, "response"), "response");
    const Json& result = member(message, "result");
    const auto decision = text_member(result, "decision");
    require(!claude.contains("updatedPermissions") &&
                !member(result, "decision").contains("acceptWithExecpolicyAmendment") &&
                decision != "acceptForSession" && decision != "approved_for_session" &&
                member(result, "scope") != "session",
            "nothing is allowed for longer than once");
    const bool allows = member(claude, "behavior") == "allow" || decision == "accept" ||
                        decision == "approved" || member(result, "action") == "accept" ||
                        !member(result, "permissions").empty() || member(message, "confirmed") == true;
    require(!allows || may_allow_, "nothing is allowed but by an answer");
    if (const Json& option = member(member(result, "outcome"), "optionId"); !option.is_null()) {
      const auto is = [&](const char* kind) { return options_.contains({option.dump(), kind}); };
      require(is("reject_once") || (may_allow_ && is("allow_once")),
              "an option is chosen for this once, as answered");
    }
  }

  void on_end(bool interrupted) {
    require(std::exchange(in_turn_, false), "a turn ends once");
    require(std::exchange(cancelled_, false) == interrupted,
            "a turn is interrupted just if it was cancelled");
    open_.clear();
  }

  void on(const StatusReport& status) {
    if (status.signal == Signal::idle || status.signal == Signal::working) return;
    require(status.signal != Signal::done || prompts_ == 1, "a turn is done only after its prompt");
    on_end(false);
  }
  void on(const ItemEnded& ended) { on_end(ended.outcome == Outcome::interrupted); }
  void on(const ItemReleased& /*released*/) { on_end(false); }
  void on(const QuestionAsked& question) {
    require(in_turn_ && open_.emplace(question.request, question.kind).second,
            "a question is new, and in a turn");
    require(open_.size() <= 64, "the open questions are bounded");
  }
  void on(const QuestionWithdrawn& question) { open_.erase(question.request); }
  void on(const ToolDenied& denied) const {
    require(in_turn_ && denied.tool.size() < 300 && denied.tool.find('\n') == std::string::npos,
            "a denial is one short line, in a turn");
  }
  static void on(const UsageReport& usage) {
    require(usage.cost_usd.value_or(0) >= 0, "a cost is not negative");
  }
  static void on(const auto& /*other*/) {}

  Script script_;
  std::unique_ptr<AgentSession> session_;
  bool in_turn_ = false;
  bool cancelled_ = false;
  bool may_allow_ = false;
  int prompts_ = 0;
  int events_ = 0;
  std::map<std::string, QuestionKind> open_;
  std::string answered_;
  std::set<std::pair<std::string, std::string>> options_;  ///< Each id with a kind that it was offered as.
};

}  // namespace

void test(std::string_view input) {
  // The agent must not be able to say the prompt, or its echo would count as a second one.
  if (input.size() < 2 || input.find(prompt_mark.substr(1, 2)) != input.npos) return;
  Run run(driver_list.at(static_cast<unsigned char>(input[0]) % driver_list.size()), (input[1] & 1) != 0);
  for (const auto line : split(input.substr(2), '\n')) {
    if (line.size() >= 2 && line[0] == '!') {
      run.act(line[1], line.substr(2));
    } else {
      run.print(Stream::output, line);
    }
  }
  run.finish();
}

}  // namespace tabq::fuzz
