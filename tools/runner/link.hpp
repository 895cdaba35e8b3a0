/// The runner's calls to the ring, on a thread of their own so that the relay waits for no lock or disk.
///
/// Requests are carried out in order, and news comes back in order. Between deliveries the thread calls
/// next() by itself, at each change of the tab and when a hold may have run out. scheduler/scheduler.hpp has
/// the rest of what it does then.
#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <variant>

#include "base/os/descriptor.hpp"
#include "tabq/tabq.hpp"
#include "tools/agents/terminal/outcome/reports.hpp"

namespace tabq::runner {

class Scheduler;

class Link {
 public:
  /// An item that is active, and on disk as such. No other comes until finish().
  struct Claim {
    Item item;
    std::uint64_t keys_reported;  ///< How many reports of keys the turn rule had seen.
  };
  struct Answer {
    std::optional<Hold> obstacle;
  };
  using News = std::variant<Status, Claim, Answer>;

  /// `tab` is already owned with `ownership`, and only this object calls it from now on.
  Link(Tab& tab, OwnOptions ownership);
  /// Carries out what is left, gives the tab up and syncs.
  ~Link();

  /// Readable when there is news.
  [[nodiscard]] int fd() const { return news_bell_.get(); }
  std::vector<News> take_news();
  /// Notifications for the viewers' terminals, each one line that is safe to print. They too ring fd().
  std::vector<std::string> take_notices();
  /// The tab's setting compose_key, as of the last Status in the news.
  std::string compose_key();

  void report(agents::StatusReport said);
  void report(Screen screen, std::string note = {});
  void report(Keys keys);
  /// Brings an Answer. With `then_sent` and no obstacle, it also marks the item as sent.
  void check(Id id, std::optional<Sent> then_sent);
  void release(Id id);
  void settle(Id id, Outcome outcome, std::string detail);
  void finish();
  void pause(std::string notice);

  /// Waits a short time for the requests so far, and keeps the thread out of the tab's lock until the
  /// result is destroyed. A process that stopped while it held the lock would block every other client.
  std::promise<void> rest();

 private:
  using Request = std::function<void()>;

  void post(Request request);
  void tell(News news);
  void show(std::string notice);
  void read_compose_key();
  void work();
  /// Returns how soon to look again, if time alone can bring a change.
  std::optional<Millis> look();
  std::optional<Millis> hand_over(Item item);
  void own_again();
  template <class Call>
  auto insist(Call call);

  Tab& tab_;
  const OwnOptions ownership_;
  Watch watch_;
  Descriptor request_bell_;
  Descriptor news_bell_;
  std::atomic<bool> closing_ = false;

  std::mutex mutex_;
  std::vector<Request> requests_;
  std::vector<News> news_;
  std::vector<std::string> notices_;
  std::string compose_key_;

  // Only the thread uses these.
  bool delivering_ = false;
  Id untyped_ = 0;   ///< A claim of which the relay has said nothing yet.
  Id unsynced_ = 0;  ///< The item whose end is still to be synced.
  std::uint64_t keys_reported_ = 0;
  std::optional<agents::StatusReport> last_said_;
  Screen last_screen_;
  std::unique_ptr<Scheduler> scheduler_;

  std::thread thread_;
};

}  // namespace tabq::runner
