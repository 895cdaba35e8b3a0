/// The runner has two threads, joined by a FIFO queue each way. The main one runs the session's event loop.
/// TabThread makes the calls to the tab, so that the event loop never waits for the tab's lock or the disk.
#include "runner.hpp"

#include <sys/eventfd.h>

#include <atomic>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

#include "base/os/fd.hpp"
#include "base/text/fail.hpp"
#include "tools/attach/run_record.hpp"
#include "tools/runner/scheduler/scheduler.hpp"

namespace tabq::runner {
namespace {

using agents::AgentSession;
using agents::SessionEvent;

constexpr Millis sync_timeout{5000};
constexpr Millis block_timeout{1000};
constexpr int max_waiting_notices = 64;

/// A queue between threads, with a descriptor that push() and wake() make readable until the next take().
template <class T>
class PollableQueue {
 public:
  [[nodiscard]] int fd() const { return ready_.get(); }
  void wake() const { eventfd_write(fd(), 1); }

  void push(T value) {
    const std::lock_guard lock(mutex_);
    values_.push_back(std::move(value));
    wake();
  }

  std::vector<T> take() {
    const std::lock_guard lock(mutex_);
    eventfd_t count = 0;
    eventfd_read(fd(), &count);
    return std::exchange(values_, {});
  }

 private:
  const Fd ready_{checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "make an eventfd")};
  std::mutex mutex_;
  std::vector<T> values_;
};

/// Applies the session's events to the tab. When no event is waiting, runs the Scheduler: at each change of
/// the tab, and whenever a hold may have expired. The public functions are for the main thread.
class TabThread {
 public:
  /// Becomes the tab's owner, or throws a Failure.
  TabThread(Tab& tab, AgentSession& session)
      : tab_(tab), session_(session), options_(session.own_options()), watched_(session.watched_settings()) {
    options_.runs_checks = options_.runs_conditions = true;
    tab.own(options_).value();
  }

  /// Stops the session, applies its remaining events, and disowns the tab.
  ~TabThread() {
    session_.stop();
    closing_ = true;
    events_.wake();
    if (thread_.joinable()) {
      thread_.join();
    } else {
      (void)tab_.disown();
    }
  }

  void start() {
    // The session starts first, as it may fork(), and the other three start threads.
    session_.start([this](SessionEvent event) { post(std::move(event)); });
    watch_.emplace(tab_.watch().value());
    scheduler_.emplace(
        tab_, [this](std::string notice) { notify(std::move(notice)); }, [this] { events_.wake(); });
    thread_ = std::thread([this] { loop(); });
  }

  /// Readable when run_session_calls() has work.
  [[nodiscard]] int fd() const { return session_calls_.fd(); }
  void run_session_calls() {
    for (const auto& call : session_calls_.take()) call();
  }

 private:
  void post(SessionEvent event) {
    if (std::holds_alternative<Keys>(event)) ++keys_posted_;
    const auto* request = std::get_if<agents::SuspendRequest>(&event);
    if (request == nullptr) return events_.push(std::move(event));
    // Blocks the tab's thread, after the earlier events, until `resume` is destroyed.
    std::promise<void> resume;
    auto blocked = std::make_shared<std::promise<void>>();
    const auto is_blocked = blocked->get_future();
    events_.push(agents::SuspendRequest{[blocked, resumed = resume.get_future().share()] {
      blocked->set_value();
      resumed.wait();
    }});
    is_blocked.wait_for(block_timeout);
    request->suspend();
  }

  void notify(std::string notice) {
    if (waiting_notices_ >= max_waiting_notices) return;
    ++waiting_notices_;
    session_calls_.push([this, notice = std::move(notice)] {
      --waiting_notices_;
      session_.notify(notice);
    });
  }

  void loop() {
    for (Poller poller;; poller.clear()) {
      const bool last_round = closing_;
      const auto events = events_.take();
      for (const auto& event : events) std::visit([this](const auto& each) { this->apply(each); }, event);
      if (last_round) break;
      // More events may have come meanwhile, and Tab::next() must not decide without them. take() may also
      // have consumed the destructor's wake().
      if (!events.empty() || closing_) continue;

      watch_->clear();
      const auto wait = schedule();
      for (const int fd : {events_.fd(), watch_->fd()}) poller.add(fd);
      for (const int fd : scheduler_->fds()) poller.add(fd);
      poller.wait(wait ? Instant::clock::now() + clock::nap(*wait) : no_deadline);
    }
    if (unchecked_item_ != 0) (void)tab_.release(unchecked_item_);
    scheduler_->end();
    (void)tab_.sync(sync_timeout);
  }

  /// Repeats a call for as long as a suspended process has the tab's lock, because a lost report could hold
  /// the tab for ever. Other failures need no handling here: the tab then has a hold that explains them.
  template <class Call>
  std::invoke_result_t<Call> retry_while_busy(Call call) {
    auto result = call();
    while (!result.ok() && result.error().code == Code::busy && !closing_) result = call();
    return result;
  }

  void apply(const agents::StatusReport& event) {
    last_report_ = event;
    if (event.signal != Signal::idle && event.signal != Signal::done) scheduler_->on_activity();
    (void)retry_while_busy([&] { return tab_.report(event.signal, event.report); });
  }

  void apply(const agents::ScreenReport& event) {
    options_.screen = event.screen;
    (void)retry_while_busy([&] { return tab_.report(event.screen, event.note); });
  }

