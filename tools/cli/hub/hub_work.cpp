#include "hub_work.hpp"

#include <filesystem>

#include "base/text/fail.hpp"
#include "tools/cli_common/workers.hpp"
#include "tools/hub/host/link.hpp"
#include "tools/runner/records/work_dir.hpp"

namespace tabq::cli {
namespace {

using hub::HostInstance;

/// Uses a host's instance from now on, and leaves no idle broker behind.
class InHostInstance {
 public:
  explicit InHostInstance(const HostInstance& host) : host_(host) { host.enter(); }
  InHostInstance(const InHostInstance&) = delete;
  InHostInstance& operator=(const InHostInstance&) = delete;
  ~InHostInstance() { host_.stop_if_unused(); }

 private:
  const HostInstance& host_;
};

std::vector<Setting> local_settings(const Args& args) {
  auto tab = find_tab(args);
  return tab ? tab->settings().value() : std::vector<Setting>();
}

/// When an instance last wrote the transcript of an item, if it has one.
std::optional<std::filesystem::file_time_type> transcript_time(const runner::WorkDir& work, Id id) {
  std::error_code missing;
  const auto time = std::filesystem::last_write_time(work.transcript(id), missing);
  return missing ? std::nullopt : std::optional(time);
}

bool means_host(const HostInstance& host, const Args& args) {
  auto local = find_tab(args);
  if (args.operands.empty()) return host.is_running() && !(local && has_agent(local->status().value()));
  const Id id = args.id();
  const auto item = local ? local->item(id) : Error{Code::not_found};
  if (item.ok() && item.value().state == State::active) return false;
  const auto there = transcript_time(runner::WorkDir(host.tab, {host.state_dir}), id);
  if (!local) return there || host.is_running();
  return there > transcript_time(runner::WorkDir(local->name()), id);
}

}  // namespace

bool work_for_hub(const Args& args, const ChosenHub& chosen, const git::Repository* repository,
                  runner::SupervisorOptions options) {
  Config::get();
  if (repository != nullptr && !git::project_at(*repository, chosen.remote)) {
    refuse(fmt::format(
        "{} has no git remote {}, at which the hosts' results would land; add it, or give --remote",
        printable(repository->root()), in_quotes(chosen.remote)));
  }
  hub::HubView view(connect_to(chosen));
  hub::HubView::ViewedTab* shared = nullptr;
  // Two clones with different names may each make a tab at the same moment. Both then take the older.
  for (bool made = true; made;) {
    shared = &view.load(chosen_tab(args, chosen, view.connection()));
    made = !shared->shared.backlog().exists();
    if (made) shared->shared.store({});
  }
  view.show(*shared);

  const hub::Backlog& backlog = shared->shared.backlog();
  const std::vector<Setting> settings = local_settings(args);
  const auto host =
      HostInstance::make(backlog.tab, backlog.uid,
                         repository != nullptr ? repository->root() : options.work.directory, chosen.remote);
  const InHostInstance entered(host);
  Tab tab = Tab::open(host.tab, {.spin = Spin::never}).value();
  Config::get().apply(tab, OtherFile::replace);
  hub::copy_settings(settings, tab);

  hub::Link link(tab, host, repository, view, *shared);
  options.backlog = &link;
  const bool well = runner::supervise(tab, repository, options);
  note_hub_option(args);
  return well;
}

Exit run_on_own_workers(const VerbSpec& verb, const Args& args) {
  std::error_code deleted;
  for (const HostInstance& host :
       HostInstance::find(named_tab(args), std::filesystem::current_path(deleted))) {
    if (!means_host(host, args)) continue;
    const InHostInstance entered(host);
    return verb.run(args);
  }
  return verb.run(args);
}

}  // namespace tabq::cli
