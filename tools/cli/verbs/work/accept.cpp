// tabq accept: merges the results branch into the user's.
#include "tools/runner/results/accept.hpp"

#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/inside_worker.hpp"
#include "tools/cli/support/review_json.hpp"

namespace tabq::cli::accept_verb {

void run(const Args& args) {
  refuse_inside_worker("accept");
  auto tab = open_tab_with_results(args, HubTabs::Results::required);
  if (hub_tabs() != nullptr) hub_tabs()->accepts = true;
  runner::TabResults results(tab, note);
  const std::string directory = accepting_directory(args);
  if (is_for_front_end(args))
    return print_done(args, stored(tab, review::accept(results, directory, shown_version(args))));
  const auto accepted = stored(tab, runner::accept(results, directory));
  print(review::describe(accepted) + '\n');
  if (accepted.set_aside > 0) {
    print(fmt::format("Still set aside: {}; see {}.\n", counted(accepted.set_aside, "item"),
                      hint("review", tab.name())));
  }
}

const Registration verb(
    "accept", {Group::work, 50}, run,
    {.summary = "Merge the results branch into the current one",
     .synonyms = {"approve", "land"},
     .options = {tab_option, workers_checkout_option, version_option, json_option},
     .details =
         "It fast-forwards where it can, and leaves your other changes alone. If git would conflict,\n"
         "overwrite a file, or bring a commit that is no item's, nothing changes, and the exit status\n"
         "is 4, as it is while a commit is being revised. Items that are set aside stay in the review,\n"
         "and the rest leave it.\n"
         "A merge, squash or rebase of your own works as well. It is refused inside a worker.",
     .examples = {"tabq accept"},
     .hub = OnHub::acts});

}  // namespace tabq::cli::accept_verb
