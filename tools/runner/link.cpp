#include "link.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <utility>

#include "tools/runner/scheduler/scheduler.hpp"

namespace tabq::runner {
namespace {

constexpr Millis sync_time{5000};
constexpr Millis retry_time = Scheduler::retry_time;
constexpr Millis rest_time{1000};
constexpr std::size_t max_notices = 64;

Descriptor make_bell() {
  return Descriptor(checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "make an eventfd"));
}
void ring(const Descriptor& bell) { eventfd_write(bell.get(), 1); }

void silence(const Descriptor& bell) {
  eventfd_t count = 0;
  eventfd_read(bell.get(), &count);
}

}  // namespace

Link::Link(Tab& tab, OwnOptions ownership)
    : tab_(tab),
      ownership_(std::move(ownership)),
      watch_(tab.watch().value()),
      request_bell_(make_bell()),
      news_bell_(make_bell()),
      last_screen_(ownership_.screen),
      scheduler_(std::make_unique<Scheduler>(
          tab, [this](std::string notice) { show(std::move(notice)); }, [this] { ring(request_bell_); })) {
  read_compose_key();
  thread_ = std::thread([this] { work(); });
}

Link::~Link() {
  closing_ = true;
  ring(request_bell_);
  thread_.join();
}

/// A report that is lost could hold the tab for ever, so a call outlasts a stopped lock holder. Other
/// failures need no handling here: the ring then holds the tab, and says why.
template <class Call>
auto Link::insist(Call call) {
  auto result = call();
  while (!result.ok() && result.error().code == Code::busy && !closing_) result = call();
  return result;
}

void Link::report(agents::StatusReport said) {
  post([this, said = std::move(said)] {
    last_said_ = said;
    if (said.signal != Signal::idle && said.signal != Signal::done) scheduler_->on_activity();
    (void)insist([&] { return tab_.report(said.signal, said.report); });
  });
}

void Link::report(Screen screen, std::string note) {
  post([this, screen, note = std::move(note)] {
    last_screen_ = screen;
    (void)insist([&] { return tab_.report(screen, note); });
  });
}

void Link::report(Keys keys) {
  post([this, keys] {
    ++keys_reported_;
    scheduler_->on_activity();
    (void)insist([&] { return tab_.report(keys); });
  });
}

void Link::check(Id id, std::optional<Sent> then_sent) {
  post([=, this] {
    untyped_ = 0;
    auto obstacle = insist([&] { return tab_.obstacle(); });
    Answer answer{obstacle.ok() ? obstacle.value() : Hold::no_agent};
    if (!answer.obstacle && then_sent && !insist([&] { return tab_.sent(id, *then_sent); }).ok()) {
      answer.obstacle = Hold::no_agent;
    }
    tell(answer);
    if (!answer.obstacle && then_sent) scheduler_->on_sent(id);
  });
}

void Link::release(Id id) {
  post([this, id] {
    untyped_ = 0;
    (void)insist([&] { return tab_.release(id); });
  });
}

void Link::settle(Id id, Outcome outcome, std::string detail) {
  post([=, this, detail = std::move(detail)] {
    (void)insist([&] { return tab_.settle(id, outcome, detail); });
  });
}

void Link::finish() {
  post([this] { delivering_ = false; });
}

void Link::pause(std::string notice) {
  post([this, notice = std::move(notice)] {
    if (insist([&] { return tab_.pause(notice); }).ok()) (void)tab_.sync(sync_time);
  });
}

std::promise<void> Link::rest() {
  std::promise<void> wake;
  auto resting = std::make_shared<std::promise<void>>();
  const auto rests = resting->get_future();
  post([resting, woken = wake.get_future().share()] {
    resting->set_value();
    woken.wait();
  });
  rests.wait_for(rest_time);
  return wake;
}

void Link::post(Request request) {
  const std::lock_guard lock(mutex_);
  requests_.push_back(std::move(request));
  ring(request_bell_);
}

void Link::tell(News news) {
  const std::lock_guard lock(mutex_);
  news_.push_back(std::move(news));
  ring(news_bell_);
}

void Link::show(std::string notice) {
  const std::lock_guard lock(mutex_);
  if (notices_.size() < max_notices) notices_.push_back(std::move(notice));
  ring(news_bell_);
}

void Link::read_compose_key() {
  auto key = tab_.setting("compose_key");
  const std::lock_guard lock(mutex_);
  if (key.ok()) compose_key_ = key.value();
}

std::string Link::compose_key() {
  const std::lock_guard lock(mutex_);
  return compose_key_;
}

std::vector<Link::News> Link::take_news() {
  const std::lock_guard lock(mutex_);
  silence(news_bell_);
  return std::exchange(news_, {});
}

std::vector<std::string> Link::take_notices() {
  const std::lock_guard lock(mutex_);
  return std::exchange(notices_, {});
}

void Link::work() {
  for (;;) {
    std::unique_lock lock(mutex_);
    silence(request_bell_);
    const bool last_round = closing_;
    const auto requests = std::exchange(requests_, {});
    lock.unlock();
    for (const auto& request : requests) request();
    if (last_round) break;
    // The turn rule must not decide on reports that newer ones have overtaken.
    if (!requests.empty()) continue;

    watch_.clear();
    const auto wait = look();
    std::vector<pollfd> events{{request_bell_.get(), POLLIN}, {watch_.fd(), POLLIN}};
    for (const int fd : scheduler_->fds()) events.push_back({fd, POLLIN});
    poll(events.data(), events.size(), wait ? static_cast<int>(clock::nap(*wait).count()) : -1);
  }
  if (untyped_ != 0) (void)tab_.release(untyped_);
  scheduler_->end();
  (void)tab_.sync(sync_time);
}

std::optional<Millis> Link::look() {
  auto status = tab_.status();
  if (!status.ok()) return retry_time;
  const auto& now = status.value();
  read_compose_key();
  tell(now);
  scheduler_->update(now);
  if (now.owner_pid == 0) {
    own_again();
    return retry_time;
  }
  if (unsynced_ != 0 && (now.current != unsynced_ || now.outcome)) {
    unsynced_ = 0;
    (void)tab_.sync(sync_time);
    return Millis{0};
  }
  // The agent may go on by itself with an item that was stopped.
  if (now.started) unsynced_ = now.current;
  auto item = delivering_ ? std::nullopt : scheduler_->take(now);
  return item ? hand_over(std::move(*item)) : scheduler_->next_update();
}

std::optional<Millis> Link::hand_over(Item item) {
  if (!tab_.sync(sync_time).ok()) {
    (void)insist([&] { return tab_.release(item.id); });
    // The release is itself a change, which would bring the next try at once.
    pollfd request{request_bell_.get(), POLLIN};
    poll(&request, 1, retry_time.count());
    return Millis{0};
  }
  delivering_ = true;
  untyped_ = unsynced_ = item.id;
  tell(Claim{std::move(item), keys_reported_});
  return Millis{0};
}

/// A tab that was rebuilt from its journal knows nothing of its owner or its agent.
void Link::own_again() {
  auto ownership = ownership_;
  ownership.screen = last_screen_;
  if (tab_.own(ownership).ok() && last_said_) (void)tab_.report(last_said_->signal, last_said_->report);
}

}  // namespace tabq::runner
