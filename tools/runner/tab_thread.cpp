#include "tab_thread.hpp"

#include <sys/eventfd.h>

#include <algorithm>
#include <future>
#include <utility>

#include "base/os/poller.hpp"
#include "base/text/fail.hpp"
#include "tools/runner/scheduler/scheduler.hpp"

namespace tabq::runner {
namespace {

constexpr Millis sync_timeout{5000};
constexpr Millis park_timeout{1000};
constexpr Millis retry_time = Scheduler::retry_time;
constexpr int max_waiting_notices = 64;

Fd make_eventfd() { return Fd(checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "make an eventfd")); }
void set_ready(const Fd& event) { eventfd_write(event.get(), 1); }

void clear_ready(const Fd& event) {
  eventfd_t count = 0;
  eventfd_read(event.get(), &count);
}

}  // namespace

TabThread::TabThread(Tab& tab, OwnOptions options, std::vector<std::string> watched_settings)
    : tab_(tab),
      watched_settings_(std::move(watched_settings)),
      wake_thread_(make_eventfd()),
      messages_ready_(make_eventfd()),
      options_(std::move(options)) {
  tab.own(options_).value();
}

void TabThread::start() {
  watch_.emplace(tab_.watch().value());
  scheduler_ = std::make_unique<Scheduler>(
      tab_, [this](std::string text) { reply(Notice{std::move(text)}); },
      [this] { set_ready(wake_thread_); });
  thread_ = std::thread([this] { loop(); });
}

TabThread::~TabThread() {
  closing_ = true;
  set_ready(wake_thread_);
  if (thread_.joinable()) {
    thread_.join();
  } else {
    (void)tab_.disown();
  }
}

void TabThread::post(agents::SessionEvent event) {
  if (std::holds_alternative<Keys>(event)) ++keys_posted_;
  const auto* request = std::get_if<agents::SuspendRequest>(&event);
  if (request == nullptr) return enqueue(std::move(event));
  // Parks the thread, behind the earlier events, until `resume` is destroyed.
  std::promise<void> resume;
  auto parked = std::make_shared<std::promise<void>>();
  const auto is_parked = parked->get_future();
  enqueue(agents::SuspendRequest{[parked, resumed = resume.get_future().share()] {
    parked->set_value();
    resumed.wait();
  }});
  is_parked.wait_for(park_timeout);
  request->suspend();
}

void TabThread::enqueue(agents::SessionEvent event) {
  const std::lock_guard lock(mutex_);
  events_.push_back(std::move(event));
  set_ready(wake_thread_);
}

void TabThread::reply(Message message) {
  const auto is_notice = [](const Message& each) { return std::holds_alternative<Notice>(each); };
  const std::lock_guard lock(mutex_);
  if (is_notice(message) && std::ranges::count_if(messages_, is_notice) >= max_waiting_notices) return;
  messages_.push_back(std::move(message));
  set_ready(messages_ready_);
}

std::vector<TabThread::Message> TabThread::take_messages() {
  const std::lock_guard lock(mutex_);
  clear_ready(messages_ready_);
  return std::exchange(messages_, {});
}

void TabThread::loop() {
  for (Poller poller;;) {
    std::unique_lock lock(mutex_);
    clear_ready(wake_thread_);
    const bool last_round = closing_;
    const auto events = std::exchange(events_, {});
    lock.unlock();
    for (const auto& event : events) std::visit([this](const auto& each) { this->apply(each); }, event);
    if (last_round) break;
    // More events may have come meanwhile, and the turn rule must not decide without them.
    if (!events.empty()) continue;

    watch_->clear();
    const auto wait = schedule();
    poller.clear();
    for (const int fd : {wake_thread_.get(), watch_->fd()}) poller.add(fd);
    for (const int fd : scheduler_->fds()) poller.add(fd);
    poller.wait(wait ? Instant::clock::now() + clock::nap(*wait) : no_deadline);
  }
  if (untouched_ != 0) (void)tab_.release(untouched_);
  scheduler_->end();
  (void)tab_.sync(sync_timeout);
}

