#include "autostart.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

#include "base/os/proc.hpp"
#include "base/os/process.hpp"
#include "base/text/fail.hpp"
#include "broker/tabs/log.hpp"
#include "shm/turns/control.hpp"
#include "shm/turns/settings.hpp"
#include "shm/turns/status.hpp"

namespace tabq::broker {
namespace {

using queue::Txn;

/// The broker changes the umask and file limit that it inherited, so both are read before main(). An agent
/// gets the umask of its last run if that is known, and a file limit no lower than the usual 1024.
const std::string inherited_umask = [] {
  const mode_t mask = ::umask(0);
  ::umask(mask);
  return fmt::format("{:04o}", mask);
}();
const rlim_t agents_file_limit = [] {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  return std::min<rlim_t>(std::max<rlim_t>(files.rlim_cur, 1024), files.rlim_max);
}();

bool has_work(const Txn& t, const Status& status) {
  if (status.paused) return false;
  // After `tabq kill`, only an item that was added since counts as work.
  if (const auto kept = queue::program_attributes(t); kept.contains("run.killed")) {
    const Id newest = t.h.tail - 1;
    if (newest <= std::strtoull(kept.at("run.killed").c_str(), nullptr, 10)) return false;
    if (status.outcome || !queue::find(t, newest)) return false;
  }
  // An item with --after counts as work, because only a runner checks whether its wait is over.
  if (!status.outcome) return queue::first_ready(t) || t.q.dependent.first != 0;
  const bool cut_off = status.outcome == Outcome::exited || status.outcome == Outcome::unconfirmed;
  return cut_off && queue::text_setting(t, "replay") == "true";
}

/// Whether to start an agent now. Also sets `recheck_at`, if the answer can change with time alone.
bool wants_agent(ServedTab& tab) {
  Txn t(*tab.segment, ring::broker_slot);
  tab.autostart_check.recheck_at.reset();
  if (t.q.agent.owner != 0 || t.q.workers != 0 || queue::text_setting(t, "autostart") != "true") return false;
  if (!queue::program_attributes(t).contains("run.command")) return false;
  const Status status = queue::status(t);
  auto again = status.recheck ? clock::utc() + *status.recheck : Time::max();
  if (t.q.scheduled.first != 0) {
    again = std::min(again, Time(Millis(t.at<queue::Node>(t.q.scheduled.first).record.due_ms)));
  }
  if (again != Time::max()) tab.autostart_check.recheck_at = again;
  return has_work(t, status);
}

pid_t spawn_starter(const StateDir& state, ServedTab& tab) {
  const std::string& name = tab.segment->name();
  Attributes run = queue::program_attributes(Txn(*tab.segment, ring::broker_slot));
  run.try_emplace("run.umask", inherited_umask);
  const std::string beside = std::filesystem::path(own_program()).replace_filename("tabq");
  // The broker's own HOME and SHELL are those of whatever started it, such as cron.
  const std::string script = fmt::format(
      R"(umask "$3"; ulimit -Sn {}; [ -z "$4" ] || export HOME="$4"; [ -z "$5" ] || export SHELL="$5"
         TABQ_STATE_DIR="$1" exec "$0" up --autostart --tab="$2")",
      agents_file_limit);
  const std::string program = ::access(beside.c_str(), X_OK) == 0 ? beside : "tabq";
  const pid_t pid = try_spawn({.path = "/bin/sh",
                               .argv = {"sh", "-c", script, program, state.path(), name, run["run.umask"],
                                        run["run.home"], run["run.shell"]},
                               .input = STDIN_FILENO,
                               .output = STDOUT_FILENO,
                               .errors = STDERR_FILENO,
                               .isolation = Isolation::signals});
  if (pid < 0) fail(Code::system, "cannot start an agent for tab \"{}\": {}", name, errno_text());
  return pid;
}

}  // namespace

void Autostart::reap() {
  std::erase_if(starters_, [&](const auto& entry) {
    int status = 0;
    if (::waitpid(entry.second.pid, &status, WNOHANG) == 0) return false;
    const auto tab = entry.second.tab.lock();
    if (!tab) return true;
    tab->autostart_check.changes.reset();
    if (status == 0) return true;
    (void)attempt([&] {
      Txn t(*tab->segment, ring::broker_slot);
      queue::pause(t, fmt::format("The broker could not run `tabq up` to start its agent; see {}.",
                                  state_.broker_log()));
    });
    return true;
  });
}

void Autostart::check(const TabPtr& tab) {
  const std::uint32_t changes = ring::change_count(tab->segment->header());
  if (!tab->autostart_check.due(changes, clock::utc())) return;
  if (starters_.contains(tab->files.stem)) return;
  if (wants_agent(*tab)) {
    // After a rebuild, a runner or a worker may be alive but not yet attached. If so, it still has this file
    // locked.
    if (Fd::open(tab->files.lock_file, O_RDWR | O_CREAT).is_locked(0)) return;
    starters_[tab->files.stem] = {spawn_starter(state_, *tab), tab};
  }
  tab->autostart_check.changes = changes;
}

}  // namespace tabq::broker
