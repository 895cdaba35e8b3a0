/// The queue as its interface describes it, in a plain vector. It shares no code with shm/queue.
#pragma once

#include <algorithm>
#include <deque>
#include <set>

#include "call.hpp"
#include "tabq/clock.hpp"

namespace tabq::test {

class Model {
 public:
  explicit Model(Id first_id) : next_id(first_id) {}

  /// Returns what Rig::perform() must. Changed items get `revision + 1`; the real queue may go higher.
  std::string perform(const Call& call, Revision revision) {
    revision_ = revision;
    changed = false;
    try {
      return operate(call);
    } catch (const Failure& failure) {
      return refusal(failure.code());
    }
  }

  [[nodiscard]] std::string observe() const {
    Status status{.paused = paused_, .hold = hold(), .items = items.size(), .current = current};
    status.started = started_;
    status.undoable = removals_.empty() ? 0 : removals_.front().size();
    status.timings.guard_expiry = Millis(guards_expire_ ? 1 : 0);
    std::string first;
    std::string rest;
    for (const Entry& item : items) {
      (active_or_stopped(item) ? first : rest) += text(item);
      status.parked += item.state == State::parked ? 1 : 0;
    }
    return text(status) + first + rest + history_;
  }

  /// Takes the real queue's order after an undo, as the API does not say where restored items go among those
  /// that have moved since. Returns false if any other item changed its order.
  bool adopt_order(const std::vector<Id>& order) {
    std::map<Id, std::size_t> places;
    for (const Id id : order) places.emplace(id, places.size());
    const auto place = [&](const Item& item) { return places[item.id]; };
    std::vector<std::size_t> others;
    for (const Entry& item : items) {
      if (item.revision <= revision_) others.push_back(place(item));
    }
    std::ranges::sort(items, {}, place);
    return std::ranges::is_sorted(others);
  }

  static constexpr std::size_t no_client = SIZE_MAX;

  struct Entry : Item {
    std::size_t claimer = no_client;
    Revision text_revision = 0;
  };

  std::vector<Entry> items;  ///< Active ones stay where they would be if requeued.
  Id next_id;
  Id current = 0;
  std::size_t owner = no_client;
  bool changed = false;  ///< The last call must have raised the revision.

 private:
  using At = std::vector<Entry>::iterator;

  static bool active_or_stopped(const Item& item) {
    return item.state == State::active || item.state == State::stopped;
  }
  static bool is_ready(const Item& item) {
    return item.state == State::queued && item.due_at.value_or(Time()) <= clock::utc();
  }
  static bool is_urgent(const Item& item) { return is_ready(item) && item.urgent; }
  static void require(bool holds, Code code) {
    if (!holds) throw Failure(code, "");
  }

  template <class Test>
  [[nodiscard]] bool any(Test test) const {
    return std::any_of(items.begin(), items.end(), test);
  }
  template <class Test>
  At first(Test test) {
    return std::find_if(items.begin(), items.end(), test);
  }
  At find(Id id) {
    return first([&](const Item& item) { return item.id == id; });
  }
  At get(Id id) {
    require(find(id) != items.end(), Code::not_found);
    return find(id);
  }
  At pending(Id id) {
    require(!active_or_stopped(*get(id)), Code::conflict);
    return get(id);
  }
  At stopped() { return get(current != 0 && get(current)->state == State::stopped ? current : 0); }
  [[nodiscard]] bool is_stopped() const { return current != 0 && !sent_; }

  At touch(At item, State state) {
    changed = true;
    item->revision = revision_ + 1;
    item->state = state;
    return item;
  }
  void erase(At item) {
    changed = true;
    if (item->id == current) current = 0;
    items.erase(item);
  }
  void to_front(At item) { std::rotate(items.begin(), item, item + 1); }

