#include "keeper.hpp"

#include <malloc.h>
#include <unistd.h>

#include "log.hpp"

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

Keeper::Keeper(Tabs& tabs) : tabs_(tabs), autostart_(tabs.state) {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    for (const std::string& stem : tabs_.unadopted()) {
      if (!stop.stop_requested()) serve(stem);
    }
    std::mutex mutex;
    std::unique_lock lock(mutex);
    for (std::condition_variable_any never; !stop.stop_requested();) {
      round();
      never.wait_for(lock, stop, round_period, [] { return false; });
    }
  });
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
      autostart_.consider(tab);
    });
    tab->can_rest() ? tabs_.rest(tab) : tabs_.wake(tab);
  }
  if (const Time now = clock::utc(); std::chrono::abs(now - swept_at_) >= sweep_period) {
    swept_at_ = now;
    (void)attempt([&] { remove_expired_output(tabs_.state); });
  }
}

}  // namespace tabq::broker
