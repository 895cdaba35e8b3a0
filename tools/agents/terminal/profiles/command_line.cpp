#include "command_line.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/text/strings.hpp"

namespace tabq::agents {
namespace {

namespace fs = std::filesystem;

struct Launcher {
  std::string_view name;
  std::string_view verb;           ///< The subcommand that must follow the name, or empty.
  std::string_view value_options;  ///< The options that take a value in the next word.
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
};

/// Returns the index of the first word, from `at` on, that is not one of the launcher's options.
std::size_t skip_options(const Launcher& launcher, const Strings& command, std::size_t at) {
  const auto value_options = split(launcher.value_options, ' ');
  for (; at < command.size(); ++at) {
    const auto& word = command[at];
    if (!word.starts_with('-') && (launcher.name != "env" || word.find('=') == word.npos)) break;
    if (std::ranges::count(value_options, word) > 0) ++at;
  }
  return at;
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

bool CommandLine::is_interactive_shell(const Strings& command) const {
  constexpr std::array shells{"sh",   "ash",  "dash", "bash", "zsh", "ksh",
                              "mksh", "fish", "csh",  "tcsh", "nu",  "pwsh"};
  const std::string name = fs::path(program).filename();
  if (std::ranges::find(shells, name) == shells.end()) return false;
  for (std::size_t at = program_at + 1; at < command.size(); ++at) {
    const std::string& word = command[at];
    if (word == "--rcfile" || word == "--init-file" || word == "-o" || word == "-O") {
      ++at;
    } else if (!word.starts_with('-')) {
      return false;
    }
  }
  return true;
}

}  // namespace tabq::agents
