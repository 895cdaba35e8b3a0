/// The C++ client of tabq. tabq/types.hpp defines tab, item, owner, turn and hold.
///
///     auto tab = tabq::Tab::open("web").value();
///     tab.push("write the tests").value();
///     tab.sync().value();
///
/// - A change that returned survives the death of any process. Only sync() makes it survive power loss.
/// - Calls return errors and throw nothing. A call that fails has changed nothing.
/// - Any thread may call a Tab at any time, except while it is being moved or destroyed.
/// - After fork() the child's copy of a Tab is a new client: it has none of the parent's claims, views or
///   ownership. The child must not read the parent's views or use its watches.
/// - If the broker rebuilds a tab from its journal, open Tabs switch to the new shared memory by themselves.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tabq/clock.hpp"
#include "tabq/result.hpp"
#include "tabq/text.hpp"
#include "tabq/types.hpp"

namespace tabq {

class Tab;

namespace client {
class Attachment;
class DependencyFollower;
class Handle;
class Watcher;

/// Internal.
Handle& handle_of(Tab& tab);

/// Internal. Keeps a block of shared memory allocated until this object is destroyed.
struct Pin {
  Pin() = default;
  Pin(Pin&& other) noexcept { *this = std::move(other); }
  Pin& operator=(Pin&& other) noexcept;
  ~Pin();
  Result<> release() noexcept;

  std::shared_ptr<Attachment> attachment;
  std::uint32_t ticket = 0;
  std::span<char> bytes;
};
}  // namespace client

/// How a handle waits for an item.
enum class Spin : std::uint8_t {
  adaptive,  ///< Spins for some microseconds, if that has lately found items, and then sleeps.
  always,    ///< Never sleeps: the lowest latency, at the cost of a whole core.
  never,
};

/// Which broker to use.
struct Instance {
  std::string state_dir;       ///< If empty: TABQ_STATE_DIR, or else $XDG_STATE_HOME/tabq.
  std::string broker_program;  ///< If empty: TABQ_BROKER, or the tabqd beside this program or on PATH.
};

struct OpenOptions {
  bool create = true;  ///< If false, a missing tab is Code::not_found.
  Spin spin = Spin::adaptive;
  /// How long a call waits for the tab's lock before Code::busy. By default 2 s behind a suspended process,
  /// and 60 s behind one that is at work.
  std::optional<Millis> lock_timeout;
  Instance instance;
};

/// A read-only view of one item's bytes in shared memory. The bytes stay put until the view is released or
/// destroyed, even if the item is edited or removed or the Tab is closed. See limits::views.
class View {
 public:
  [[nodiscard]] Id id() const { return id_; }
  [[nodiscard]] std::string_view data() const { return {pin_.bytes.data(), pin_.bytes.size()}; }
  /// A second release is Code::invalid, and touches no other view.
  Result<> release() { return pin_.release(); }

 private:
  friend class Tab;
  client::Pin pin_;
  Id id_ = 0;
};

/// A block of shared memory to fill in place and publish. Destroying it unpublished frees the block.
class Loan {
 public:
  [[nodiscard]] std::span<char> data() const { return pin_.bytes; }

 private:
  friend class Tab;
  client::Pin pin_;
};

/// A compact copy of a tab at one revision: about 35 bytes for each item, plus its data and attributes.
class PackedListing {
 public:
  [[nodiscard]] const Status& status() const { return status_; }
  /// Calls `visit` for each item, in queue order. The reference is valid only during that call.
  void each(const std::function<void(const Item&)>& visit) const;

 private:
  friend class Tab;
  Status status_;
  std::vector<std::string> chunks_;
};

/// A descriptor that becomes readable when the tab changes, for event loops. It runs a thread of its own.
/// Call clear(), then read the tab: a change in between makes it readable again.
class Watch {
 public:
  Watch(Watch&& other) noexcept;
  Watch& operator=(Watch&& other) noexcept;
  ~Watch();
  [[nodiscard]] int fd() const;
  void clear();

