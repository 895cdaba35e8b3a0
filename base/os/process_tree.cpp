#include "process_tree.hpp"

#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <map>

#include "proc.hpp"

namespace tabq {

std::vector<pid_t> descendants(pid_t root) {
  std::multimap<pid_t, pid_t> children;
  std::error_code no_proc;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", no_proc)) {
    const pid_t pid = std::atoi(entry.path().filename().c_str());
    const auto process = pid != 0 ? process_stat(pid) : std::nullopt;
    if (!process || process->state == 'Z') continue;
    const bool detached = process->session == pid && process->terminal == 0;
    const bool is_daemon = process->name == "tabqd" || (process->name == "tabq" && detached);
    if (!is_daemon) children.emplace(process->parent, pid);
  }
  std::vector<pid_t> found{root};
  for (std::size_t i = 0; i < found.size(); ++i) {
    while (const auto child = children.extract(found[i])) found.push_back(child.mapped());
  }
  return {found.begin() + 1, found.end()};
}

bool signal_descendants(pid_t root, int signal) {
  const auto all = descendants(root);
  for (const pid_t pid : all) kill(pid, signal);
  return !all.empty();
}

void kill_descendants(pid_t root) {
  for (int round = 0; round < 100 && signal_descendants(root, SIGKILL); ++round) usleep(10'000);
}

}  // namespace tabq
