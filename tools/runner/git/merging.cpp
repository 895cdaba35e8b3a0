#include "merging.hpp"

#include "base/text/strings.hpp"

namespace tabq::git {
namespace {

std::vector<std::string> commit_tree_arguments(const std::string& tree, const std::vector<Commit>& parents,
                                               bool sign) {
  std::vector<std::string> arguments{"-c", "i18n.commitEncoding=UTF-8", "commit-tree",
                                     sign ? "--gpg-sign" : "--no-gpg-sign", tree};
  for (const auto& parent : parents) arguments.insert(arguments.end(), {"-p", parent});
  return arguments;
}

}  // namespace

Merger::Merger(const Repository& repository) : repository_(repository), signs_(repository.signs()) {
  const auto env = repository.commit_env();
  repository_.env.insert(repository_.env.end(), env.begin(), env.end());
}

Merged Merger::replay(const LoggedCommit& commit, const Commit& onto) const {
  return commit_merge(with_parents(onto, commit.parents), commit.id, {onto},
                      std::string(trim_end(commit.message)) + "\n",
                      {"GIT_AUTHOR_NAME=" + commit.author_name, "GIT_AUTHOR_EMAIL=" + commit.author_email,
                       "GIT_AUTHOR_DATE=" + commit.author_date});
}

Merged Merger::merge(const Commit& ours, const Commit& theirs, const std::optional<Commit>& taken,
                     const std::string& message) const {
  return commit_merge(taken ? with_parents(ours, {ours, *taken}) : ours, theirs, {ours, theirs}, message, {});
}

Commit Merger::with_parents(const Commit& files, const std::vector<Commit>& parents,
                            const std::string& message) const {
  return repository_.run(commit_tree_arguments(files + "^{tree}", parents, false), message);
}

Merged Merger::commit_merge(const Commit& ours, const Commit& theirs, const std::vector<Commit>& parents,
                            const std::string& message, const std::vector<std::string>& env) const {
  const std::vector<std::string> arguments{"merge-tree",    "--write-tree", "-z",  "--name-only",
                                           "--no-messages", ours,           theirs};
  const Output output = repository_.try_run(arguments);
  // The tree's id comes first, and then the paths that conflict.
  const auto fields = records(output.out);
  if (output.status == 1 && !fields.empty()) return {{}, {fields.begin() + 1, fields.end()}};
  output_or_throw(arguments, output);
  Repository committing = repository_;
  committing.env.insert(committing.env.end(), env.begin(), env.end());
  return {committing.run(commit_tree_arguments(fields.at(0), parents, signs_), message), {}};
}

}  // namespace tabq::git
