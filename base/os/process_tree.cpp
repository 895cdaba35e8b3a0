#include "process_tree.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <map>
#include <utility>

#include "proc.hpp"

namespace tabq {
namespace {

/// From each parent to its live children, less tabq's own daemons.
using Children = std::multimap<pid_t, pid_t>;

Children all_children() {
  Children children;
  std::error_code no_proc;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", no_proc)) {
    const pid_t pid = std::atoi(entry.path().filename().c_str());
    const auto process = pid != 0 ? process_stat(pid) : std::nullopt;
    if (!process || process->state == 'Z') continue;
    const bool detached = process->session == pid && process->terminal == 0;
    const bool is_daemon = process->name == "tabqd" || (process->name == "tabq" && detached);
    if (!is_daemon) children.emplace(process->parent, pid);
  }
  return children;
}

std::vector<pid_t> with_descendants(std::vector<pid_t> found, Children children) {
  for (std::size_t i = 0; i < found.size(); ++i) {
    while (const auto child = children.extract(found[i])) found.push_back(child.mapped());
  }
  return found;
}

bool signal_all(const std::vector<pid_t>& all, int signal) {
  for (const pid_t pid : all) kill(pid, signal);
  return !all.empty();
}

template <class Find>
void kill_until_gone(Find find) {
  for (int round = 0; round < 100 && signal_all(find(), SIGKILL); ++round) usleep(10'000);
}

}  // namespace

std::vector<pid_t> ancestors() {
  std::vector<pid_t> found;
  for (pid_t pid = getppid(); pid != 0 && std::ranges::count(found, pid) == 0;) {
    const auto process = process_stat(pid);
    if (process) found.push_back(pid);
    // If an ancestor has just ended, its child has a new parent, so start again.
    if (!process && kill(pid, 0) != 0 && errno == ESRCH) {
      found.clear();
      pid = getppid();
    } else {
      pid = process ? process->parent : 0;
    }
  }
  return found;
}

std::vector<pid_t> descendants(pid_t root) {
  const auto found = with_descendants({root}, all_children());
  return {found.begin() + 1, found.end()};
}

bool signal_descendants(pid_t root, int signal) { return signal_all(descendants(root), signal); }

void kill_descendants(pid_t root) {
  kill_until_gone([&] { return descendants(root); });
}

void kill_marked(const std::string& entry) {
  kill_until_gone([&] {
    const Children children = all_children();
    std::vector<pid_t> marked;
    for (const auto& [parent, pid] : children) {
      if (std::ranges::count(proc_records(pid, "environ"), entry) != 0) marked.push_back(pid);
    }
    marked = with_descendants(std::move(marked), children);
    std::erase(marked, getpid());
    return marked;
  });
}

bool ProcessorMeter::was_busy(pid_t root, Millis now) {
  constexpr int busy_percent = 5;
  long ticks = 0;
  for (const pid_t pid : descendants(root)) ticks += process_stat(pid).value_or(ProcessStat{}).cpu_ticks;
  const Millis used(ticks * 1000 / sysconf(_SC_CLK_TCK));
  // The sum falls when a process that has done work ends, and none of the others reaps it.
  const Millis change = std::chrono::abs(used - std::exchange(used_, used));
  return change * 100 > (now - std::exchange(read_at_, now)) * busy_percent;
}

}  // namespace tabq
