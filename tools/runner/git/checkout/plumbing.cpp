#include "plumbing.hpp"

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"

namespace tabq::git {
namespace {

/// Reads ":MODE MODE ID ID STATUS", then a path, for each change.
Changes read_changes(const Plumbing& git, const char* command, const std::vector<std::string>& operands) {
  std::vector<std::string> arguments{command, "--raw", "-z", "--no-renames", "--ignore-submodules=none"};
  arguments.insert(arguments.end(), operands.begin(), operands.end());
  arguments.emplace_back("--");
  const auto fields = records(git.run(arguments));
  Changes changes;
  for (std::size_t at = 0; at + 1 < fields.size(); at += 2) {
    const auto words = records(std::string_view(fields[at]).substr(1), ' ');
    changes[fields[at + 1]] = {{words.at(0), words.at(2)}, {words.at(1), words.at(3)}};
  }
  return changes;
}

/// Merges two changes of one file by its lines. Returns nothing if they conflict.
std::optional<TreeEntry> merge_lines(const Plumbing& git, const Change& ours, const Change& theirs) {
  if (!ours.from.is_file() || !ours.to.is_file() || !theirs.to.is_file()) return {};
  const ScratchFolder folder(git.scratch);
  std::vector<std::string> arguments{"merge-file", "--quiet"};
  for (const auto* entry : {&ours.to, &ours.from, &theirs.to}) {
    const std::vector<std::string> read{"cat-file", "blob", entry->id};
    auto blob = git.try_run(read);
    if (blob.status != 0) output_or_throw(read, blob);
    arguments.push_back(folder.path() / std::to_string(arguments.size()));
    put_file(arguments.back(), blob.out);
  }
  if (git.try_run(arguments).status != 0) return {};
  return TreeEntry{ours.to.mode == ours.from.mode ? theirs.to.mode : ours.to.mode,
                   git.run({"hash-object", "-w", "--no-filters", arguments[2]})};
}

/// Whether a file at `path` would replace one of `changes` that is above it or below it.
bool displaces(const Changes& changes, std::string path) {
  const auto folder = path + '/';
  for (auto at = changes.lower_bound(folder); at != changes.end() && at->first.starts_with(folder); ++at) {
    if (at->second.to.exists()) return true;
  }
  while (path.find('/') != std::string::npos) {
    path.resize(path.rfind('/'));
    if (const auto above = changes.find(path); above != changes.end() && above->second.to.exists())
      return true;
  }
  return false;
}

}  // namespace

Output Plumbing::try_call(Call call) const {
  call.directory = is_folder(files) ? files : git_dir;
  call.arguments.insert(call.arguments.begin(),
                        {"-c", "core.hooksPath=/dev/null", "-c", "submodule.recurse=false"});
  call.env.insert(call.env.begin(), repository->env.begin(), repository->env.end());
  call.env.insert(call.env.end(), {"GIT_DIR=" + git_dir.string(), "GIT_WORK_TREE=" + files.string(),
                                   "GIT_INDEX_FILE=" + index.string()});
  return run_git(call, repository->wait, repository->time_limit);
}

Output Plumbing::try_run(std::vector<std::string> arguments, std::string_view input) const {
  return try_call({.arguments = std::move(arguments), .input = input});
}

std::string Plumbing::run(const std::vector<std::string>& arguments, std::string_view input) const {
  return output_or_throw(arguments, try_run(arguments, input));
}

Plumbing Plumbing::with_empty_index(const ScratchFolder& folder) const {
  return {repository, git_dir, files, scratch, folder.path() / "index"};
}

Plumbing Plumbing::with_copied_index(const ScratchFolder& folder) const {
  auto copy = with_empty_index(folder);
  link_file(index, copy.index);
  return copy;
}

Changes Plumbing::changes(const Tree& from, const Tree& to) const {
  return read_changes(*this, "diff-tree", {"-r", from, to});
}

Changes Plumbing::staged_changes(const Tree& from) const {
  return read_changes(*this, "diff-index", {"--cached", from});
}

TreeEntries Plumbing::gitlinks() const {
  TreeEntries found;
  const auto listing = run({"ls-files", "--stage", "-z"});
  for (const auto line : split(listing, '\0')) {
    if (!line.starts_with("160000 ")) continue;
    const auto words = records(line.substr(0, line.find('\t')), ' ');
    found[std::string(line.substr(line.find('\t') + 1))] = {words.at(0), words.at(1)};
  }
  return found;
}

Paths Plumbing::untracked() const {
  Paths paths;
  for (auto& path : records(run({"ls-files", "--others", "--directory", "-z"}))) {
    if (path.ends_with('/')) path.pop_back();
    paths.insert(std::move(path));
  }
  return paths;
}

void Plumbing::stage(const TreeEntries& entries) const {
  std::string input;
  for (const auto& [path, entry] : entries)
    input += fmt::format("{} {}\t{}{}", entry.mode, entry.id, path, '\0');
  if (!input.empty()) run({"update-index", "-z", "--index-info"}, input);
}

void Plumbing::stage_tree(const Tree& tree) const { run({"read-tree", "--reset", tree}); }

void Plumbing::check_out(const Tree& tree) const { run({"read-tree", "--reset", "-u", tree}); }

Tree Plumbing::write_tree() const { return run({"write-tree", "--missing-ok"}); }

Commit Plumbing::commit_tree(const Tree& tree, const Commit& parent, std::string_view message,
                             const std::optional<std::vector<std::string>>& signing) const {
  const Call call{.arguments = {"commit-tree", signing ? "-S" : "--no-gpg-sign", "-p", parent, tree},
                  .input = message,
                  .env = signing.value_or(std::vector<std::string>())};
  return output_or_throw(call.arguments, try_call(call));
}

Tree Plumbing::apply_changes(const Tree& from, const Tree& to, const Tree& onto) const {
  const auto own = changes(from, onto);
  TreeEntries entries;
  for (const auto& [path, change] : changes(from, to)) {
    if (const auto both = own.find(path); both == own.end()) {
      if (!change.to.exists() || !displaces(own, path)) entries[path] = change.to;
    } else if (both->second.to != change.to) {
      if (const auto merged = merge_lines(*this, both->second, change)) entries[path] = *merged;
    }
  }
  const ScratchFolder folder(scratch);
  const auto result = with_empty_index(folder);
  result.stage_tree(onto);
  result.stage(entries);
  return result.write_tree();
}

}  // namespace tabq::git
