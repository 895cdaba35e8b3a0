/// Opening and closing, and the calls that are one operation of the queue under the lock.
#include "handle.hpp"
#include "inside_worker.hpp"
#include "shm/queue/consume.hpp"
#include "shm/queue/edit.hpp"
#include "shm/queue/removal.hpp"
#include "shm/tab/clients.hpp"
#include "shm/turns/control.hpp"
#include "shm/turns/owner.hpp"
#include "shm/turns/set_aside.hpp"
#include "shm/turns/settings.hpp"
#include "shm/workers/questions.hpp"
#include "shm/workers/workers.hpp"
#include "tabq/work.hpp"

namespace tabq {

using client::call;
using client::call_outside_worker;
using queue::Txn;

namespace {

/// Runs a change to some items. Inside a worker it is allowed only for those that agents added, and that no
/// person has unparked.
template <class T>
Result<T> change_items(client::Handle& handle, std::string_view action, std::span<const Id> ids,
                       const std::function<T(Txn&)>& change) {
  return attempt([&] {
    return handle.attached([&](client::Attachment& on) {
      return handle.run_on(on, [&](Txn& t) {
        for (const Id id : on.worker_item ? ids : std::span<const Id>()) {
          const queue::Found item = queue::get(t, id);
          if (item.state != State::parked || item.outcome != 0 || !queue::item_tag(t, item, tag::added_by))
            client::fail_inside_worker(fmt::format("{} item {}", action, id), handle.name);
        }
        return change(t);
      });
    });
  });
}

}  // namespace

Result<Tab> Tab::open(std::string_view name, const OpenOptions& options) {
  return attempt([&] {
    check_name(name).value();
    return Tab(std::make_shared<client::Handle>(name, options));
  });
}

Tab::Tab(std::shared_ptr<client::Handle> handle) : handle_(std::move(handle)) {}
client::Handle& client::handle_of(Tab& tab) { return *tab.handle_; }

Tab::Tab(Tab&& other) noexcept = default;

Tab& Tab::operator=(Tab&& other) noexcept {
  const Tab old(std::exchange(handle_, std::move(other.handle_)));
  return *this;
}

Tab::~Tab() {
  if (handle_) handle_->close();
}

const std::string& Tab::name() const { return handle_->name; }
bool Tab::inside_worker() const { return handle_->worker_item().has_value(); }

Result<> Tab::edit(Id id, std::string_view data, std::optional<Revision> if_revision) {
  return change_items<void>(*handle_, "edit", {&id, 1},
                            [&](Txn& t) { queue::edit(t, id, data, if_revision); });
}

Result<> Tab::amend(Id id, const ItemChange& change) {
  return change_items<void>(*handle_, "edit", {&id, 1}, [&](Txn& t) { queue::amend(t, id, change); });
}

Result<> Tab::annotate(Id id, std::string_view tag, std::optional<std::string_view> value) {
  return call(*handle_, queue::annotate, id, tag, value);
}

Result<> Tab::move(Id id, std::size_t position) { return call(*handle_, queue::move, id, position); }
Result<std::size_t> Tab::remove(std::span<const Id> ids) { return call(*handle_, queue::remove, ids); }
Result<Id> Tab::merge(std::span<const Id> ids) {
  return change_items<Id>(*handle_, "merge", ids, [&](Txn& t) { return queue::merge(t, ids); });
}
Result<std::size_t> Tab::clear() { return call(*handle_, queue::clear); }

Result<std::size_t> Tab::undo() {
  const std::lock_guard lock(handle_->staging);
  return call_outside_worker(
      *handle_, "undo a removal", +[](Txn& t) -> std::size_t { return queue::undo(t); });
}

Result<std::uint64_t> Tab::act(const Action& action) {
  const std::lock_guard lock(handle_->staging);
  const Verb verb = action.verb;
  if (verb == Verb::skip || verb == Verb::pause || verb == Verb::park || verb == Verb::remove)
    return call(*handle_, queue::act, action);
  return call_outside_worker(*handle_, fmt::format("use \"{}\"", tabq::name(verb)), queue::act, action);
}

Result<Id> Tab::push_canned(int number) {
  return call_outside_worker(*handle_, "queue a canned prompt", queue::push_canned, number);
}

Result<> Tab::reschedule(Id id, std::optional<Time> due_at) {
  return change_items<void>(*handle_, "reschedule", {&id, 1},
                            [&](Txn& t) { queue::reschedule(t, id, due_at); });
}

Result<> Tab::park(Id id) { return call(*handle_, queue::park, id, true); }
Result<> Tab::unpark(Id id) {
  return call_outside_worker(*handle_, "unpark an item", queue::park, id, false);
}
Result<> Tab::now(Id id) { return call_outside_worker(*handle_, "send an item now", queue::make_urgent, id); }
Result<> Tab::pause(std::string_view notice) { return call(*handle_, queue::pause, notice); }
Result<> Tab::resume() {
  return call_outside_worker(*handle_, "resume", queue::resume, queue::ResumeScope::both);
}
Result<Id> Tab::retry() { return call_outside_worker(*handle_, "retry an item", queue::retry); }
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
Result<> Tab::add_usage(const Usage& usage) { return call(*handle_, queue::add_usage, usage); }
Result<Revision> Tab::ask(const Question& question) { return call(*handle_, queue::ask, question); }
Result<std::optional<Answer>> Tab::close_question() { return call(*handle_, queue::close_question); }
Result<> Tab::mark_shown(const Question& question) { return call(*handle_, queue::mark_shown, question); }

Result<> Tab::answer(Id id, Revision number, const Answer& answer) {
  return attempt([&] {
    // Otherwise the agents of two tabs could grant each other's requests.
    client::refuse_inside_any_worker("answer a question", handle_->options.instance);
    call_outside_worker(*handle_, "answer a question", queue::answer, id, number, answer).value();
  });
}

Result<> Tab::cancel(Id id, bool set_aside) { return call(*handle_, queue::cancel, id, set_aside); }
Result<std::size_t> Tab::dismiss_workers() { return call(*handle_, queue::dismiss_workers); }
Result<bool> Tab::has_work() { return call(*handle_, queue::has_work); }
Result<> Tab::log(const Turn& turn) { return call(*handle_, queue::log_turn, turn); }
Result<> Tab::requeue(const Turn& turn) {
  return call_outside_worker(*handle_, "queue a finished item again", queue::requeue_turn, turn);
}
Result<Item> Tab::take_over(const Turn& turn) {
  return call_outside_worker(*handle_, "take over an item", queue::take_over, turn);
}

Result<> Tab::sync(Millis timeout) {
  return attempt([&] { handle_->sync(timeout); });
}

}  // namespace tabq
