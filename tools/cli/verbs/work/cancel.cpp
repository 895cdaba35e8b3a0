// tabq cancel: ends the turn of an item that a worker has, or takes a claim back from a consumer.
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli_common/table.hpp"
#include "tools/runner/supervisor/ending.hpp"

namespace tabq::cli::cancel_verb {

constexpr Option set_aside_option{"set-aside", "", "Set a consumer's item aside, and do not queue it again"};

void end_turn(Tab& tab, Id id) {
  runner::cancel_item(tab, id);
  sync_tab(tab);
  if (const auto item = tab.item(id); item.ok() || item.error().code != Code::not_found) return;
  throw Failure(Code::conflict, fmt::format("item {} finished before it could be cancelled; see {}", id,
                                            hint("review", tab.name())));
}

/// The status lists only the oldest claims.
std::string holder_of(const Status& status, Id id) {
  const auto claim = std::ranges::find(status.claims, id, &Claim::item);
  if (claim == status.claims.end()) return "its consumer";
  return fmt::format("{} (pid {}), which had it for {}", claim->program, claim->pid,
                     format_age(clock::utc() - claim->since));
}

void run(const Args& args) {
  const Id id = args.id();
  auto tab = open_tab(args);
  const Status status = tab.status().value();
  if (id != 0 && std::ranges::count(status.workers, id, &Worker::item) != 0) return end_turn(tab, id);
  const bool set_aside = args.has(set_aside_option);
  tab.cancel(id, set_aside).value();
  sync_tab(tab);
  print(fmt::format(
      "Took item {} back from {}. It is {}.\n", id, holder_of(status, id),
      set_aside ? "set aside until " + hint("retry", tab.name(), std::to_string(id)) : "queued again"));
}

const Registration verb(
    "cancel", {Group::work, 60}, run,
    {.summary = "End a worker's item and set it aside, or take a consumer's claim back",
     .synonyms = {"abort", "interrupt"},
     .operands = {.usage = "ID", .min = 1, .max = 1},
     .options = {tab_option, set_aside_option},
     .details =
         "A worker ends the item and all that it started, and takes the next. The item's outcome is\n"
         "interrupted, and its work is kept for tabq diff.\n"
         "An item that a consumer has claimed is queued again at once, with no failure counted, and that\n"
         "consumer's ack is refused. tabq consume ends its command; any other consumer may run on.\n"
         "Exits 4 if no worker or consumer has the item; tabq rm removes one that is queued.",
     .examples = {"tabq cancel 7", "tabq cancel -t jobs 12 --set-aside"},
     .hub = OnHub::own_workers});

}  // namespace tabq::cli::cancel_verb
