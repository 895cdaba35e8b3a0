#include "staging.hpp"

#include "base/text/strings.hpp"

namespace tabq::git {

std::optional<std::string> adopt_index(const Plumbing& git) {
  if (!is_present(git.index)) return {};
  const auto listing = git.try_run({"ls-files", "-v", "-z"});
  if (listing.status != 0) return {};
  // Each line is a letter, a space and a path: see git-ls-files(1).
  std::string assumed;
  std::string skipped;
  std::string left_out;
  for (const auto line : split(listing.out, '\0')) {
    if (line.size() < 3 || line[0] == 'H') continue;
    const std::string path(line.substr(2));
    if (line[0] == 'h' || line[0] == 's') (assumed += path) += '\0';
    if (line[0] == 'S' || line[0] == 's') (is_present(git.files / path) ? skipped : left_out) += path + '\0';
  }
  if (!assumed.empty()) git.run({"update-index", "--no-assume-unchanged", "-z", "--stdin"}, assumed);
  if (!skipped.empty()) git.run({"update-index", "--no-skip-worktree", "-z", "--stdin"}, skipped);
  return left_out;
}

Added add_files(const Plumbing& git) {
  std::vector<std::string> arguments{"add", "--all", "--no-ignore-errors", "--no-warn-embedded-repo"};
  auto output = git.try_run(arguments);
  if (output.status == 0) return {{}, !output.errors.empty()};

  Added added{{}, true};
  arguments.insert(arguments.end(), {"--", "."});
  for (auto& path : records(git.run({"ls-files", "--others", "--exclude-standard", "-z"}))) {
    if (!path.ends_with('/')) continue;
    path.pop_back();
    arguments.push_back(":(exclude,literal)" + path);
    added.skipped.insert(path);
  }
  output_or_throw(arguments, added.skipped.empty() ? std::move(output) : git.try_run(arguments));
  return added;
}

Tree tree_of_files(const Plumbing& git, const std::string& path) {
  const ScratchFolder folder(git.scratch);
  auto nested = git.with_empty_index(folder);
  nested.files /= path;
  auto repositories = add_files(nested).skipped;
  for (const auto& [inner, entry] : nested.gitlinks()) repositories.insert(inner);
  stage_files_of(nested, repositories);
  return nested.write_tree();
}

void stage_files_of(const Plumbing& git, const Paths& repositories) {
  for (const auto& path : repositories) {
    if (!is_folder(git.files / path)) continue;
    const auto tree = tree_of_files(git, path);
    git.run({"update-index", "--force-remove", "--", path});
    git.run({"read-tree", "--prefix=" + path + '/', tree});
  }
}

}  // namespace tabq::git
