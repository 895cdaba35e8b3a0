#include "command_line.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/os/environment.hpp"
#include "base/text/strings.hpp"

namespace tabq::agents {
namespace {

namespace fs = std::filesystem;

struct Launcher {
  std::string_view name;
  std::string_view verb;           ///< The subcommand that must follow the name, or empty.
  std::string_view value_options;  ///< The options that take a value in the next word.
  std::size_t operands = 0;        ///< The words between its options and the program.
};

constexpr Launcher launchers[] = {
    {"env", "", "-u --unset -C --chdir"},
    {"npx", "", "-p --package --prefix --cache --registry -w --workspace"},
    {"npm", "exec", "--package --prefix --cache --registry -w --workspace"},
    {"bunx", "", "-p --package"},
    {"pnpm", "dlx", "--package"},
    {"pnpm", "exec", ""},
    {"yarn", "dlx", "-p --package"},
    {"node", "", "-r --require --import"},
    {"nice", "", "-n --adjustment"},
    {"ionice", "", "-c --class -n --classdata"},
    {"nohup", "", ""},
    {"stdbuf", "", "-i -o -e"},
    {"timeout", "", "-k --kill-after -s --signal", 1},
};

/// These run a program that is named somewhere among their arguments. They are no launchers, as that program
/// may see other files and another environment.
constexpr std::string_view wrappers =
    "busybox toybox sudo doas setsid time flock chrt taskset chroot unshare nsenter bwrap firejail "
    "systemd-run docker podman kubectl ssh nix direnv uv poetry";

struct Interpreter {
  std::string_view names;
  std::string_view script_letters;  ///< The short options that give it a script.
  std::string_view input_letters;   ///< Those that make it read its script from its input, whatever follows.
  std::string_view value_letters;   ///< Those that take a value.
  std::string_view value_options;   ///< The long options that take a value in the next word.
};

constexpr std::array interpreters{
    Interpreter{"sh ash dash bash rbash zsh ksh mksh yash csh tcsh", "c", "s", "oO", "--rcfile --init-file"},
    Interpreter{"fish", "c", "", "C", "--init-command"},
    Interpreter{"nu pwsh", "", "", "", ""},
    Interpreter{"python pypy", "cm", "", "WX", ""},
    Interpreter{"node nodejs", "e", "", "r", "--require --import"},
    Interpreter{"perl ruby", "e", "", "IMr", ""},
};

bool has_word(std::string_view words, std::string_view word) {
  return !word.empty() && std::ranges::count(split(words, ' '), word) > 0;
}

/// Whether the interpreter's arguments, which start at `at`, name no script but its standard input.
bool reads_script_from_input(const Interpreter& interpreter, const Strings& command, std::size_t at) {
  for (; at < command.size(); ++at) {
    const std::string& word = command[at];
    if (word == "-" || word == "/dev/stdin") return true;
    if (!word.starts_with('-') && !word.starts_with('+')) return false;
    if (word.starts_with("--")) {
      if (has_word(interpreter.value_options, word)) ++at;
      continue;
    }
    const auto value_at = word.find_first_of(interpreter.value_letters);
    if (word.find_first_of(interpreter.script_letters) < value_at) return false;
    if (word.find_first_of(interpreter.input_letters) < value_at) return true;
    if (value_at == word.size() - 1) ++at;
  }
  return true;
}

/// Returns the index of the first word, from `at` on, that is not the launcher's own.
std::size_t skip_options(const Launcher& launcher, const Strings& command, std::size_t at) {
  for (; at < command.size(); ++at) {
    const auto& word = command[at];
    if (!word.starts_with('-') && (launcher.name != "env" || word.find('=') == word.npos)) break;
    if (has_word(launcher.value_options, word)) ++at;
  }
  return at + launcher.operands;
}

bool lists_program(const Profile& profile, const std::string& word) {
  const auto unversioned = word.starts_with('/') ? word : word.substr(0, word.find('@', 1));
  const auto in_package = [&](const std::string& package) {
    return unversioned == package || word.find("node_modules/" + package + "/") != word.npos;
  };
  return std::ranges::any_of(profile.packages, in_package) ||
         std::ranges::count(profile.programs, fs::path(word).filename().string()) > 0 ||
         std::ranges::count(profile.programs, unversioned) > 0;
}

}  // namespace

CommandLine::CommandLine(const Strings& command) {
  while (program_at + 1 < command.size()) {
    const auto* launcher = std::ranges::find_if(launchers, [&](const Launcher& each) {
      return fs::path(command[program_at]).filename() == each.name &&
             (each.verb.empty() || command[program_at + 1] == each.verb);
    });
    if (launcher == std::end(launchers)) break;
    const auto next = skip_options(*launcher, command, program_at + (launcher->verb.empty() ? 1 : 2));
    if (next >= command.size()) break;
    // Without `--`, npm would take the agent's options for its own.
    if (launcher->name == "npm" && command[next - 1] != "--") break;
    if (launcher->name == "env") env_end_at = next;
    program_at = next;
  }
  program = command[program_at];
}

bool CommandLine::runs(const Profile& profile) const {
  std::error_code no_file;
  return lists_program(profile, program) ||
         (program.find('/') != program.npos && lists_program(profile, fs::canonical(program, no_file)));
}

std::string CommandLine::variable(const Strings& command, const std::string& name) const {
  for (auto at = env_end_at.value_or(0); at-- > 0;) {
    if (command[at].starts_with(name + "=")) return command[at].substr(name.size() + 1);
  }
  return environment(name.c_str());
}

bool CommandLine::executes_input(const Strings& command) const {
  const bool wrapped = has_word(wrappers, fs::path(program).filename().string());
  for (auto at = program_at; at < (wrapped ? command.size() : program_at + 1); ++at) {
    std::string name = fs::path(command[at]).filename();
    name.erase(name.find_last_not_of("0123456789.") + 1);  // Such as python3.12.
    for (const auto& interpreter : interpreters) {
      if (has_word(interpreter.names, name) && reads_script_from_input(interpreter, command, at + 1))
        return true;
    }
  }
  return false;
}

}  // namespace tabq::agents
