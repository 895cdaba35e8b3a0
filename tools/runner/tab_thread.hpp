/// Makes the runner's calls to the tab on a thread of its own, so that the event loop never waits for the
/// tab's lock or the disk.
///
/// The session's events are applied in order, and messages come back in order. When no event is waiting, the
/// thread runs the Scheduler, at each change of the tab and whenever a hold may have expired.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <thread>

#include "base/os/fd.hpp"
#include "tabq/tabq.hpp"
#include "tools/agents/events.hpp"

namespace tabq::runner {

class Scheduler;

class TabThread {
 public:
  struct Update {
    Status status;
    Attributes settings;
  };
  /// An item that is active, and on disk as active. No other follows until DeliveryFinished.
  struct Claim {
    Item item;
    std::uint64_t keys_applied;  ///< How many Keys events the turn rule had seen when it chose the item.
  };
  struct CheckResult {
    std::optional<Hold> obstacle;
  };
  struct Notice {
    std::string text;
  };
  using Message = std::variant<Update, Claim, CheckResult, Notice>;

  /// Becomes the tab's owner, or throws a Failure. Each Update has the values of `watched_settings`.
  TabThread(Tab& tab, OwnOptions options, std::vector<std::string> watched_settings);
  /// Applies the remaining events, gives the tab up and syncs.
  ~TabThread();
  /// Separate from the constructor, because a session may fork(), which is only safe with one thread.
  void start();

  void post(agents::SessionEvent event);
  [[nodiscard]] std::uint64_t keys_posted() const { return keys_posted_; }
  /// Readable while there are messages.
  [[nodiscard]] int fd() const { return messages_ready_.get(); }
  std::vector<Message> take_messages();

 private:
  void enqueue(agents::SessionEvent event);
  void reply(Message message);
  void loop();
  std::optional<Millis> schedule();
  void sync_and_deliver(Item item);
  template <class Call>
  auto retry_while_busy(Call call);

  void apply(const agents::StatusReport& event);
  void apply(const agents::ScreenReport& event);
  void apply(Keys keys);
  void apply(const agents::CheckRequest& event);
  void apply(const agents::ItemReleased& event);
  void apply(const agents::ItemEnded& event);
  void apply(const agents::PauseRequest& event);
  void apply(agents::DeliveryFinished /*event*/) { delivering_ = false; }
  static void apply(const agents::SuspendRequest& event) { event.suspend(); }

  Tab& tab_;
  const std::vector<std::string> watched_settings_;
  const Fd wake_thread_;     ///< An eventfd.
  const Fd messages_ready_;  ///< An eventfd.
  std::atomic<bool> closing_ = false;
  std::uint64_t keys_posted_ = 0;

  std::mutex mutex_;  ///< Guards the two queues.
  std::vector<agents::SessionEvent> events_;
  std::vector<Message> messages_;

  // After start(), only the thread uses these.
  OwnOptions options_;  ///< Its `screen` follows the session's reports.
  std::optional<agents::StatusReport> last_report_;
  std::optional<Watch> watch_;
  std::unique_ptr<Scheduler> scheduler_;
  bool delivering_ = false;
  Id untouched_ = 0;  ///< A claimed item that the session has not yet checked or released, or 0.
  Id unsynced_ = 0;   ///< The item whose end must be synced before the next claim, or 0.
  std::uint64_t keys_applied_ = 0;

  std::thread thread_;
};

}  // namespace tabq::runner