 private:
  friend class Tab;
  explicit Watch(std::unique_ptr<client::Watcher> watcher);
  std::unique_ptr<client::Watcher> watcher_;
};

/// A handle on a tab, which counts as one client. Destroying it ends its claims, editing hold and ownership.
class Tab {
 public:
  /// Starts the broker if none runs. Names match regardless of ASCII case.
  static Result<Tab> open(std::string_view name, const OpenOptions& options = {});
  /// Opens the tab that belongs to the git checkout around `directory`, or else to that directory.
  static Result<Tab> open_directory(const std::string& directory, const OpenOptions& options = {});

  Tab(Tab&& other) noexcept;
  Tab& operator=(Tab&& other) noexcept;
  ~Tab();

  /// The name, spelled as when the tab was made.
  [[nodiscard]] const std::string& name() const;
  /// Whether one of this tab's workers started this process, directly or not. If so, every item that it adds
  /// is parked, and calls that would give the workers more to do, such as unpark(), are Code::refused.
  [[nodiscard]] bool inside_worker() const;

  // Producing. Items are any bytes: pass what a person typed through clean_prompt() first.

  Result<Id> push(std::string_view data);
  /// Waits up to `timeout` for room, if the tab is at max_items, max_bytes or its own limits. It is then
  /// Code::full, as it is at once for an item that would not fit in an empty tab.
  Result<Id> push(std::string_view data, const PushOptions& options, Millis timeout = {});
  /// push_all() that waits for room in the same way, but returns no ids if there is none at the timeout.
  Result<std::vector<Id>> offer(std::span<const NewItem> items, Millis timeout);
  /// Adds all or none. Returns the first of their consecutive ids, or 0 for an empty batch.
  Result<Id> push_batch(std::span<const std::string_view> batch);
  /// Adds all or none, and returns an id for each. Items put at the front keep their order there.
  Result<std::vector<Id>> push_all(std::span<const NewItem> items);
  /// The same for a batch too large to build at once. `item_at` is called more than once for each index, and
  /// must return the same item. It must not throw, nor add to this tab.
  Result<std::vector<Id>> push_all(std::size_t count, const std::function<NewItem(std::size_t)>& item_at);
  /// The same for items whose tag::after names others of the batch. `on_ids` is told the ids that they will
  /// get, and `item_at` must then use those. That may happen again, with other ids. Neither may call this
  /// tab.
  Result<std::vector<Id>> push_linked(std::size_t count, const std::function<NewItem(std::size_t)>& item_at,
                                      const std::function<void(std::span<const Id>)>& on_ids);
  /// clear() and push_all() as one change, if the tab's revision is still `if_revision`.
  Result<std::vector<Id>> replace(std::span<const NewItem> items, std::optional<Revision> if_revision);
  Result<Loan> borrow(std::size_t size);
  /// Queues the whole of the loan's block without copying it. On failure the loan stays valid.
  Result<Id> publish(Loan& loan);

  // Consuming. These take the first queued item that is due, and ignore the pause and all other holds. If
  // there is none after `timeout`, they return false or nothing. `into` reuses its buffer from call to call.

  /// Removes the item. It is lost if the caller then dies.
  Result<bool> pop(Item& into, Millis timeout = {});
  /// Removes at least one item and at most into.size(), and returns how many.
  Result<std::size_t> pop_batch(std::span<Item> into, Millis timeout = {});
  /// Removes the item without copying it.
  Result<std::optional<View>> pop_view(Millis timeout = {});
  /// Leaves the item in the queue.
  Result<std::optional<View>> peek(Millis timeout = {});

  // Jobs. A claim belongs to this handle, so any of its threads may end it. Once the lease has lapsed, or
  // cancel() has taken the item back, ack(), fail(), extend() and release() are Code::conflict.