/// Repeats a call for as long as a stopped process has the tab's lock, because a lost report could hold the
/// tab for ever. Other failures need no handling here: the tab then has a hold that explains them.
template <class Call>
auto TabThread::retry_while_busy(Call call) {
  auto result = call();
  while (!result.ok() && result.error().code == Code::busy && !closing_) result = call();
  return result;
}

void TabThread::apply(const agents::StatusReport& event) {
  last_report_ = event;
  if (event.signal != Signal::idle && event.signal != Signal::done) scheduler_->on_activity();
  (void)retry_while_busy([&] { return tab_.report(event.signal, event.report); });
}

void TabThread::apply(const agents::ScreenReport& event) {
  options_.screen = event.screen;
  (void)retry_while_busy([&] { return tab_.report(event.screen, event.note); });
}

void TabThread::apply(Keys keys) {
  ++keys_applied_;
  scheduler_->on_activity();
  (void)retry_while_busy([&] { return tab_.report(keys); });
}

void TabThread::apply(const agents::CheckRequest& event) {
  untouched_ = 0;
  auto found = retry_while_busy([&] { return tab_.obstacle(); });
  std::optional<Hold> obstacle = found.ok() ? found.value() : Hold::no_agent;
  if (obstacle || !event.mark_sent) return reply(CheckResult{obstacle});
  if (!retry_while_busy([&] { return tab_.sent(event.id, *event.mark_sent); }).ok())
    obstacle = Hold::no_agent;
  reply(CheckResult{obstacle});
  if (!obstacle) scheduler_->on_sent(event.id);
}

void TabThread::apply(const agents::ItemReleased& event) {
  untouched_ = 0;
  (void)retry_while_busy([&] { return tab_.release(event.id); });
}

void TabThread::apply(const agents::ItemEnded& event) {
  (void)retry_while_busy([&] { return tab_.settle(event.id, event.outcome, event.detail); });
}

void TabThread::apply(const agents::PauseRequest& event) {
  if (retry_while_busy([&] { return tab_.pause(event.notice); }).ok()) (void)tab_.sync(sync_timeout);
}

/// Sends the tab's status, runs the scheduler, and claims an item if one may go. Returns how soon to call it
/// again, or nothing if it can wait for the next change.
std::optional<Millis> TabThread::schedule() {
  auto result = tab_.status();
  if (!result.ok()) return retry_time;
  const Status& status = result.value();
  Attributes settings;
  for (const auto& name : watched_settings_) {
    if (auto value = tab_.setting(name); value.ok()) settings[name] = value.value();
  }
  reply(Update{status, std::move(settings)});
  scheduler_->update(status);
  if (status.owner_pid == 0) {
    // The tab was rebuilt from its journal, which has no record of the owner or of the agent's status.
    if (tab_.own(options_).ok() && last_report_)
      (void)tab_.report(last_report_->signal, last_report_->report);
    return retry_time;
  }
  if (unsynced_ != 0 && (status.current != unsynced_ || status.outcome)) {
    unsynced_ = 0;
    (void)tab_.sync(sync_timeout);
    return Millis{0};
  }
  // An agent may resume a stopped item by itself, and then that turn's end must be synced too.
  if (status.started) unsynced_ = status.current;
  auto item = delivering_ ? std::nullopt : scheduler_->take(status);
  if (!item) return scheduler_->next_update();
  sync_and_deliver(std::move(*item));
  return Millis{0};
}

/// The claim must be on disk before the agent gets any of the item, or a power cut could send it twice.
void TabThread::sync_and_deliver(Item item) {
  if (!tab_.sync(sync_timeout).ok()) {
    (void)retry_while_busy([&] { return tab_.release(item.id); });
    // Backs off, because the release changes the tab and so would cause another try at once.
    pollfd wake{wake_thread_.get(), POLLIN};
    poll(&wake, 1, retry_time.count());
    return;
  }
  delivering_ = true;
  untouched_ = unsynced_ = item.id;
  reply(Claim{std::move(item), keys_applied_});
}

}  // namespace tabq::runner
