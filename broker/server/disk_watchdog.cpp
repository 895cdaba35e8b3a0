#include "disk_watchdog.hpp"

#include "shm/ring/journal_fault.hpp"

namespace tabq::broker {

void DiskWatchdog::check(Tabs& tabs) {
  constexpr std::chrono::seconds too_long{3};
  const auto waited = longest_disk_wait();
  if (waited < too_long / 4) return waiting_.clear();
  const auto now = ring::Steady::now();
  for (const auto& tab : tabs.active()) {
    ring::Header& h = tab->segment->header();
    // A long write, such as a compaction, may delay no tab. So also require that `synced` has not advanced.
    const Waiting fresh{h.synced.load(), now};
    Waiting& seen = waiting_.try_emplace(tab->segment->id(), fresh).first->second;
    if (seen.synced != fresh.synced || !tab->journal.has_unsynced_changes()) seen = fresh;
    if (waited < too_long || now - seen.since < too_long / 2) continue;
    if (std::int32_t none = 0; h.disk_errno.compare_exchange_strong(none, ring::disk_hangs))
      (void)attempt([&] { queue::Txn(*tab->segment, ring::broker_slot).wake_watchers(); });
  }
}

}  // namespace tabq::broker