  /// Takes an item as pop() does, but leaves it active until ack(), fail() or release(). If this client ends
  /// first, or the lease lapses, that counts as a fail(). A `lease` of 0 means the tab's setting `lease`,
  /// and `forever` means none. Of the items that have failed twice, the last time by such an end or lapse, a
  /// handle gets only one at a time.
  Result<bool> claim(Item& into, Millis timeout = {}, Millis lease = {});
  /// Ends the job as done, which meets any dependency on it. With a `result`, of up to limits::result_bytes,
  /// the item goes into the history. Returns false if the item is gone already.
  Result<bool> ack(Id id, std::optional<std::string_view> result = {});
  /// Counts a failure, and queues the item again in its place: at once the first time, and then after
  /// `retry_backoff`, which doubles. At `max_attempts` the item is set aside. Keeps 64 KiB of `detail`.
  Result<> fail(Id id, std::string_view detail = {});
  /// Starts the lease again from now. 0 keeps its length, and `forever` removes it.
  Result<> extend(Id id, Millis lease = {});
  /// Queues a claimed item again, with its id and key, to be due after `delay`. This is no failure. With no
  /// delay it also takes an item that next() returned, and of which nothing was typed.
  Result<> release(Id id, Millis delay = {});
  /// Waits for the item to be acked, or to end ok. Returns nothing at the timeout. An ack with no result
  /// gives empty data. Code::conflict, with its last error, if the item is set aside or was logged as not ok,
  /// and also if its dependency can never be met. Code::not_found if it was removed or popped, or if its
  /// result has left the history.
  Result<std::optional<ItemResult>> result(Id id, Millis timeout = {});
  /// Those of `ids` for which result() would not wait, in the same order.
  Result<std::vector<Id>> ended(std::span<const Id> ids);

  // Reading.

  Result<Status> status();
  /// Takes time in proportion to the items that have options, and keeps the tab locked meanwhile.
  Result<Metrics> metrics();
  /// Whether the owner's agent, or any worker's, would execute an item's text. See OwnOptions::shell.
  Result<bool> agent_is_shell();
  Result<Listing> items(Page page = {});
  /// All the items, in much less memory than items() takes.
  Result<PackedListing> packed_items();
  Result<Item> item(Id id);
  /// The finished turns, oldest first.
  Result<std::vector<Turn>> history();
  /// Waits until Status::changes differs from `seen`. Returns false at the timeout.
  Result<bool> wait_change(std::uint32_t seen, Millis timeout);
  Result<Watch> watch();

  // Editing. An active item is Code::conflict to all but annotate(). A stopped one can be edited or removed.

  /// Code::conflict if the data changed after `if_revision`. Editing cancels Status::follow_up_at.
  Result<> edit(Id id, std::string_view data, std::optional<Revision> if_revision = {});
  /// The same for the data, attributes, priority and due time together, as one change. The key cannot change.
  Result<> amend(Id id, const ItemChange& change);
  /// Sets one attribute of an item in any state, or removes it if there is no value. The key cannot change.
  Result<> annotate(Id id, std::string_view tag, std::optional<std::string_view> value);
  /// Positions count from 1, as items() lists them. Any position past the end means last. Nothing moves ahead
  /// of an active or stopped item. The item's priority changes if its new neighbours need that.
  Result<> move(Id id, std::size_t position);
  /// Removes all or none, and returns how many it removed. An id that does not exist is no error.
  Result<std::size_t> remove(std::span<const Id> ids);
  /// Joins the items' texts, in the order given and with blank lines between, into the first of `ids`. The
  /// result must fit limits::prompt_bytes, and gets the strictest of their options. If the options conflict,
  /// the merge is refused: see docs/queue.md.
  Result<Id> merge(std::span<const Id> ids);
  /// Removes all but the items that are active, stopped or set aside, and returns how many.
  Result<std::size_t> clear();
  /// Restores what the last remove(), clear() or replace() took, with ids, positions and options, and returns
  /// how many items. Each call goes further back. Code::not_found if none is saved: see limits::undo_bytes.
  Result<std::size_t> undo();
  Result<> reschedule(Id id, std::optional<Time> due_at);
  Result<> park(Id id);
  Result<> unpark(Id id);

  // Controlling what is sent.

