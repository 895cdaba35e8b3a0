#include "process_tree.hpp"

#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

namespace tabq {
namespace {

struct Process {
  pid_t pid = 0;
  char state = 0;
  pid_t parent = 0;
  bool serves_others = false;
};

Process read_process(const std::filesystem::path& folder) {
  std::string line;
  std::getline(std::ifstream(folder / "stat"), line, '\0');
  const auto open = line.find('('), close = line.rfind(')');
  if (open == line.npos || close == line.npos) return {};
  Process process{std::atoi(line.c_str())};
  int group = 0, leader = 0, terminal = 0;
  std::istringstream(line.substr(close + 1)) >> process.state >> process.parent >> group >> leader >>
      terminal;
  const auto name = line.substr(open + 1, close - open - 1);
  process.serves_others = name == "tabqd" || (name == "tabq" && leader == process.pid && terminal == 0);
  return process;
}

}  // namespace

std::vector<pid_t> descendants(pid_t root) {
  std::multimap<pid_t, pid_t> children;
  std::error_code no_proc;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", no_proc)) {
    if (std::isdigit(entry.path().filename().c_str()[0]) == 0) continue;
    const auto process = read_process(entry.path());
    if (process.pid != 0 && process.state != 'Z' && !process.serves_others) {
      children.emplace(process.parent, process.pid);
    }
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

bool is_stopped(pid_t pid) { return read_process("/proc/" + std::to_string(pid)).state == 'T'; }

}  // namespace tabq
