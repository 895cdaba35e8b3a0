/// The C++ client of tabq.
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
/// - When a tab is rebuilt from its journal, handles move to the new segment by themselves.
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

namespace client {
class Attachment;
class Handle;
class Watcher;

/// One entry of a client's table of pinned blocks, released with this object.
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

inline constexpr Millis forever = Millis::max();

/// How a handle waits for an item.
enum class Spin : std::uint8_t {
  adaptive,  ///< Spins for some microseconds while that pays, then sleeps.
  always,    ///< Never sleeps: the lowest latency, for a whole core.
  never,
};

/// Which broker to use.
struct Instance {
  std::string state_dir;       ///< Empty: TABQ_STATE_DIR, or else $XDG_STATE_HOME/tabq.
  std::string broker_program;  ///< Empty: TABQ_BROKER, or the tabqd beside this program, or on PATH.
};

struct OpenOptions {
  bool create = true;  ///< If false, a missing tab is Code::not_found.
  Spin spin = Spin::adaptive;
  Millis lock_timeout{2000};  ///< How long a call waits for a stopped lock holder before Code::busy.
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

/// A block of shared memory to fill in place and publish. Destroying it unpublished gives the block back.
class Loan {
 public:
  [[nodiscard]] std::span<char> data() const { return pin_.bytes; }

 private:
  friend class Tab;
  client::Pin pin_;
};

/// A copy of a tab at one revision, which takes some 35 bytes an item besides the items' own.
class PackedListing {
 public:
  [[nodiscard]] const Status& status() const { return status_; }
  /// Calls `visit` for each item, in queue order. The reference lasts until that call returns.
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

/// A handle on one tab, and one of its limits::clients. Destroying it gives up its claims, its editing hold
/// and its ownership.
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

  // Producing. Items are any bytes: pass what a person typed through clean_prompt() first.

  Result<Id> push(std::string_view data);
  Result<Id> push(std::string_view data, const PushOptions& options);
  /// Adds all or none. They get consecutive ids, from the one returned (0 for an empty batch).
  Result<Id> push_batch(std::span<const std::string_view> batch);
  /// Adds all or none, and returns an id for each. Those for the front keep their order there.
  Result<std::vector<Id>> push_all(std::span<const NewItem> items);
  /// The same for a batch too large to build at once. `item_at` is asked for each index more than once, and
  /// must give the same item. It must not throw, nor add to this tab.
  Result<std::vector<Id>> push_all(std::size_t count, const std::function<NewItem(std::size_t)>& item_at);
  /// clear() and push_all() as one change, if the tab's revision is still `if_revision`.
  Result<std::vector<Id>> replace(std::span<const NewItem> items, std::optional<Revision> if_revision);
  Result<Loan> borrow(std::size_t size);
  /// Queues the whole of the loan's block without copying it. On failure the loan stands.
  Result<Id> publish(Loan& loan);

  // Consuming. These take the first queued item that is due, and look at neither the pause nor the turn
  // rule. With none after `timeout` they return false or nothing. `into` keeps its buffer from call to call.

  /// Removes the item. If the caller dies holding it, it is lost.
  Result<bool> pop(Item& into, Millis timeout = {});
  /// Removes at least one item and at most into.size(), and returns how many.
  Result<std::size_t> pop_batch(std::span<Item> into, Millis timeout = {});
  /// Removes the item without copying it.
  Result<std::optional<View>> pop_view(Millis timeout = {});
  /// Leaves the item in the queue.
  Result<std::optional<View>> peek(Millis timeout = {});
  /// Makes the item active until ack() or release(). If this client ends first, the item is queued again
  /// in its place, with `attempts` raised.
  Result<bool> claim(Item& into, Millis timeout = {});
  /// Removes an item that this handle claimed. Returns false if it is gone already.
  Result<bool> ack(Id id);
  /// Queues again an item that this handle claimed, or that next() gave it and of which it typed nothing.
  Result<> release(Id id);

  // Reading.

  Result<Status> status();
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

  /// Conflicts if this item's data changed after `if_revision`. A stopped item loses its follow-up.
  Result<> edit(Id id, std::string_view data, std::optional<Revision> if_revision = {});
  /// Sets one attribute of an item in any state, or removes it if there is no value. The key cannot change.
  Result<> annotate(Id id, std::string_view tag, std::optional<std::string_view> value);
  /// Positions count from 1, as items() lists them. One past the end means last. Nothing moves ahead of an
  /// active or stopped item.
  Result<> move(Id id, std::size_t position);
  /// Removes all or none, and returns how many of them there were: a missing id is no error.
  Result<std::size_t> remove(std::span<const Id> ids);
  /// Joins the items, in the order given and by a blank line, into the first of `ids`. The result must
  /// not pass limits::prompt_bytes. It has the strictest of their terms, or is refused: see docs/cli.md.
  Result<Id> merge(std::span<const Id> ids);
  /// Removes all but the active and stopped items, and returns how many.
  Result<std::size_t> clear();
  /// Brings back what the last remove(), clear() or replace() took, with ids, places and terms, and returns
  /// how many. Another call goes further back. Code::not_found when none is kept: see limits::undo_bytes.
  Result<std::size_t> undo();
  Result<> reschedule(Id id, std::optional<Time> due_at);
  Result<> park(Id id);
  Result<> unpark(Id id);