  /// Performs an action from Status::actions, or on a listed item. Code::conflict if the state has changed
  /// since the person saw it. Returns the item's id, or for an undo the count, or else 0. Retry and skip also
  /// take an item that is set aside.
  Result<std::uint64_t> act(const Action& action);
  /// Queues the setting `canned.NUMBER` first. It skips the countdown, but not a pause.
  Result<Id> push_canned(int number);
  /// Moves the item to the front and unparks it. It then ignores its due time, the countdown and the present
  /// pause, but not a later pause(). Code::conflict if it waits for another item.
  Result<> now(Id id);
  /// Front ends show `notice` as the reason, until resume().
  Result<> pause(std::string_view notice = {});
  /// Ends the pause, and the holds `bad-turn` and `question`.
  Result<> resume();
  /// Requeues the stopped item at the front. Returns its id, or Code::not_found if there is none.
  Result<Id> retry();
  /// Moves the stopped item to the history. Returns its id, or Code::not_found if there is none.
  Result<Id> skip();
  /// Turns this client's `editing` hold on or off. The hold also ends when the client does.
  Result<> editing(bool on);

  // Settings, attributes and repeats. All of them are journaled.

  Result<std::vector<Setting>> settings();
  /// One setting's value, as settings() gives it.
  Result<std::string> setting(std::string_view name);
  /// The value "default" takes a setting back to its default.
  Result<> set(std::string_view name, std::string_view value);
  /// Replaces the tab's defaults, which override the built-in values but not the tab's own settings.
  Result<> set_defaults(const Attributes& defaults);
  /// Values that programs keep with the tab, within limits::attribute_bytes.
  Result<Attributes> attributes();
  /// With no value, removes the attribute. Start `tag` with your program's name and a dot.
  Result<> set_attribute(std::string_view tag, std::optional<std::string_view> value);
  /// Returns the repeat's id. Its first item is queued one period from now. Missed periods make one item.
  Result<std::uint32_t> add_repeat(const Repeat& repeat);
  Result<std::vector<Repeat>> repeats();
  /// Changes the text of its later items. With `if_text`, Code::conflict unless that is its present text.
  Result<> edit_repeat(std::uint32_t id, std::string_view text, std::optional<std::string_view> if_text = {});
  /// An item that the repeat has already queued stays.
  Result<> remove_repeat(std::uint32_t id);

  // Owning. One client at a time feeds a tab's items to an agent.

  /// Code::conflict if the tab has a live owner. An item that a dead owner left active stops as `exited`.
  Result<> own(const OwnOptions& options = {});
  /// Ends the ownership. An item that is still active stops as `exited`.
  Result<> disown();
  /// Reports the agent's state. Any client may. Returns false, and does nothing, if the tab has no owner.
  /// - working starts a turn. done, idle, error and limit end one as ok, interrupted, error and limit.
  /// - The first idle or done starts boot_grace. Outside a turn they end nothing.
  /// - blocked holds as `dialog` until the next signal.
  /// - An error or limit outside a turn stops an item that was just sent, or else holds as `bad-turn`.
  Result<bool> report(Signal signal, const Report& report = {});
  /// `note` is a few words for the hold's reason, such as "vim's normal mode".
  Result<> report(Screen screen, std::string_view note = {});
  Result<> report(Keys keys);
  /// Makes the next item active and returns it, or else returns the hold. Like status(), also stops a sent
  /// prompt as `unconfirmed` once confirm_timeout has passed.
  Result<Next> next(const NextOptions& options = {});
  /// After next(): the hold from the agent or the screen that forbids typing at this moment, if any.
  Result<std::optional<Hold>> obstacle();
  /// With NextOptions::stepwise, call this just before the Enter that submits the item.
  Result<> sent(Id id, Sent as = Sent::prompt);
  /// Ends the active item's turn with an outcome that the owner chooses. ok and dropped log the item, and any
  /// other stops it. While Status::checking, give ok, or check_failed with the check's output.
  Result<> settle(Id id, Outcome outcome, std::string_view detail = {});
  /// Changes Status::follow_up_at, as when the agent has said at what time its limit lifts. Returns false if
  /// the item has no such time.
  Result<bool> follow_up(Id id, Time at);
  /// The queued items that wait for another, in no order. The owner sets tag::after_met with annotate().
  Result<std::vector<Dependent>> dependents();

  // Working. Many clients may be workers, each with one item at a time, but not while the tab has an owner.
  // A worker calls next(), settle() and release() as an owner does. Its settle() logs an item that is ok or
  // dropped, and sets any other aside. If a worker ends first, its item is set aside as `exited`.

