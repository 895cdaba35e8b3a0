#include "nesting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "tools/agents/terminal/profiles/profiles.hpp"

namespace tabq::agents {
namespace {

constexpr int max_generations = 256;
constexpr unsigned long forked_without_exec = 0x40;  // The kernel's PF_FORKNOEXEC.

std::string base_name(const std::string& path) { return std::filesystem::path(path).filename(); }

bool is_interpreter(const std::string& program) {
  static const std::set<std::string> names{"bash", "bun",    "dash", "deno", "node",
                                           "perl", "python", "ruby", "sh",   "zsh"};
  return names.contains(program.substr(0, program.find_first_of("0123456789")));
}

/// The name of the program or script. Empty for an interpreter that runs no file.
std::string program_of(pid_t pid) {
  std::ifstream words(fmt::format("/proc/{}/cmdline", pid));
  std::string word;
  std::getline(words, word, '\0');
  if (!is_interpreter(base_name(word))) return base_name(word);
  while (std::getline(words, word, '\0')) {
    if (!word.starts_with('-')) return base_name(word);
    if (!word.starts_with("--") && word.ends_with('c')) break;
  }
  return {};
}

}  // namespace

std::optional<int> nesting(pid_t pid, pid_t ancestor) {
  std::set<std::string> seen;
  int repeats = 0;
  for (int generation = 0; pid != ancestor; ++generation) {
    std::string line, skipped;
    std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), line, '\0');
    std::istringstream fields(line.substr(line.rfind(')') + 1));
    pid_t parent = 0;
    unsigned long flags = 0;
    fields >> skipped >> parent >> skipped >> skipped >> skipped >> skipped >> flags;
    if (!fields || generation == max_generations) return {};

    auto program = (flags & forked_without_exec) != 0 ? "" : program_of(pid);
    if (std::ranges::count(builtin_profiles(), program, &BuiltinProfile::name) > 0) program = "/agent";
    if (!program.empty() && !seen.insert(program).second) ++repeats;
    pid = parent;
  }
  return repeats;
}

}  // namespace tabq::agents
