#include "codex_command.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>
#include <string_view>

#include "base/os/environment.hpp"
#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "tools/agents/protocol/agent_command.hpp"

namespace tabq::agents {
namespace {

using Words = std::vector<std::string>;

enum class FlagUse : std::uint8_t {
  passed,   ///< The server obeys it.
  carried,  ///< It sets a field of CodexCommand.
  idle,     ///< It only changes what a terminal shows, or asks for what tabq does anyway.
};

struct CodexFlag {
  std::string_view names;  ///< The first is the long one.
  FlagUse use;
  bool valued = false;
  bool interactive = true;  ///< `codex resume` has it.
};

constexpr std::array codex_flags{
    CodexFlag{"--config -c", FlagUse::passed, true},
    CodexFlag{"--enable", FlagUse::passed, true},
    CodexFlag{"--disable", FlagUse::passed, true},
    CodexFlag{"--strict-config", FlagUse::passed},
    CodexFlag{"--analytics-default-enabled", FlagUse::passed, false, false},
    CodexFlag{"--code-mode-host", FlagUse::passed, true, false},
    CodexFlag{"--cloud-skills-snapshot", FlagUse::passed, true, false},
    CodexFlag{"--model -m", FlagUse::carried, true},
    CodexFlag{"--sandbox -s", FlagUse::carried, true},
    CodexFlag{"--ask-for-approval -a", FlagUse::carried, true},
    CodexFlag{"--profile -p", FlagUse::carried, true},
    CodexFlag{"--add-dir", FlagUse::carried, true},
    CodexFlag{"--search", FlagUse::carried},
    CodexFlag{"--approve-for-me", FlagUse::carried},
    CodexFlag{"--dangerously-bypass-approvals-and-sandbox --yolo", FlagUse::carried},
    CodexFlag{"--dangerously-bypass-hook-trust", FlagUse::carried},
    CodexFlag{"--full-auto", FlagUse::carried, false, false},
    CodexFlag{"--image -i", FlagUse::carried, true, false},
    CodexFlag{"--ephemeral", FlagUse::carried, false, false},
    CodexFlag{"--output-schema", FlagUse::carried, true, false},
    CodexFlag{"--thread-source", FlagUse::carried, true, false},
    CodexFlag{"--no-alt-screen", FlagUse::idle},
    CodexFlag{"--no-daemon", FlagUse::idle},
    CodexFlag{"--json --experimental-json", FlagUse::idle, false, false},
    CodexFlag{"--color", FlagUse::idle, true, false},
    CodexFlag{"--skip-git-repo-check", FlagUse::idle, false, false},
    CodexFlag{"--stdio", FlagUse::idle, false, false},
    CodexFlag{"--listen", FlagUse::idle, true, false},
};

constexpr std::array unusable_flags{
    RefusedFlag{"--cd -C --worktree --cloud --env --remote --remote-auth-token-env", needs_own_directory},
    RefusedFlag{"--trust", "it would save the trust of a workspace in Codex's settings"},
    RefusedFlag{"--oss --local-provider",
                "`codex app-server` ignores it. Use -c model_provider=ollama (or lmstudio) and -m MODEL"},
    RefusedFlag{"--output-last-message -o", "`tabq tail` and `tabq log` have each item's last words"},
    RefusedFlag{
        "--ignore-user-config --ignore-rules --cyber-access-program",
        "`codex app-server` has nothing like it. Leave it out, or run `codex exec` with --driver command"},
};

struct GivenFlag {
  const CodexFlag* flag;
  std::string value;
  Words words;  ///< As typed.

