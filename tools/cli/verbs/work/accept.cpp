// tabq accept: merges the results branch into the user's.
#include "tools/runner/results/accept.hpp"

#include <filesystem>

#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/inside_worker.hpp"

namespace tabq::cli::accept_verb {

void run(const Args& args) {
  refuse_inside_worker("accept");
  auto tab = open_tab(args);
  runner::TabResults results(tab, note);
  std::error_code deleted;
  const auto accepted = runner::accept(results, std::filesystem::current_path(deleted));
  if (accepted.commits == 0) {
    print("Nothing to merge.\n");
  } else {
    print(fmt::format("Accepted {} into {}, {}.\n", counted(accepted.commits, "commit"),
                      printable(accepted.into),
                      accepted.fast_forward ? "by fast-forward" : "with a merge commit"));
  }
  if (accepted.set_aside > 0) {
    print(fmt::format("Still set aside: {}; see {}.\n", counted(accepted.set_aside, "item"),
                      hint("review", tab.name())));
  }
}

const Registration verb(
    "accept", {Group::work, 50}, run,
    {.summary = "Merge the results branch into the current one",
     .synonyms = {"approve", "land"},
     .options = {tab_option},
     .details =
         "It fast-forwards where it can, and leaves your other changes alone. If git would conflict,\n"
         "overwrite a file, or bring a commit that is no item's, nothing changes, and the exit status\n"
         "is 4, as it is while a commit is being revised. Items that are set aside stay in the review,\n"
         "and the rest leave it.\n"
         "A merge, squash or rebase of your own works as well. It is refused inside a worker.",
     .examples = {"tabq accept"}});

}  // namespace tabq::cli::accept_verb