  [[nodiscard]] std::optional<Hold> hold() const {
    if (is_stopped()) return Hold::stopped;
    if (owner == no_client) return Hold::no_agent;
    if (!booted_) return Hold::booting;
    if (in_turn_ || sent_) return Hold::working;
    if (bad_turn_) return Hold::bad_turn;
    if (paused_ && !any(is_urgent)) return Hold::paused;
    if (draft_) return Hold::draft;
    if (!editors_.empty()) return Hold::editing;
    if (!any(is_ready) && any([](const Item& item) { return item.state == State::queued; }))
      return Hold::scheduled;
    return std::nullopt;
  }

  Id item_with_key(const std::string& key) {
    if (key.empty()) return 0;
    const At found = first([&](const Item& item) {
      return item.attributes.contains(tag::key) && item.attributes.find(tag::key)->second == key;
    });
    return found != items.end() ? found->id : 0;
  }

  std::string add(const Call& call) {
    if (call.op == Op::replace) {
      require(call.if_revision.value_or(revision_) == revision_, Code::conflict);
      clear();
    }
    changed = call.op == Op::replace || call.items.size() > 1;
    std::vector<Id> ids;
    std::ptrdiff_t at_front = 0;
    for (const auto& [data, options] : call.items) {
      if (ids.emplace_back(item_with_key(options.key)) != 0) continue;
      Entry item{{.id = ids.back() = next_id++, .data = data, .due_at = options.due_at}};
      item.attributes = options.attributes;
      if (!options.key.empty()) item.attributes.emplace(tag::key, options.key);
      item.text_revision = revision_ + 1;
      touch(items.insert(options.front ? items.begin() + at_front++ : items.end(), item),
            options.park ? State::parked : State::queued);
    }
    return text(ids);
  }

  std::string take(const Call& call) {
    const At item = first(is_ready);
    if (item == items.end()) return "";
    if (call.op == Op::claim) touch(item, State::active)->claimer = call.client;
    std::string seen = call.op == Op::pop || call.op == Op::claim ? text(*item) : brief(item->data);
    if (call.op == Op::pop || call.op == Op::pop_view) erase(item);
    return seen;
  }

  void requeue(At item) {
    if (paused_ && item->claimer != no_client) item->urgent = false;
    touch(item, State::queued)->claimer = no_client;
    ++item->attempts;
  }

  void release(const Call& call) {
    const At item = get(call.ids[0]);
    if (item->id != current) {
      require(item->claimer == call.client, Code::conflict);
      return requeue(item);
    }
    require(call.client == owner && sent_ && !started_, Code::conflict);
    touch(item, State::queued);
    current = 0;
    sent_ = false;
  }

  void move(Id id, std::size_t position) {
    require(position != 0, Code::invalid);
    Entry moved = *touch(pending(id), pending(id)->state);
    moved.urgent = false;
    items.erase(find(id));
    std::size_t ahead = std::count_if(items.begin(), items.end(), active_or_stopped);
    At place = items.begin();
    for (At item = items.begin(); item != items.end() && ahead + 1 < position; ++item) {
      if (active_or_stopped(*item)) continue;
      ++ahead;
      place = item + 1;
    }
    items.insert(place, moved);
  }

  std::size_t remove(const std::vector<Id>& ids) {
    const std::set<Id> named(ids.begin(), ids.end());
    require(!any([&](const Item& item) { return item.state == State::active && named.contains(item.id); }),
            Code::conflict);
    if (named.contains(current)) current = 0;
    return remove_if([&](const Item& item) { return named.contains(item.id); });
  }

  static std::size_t kept_bytes(const std::vector<Entry>& removal) {
    std::size_t bytes = 16;
    for (const Entry& item : removal) {
      bytes += 49 + item.data.size();
      for (const auto& [tag, value] : item.attributes) bytes += 5 + tag.size() + value.size();
    }
    return bytes;
  }

  template <class Test>
  std::size_t remove_if(Test test) {
    std::vector<Entry> removal;
    std::copy_if(items.begin(), items.end(), std::back_inserter(removal), test);
    changed = std::erase_if(items, test) != 0;
    if (!changed) return 0;
    std::size_t kept = 0;
    for (std::size_t bytes = 0; kept < std::min(removals_.size(), limits::undo_removals - 1); ++kept) {
      bytes += kept_bytes(removals_[kept]);
      if (bytes > 256 << 10) break;
    }
    removals_.resize(kept);
    removals_.push_front(removal);
    return removal.size();
  }