  void apply(Keys keys) {
    ++keys_applied_;
    scheduler_->on_activity();
    (void)retry_while_busy([&] { return tab_.report(keys); });
  }

  void apply(const agents::CheckRequest& event) {
    unchecked_item_ = 0;
    auto found = retry_while_busy([&] { return tab_.obstacle(); });
    std::optional<Hold> obstacle = found.ok() ? found.value() : Hold::no_agent;
    const auto mark_sent = [&] { return tab_.sent(event.id, *event.mark_sent); };
    if (!obstacle && event.mark_sent && !retry_while_busy(mark_sent).ok()) obstacle = Hold::no_agent;
    session_calls_.push([this, obstacle] { session_.on_check_result(obstacle); });
    if (!obstacle && event.mark_sent) scheduler_->on_sent(event.id);
  }

  void apply(const agents::ItemReleased& event) {
    unchecked_item_ = 0;
    (void)retry_while_busy([&] { return tab_.release(event.id); });
  }

  void apply(const agents::ItemEnded& event) {
    (void)retry_while_busy([&] { return tab_.settle(event.id, event.outcome, event.detail); });
  }

  void apply(const agents::PauseRequest& event) {
    if (retry_while_busy([&] { return tab_.pause(event.notice); }).ok()) (void)tab_.sync(sync_timeout);
  }

  void apply(const agents::ConversationReport& event) {
    const auto save = [&] { return attempt([&] { attach::RunRecord(tab_).set_conversation(event.id); }); };
    (void)retry_while_busy(save);
  }

  void apply(agents::DeliveryFinished /*event*/) { delivering_ = false; }
  static void apply(const agents::SuspendRequest& event) { event.suspend(); }
  /// The other events are for workers: under `tabq run`, the user sees the agent's own screen.
  static void apply(const auto& /*event*/) {}

  /// Sends the session the tab's status, runs the scheduler, and claims an item if one may be sent. Returns
  /// how soon to call again, or nullopt to wait for the next change.
  std::optional<Millis> schedule() {
    auto result = tab_.status();
    if (!result.ok()) return Scheduler::retry_time;
    const Status& status = result.value();
    Attributes settings;
    for (const auto& name : watched_) {
      if (auto value = tab_.setting(name); value.ok()) settings[name] = value.value();
    }
    session_calls_.push([this, status, settings] { session_.on_tab_update(status, settings); });
    scheduler_->update(status);
    if (status.owner_pid == 0) {
      // The tab was rebuilt from its journal, which has no record of the owner or of the agent's status.
      if (tab_.own(options_).ok() && last_report_)
        (void)tab_.report(last_report_->signal, last_report_->report);
      return Scheduler::retry_time;
    }
    if (unsynced_item_ != 0 && (status.current != unsynced_item_ || status.outcome)) {
      unsynced_item_ = 0;
      (void)tab_.sync(sync_timeout);
      return Millis{0};
    }
    // An agent may resume a `stopped` item by itself, and then that turn's end must be synced too.
    if (status.started) unsynced_item_ = status.current;
    auto item = delivering_ ? std::nullopt : scheduler_->take(status);
    if (!item) return scheduler_->next_update();
    sync_and_send(std::move(*item));
    return Millis{0};
  }

  /// The claim must be on disk before the agent gets any text, or after a power cut the item could be resent.
  void sync_and_send(Item item) {
    if (!tab_.sync(sync_timeout).ok()) {
      apply(agents::ItemReleased{item.id});
      // Backs off, because the release changes the tab and so would cause another try at once.
      pollfd event{events_.fd(), POLLIN};
      poll(&event, 1, Scheduler::retry_time.count());
      return;
    }
    delivering_ = true;
    unchecked_item_ = unsynced_item_ = item.id;
    session_calls_.push([this, item = std::move(item), keys_seen = keys_applied_]() mutable {
      session_.send(std::move(item));
      // If the user typed while the claim was being synced, Tab::next() chose the item without knowing that.
      if (keys_posted_ != keys_seen) session_.cancel();
    });
  }

  Tab& tab_;
  PollableQueue<SessionEvent> events_;
  PollableQueue<std::function<void()>> session_calls_;  ///< For the main thread to run.
  std::atomic<bool> closing_ = false;
  std::atomic<int> waiting_notices_ = 0;

  // Only the main thread uses these.
  AgentSession& session_;
  std::uint64_t keys_posted_ = 0;

  // After start(), only the tab's thread uses these.
  OwnOptions options_;  ///< options_.screen follows the session's reports.
  const std::vector<std::string> watched_;
  std::optional<agents::StatusReport> last_report_;
  std::optional<Watch> watch_;
  std::optional<Scheduler> scheduler_;
  bool delivering_ = false;
  Id unchecked_item_ = 0;  ///< A claimed item that the session has not yet checked or released, or 0.
  Id unsynced_item_ = 0;   ///< The item whose end must be synced before the next claim, or 0.
  std::uint64_t keys_applied_ = 0;

  std::thread thread_;
};

}  // namespace

agents::SessionExit run(Tab& tab, AgentSession& session) {
  TabThread thread(tab, session);
  thread.start();
  for (Poller poller;; poller.clear()) {
    poller.add(thread.fd());
    poller.wait(session.prepare_wait(poller));
    if (poller.readable(thread.fd())) thread.run_session_calls();
    if (auto result = session.handle_ready(poller)) return *result;
  }
}

}  // namespace tabq::runner