  [[nodiscard]] std::string_view name() const { return flag->names.substr(0, flag->names.find(' ')); }
};

struct SplitCommand {
  Words program;  ///< With its launchers. Behind a wrapper, also with every word that may be the wrapper's.
  std::string subcommand;
  std::vector<GivenFlag> flags;
};

/// Returns the flag in a word such as --model=x, -m=x or -mx.
std::string_view flag_in(std::string_view word) {
  return word.substr(0, word.starts_with("--") ? word.find('=') : 2);
}

[[noreturn]] void refuse_word(std::string_view word) {
  if (!word.starts_with('-')) refuse_operand("codex", word);
  const auto name = flag_in(word);
  const auto* known =
      std::ranges::find_if(unusable_flags, [&](const auto& each) { return is_flag(name, each.names); });
  fail(Code::invalid, "the driver codex cannot use {}: {}", name,
       known != unusable_flags.end() ? known->reason
                                     : "it does not know how to give that to `codex app-server`. Use -c "
                                       "KEY=VALUE, or --driver terminal");
}

/// Reads the flag at the start of `words`.
GivenFlag read_flag(const CodexFlag& flag, std::span<const std::string> words) {
  const auto name = flag_in(words[0]);
  GivenFlag given{&flag, words[0].substr(name.size()), {words[0]}};
  if (given.value.starts_with('=')) given.value.erase(0, 1);
  if (!flag.valued && name != words[0]) fail(Code::invalid, "Codex's {} takes no value", name);
  if (flag.valued && name == words[0] && words.size() > 1 && !words[1].starts_with('-'))
    given.value = given.words.emplace_back(words[1]);
  if (flag.valued && given.value.empty()) fail(Code::invalid, "Codex's {} needs a value", name);
  return given;
}

/// Returns the index after the word that names Codex, as in `docker run IMAGE codex`, or 0 if none does.
std::size_t after_codex(const Words& command) {
  if (runs_codex(command)) return first_argument_at(command);
  for (auto at = command.size(); at > first_argument_at(command); --at) {
    const bool is_value = is_flag(command[at - 2], "-p --profile -m --model --add-dir");
    if (!is_value && std::filesystem::path(command[at - 1]).filename() == "codex") return at;
  }
  return 0;
}

SplitCommand split_command(const Words& command) {
  const auto named = after_codex(command);
  auto rest = std::span(command).subspan(named != 0 ? named : first_argument_at(command));
  SplitCommand parts{{command.data(), rest.data()}};
  while (!rest.empty()) {
    const std::string& word = rest[0];
    const auto* flag = std::ranges::find_if(
        codex_flags, [&](const auto& each) { return is_flag(flag_in(word), each.names); });
    const bool unusable =
        word.starts_with("--") &&
        std::ranges::any_of(unusable_flags, [&](const auto& each) { return is_flag(word, each.names); });
    std::size_t used = 1;
    // A wrapper's -c, as in `sh -c SCRIPT`, must keep its place. Codex takes its own in either place.
    if (flag != codex_flags.end() && (named != 0 || flag_in(word) != "-c")) {
      used = parts.flags.emplace_back(read_flag(*flag, rest)).words.size();
    } else if (parts.subcommand.empty() && is_flag(word, "exec e app-server") &&
               word.find('=') == word.npos) {
      parts.subcommand = word;
    } else if (named == 0 && !unusable) {
      parts.program.push_back(word);
    } else if (word != "-" && word != "--") {  // `codex exec -` reads its prompt from standard input.
      refuse_word(word);
    }
    rest = rest.subspan(used);
  }
  return parts;
}

void check_choice(const GivenFlag& given, std::string_view choices) {
  if (std::ranges::count(split(choices, '|'), given.value) == 0)
    fail(Code::invalid, "the driver codex needs {} {}, not \"{}\"", given.name(), choices, given.value);
}

/// Two flags that disagree are refused, since either choice could grant more than was meant.
void set_once(std::string& field, std::string_view value, const GivenFlag& given) {
  if (!field.empty() && field != value)
    fail(Code::invalid, "Codex's {} conflicts with an earlier flag, which chose \"{}\"", given.name(), field);
  field = value;
}

void carry(const GivenFlag& given, CodexCommand& command) {
  const auto name = given.name();
  if (name == "--model") set_once(command.model, given.value, given);
  if (name == "--profile") set_once(command.profile, given.value, given);
  if (name == "--thread-source") set_once(command.thread_source, given.value, given);
  if (name == "--output-schema") set_once(command.output_schema, given.value, given);
  if (name == "--add-dir") command.added_directories.push_back(given.value);
  if (name == "--search") command.search = true;
  if (name == "--ephemeral") command.ephemeral = true;
  if (name == "--dangerously-bypass-hook-trust") command.bypass_hook_trust = true;
  if (name == "--listen") check_choice(given, "stdio://");
  if (name == "--image") {
    for (const auto path : split(given.value, ',')) command.images.emplace_back(path);
  } else if (name == "--sandbox") {
    check_choice(given, "read-only|workspace-write|danger-full-access");
    set_once(command.sandbox, given.value, given);
  } else if (name == "--ask-for-approval") {
    check_choice(given, "untrusted|on-request|never");
    set_once(command.approval_policy, given.value, given);
  } else if (name == "--dangerously-bypass-approvals-and-sandbox") {
    set_once(command.sandbox, "danger-full-access", given);
    set_once(command.approval_policy, "never", given);
  } else if (name == "--approve-for-me") {
    set_once(command.sandbox, "workspace-write", given);
    set_once(command.approval_policy, "on-request", given);
    command.auto_review = true;
  }
}

/// Codex has dropped --full-auto, which stood for these defaults.
void apply_full_auto(const SplitCommand& parts, CodexCommand& command) {
  if (std::ranges::count(parts.flags, "--full-auto", &GivenFlag::name) == 0) return;
  if (command.sandbox.empty()) command.sandbox = "workspace-write";
  if (command.approval_policy.empty() && !command.exec) command.approval_policy = "on-request";
}

bool has_exec_key(const AgentSpec& spec) {
  const auto sets_key = [](const std::string& word) {
    return word.starts_with("CODEX_API_KEY=") && !word.ends_with("KEY=");
  };
  return std::ranges::any_of(environment_with(spec.env), sets_key) ||
         std::ranges::any_of(spec.command, sets_key);
}

}  // namespace

CodexCommand::CodexCommand(const AgentSpec& spec) {
  const auto parts = split_command(spec.command);
  exec = parts.subcommand.starts_with('e');
  server = parts.program;
  server.emplace_back("app-server");
  for (const auto& given : parts.flags) {
    if (given.flag->use == FlagUse::passed)
      server.insert(server.end(), given.words.begin(), given.words.end());
    carry(given, *this);
  }
  apply_full_auto(parts, *this);
  if (profile.find('/') != profile.npos)
    fail(Code::invalid, "Codex's --profile needs a name, not the path \"{}\"", profile);
  // Otherwise the night would be billed to whichever account is logged in.
  if (exec && has_exec_key(spec)) {
    fail(Code::invalid,
         "the driver codex cannot use CODEX_API_KEY, which `codex exec` reads and `codex app-server` does "
         "not. "
         "Unset it and run `codex login --with-api-key`, or use --driver command");
  }
}

bool runs_codex(const Words& command) { return runs_agent(command, "codex"); }

Words codex_interactive_command(const Words& command, const std::string& conversation) {
  auto parts = split_command(command);
  Words resume = std::move(parts.program);
  // Without --cd, Codex offers to go back to the workspace in which the conversation began.
  resume.insert(resume.end(), {"resume", "--cd", "."});
  const auto has = [&](std::string_view name) {
    return std::ranges::count(parts.flags, name, &GivenFlag::name) > 0;
  };
  for (const auto& given : parts.flags) {
    if (given.flag->interactive) resume.insert(resume.end(), given.words.begin(), given.words.end());
  }
  if (has("--full-auto") && !has("--sandbox") && !has("--approve-for-me") &&
      !has("--dangerously-bypass-approvals-and-sandbox")) {
    resume.insert(resume.end(), {"--sandbox", "workspace-write"});
  }
  if (conversation.starts_with('-')) resume.emplace_back("--");
  resume.push_back(conversation);
  return resume;
}

}  // namespace tabq::agents