  std::size_t undo() {
    require(!removals_.empty(), Code::not_found);
    const std::vector<Entry> removal = std::move(removals_.front());
    removals_.pop_front();
    for (Entry item : removal) {
      const auto key = item.attributes.find(tag::key);
      const bool taken = key != item.attributes.end() && item_with_key(key->second) != 0;
      if (taken) item.attributes.erase(key);
      item.urgent = false;
      item.outcome.reset();
      item.text_revision = revision_ + 1;
      touch(items.insert(items.end(), item),
            item.state == State::queued && !taken ? State::queued : State::parked);
    }
    return removal.size();
  }

  void rewrite(At item, const std::string& data) {
    if (touch(item, item->state)->data == data) return;
    item->data = data;
    item->text_revision = revision_ + 1;
    edited_ = edited_ || item->state == State::stopped;
  }

  Id merge(const std::vector<Id>& ids) {
    require(ids.size() > 1 && std::set<Id>(ids.begin(), ids.end()).size() == ids.size(), Code::invalid);
    std::string joined;
    for (const Id id : ids) joined += (id == ids[0] ? "" : "\n\n") + pending(id)->data;
    std::string absorbed = get(ids[0])->attributes["merged"];
    for (std::size_t i = 1; i < ids.size(); ++i) {
      Entry part = *get(ids[i]);
      erase(get(part.id));
      const At whole = get(ids[0]);
      absorbed += (absorbed.empty() ? "" : " ") + std::to_string(part.id);
      if (part.attributes.contains("merged")) absorbed += " " + part.attributes["merged"];
      part.attributes.erase("key");
      whole->attributes.merge(part.attributes);
      whole->due_at = std::max(whole->due_at, part.due_at);
      whole->urgent = whole->urgent && part.urgent;
      if (part.state == State::parked) whole->state = State::parked;
    }
    get(ids[0])->attributes["merged"] = absorbed;
    rewrite(get(ids[0]), joined);
    return ids[0];
  }

  std::size_t clear() {
    return remove_if([](const Item& item) { return !active_or_stopped(item); });
  }

  void pause() {
    changed = !std::exchange(paused_, true);
    for (At item = items.begin(); item != items.end(); ++item) {
      if (item->urgent && item->claimer == no_client) touch(item, item->state)->urgent = false;
    }
  }

  void log(At item, Outcome outcome) {
    history_ += turn_text(item->id, item->data, outcome);
    erase(item);
  }

  void finish(Outcome outcome) {
    sent_ = started_ = edited_ = false;
    if (outcome == Outcome::ok) return log(get(current), outcome);
    touch(get(current), State::stopped)->outcome = outcome;
  }

  void end_run() {
    if (sent_) finish(Outcome::exited);
    owner = no_client;
    booted_ = in_turn_ = bad_turn_ = draft_ = false;
    last_signal_.reset();
  }

  void on_signal(Signal signal) {
    const bool repeated = std::exchange(last_signal_, signal) == signal;
    const bool worked = std::exchange(in_turn_, signal == Signal::working);
    if (signal == Signal::working) {
      started_ = sent_;
    } else if (signal == Signal::error) {
      if (sent_) return finish(Outcome::error);
      bad_turn_ = bad_turn_ || worked || !repeated;
    } else if (const bool was_up = std::exchange(booted_, true); started_) {
      finish(signal == Signal::done ? Outcome::ok : Outcome::interrupted);
    } else if (worked && signal == Signal::idle) {
      bad_turn_ = bad_turn_ || was_up;
    } else if (worked) {
      bad_turn_ = false;
      if (!is_stopped() || edited_) return;
      const Outcome outcome = *stopped()->outcome;
      if (outcome == Outcome::interrupted || outcome == Outcome::limit) log(stopped(), outcome);
    }
  }

  std::string next() {
    const At item = first(any(is_urgent) ? is_urgent : is_ready);
    if (hold() || item == items.end()) return "";
    current = touch(item, State::active)->id;
    sent_ = true;
    return text(*item);
  }