  /// Makes this client a worker until it closes. A stopped item that an owner left is set aside.
  Result<> join_workers(const WorkerOptions& options);
  /// Sets this worker's Worker::activity, note and until. Going to Activity::working starts a turn. That
  /// returns false, and changes nothing, for a turn after the item's first while the pause, max_turns or a
  /// usage limit holds it.
  Result<bool> report(Activity activity, std::string_view note = {}, std::optional<Time> until = {});
  Result<WorkerOrders> orders();
  /// The tab's timings for an agent that has these defaults.
  Result<Timings> timings(const Timings& defaults);
  /// Adds to the usage of this worker's item, and to the sums behind max_tokens and max_cost.
  Result<> add_usage(const Usage& usage);
  /// Puts the question of this worker's agent in Status::questions, and returns its number. Only its kind,
  /// text, choices and deny_at are read. It must come during a turn.
  Result<Revision> ask(const Question& question);
  /// Ends this worker's question, and returns its answer if it has one.
  Result<std::optional<Answer>> close_question();
  /// Answers the item's question of that Question::number. With 0, the question must be the item's first, or
  /// have been given to mark_shown(). Code::conflict if any other question waits, or none.
  Result<> answer(Id id, Revision number, const Answer& answer);
  /// Records that a person has been shown the whole question.
  Result<> mark_shown(const Question& question);
  /// Counts and returns the follow-up that this worker's item gets after a step that ended in `outcome`, if
  /// it gets one. For a failed check, `detail` is its output.
  Result<std::optional<FollowUp>> plan_follow_up(Outcome outcome, std::string_view detail);
  /// Tells the worker that has the item to end it and set it aside. If a consumer has claimed the item, takes
  /// it back at once: it is queued again with no failure counted or, with `set_aside`, set aside as
  /// `interrupted`. Code::conflict if neither has it.
  Result<> cancel(Id id, bool set_aside = false);
  /// Tells every worker to quit, and returns how many there are.
  Result<std::size_t> dismiss_workers();
  /// Whether an item, or the fallback, could be taken now or when it is due, were the tab not held. Items
  /// that wait for others do not count.
  Result<bool> has_work();
  /// Adds a turn to the history, as when a set-aside item is found to have landed, or a logged one is
  /// rejected. If the item is in the queue, it leaves. Code::conflict if it is active or stopped.
  Result<> log(const Turn& turn);
  /// Queues a logged item again, under its old id. Code::conflict if that id is in the queue.
  Result<> requeue(const Turn& turn);
  /// Gives this worker the item with that id, whatever holds the tab. If it has left the queue, it comes back
  /// as with requeue(). Otherwise it must be set aside, or the result is Code::conflict.
  Result<Item> take_over(const Turn& turn);

  /// Returns once every change made before the call is on disk. Starts the broker if none runs.
  Result<> sync(Millis timeout = forever);

 private:
  friend client::Handle& client::handle_of(Tab& tab);
  friend class ChangeFeed;
  friend class client::DependencyFollower;
  explicit Tab(std::shared_ptr<client::Handle> handle);
  Result<std::optional<View>> view(Millis timeout, bool remove);
  std::shared_ptr<client::Handle> handle_;
};

/// Returns the value as settings() would give it, or an error for an unknown setting or a bad value.
Result<std::string> check_setting(std::string_view name, std::string_view value);

struct BrokerInfo {
  int pid = 0;
  std::string version;
  std::string state_dir;
  std::string runtime_dir;
  std::size_t tabs = 0;
};

/// The instance's state directory as an absolute path. It may not exist yet.
Result<std::string> state_dir(const Instance& instance = {});
/// The names of all tabs, sorted. Starts the broker.
Result<std::vector<std::string>> list_tabs(const Instance& instance = {});
/// Deletes a tab and its journal. Code::conflict while it has an owner, or has items and `force` is false.
Result<> drop_tab(std::string_view name, bool force, const Instance& instance = {});
/// Code::no_broker when none runs.
Result<BrokerInfo> broker_status(const Instance& instance = {});
/// Starts the broker unless it runs.
Result<BrokerInfo> start_broker(const Instance& instance = {});
/// Returns once the broker has written all changes and ended, or false if none ran.
Result<bool> stop_broker(const Instance& instance = {});

}  // namespace tabq
