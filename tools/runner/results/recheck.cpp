#include "recheck.hpp"

#include "base/os/process_tree.hpp"
#include "base/text/fail.hpp"
#include "tabq/work.hpp"
#include "tools/runner/git/workspace/workspace.hpp"
#include "tools/runner/recovery/recovery.hpp"
#include "tools/runner/scheduler/item_commands.hpp"
#include "tools/runner/scheduler/workspace_settings.hpp"
#include "tools/term/signal_pipe.hpp"

namespace tabq::runner {
namespace {

/// Runs the tab's `setup`, and then the item's check.
Command::Ending set_up_and_check(TabResults& results, const Item& item, const git::Commit& commit,
                                 const std::string& folder, const std::string& mark) {
  // The commands run in sessions of their own, so Ctrl-C reaches only this process, which must end them.
  term::SignalPipe signals{SIGHUP, SIGINT, SIGTERM};
  git::Repository repository = results.repository.value();
  repository.wait = [&](Poller& poller, Instant deadline) {
    poller.add(signals.fd());
    poller.wait(deadline);
    if (signals.next()) fail(Code::system, "interrupted, so nothing was rejected");
  };
  repository.env = command_env(results.tab, item.id);
  repository.env.push_back(mark);
  git::Workspace workspace(repository, folder);
  workspace.reset(commit, copy_patterns(results.tab));

  const auto run = [&](std::string_view script) {
    Command::Spec spec = item_command(results.tab, item, script);
    spec.directory = working_directory(workspace.root(), value_of(item.attributes, tag::subfolder));
    spec.env = repository.env;
    spec.env.push_back("PWD=" + spec.directory);
    return run_to_end(spec, repository.wait);
  };
  if (const std::string setup = results.tab.setting("setup").value(); !setup.empty()) {
    if (const auto ending = run(setup); ending.status != 0) {
      fail(Code::system, "nothing was rejected, as the setup command failed: {}", last_output(ending));
    }
  }
  return run(value_of(item.attributes, tag::check));
}

}  // namespace

std::optional<std::string> recheck(TabResults& results, const Item& item, const git::Commit& commit) {
  if (value_of(item.attributes, tag::check).empty()) return {};
  results.tell(fmt::format("running the check of item {} again", item.id));
  for (const auto variable : git::repository_variables()) ::unsetenv(std::string(variable).c_str());
  const std::string folder = results.work / "recheck";
  const std::string mark = fmt::format("{}={}", worker_variable, folder);
  // A reject that was killed may have left a check running.
  kill_marked(mark);
  const auto ending = attempt([&] { return set_up_and_check(results, item, commit, folder, mark); });
  kill_marked(mark);
  if (!ending.value().ran) {
    fail(Code::system, "nothing was rejected, as the check of item {} cannot run: {}", item.id,
         ending.value().how);
  }
  if (ending.value().status == 0) return {};
  return "fails its check: " + last_output(ending.value());
}

}  // namespace tabq::runner
