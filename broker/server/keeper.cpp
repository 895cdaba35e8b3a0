#include "keeper.hpp"

#include <malloc.h>
#include <unistd.h>

#include "broker/journal/dormant.hpp"
#include "log.hpp"
#include "shm/queue/tags.hpp"
#include "shm/turns/settings.hpp"
#include "timers.hpp"

namespace tabq::broker {
namespace {

constexpr Millis round_period{400};
/// These also visit the tabs that rest: for damage, and for a client that was slow to attach.
constexpr unsigned rounds_between_full_ones = 25;
constexpr std::chrono::minutes sweep_period{1};

/// Whether a name was added to the folder or removed since `seen`.
bool changed(const std::string& folder, timespec& seen) {
  struct stat facts{};
  if (::stat(folder.c_str(), &facts) != 0) return true;
  const timespec before = std::exchange(seen, facts.st_ctim);
  return before.tv_sec != seen.tv_sec || before.tv_nsec != seen.tv_nsec;
}

}  // namespace

Keeper::Keeper(Tabs& tabs, std::function<void()> on_unwritten)
    : tabs_(tabs), on_unwritten_(std::move(on_unwritten)), autostart_(tabs.state) {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    take_up_tabs(stop);
    std::mutex mutex;
    std::unique_lock lock(mutex);
    for (std::condition_variable_any never; !stop.stop_requested();) {
      round();
      never.wait_for(lock, stop, round_period, [] { return false; });
    }
  });
}

void Keeper::take_up_tabs(const std::stop_token& stop) {
  // Segments first, as they may hold changes that are on no disk.
  std::vector<std::string> dormant;
  for (const std::string& stem : tabs_.unserved()) {
    if (stop.stop_requested()) return;
    ::access(tabs_.runtime.segment(stem).c_str(), F_OK) == 0 ? serve(stem) : dormant.push_back(stem);
  }
  for (const std::string& stem : dormant) {
    if (stop.stop_requested()) return;
    const auto attributes = attempt([&] { return recorded_attributes(tabs_.state.journal(stem)); });
    if (!attributes.ok()) continue;
    if (const auto id = queue::find_tag(attributes.value(), "x.run.id")) dormant_run_ids_.emplace(*id);
    if (acts_by_itself(attributes.value())) serve(stem);
  }
}

std::set<std::string> Keeper::run_ids() {
  std::set<std::string> ids = dormant_run_ids_;
  for (const auto& tab : tabs_.served()) {
    (void)attempt([&] {
      const Attributes kept = queue::program_attributes(queue::Txn(*tab->segment, ring::broker_slot));
      if (const auto id = kept.find("run.id"); id != kept.end()) ids.insert(id->second);
    });
  }
  return ids;
}

void Keeper::serve(const std::string& stem) {
  const auto served = attempt([&] { return tabs_.serve(stem); });
  // A damaged or missing journal stays so until a person acts, and the next open says why.
  if (served.ok() || served.error().code == Code::damaged || served.error().code == Code::not_found) {
    unserved_.erase(stem);
  } else {
    unserved_.insert(stem);
  }
  if (served.ok()) {
    last_errors_.erase(stem);
    on_unwritten_();
  } else if (std::exchange(last_errors_[stem], served.error().message) != served.error().message) {
    log(served.error().message);
  }
}

void Keeper::round() {
  // A folder's time is coarse, so a second change can hide behind the first: look once more.
  const bool segments_changed = changed(tabs_.runtime.path(), folder_times_[0]);
  if (changed(tabs_.state.tabs(), folder_times_[1]) || segments_changed) rounds_to_check_ = 2;
  const bool check_files = rounds_to_check_ > 0;
  if (check_files) {
    --rounds_to_check_;
    ::malloc_trim(0);
  }
  for (const std::string& stem : std::set(unserved_)) serve(stem);
  autostart_.reap();
  const bool all = ++rounds_ % rounds_between_full_ones == 0 || check_files;
  for (const auto& tab : all ? tabs_.served() : tabs_.awake()) {
    (void)attempt([&] {
      if (check_files && ::access(tab->files.journal.c_str(), F_OK) != 0) tab->journal.distrust();
      if (check_files ? tab->needs_rebuild() : tab->looks_damaged()) return serve(tab->files.stem);
      tab->tend();
      const bool was_behind = tab->journal.behind();
      queue_due_repeats(*tab);
      if (!was_behind && tab->journal.behind()) on_unwritten_();
      autostart_.consider(tab);
    });
    tab->can_rest() ? tabs_.rest(tab) : tabs_.wake(tab);
  }
  if (const Time now = clock::utc(); std::chrono::abs(now - swept_at_) >= sweep_period) {
    swept_at_ = now;
    (void)attempt([&] { remove_expired_output(tabs_.state, [&] { return run_ids(); }); });
  }
}

}  // namespace tabq::broker
