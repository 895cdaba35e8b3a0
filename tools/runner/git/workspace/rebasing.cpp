#include "rebasing.hpp"

#include "conflicts.hpp"

namespace tabq::git {

std::optional<Commit> rebase_in_memory(const Checkout& checkout, const Commit& commit, const Commit& tip) {
  const auto& git = checkout.git();
  // The merge must start from the commit's parent, which `tip` lacks after a `reject`. Before git 2.40, only
  // a stand-in with that parent can say so.
  const auto stand_in = git.commit_tree(tip + "^{tree}", commit + '^', "The tip");
  const std::vector<std::string> merge{"merge-tree", "--write-tree", stand_in, commit};
  auto merged = git.try_run(merge);
  if (merged.status == 1) return {};
  const auto tree = output_or_throw(merge, std::move(merged));

  const auto fields =
      records(git.run({"rev-list", "--no-walk=unsorted", "--encoding=UTF-8", "--no-commit-header",
                       "--format=%T%x00%B%x00", stand_in, commit, "--"}));
  if (tree == fields.at(0)) return tip;
  return git.commit_tree(tree, tip, fields.at(3), checkout.signing());
}

Conflicts rebase_files(const Checkout& checkout, const Commit& tip) {
  // None of the user's habits apply, as they could add to the commit or change its message.
  const Call call{.arguments = {"-c", "commit.cleanup=verbatim", "-c", "rebase.updateRefs=false", "-c",
                                "rebase.rebaseMerges=false", "rebase", "--quiet", "--merge", "--empty=drop",
                                "--no-autostash", "--no-autosquash", "--no-fork-point", "--no-stat", "--onto",
                                tip, "HEAD^"}};
  auto output = checkout.git().try_call(call);
  auto conflicts = read_conflicts(checkout.git());
  if (conflicts.empty()) output_or_throw(call.arguments, std::move(output));
  return conflicts;
}

}  // namespace tabq::git
