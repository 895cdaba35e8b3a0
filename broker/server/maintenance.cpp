#include "maintenance.hpp"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>

#include "broker/journal/replay.hpp"
#include "broker/tabs/log.hpp"
#include "broker/tabs/state_files.hpp"
#include "shm/queue/tags.hpp"
#include "shm/turns/advance.hpp"
#include "shm/turns/repeats.hpp"
#include "shm/turns/settings.hpp"

namespace tabq::broker {
namespace {

constexpr Millis pass_period{400};
/// A full pass also visits inactive tabs, to find damage, and clients that were slow to attach.
constexpr unsigned passes_per_full_pass = 25;
constexpr std::chrono::minutes sweep_period{1};

/// Returns whether a file was added to `folder` or removed since `seen`, and updates `seen`.
bool changed(const std::string& folder, timespec& seen) {
  struct stat info{};
  if (::stat(folder.c_str(), &info) != 0) return true;
  const timespec before = std::exchange(seen, info.st_ctim);
  return before.tv_sec != seen.tv_sec || before.tv_nsec != seen.tv_nsec;
}

/// Whether a tab's attributes, encoded as in shm/queue/tags.hpp, include a repeat or turn `autostart` on.
bool has_scheduled_work(std::string_view attributes) {
  auto autostart = queue::find_tag(attributes, "autostart");
  if (!autostart)
    autostart = queue::find_tag(queue::find_tag(attributes, "defaults").value_or(""), "autostart");
  return autostart == "true" ||
         std::ranges::any_of(queue::decode_tags(attributes),
                             [](const auto& attribute) { return attribute.first.starts_with("every."); });
}

/// Queues the due repeats if the tab has no runner to do so. Locks only if the tab changed or one is due.
void queue_due_repeats(ServedTab& tab) {
  const std::uint32_t changes = ring::change_count(tab.segment->header());
  const Time now = clock::utc();
  if (!tab.repeats_check.due(changes, now)) return;
  queue::Txn t(*tab.segment, ring::broker_slot);
  std::optional<Time> next;
  if (t.q.agent.owner == 0 && !queue::repeats(t).empty()) {
    queue::advance(t);
    for (const Repeat& repeat : queue::repeats(t))
      next = std::min(next.value_or(Time::max()), repeat.next_at);
  }
  tab.repeats_check = {changes, next};
}

}  // namespace

Maintenance::Maintenance(Tabs& tabs, std::function<void()> on_unjournaled)
    : tabs_(tabs), on_unjournaled_(std::move(on_unjournaled)), autostart_(tabs.state) {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    serve_existing_tabs(stop);
    std::mutex mutex;
    std::unique_lock lock(mutex);
    for (std::condition_variable_any never; !stop.stop_requested();) {
      run_pass();
      never.wait_for(lock, stop, pass_period, [] { return false; });
    }
  });
}

void Maintenance::serve_existing_tabs(const std::stop_token& stop) {
  // Serve the tabs with segments first, as those may have changes that are not on disk.
  std::vector<std::string> without_segment;
  for (const std::string& stem : journal_stems(tabs_.state)) {
    if (stop.stop_requested()) return;
    ::access(tabs_.runtime.segment(stem).c_str(), F_OK) == 0 ? serve(stem) : without_segment.push_back(stem);
  }
  for (const std::string& stem : without_segment) {
    if (stop.stop_requested()) return;
    const auto attributes = attempt([&] { return recorded_attributes(tabs_.state.journal(stem)); });
    if (!attributes.ok()) continue;
    if (const auto id = queue::find_tag(attributes.value(), "x.run.id")) unserved_run_ids_.emplace(*id);
    if (has_scheduled_work(attributes.value())) serve(stem);
  }
}

std::set<std::string> Maintenance::run_ids() {
  std::set<std::string> ids = unserved_run_ids_;
  for (const auto& tab : tabs_.served()) {
    (void)attempt([&] {
      const Attributes kept = queue::program_attributes(queue::Txn(*tab->segment, ring::broker_slot));
      if (const auto id = kept.find("run.id"); id != kept.end()) ids.insert(id->second);
    });
  }
  return ids;
}

void Maintenance::serve(const std::string& stem) {
  const auto served = attempt([&] { return tabs_.serve(stem); });
  // Retrying cannot fix a damaged or missing journal. The next client to open the tab gets the error.
  if (served.ok() || served.error().code == Code::damaged || served.error().code == Code::not_found) {
    to_retry_.erase(stem);
  } else {
    to_retry_.insert(stem);
  }
  if (served.ok()) {
    last_errors_.erase(stem);
    on_unjournaled_();
  } else if (std::exchange(last_errors_[stem], served.error().message) != served.error().message) {
    log(served.error().message);
  }
}

void Maintenance::run_pass() {
  // Timestamps are coarse, so a second change may leave the time the same. Check on two passes.
  const bool segments_changed = changed(tabs_.runtime.path(), folder_times_[0]);
  if (changed(tabs_.state.tabs(), folder_times_[1]) || segments_changed) file_checks_left_ = 2;
  const bool check_files = file_checks_left_ > 0;
  if (check_files) {
    --file_checks_left_;
    ::malloc_trim(0);
  }
  for (const std::string& stem : std::set(to_retry_)) serve(stem);
  autostart_.reap();
  const bool all = ++passes_ % passes_per_full_pass == 0 || check_files;
  for (const auto& tab : all ? tabs_.served() : tabs_.active()) {
    (void)attempt([&] {
      if (check_files && ::access(tab->files.journal.c_str(), F_OK) != 0) tab->journal.require_new_file();
      if (check_files ? tab->needs_rebuild() : tab->looks_damaged()) return serve(tab->files.stem);
      tab->maintain();
      const bool needed_capture = tab->journal.needs_capture();
      queue_due_repeats(*tab);
      if (!needed_capture && tab->journal.needs_capture()) on_unjournaled_();
      autostart_.check(tab);
    });
    tab->is_idle() ? tabs_.deactivate(tab) : tabs_.activate(tab);
  }
  if (const Time now = clock::utc(); std::chrono::abs(now - swept_at_) >= sweep_period) {
    swept_at_ = now;
    (void)attempt([&] { remove_expired_output(tabs_.state, [&] { return run_ids(); }); });
  }
}

}  // namespace tabq::broker
