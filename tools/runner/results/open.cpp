#include "open.hpp"

#include <fmt/ranges.h>

#include "base/text/fail.hpp"
#include "earlier_work.hpp"
#include "own_workspace.hpp"
#include "tools/agents/drivers/drivers.hpp"
#include "tools/runner/recovery/opened.hpp"
#include "tools/runner/recovery/recovery.hpp"

namespace tabq::runner {
namespace {

/// The lease of the workspace in which the item is open already, unless an agent has worked on the item
/// since. The caller has lock_opened().
std::optional<Lease> opened_lease(const WorkDir& work, Id id, const AgentRecord& agent) {
  for (const int number : Lease::numbers(work)) {
    if (Lease::opened_item(work, number) != id) continue;
    auto lease = Lease::try_take(work, number);
    if (!lease)
      fail(Code::conflict, "another `tabq open` is making the workspace of item {} ready; try again soon",
           id);
    if (const auto note = lease->note(); note && !note->base.empty() && note->started == agent.started)
      return lease;
  }
  return {};
}

/// Puts the item's work in the workspace, and completes the note.
void fill_workspace(TabResults& results, const Item& item, const Lease& lease, AttemptNote note,
                    const std::string& subfolder) {
  Tab& tab = results.tab;
  const auto start = starting_point(*results.repository, *results.branch, tab.name(), item);
  term::SignalPipe signals{SIGHUP, SIGINT, SIGTERM};
  git::Repository repository = *results.repository;
  repository.wait = wait_until_signal(signals);
  repository.env = command_env(tab, item.id);
  repository.env.push_back(lease.mark());

  git::Workspace workspace(repository, lease.folder());
  workspace.reset(start.work.value_or(start.base), copy_patterns(tab));
  if (const std::string setup = tab.setting("setup").value(); !setup.empty()) {
    results.tell("running the setup command");
    workspace.begin_setup();
    const auto ending = run_in(working_directory(workspace.root(), subfolder), repository, tab, item, setup);
    // The item's work may be the cause, and the person is here to mend that.
    if (ending.status != 0) results.tell("the setup command failed: " + last_output(ending));
    workspace.exclude_leftovers();
  }
  if (start.work) {
    const auto conflicts = workspace.continue_work(start.base, {tab.name(), item.id, item.data});
    if (!conflicts.empty()) {
      results.tell(printable(
          fmt::format("resolve the conflicts with what has landed, in {}", fmt::join(conflicts, ", "))));
    }
  }
  note.base = start.base;
  note.commit = start.work.value_or("");
  lease.write(note);
}

Lease open_workspace(TabResults& results, const Item& item, const AgentRecord& agent, Fd& visit) {
  results.need_repository();
  git::unset_repository_variables();
  Fd lock = lock_opened(results.work);
  if (auto lease = opened_lease(results.work, item.id, agent)) {
    results.tell(fmt::format("item {} is open already, so this is the same workspace", item.id));
    visit = lease->visit();
    return *std::move(lease);
  }
  Lease lease = take_lease(results.tab, results.work, agent.workspace);
  const AttemptNote note{.id = item.id,
                         .started = agent.started,
                         .repository = results.repository->root(),
                         .text = item.data,
                         .kind = AttemptNote::Kind::opened};
  lease.write(note);
  // `setup` may take minutes, for which no other verb must wait.
  lock = Fd();
  fill_workspace(results, item, lease, note, agent.subfolder);
  visit = lease.visit();
  return lease;
}

}  // namespace

Opened open_item(TabResults& results, Id id) {
  const Item item = continued_item(results, id).item();
  const auto record = results.work.load_agent(id);
  const AgentRecord agent =
      record.value_or(AgentRecord{.subfolder = std::string(value_of(item.attributes, tag::subfolder))});
  Opened opened{.directory = agent.directory, .env = command_env(results.tab, id)};
  if (!record || !agent.workspace.empty()) {
    const Lease lease = open_workspace(results, item, agent, opened.visit);
    opened.directory =
        working_directory(git::Workspace(*results.repository, lease.folder()).root(), agent.subfolder);
  }
  opened.env.insert(opened.env.end(), {"PWD=" + opened.directory, "TABQ_STATE_DIR=" + state_dir().value()});

  // Any client can set the id, which must not become an option of the agent.
  const std::string conversation(value_of(item.attributes, tag::conversation));
  if (record && !conversation.starts_with('-'))
    opened.conversation = agents::interactive_command(agent.driver, agent.command, conversation);
  if (opened.conversation.empty() || opened.directory == agent.directory) return opened;
  const bool moves = agents::opens_elsewhere(agent.driver, agent.agent);
  if (!moves) opened.conversation.clear();
  results.tell(printable(fmt::format("the conversation ran in {}, which is in use; {}", agent.directory,
                                     moves ? "keep the agent out of it" : "it cannot be opened elsewhere")));
  return opened;
}

}  // namespace tabq::runner
