#include "nesting.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include <span>
#include "base/os/proc.hpp"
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
  const auto words = proc_records(pid, "cmdline");
  if (words.empty()) return {};
  if (!is_interpreter(base_name(words[0]))) return base_name(words[0]);
  for (const std::string& word : std::span(words).subspan(1)) {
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
    const auto stat = process_stat(pid);
    if (!stat || generation == max_generations) return {};

    auto program = (stat->flags & forked_without_exec) != 0 ? "" : program_of(pid);
    if (std::ranges::count(builtin_profiles(), program, &BuiltinProfile::name) > 0) program = "/agent";
    if (!program.empty() && !seen.insert(program).second) ++repeats;
    pid = stat->parent;
  }
  return repeats;
}

}  // namespace tabq::agents
