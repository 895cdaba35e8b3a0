#include "conflicts.hpp"

#include <fmt/format.h>

#include "base/os/fd.hpp"
#include "base/text/strings.hpp"
#include "shm/types/bytes.hpp"

namespace tabq::git {
namespace {

constexpr std::size_t marker_size = 7;

using MarkerCounts = std::map<std::string, int>;

MarkerCounts count_markers(std::string_view text) {
  MarkerCounts counts;
  for (auto line : split(text, '\n')) {
    line = trim_end(line);
    if (line.empty() || std::string_view("<|=>").find(line[0]) == std::string_view::npos) continue;
    const auto run = std::min(line.find_first_not_of(line[0]), line.size());
    // A longer line of = is more likely a heading's underline.
    const bool is_marker = line[0] == '=' ? line.size() == marker_size && run == marker_size
                                          : run >= marker_size && (run == line.size() || line[run] == ' ');
    if (is_marker) ++counts[std::string(line)];
  }
  return counts;
}

std::string text_at(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(fs::symlink_status(path, error)) ? read_file(path).value_or("") : "";
}

bool has_new_markers(const Plumbing& git, const std::string& path, const Conflict& conflict) {
  const auto now = count_markers(text_at(git.files / path));
  if (now.empty()) return false;
  const auto in_blob = [&](const std::string& id) {
    return id.empty() ? MarkerCounts() : count_markers(git.try_run({"cat-file", "blob", id}).out);
  };
  auto ancestor = in_blob(conflict.ancestor);
  auto ours = in_blob(conflict.ours);
  auto theirs = in_blob(conflict.theirs);
  return std::ranges::any_of(now, [&](const auto& marker) {
    const auto& [line, count] = marker;
    return count > std::max({ours[line], theirs[line], ours[line] + theirs[line] - ancestor[line]});
  });
}

}  // namespace

Conflicts read_conflicts(const Plumbing& git) {
  Conflicts conflicts;
  // Each line is "MODE ID STAGE", a tab and a path.
  for (const auto& line : records(git.run({"ls-files", "--unmerged", "-z"}))) {
    const auto words = records(std::string_view(line).substr(0, line.find('\t')), ' ');
    auto& conflict = conflicts[line.substr(line.find('\t') + 1)];
    (words.at(2) == "1" ? conflict.ancestor : words[2] == "2" ? conflict.ours : conflict.theirs) = words[1];
  }
  return conflicts;
}

Conflicts left_conflicts(const Plumbing& git, const Commit& commit, std::string_view subject) {
  // git labels the item's side with its subject, which tells these from markers that a file is meant to have.
  const auto found = git.try_run({"grep", "--no-color", "--files-with-matches", "-z", "--fixed-strings", "-e",
                                  std::string(marker_size, '>') + ' ', "--and", "-e",
                                  '(' + std::string(subject) + ')', commit, "--"});
  Conflicts conflicts;
  for (const auto& name : records(found.out)) {
    const auto path = name.substr(commit.size() + 1);
    const Conflict conflict{.ours = fmt::format("{}^:{}", commit, path)};
    if (has_new_markers(git, path, conflict)) conflicts[path] = conflict;
  }
  return conflicts;
}

bool is_aborted(const Plumbing& git, const Progress& progress) {
  return git.try_run({"merge-base", "--is-ancestor", progress.base, "HEAD"}).status != 0;
}

std::string fingerprint_of(const fs::path& path) {
  std::error_code not_a_link;
  return is_present(path) ? std::to_string(hash(text_at(path) + fs::read_symlink(path, not_a_link).string()))
                          : "";
}

Paths unresolved(const Plumbing& git, const Progress& progress) {
  if (progress.conflicts.empty()) return {};
  const bool aborted = is_aborted(git, progress);
  const auto unmerged = read_conflicts(git);
  Paths paths;
  for (const auto& [path, conflict] : progress.conflicts) {
    const bool untouched =
        unmerged.contains(path) && fingerprint_of(git.files / path) == conflict.fingerprint;
    if (aborted || untouched || has_new_markers(git, path, conflict)) paths.insert(path);
  }
  return paths;
}

}  // namespace tabq::git