  Id retry_or_skip(bool again) {
    const At item = stopped();
    const Id id = item->id;
    bad_turn_ = false;
    if (!again) {
      log(item, *item->outcome);
      return id;
    }
    item->urgent = item->urgent || (any(is_urgent) && !paused_);
    item->outcome.reset();
    requeue(item);
    to_front(item);
    current = 0;
    return id;
  }

  void free_slot(std::size_t client) {
    for (At item = items.begin(); item != items.end(); ++item) {
      if (item->claimer == client) requeue(item);
    }
    editors_.erase(client);
    if (owner == client) end_run();
  }

  std::string operate(const Call& call) {
    const Id id = call.ids.empty() ? 0 : call.ids[0];
    const bool on = call.number != 0;
    if (call.op >= Op::disown && call.op <= Op::settle) require(call.client == owner, Code::conflict);
    if (call.op == Op::sent || call.op == Op::settle) require(sent_ && id == current, Code::conflict);
    std::string all;
    // clang-format off
    switch (call.op) {
      case Op::push: case Op::batch: case Op::add: case Op::replace: case Op::publish:
        return add(call);
      case Op::pop:
        for (std::size_t i = 0; i < call.number; ++i) all += take(call);
        return all;
      case Op::claim: case Op::peek: case Op::pop_view: return take(call);
      case Op::ack:
        if (find(id) == items.end()) return "no";
        require(get(id)->claimer == call.client, Code::conflict);
        erase(get(id));
        return "yes";
      case Op::release: release(call); break;
      case Op::edit:
        require(get(id)->state != State::active, Code::conflict);
        require(get(id)->text_revision <= call.if_revision.value_or(revision_), Code::conflict);
        rewrite(get(id), call.items[0].data);
        break;
      case Op::move: move(id, call.number); break;
      case Op::remove: return std::to_string(remove(call.ids));
      case Op::merge: return std::to_string(merge(call.ids));
      case Op::clear: return std::to_string(clear());
      case Op::undo: return std::to_string(undo());
      case Op::reschedule:
        touch(pending(id), pending(id)->state)->due_at = clock::utc() + Millis(call.number);
        get(id)->urgent = is_urgent(*get(id));
        break;
      case Op::park: case Op::unpark: {
        const State state = call.op == Op::park ? State::parked : State::queued;
        if (pending(id)->state != state) touch(get(id), state)->urgent = false;
        break;
      }
      case Op::now: touch(pending(id), State::queued)->urgent = true; get(id)->due_at.reset(); to_front(get(id)); break;
      case Op::pause: pause(); break;
      case Op::resume: changed = std::exchange(paused_, false); bad_turn_ = false; break;
      case Op::editing: on ? (void)editors_.insert(call.client) : (void)editors_.erase(call.client); break;
      case Op::set: changed = std::exchange(guards_expire_, on) != on; break;
      case Op::own: require(owner == no_client, Code::conflict); owner = call.client; break;
      case Op::disown: end_run(); break;
      case Op::signal: on_signal(static_cast<Signal>(call.number)); break;
      case Op::screen: draft_ = on; break;
      case Op::next: return next();
      case Op::settle: finish(static_cast<Outcome>(call.number)); break;
      case Op::retry: case Op::skip: return std::to_string(retry_or_skip(call.op == Op::retry));
      case Op::leave: case Op::die: free_slot(call.client); break;
      default: break;  // The rest change nothing that a client sees.
    }
    // clang-format on
    return "";
  }

  Revision revision_ = 0;
  std::string history_;
  std::set<std::size_t> editors_;
  std::optional<Signal> last_signal_;
  std::deque<std::vector<Entry>> removals_;
  bool edited_ = false;  ///< The stopped item was edited after it stopped.
  bool paused_ = false;
  bool guards_expire_ = false;
  bool booted_ = false;
  bool in_turn_ = false;
  bool bad_turn_ = false;
  bool draft_ = false;
  bool sent_ = false;
  bool started_ = false;
};

}  // namespace tabq::test