  // Steering.

  /// Does what a person chose, from Status::actions or for an item in a list. Code::conflict if that is no
  /// longer as they saw it. Returns the item's id, or for an undo the count, or else 0.
  Result<std::uint64_t> act(const Action& action);
  /// Queues the tab's canned prompt of that number first, past the countdown. A pause holds it.
  Result<Id> push_canned(int number);
  /// Moves the item to the front, unparked, and past its due time, the pause and the countdown. A later
  /// pause() holds it again. Code::conflict if it waits for another item.
  Result<> now(Id id);
  /// Views show `notice` as the reason, until resume().
  Result<> pause(std::string_view notice = {});
  /// Also lifts the holds `bad-turn` and `question`.
  Result<> resume();
  /// Queues the stopped item again, first. Returns its id, or Code::not_found with none.
  Result<Id> retry();
  /// Logs the stopped item with its outcome. Returns its id, or Code::not_found with none.
  Result<Id> skip();
  /// Takes or drops the editing hold. It also ends with this client.
  Result<> editing(bool on);

  // What a tab keeps besides its items. All of it is journaled.

  Result<std::vector<Setting>> settings();
  /// One setting's value, as settings() gives it.
  Result<std::string> setting(std::string_view name);
  /// The value "default" takes a setting back to its default.
  Result<> set(std::string_view name, std::string_view value);
  /// Replaces the defaults that stand between the tab's own settings and the built-in ones.
  Result<> set_defaults(const Attributes& defaults);
  /// Values that programs keep with the tab, within limits::attribute_bytes.
  Result<Attributes> attributes();
  /// No value removes it. Start `tag` with your program's name and a dot.
  Result<> set_attribute(std::string_view tag, std::optional<std::string_view> value);
  /// Its first item is queued one period from now. Missed periods make one item. Returns its id.
  Result<std::uint32_t> add_repeat(const Repeat& repeat);
  Result<std::vector<Repeat>> repeats();
  /// An item that it has queued stays.
  Result<> remove_repeat(std::uint32_t id);

  // Owning. One client at a time feeds a tab's items to an agent.

  /// Code::conflict if the tab has a live owner. An item that a dead owner left active stops as `exited`.
  Result<> own(const OwnOptions& options = {});
  /// An item that is still active stops as `exited`.
  Result<> disown();
  /// Any client may report a signal. Returns false, and does nothing, when the tab has no owner.
  /// - working starts a turn. done, idle, error and limit end one as ok, interrupted, error and limit.
  /// - The first idle or done starts boot_grace. Outside a turn they end nothing.
  /// - blocked holds as `dialog` until the next signal.
  /// - An error or limit outside a turn stops an item that was just sent, or else holds as `bad-turn`.
  Result<bool> report(Signal signal, const Report& report = {});
  /// `note` is a few words for the hold's reason, such as "vim's normal mode".
  Result<> report(Screen screen, std::string_view note = {});
  Result<> report(Keys keys);
  /// Applies the turn rule, and either makes the first eligible item active or returns the hold.
  /// It also stops a sent prompt as `unconfirmed` once confirm_timeout has passed, as status() does.
  Result<Next> next(const NextOptions& options = {});
  /// After next(): the hold from the agent or the screen that forbids typing at this moment, if any.
  Result<std::optional<Hold>> obstacle();
  /// For a stepwise next(): call it just before the Enter that submits the item.
  Result<> sent(Id id, Sent as = Sent::prompt);
  /// Ends the active item's turn by the owner's own judgement. ok and dropped go on, and any other outcome
  /// stops the item. While Status::checking, give ok, or check_failed with the check's output.
  Result<> settle(Id id, Outcome outcome, std::string_view detail = {});
  /// Moves Status::follow_up_at, as when the agent has said at what time its limit lifts. Returns false if
  /// the item has no follow-up.
  Result<bool> follow_up(Id id, Time at);
  /// The queued items that wait for another, in no order. The owner meets their needs with annotate().
  Result<std::vector<Dependent>> dependents();

  /// Returns once all that the tab held at the call is on disk. Starts the broker if it has gone.
  Result<> sync(Millis timeout = forever);

 private:
  friend class ChangeFeed;
  explicit Tab(std::shared_ptr<client::Handle> handle);
  Result<std::optional<View>> view(Millis timeout, bool remove);
  std::shared_ptr<client::Handle> handle_;
};

/// Refuses an unknown setting or a bad value. Returns the value as settings() would give it.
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
