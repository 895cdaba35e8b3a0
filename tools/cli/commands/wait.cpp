// watch, wait and pop: the verbs that block until a tab changes.
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "tabq/dependency_tracker.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/json.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/tabs.hpp"
#include "tools/cli_common/times.hpp"

namespace tabq::cli {
namespace {

using namespace std::chrono_literals;

constexpr Option timeout_option{"timeout", "DURATION", "Give up after this long, with exit status 3"};
constexpr Option wait_option{"wait", "DURATION", "Wait this long for an item"};

/// A limit in real time.
class Deadline {
 public:
  explicit Deadline(Millis limit) : limit_(limit) {}

  [[nodiscard]] Millis left() const {
    return std::max(limit_ - std::chrono::floor<Millis>(std::chrono::steady_clock::now() - start_), 0ms);
  }
  [[nodiscard]] bool passed() const { return left() == 0ms; }

 private:
  Millis limit_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// A tab that does not exist yet has no word to sleep on, and a reader must not make it.
std::optional<Tab> await_tab(const Args& args, const Deadline& deadline) {
  for (;;) {
    if (auto tab = find_tab(args); tab || deadline.passed()) return tab;
    std::this_thread::sleep_for(std::min<Millis>(deadline.left(), 100ms));
  }
}

/// How long the status stays as `seen` unless the tab wakes its watchers. An owner that dies while the broker
/// is down wakes nobody, so that is short while there is one.
Millis steady_time(const Status& seen) {
  const Millis limit = seen.recheck ? clock::nap(*seen.recheck) : forever;
  return seen.owner_pid != 0 ? std::min<Millis>(limit, 1s) : limit;
}

Exit watch(const Args& args) {
  auto found = find_tab(args);
  if (!found) {
    note("the tab does not exist yet; waiting for it");
    found = await_tab(args, Deadline(forever));
  }
  auto& tab = found.value();
  const auto essence = [](const Status& status) {
    return std::tuple(status.revision, status.hold, status.hold == Hold::countdown ? status.changes : 0,
                      status.owner_pid, status.current, status.started, status.checking, status.follow_up_at,
                      status.needs_person);
  };
  for (;;) {
    const auto listing = tab.packed_items().value();
    print_listing_json(listing);
    flush();
    for (auto status = listing.status(); essence(status) == essence(listing.status());) {
      tab.wait_change(status.changes, steady_time(status)).value();
      status = tab.status().value();
    }
  }
}

Exit wait(const Args& args) {
  const Deadline deadline(args.duration(timeout_option).value_or(forever));
  auto tab = open_tab(args);
  auto changes = tab.watch().value();
  // The tab may have no runner to find that a dependency has failed.
  DependencyTracker dependencies(tab);
  for (;;) {
    changes.clear();
    const auto progress = dependencies.update();
    if (progress.recorded) (void)tab.sync(1s);
    const auto status = tab.status().value();
    if (status.items == status.parked) return Exit::done;
    if (status.hold == Hold::stopped && !status.follow_up_at) {
      note(status.reason + ' ' + status.fix);
      return Exit::failed;
    }
    if (const auto& item = dependencies.first_stuck()) {
      const auto [reason, fix] = explain_stuck(*item, status.tab);
      note(reason + ' ' + fix);
      return Exit::failed;
    }
    if (deadline.passed()) {
      note("timed out with " + std::to_string(status.items - status.parked) + " unfinished in tab " +
           in_quotes(status.tab) + ". " + with_local_times(status.reason));
      return Exit::empty;
    }
    std::vector<pollfd> news{{changes.fd(), POLLIN}};
    for (const int fd : dependencies.fds()) news.push_back({fd, POLLIN});
    const Millis limit =
        std::min({deadline.left(), steady_time(status), Millis(progress.unfinished ? 1s : 1h)});
    poll(news.data(), news.size(), static_cast<int>(limit.count()));
  }
}

/// A write to a pipe succeeds even if the reader is about to fail, as one that is misspelt does. So this
/// waits until the reader takes a byte or leaves, but not for long: some read only once the writer has
/// exited.
void await_reader(std::size_t written) {
  struct stat output{};
  if (written == 0 || fstat(STDOUT_FILENO, &output) < 0 || !S_ISFIFO(output.st_mode)) return;
  const auto all_unread = [written] {
    int unread = 0;
    return ioctl(STDOUT_FILENO, FIONREAD, &unread) == 0 && static_cast<std::size_t>(unread) == written;
  };
  for (const Deadline deadline(500ms); all_unread() && !deadline.passed();) {
    pollfd closed{STDOUT_FILENO, 0};
    if (poll(&closed, 1, 1) > 0 && all_unread())
      throw Failure(Code::system, "its reader left without reading");
  }
}

void write_out(const Args& args, Item item) {
  item.state = State::queued;
  const std::string json = args.has(json_option) ? to_json(item) : "";
  json.empty() ? print_item(item.data) : print(json);
  flush();
  await_reader((json.empty() ? item.data : json).size());
}

/// The item is claimed until it has been written, so it is queued again if that fails or this process dies.
Exit pop(const Args& args) {
  const Deadline deadline(args.duration(wait_option).value_or(0ms));
  auto tab = await_tab(args, deadline);
  if (!tab) note("the tab does not exist");
  if (!tab) return Exit::empty;
  Item item;
  auto taken = tab->claim(item, deadline.left());
  // A claim needs room and a pop does not, and a full tab must still be drained.
  const bool claimed = taken.ok() || taken.error().code != Code::no_space;
  if (!claimed) taken = tab->pop(item, deadline.left());
  if (!taken.value()) return Exit::empty;
  std::signal(SIGPIPE, SIG_IGN);
  try {
    write_out(args, item);
  } catch (const Failure& failure) {
    if (!claimed) throw;
    tab->release(item.id).value();
    throw Failure(failure.code(), "item " + std::to_string(item.id) + " stays queued: " + failure.what());
  }
  if (claimed) tab->ack(item.id).value();
  return commit(*tab);
}

}  // namespace

Commands wait_commands() {
  return {
      {.name = "watch",
       .summary = "Print the tab as a line of JSON, now and at each change",
       .options = {tab_option, {json_option.name, "", "The output is JSON with or without this"}},
       .details = "Each line has the shape of ls --json. Changes in quick succession may share a line.",
       .examples = {"tabq watch | jq -r .hold"},
       .run = watch},
      {.name = "wait",
       .summary = "Wait until only parked items are left",
       .options = {tab_option, timeout_option},
       .details =
           "Exits 1 as soon as an item stops, unless it will go on by itself, or as soon as one waits\n"
           "for an item that can never end ok.",
       .examples = {"tabq wait --timeout 2h && git push"},
       .run = wait},
      {.name = "pop",
       .summary = "Remove the first queued item and print it",
       .options = {tab_option, wait_option, json_option},
       .details = "It ignores the pause and the agent. An item that cannot be written out stays queued.\n"
                  "Exits 3 when there is no item.",
       .examples = {R"(while job=$(tabq pop -t jobs --wait 10s); do echo "$job"; done)"},
       .run = pop},
  };
}

}  // namespace tabq::cli
