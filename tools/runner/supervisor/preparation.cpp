#include "preparation.hpp"

#include <filesystem>

#include "base/os/environment.hpp"
#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "supervisor.hpp"
#include "tools/runner/git/branch/results_branch.hpp"
#include "tools/runner/records/work_dir.hpp"
#include "tools/runner/results/housekeeping.hpp"

namespace tabq::runner {
namespace {

void check_room(const Status& status, std::size_t jobs) {
  if (status.owner_pid != 0) {
    fail(Code::conflict, "tab \"{}\" already has a runner (pid {}); end it with {}, or use another tab",
         status.tab, status.owner_pid, hint("kill", status.tab));
  }
  if (status.workers.size() + jobs > most_workers) {
    fail(Code::conflict, "tab \"{}\" has {} workers, and can have at most {}", status.tab,
         status.workers.size(), most_workers);
  }
}

bool is_program(const std::filesystem::path& path) {
  std::error_code unreadable;
  return std::filesystem::is_regular_file(path, unreadable) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

std::vector<std::string> prepare_tab(Tab& tab, const git::Repository* repository, std::size_t jobs) {
  const Status status = tab.status().value();
  check_room(status, jobs);
  std::vector<std::string> warnings;
  if (repository != nullptr) {
    const auto other = WorkDir(tab.name()).repository();
    if (!status.workers.empty() && other && other != repository->root()) {
      fail(Code::conflict,
           "the workers of tab \"{}\" serve the checkout {}; start more there, or use another tab",
           tab.name(), *other);
    }
    warnings = repository->check_ready();
    git::ResultsBranch(*repository, tab.name()).check_movable();
  } else if (jobs > 1) {
    warnings.emplace_back(
        "with --in-place the workers share this directory, so their items must not touch the same files");
  }
  std::ranges::move(start_results(tab, repository), std::back_inserter(warnings));
  return warnings;
}

std::optional<std::string> missing_program(const std::string& program) {
  if (program.find('/') != std::string::npos) {
    if (is_program(program)) return {};
    return fmt::format("Cannot run {}: it is not an executable file.", printable(program));
  }
  const std::string search = environment("PATH");
  for (const std::filesystem::path folder : split(search, ':')) {
    // A relative folder is in the workspace, which does not exist yet.
    if (folder.is_relative() || is_program(folder / program)) return {};
  }
  return fmt::format("Cannot run {}: it is not on PATH.", printable(program));
}

}  // namespace tabq::runner
