#include "link.hpp"

#include <fcntl.h>
#include <sys/eventfd.h>

#include <csignal>

#include "base/os/poller.hpp"
#include "base/text/fail.hpp"

namespace tabq::hub {
namespace {

/// An announcement of a change may be lost, and an item may fall due.
constexpr Millis poll_period{1000};
constexpr Millis unsettled_period{20};
/// How long the last report waits for another command to let go of the ring, or for an attempt's end.
constexpr Millis finish_timeout{3000};

}  // namespace

Link::Link(Tab& tab, const HostInstance& host, const git::Repository* repository, HubView& view,
           HubView::ViewedTab& shared)
    : tab_(tab),
      view_(view),
      shared_(shared),
      uid_(shared.shared.backlog().uid),
      ring_(tab),
      git_(repository, view, shared),
      dependencies_(view.mirror_of(shared).tab(),
                    [this](const std::string& other, Id id) { return git_.has_commit_of(other, id); }),
      claims_(tab, ring_, git_, view, shared, dependencies_),
      changes_(tab.watch().value()),
      lock_(Fd::open(host.lock_path(), O_RDWR | O_CREAT)),
      stopping_(checked(eventfd(0, EFD_CLOEXEC), "make an eventfd")) {
  view.own_host = ring_.id();
  git_.set_wait([this](Poller& poller, Instant deadline) {
    Poller all = poller;
    all.add(stopping_.get());
    all.wait(std::min(deadline, Instant::clock::now() + poll_period));
    poller.take_events(all);
    if (all.readable(stopping_.get())) fail(Code::timeout, "the command is ending");
    if (leads_) (void)attempt([this] { claims_.keep_alive(); });
  });
  update();
}

void Link::start(std::function<void()> wake) {
  wake_ = std::move(wake);
  thread_ = std::thread([this] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    serve();
  });
}

void Link::serve() {
  const int news = view_.connection().news_fd();
  for (;;) {
    eventfd_t count = 0;
    eventfd_read(news, &count);
    changes_.clear();
    const Instant next = try_update();
    wake_();

    Poller poller;
    poller.add(stopping_.get());
    // Each try at a hub that is out of reach takes a while, and the ring's changes do not help it.
    for (const int fd : {news, changes_.fd()}) poller.add(contact_.ok() ? fd : -1);
    poller.wait(next);
    if (poller.readable(stopping_.get())) return;
  }
}

Instant Link::try_update() {
  Instant next = Instant::clock::now() + poll_period;
  const bool was_in_touch = contact_.ok();
  contact_ = attempt([&] { next = update(); });
  if (contact_.ok() == was_in_touch) return next;

  const std::lock_guard lock(mutex_);
  news_.has_work |= was_in_touch;
  news_.notes.push_back(was_in_touch
                            ? contact_.error().message +
                                  "; the workers finish their items, which are reported when it is back"
                            : "the hub is back");
  return next;
}

Instant Link::update() {
  view_.refresh();
  if (shared_.shared.backlog().uid != uid_) {
    const std::lock_guard lock(mutex_);
    news_.has_work = false;
    news_.is_gone = true;
    news_.obstacle = fmt::format("tab \"{}\" was deleted from the hub, which now has another of that name",
                                 printable(tab_.name()));
    return no_deadline;
  }
  Instant next = Instant::clock::now() + poll_period;
  leads_ = leads_ || lock_.try_lock(0);
  if (leads_) {
    is_settled_ = claims_.update();
    shared_.shared.checkpoint_if_due();
    next = std::min(is_settled_ ? next : Instant::clock::now() + unsettled_period, claims_.due_at());
  }
  view_.show(shared_);
  // An item whose dependency is only now marked as met may find a free worker.
  if (dependencies_.update().recorded) next = Instant::clock::now();
  publish_outlook();
  return next;
}

void Link::publish_outlook() {
  Tab& mirror = view_.mirror_of(shared_).tab();
  const Status status = mirror.status().value();
  const Backlog& backlog = shared_.shared.backlog();
  const auto active =
      std::ranges::count(backlog.claimed, State::active, [&](Id id) { return backlog.find(id)->state; });
  const std::size_t waiting = status.items - status.parked - active;
  bool has_work = claims_.open() != 0 || mirror.has_work().value();
  std::string obstacle;
  if (!has_work && waiting != 0) {
    auto outlook = dependencies_.outlook();
    has_work = outlook.hopeful;
    if (!has_work) obstacle = std::move(outlook.reason);
  }
  const std::lock_guard lock(mutex_);
  news_ = {has_work, false, waiting, std::move(obstacle), std::move(news_.notes)};
}

Link::News Link::news() {
  const std::lock_guard lock(mutex_);
  News copy = news_;
  news_.notes.clear();
  return copy;
}

void Link::stop() {
  if (!thread_.joinable()) return;
  eventfd_write(stopping_.get(), 1);
  thread_.join();
  eventfd_t count = 0;
  eventfd_read(stopping_.get(), &count);
}

void Link::report_last() {
  for (const Instant deadline = Instant::clock::now() + finish_timeout;;) {
    if (update() == no_deadline) return;
    const bool done = leads_ ? is_settled_ : !tab_.status().value().workers.empty();
    if (done || Instant::clock::now() >= deadline) break;
    std::this_thread::sleep_for(unsettled_period);
  }
  if (leads_) claims_.leave();
}

Link::News Link::finish() {
  stop();
  git_.retry_now();
  const auto reported = contact_.ok() ? attempt([this] { report_last(); }) : contact_;
  if (!reported.ok() && claims_.open() != 0) {
    const std::lock_guard lock(mutex_);
    news_.obstacle = reported.error().message + "; run this command again to report what has ended here";
  }
  return news();
}

}  // namespace tabq::hub
