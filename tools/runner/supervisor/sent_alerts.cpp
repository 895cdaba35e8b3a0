#include "sent_alerts.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "tabq/clock.hpp"

namespace tabq::runner {
namespace {

constexpr std::size_t remembered_alerts = 256;

/// Gives up after a second, so that a suspended command cannot stop the others.
bool lock_briefly(const Fd& file) {
  for (int tries = 0; tries < 200; ++tries) {
    if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return true;
    usleep(5'000);
  }
  return false;
}

}  // namespace

bool claim_alert(const WorkDir& work, const Alert& alert, Time since) {
  (void)attempt([&] { make_folders_synced(work.path()); });
  const Fd file = Fd::try_open(work / "notified", O_RDWR | O_CREAT);
  if (!file || !lock_briefly(file)) return true;
  // Each line is an event, an item and a time. The newest is first.
  const std::string key = fmt::format("{} {} ", alert.event, alert.item);
  const std::string before = read_all(file.get()).value_or("");
  std::string after = fmt::format("{}{}\n", key, clock::utc().time_since_epoch().count());
  std::size_t kept = 1;
  for (const std::string_view line : split(before, '\n')) {
    if (line.starts_with(key)) {
      const Time claimed(Millis(std::strtoll(line.data() + key.size(), nullptr, 10)));
      // A claim from the future means that the clock was set back.
      if (claimed > since && claimed <= clock::utc()) return false;
    } else if (!line.empty() && kept++ < remembered_alerts) {
      after.append(line).push_back('\n');
    }
  }
  if (ftruncate(file.get(), 0) == 0 && lseek(file.get(), 0, SEEK_SET) == 0) write_all(file.get(), after);
  return true;
}

}  // namespace tabq::runner
