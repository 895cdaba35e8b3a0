/// Opening and closing, and the calls that are one operation of the queue under the lock.
#include "handle.hpp"
#include "shm/queue/consume.hpp"
#include "shm/queue/edit.hpp"
#include "shm/queue/removal.hpp"
#include "shm/tab/clients.hpp"
#include "shm/turns/control.hpp"
#include "shm/turns/owner.hpp"
#include "shm/turns/set_aside.hpp"
#include "shm/turns/settings.hpp"
#include "shm/workers/workers.hpp"

namespace tabq {

using client::call;
using queue::Txn;

Result<Tab> Tab::open(std::string_view name, const OpenOptions& options) {
  return attempt([&] {
    check_name(name).value();
    return Tab(std::make_shared<client::Handle>(name, options));
  });
}

Tab::Tab(std::shared_ptr<client::Handle> handle) : handle_(std::move(handle)) {}
Tab::Tab(Tab&& other) noexcept = default;

Tab& Tab::operator=(Tab&& other) noexcept {
  const Tab old(std::exchange(handle_, std::move(other.handle_)));
  return *this;
}

Tab::~Tab() {
  if (handle_) handle_->close();
}

const std::string& Tab::name() const { return handle_->name; }

Result<bool> Tab::ack(Id id) { return call(*handle_, queue::ack, id); }

Result<> Tab::release(Id id) {
  return call<void>(
      *handle_, [&](Txn& t) { queue::is_worker(t) ? queue::put_back_item(t, id) : queue::release(t, id); });
}

Result<> Tab::edit(Id id, std::string_view data, std::optional<Revision> if_revision) {
  return call(*handle_, queue::edit, id, data, if_revision);
}

Result<> Tab::amend(Id id, const ItemChange& change) { return call(*handle_, queue::amend, id, change); }

Result<> Tab::annotate(Id id, std::string_view tag, std::optional<std::string_view> value) {
  return call(*handle_, queue::annotate, id, tag, value);
}

Result<> Tab::move(Id id, std::size_t position) { return call(*handle_, queue::move, id, position); }
Result<std::size_t> Tab::remove(std::span<const Id> ids) { return call(*handle_, queue::remove, ids); }
Result<Id> Tab::merge(std::span<const Id> ids) { return call(*handle_, queue::merge, ids); }
Result<std::size_t> Tab::clear() { return call(*handle_, queue::clear); }

Result<std::size_t> Tab::undo() {
  const std::lock_guard lock(handle_->staging);
  return call<std::size_t>(*handle_, [](Txn& t) { return queue::undo(t); });
}

Result<std::uint64_t> Tab::act(const Action& action) {
  const std::lock_guard lock(handle_->staging);
  return call(*handle_, queue::act, action);
}

Result<Id> Tab::push_canned(int number) { return call(*handle_, queue::push_canned, number); }

Result<> Tab::reschedule(Id id, std::optional<Time> due_at) {
  return call(*handle_, queue::reschedule, id, due_at);
}

Result<> Tab::park(Id id) { return call(*handle_, queue::park, id, true); }
Result<> Tab::unpark(Id id) { return call(*handle_, queue::park, id, false); }
Result<> Tab::now(Id id) { return call(*handle_, queue::make_urgent, id); }
Result<> Tab::pause(std::string_view notice) { return call(*handle_, queue::pause, notice); }
Result<> Tab::resume() { return call(*handle_, queue::resume, queue::ResumeScope::both); }
Result<Id> Tab::retry() { return call(*handle_, queue::retry); }
Result<Id> Tab::skip() { return call(*handle_, queue::skip); }

Result<> Tab::editing(bool on) {
  return attempt([&] { handle_->set_editing(on); });
}

Result<> Tab::own(const OwnOptions& options) {
  return attempt([&] { handle_->own(options); });
}

Result<> Tab::disown() {
  return attempt([&] { handle_->disown(); });
}

Result<bool> Tab::report(Signal signal, const Report& report) {
  return call(*handle_, queue::report, signal, report);
}

Result<> Tab::report(Screen screen, std::string_view note) {
  return call(*handle_, queue::report_screen, screen, note);
}

Result<> Tab::report(Keys keys) { return call(*handle_, queue::report_keys, keys); }

Result<Next> Tab::next(const NextOptions& options) {
  return attempt([&] {
    return handle_->attached([&](client::Attachment& on) {
      queue::Uncopied rest;
      Next next = handle_->run_on(on, [&](Txn& t) {
        queue::reap_holders(t);
        return queue::is_worker(t) ? queue::take_item(t, options) : queue::next(t, options, &(rest = {}));
      });
      if (!next.item || !rest.item.pinned) return next;
      on.copy_if_pinned(rest.item, *next.item);
      if (rest.ends_text) next.text += next.item->data;
      return next;
    });
  });
}

Result<std::optional<Hold>> Tab::obstacle() {
  return call<std::optional<Hold>>(*handle_, [](Txn& t) {
    return queue::obstacle(t.q.agent, queue::timings(t), clock::monotonic().count());
  });
}

Result<> Tab::sent(Id id, Sent as) { return call(*handle_, queue::mark_sent, id, as); }

Result<> Tab::settle(Id id, Outcome outcome, std::string_view detail) {
  return call<void>(*handle_, [&](Txn& t) {
    (queue::is_worker(t) ? queue::settle_item : queue::end_active_step)(t, id, outcome, detail);
  });
}

Result<bool> Tab::follow_up(Id id, Time at) { return call(*handle_, queue::follow_up, id, at); }
Result<std::vector<Dependent>> Tab::dependents() { return call(*handle_, queue::dependents); }

Result<> Tab::join_workers(const WorkerOptions& options) {
  return attempt([&] { handle_->join_workers(options); });
}

Result<bool> Tab::report(Activity activity, std::string_view note, std::optional<Time> until) {
  return call(*handle_, queue::report_activity, activity, note, until);
}

Result<std::optional<FollowUp>> Tab::plan_follow_up(Outcome outcome, std::string_view detail) {
  return call(*handle_, queue::plan_follow_up, outcome, detail);
}

Result<WorkerOrders> Tab::orders() { return call(*handle_, queue::orders); }
Result<> Tab::cancel(Id id) { return call(*handle_, queue::cancel, id); }
Result<std::size_t> Tab::dismiss_workers() { return call(*handle_, queue::dismiss_workers); }
Result<bool> Tab::has_work() { return call(*handle_, queue::has_work); }
Result<> Tab::log(const Turn& turn) { return call(*handle_, queue::log_turn, turn); }
Result<> Tab::requeue(const Turn& turn) { return call(*handle_, queue::requeue_turn, turn); }
Result<Item> Tab::take_over(const Turn& turn) { return call(*handle_, queue::take_over, turn); }

Result<> Tab::sync(Millis timeout) {
  return attempt([&] { handle_->sync(timeout); });
}

}  // namespace tabq
