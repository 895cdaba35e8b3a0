#include "workers.hpp"

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "questions.hpp"
#include "shm/jobs/claims.hpp"
#include "shm/queue/edit.hpp"
#include "shm/queue/history.hpp"
#include "shm/turns/owner.hpp"
#include "shm/turns/set_aside.hpp"
#include "shm/turns/settings.hpp"
#include "shm/types/stored_text.hpp"

namespace tabq::queue {
namespace {

bool is_in_turn(Activity activity) { return activity == Activity::working || activity == Activity::asking; }

/// The worker with no item.
WorkerState idle(const WorkerState& worker) {
  return {.command_hash = worker.command_hash,
          .since_utc_ms = utc_now_ms(),
          .shell = worker.shell,
          .quit = worker.quit,
          .name = worker.name};
}

/// An owner's stopped item would hold every worker, so it is set aside instead.
void set_aside_stopped_item(Txn& t) {
  if (current_in(t, State::active)) end_run(t);
  const auto stopped = current_in(t, State::stopped);
  if (!stopped) return;
  set_aside(t, *stopped, static_cast<Outcome>(stopped->outcome), text_of(t.segment, t.q.detail));
  set_detail(t, {});
  t.commit();
}

/// When the usage limit lifts that a worker of the same command has met, if it has not yet.
std::optional<Time> limit_of_command(const Txn& t, const WorkerState& own) {
  i64 until_ms = 0;
  each_worker(t, [&](u32, const WorkerState& worker) {
    if (worker.activity == Activity::limited && worker.command_hash == own.command_hash)
      until_ms = std::max(until_ms, worker.until_utc_ms);
  });
  return until_ms > utc_now_ms() ? std::optional(Time(Millis(until_ms))) : std::nullopt;
}

/// Whether one more turn fits in max_turns, beside those that other workers have under way, and no budget is
/// spent. A full tab cannot store the notice that would pause it.
bool has_turn_left(const Txn& t) {
  if (is_spent(t.q.counts.tokens, token_budget(t)) || is_spent(t.q.counts.nanodollars, cost_budget(t)))
    return false;
  const u32 most = count_setting(t, "max_turns");
  u32 turns = t.q.counts.turns;
  each_worker(t, [&](u32, const WorkerState& worker) { turns += worker.turn_reserved; });
  return most == 0 || turns < most;
}

/// Whether the worker may take an item, if the tab has no hold.
bool is_free(const Txn& t, const WorkerState& worker) {
  return worker.item == 0 && worker.quit == 0 && !limit_of_command(t, worker) && has_turn_left(t);
}

/// The item's tags for a new attempt. Usage is summed over the attempts, and the old base stays until the
/// worker has seen that the last attempt did not land.
std::string tags_for_attempt(const Txn& t, const Record& item) {
  Attributes tags = decode_tags(tags_of(t.segment, item));
  for (const auto stale : tag::of_one_attempt) tags.erase(std::string(stale));
  tags.insert_or_assign(std::string(tag::started), std::to_string(utc_now_ms()));
  return encode_tags(tags);
}

/// Gives the item to the calling worker. Returns the block to release. Does not commit.
Block begin_attempt(Txn& t, Found item) {
  WorkerState& place = own_worker(t);
  WorkerState worker = idle(place);
  worker.item = item.id;
  worker.activity = Activity::preparing;
  worker.turn_reserved = 1;
  store_worker(t, place, worker);
  item.state = State::active;
  item.outcome = 0;
  item.claimer = t.slot;
  return rewrite(t, item, data_of(t.segment, item), tags_for_attempt(t, item));
}

u64 saturated_sum(u64 a, u64 b) { return a + std::min(b, ~a); }

/// Pauses the tab at max_failures. A person ended an interrupted item, so that one does not count.
void count_failure(Txn& t, Outcome outcome) {
  if (outcome == Outcome::dropped || outcome == Outcome::interrupted) return;
  t.set(t.q.failures, outcome == Outcome::ok ? 0 : t.q.failures + 1);
  const u32 most = count_setting(t, "max_failures", default_max_failures);
  if (most != 0 && t.q.failures >= most && t.q.paused == 0)
    pause(t, fmt::format(stored_text::max_failures, most));
}

}  // namespace

WorkerState& own_worker(const Txn& t) {
  if (!is_worker(t)) fail(Code::conflict, "this client is not a worker of tab \"{}\"", t.tab());
  return t.at<WorkerState>(t.q.client[t.slot].worker);
}

Found own_item(const Txn& t, Id id) {
  if (id != 0 && own_worker(t).item == id) return get(t, id);
  fail(Code::conflict, "this worker does not have item {} of tab \"{}\"", id, t.tab());
}

void store_worker(Txn& t, WorkerState& place, const WorkerState& worker) {
  t.set(place, worker);
  t.wake_watchers();
}

WorkerState* worker_of(const Txn& t, const Record& item) {
  const Ref ref = item.claimer != 0 ? t.q.client[item.claimer].worker : 0;
  return ref != 0 && t.at<WorkerState>(ref).item == item.id ? &t.at<WorkerState>(ref) : nullptr;
}

void store_tags(Txn& t, const Found& item, const Attributes& tags) {
  const std::string bytes = encode_tags(tags);
  if (bytes.size() > item.tags_size) check_room(t, 0, bytes.size() - item.tags_size);
  ring::release_block(t, rewrite(t, item, data_of(t.segment, item), bytes));
}

void add_worker(Txn& t, u32 slot, const WorkerState& worker) {
  const Ref ref = ring::pool::allocate(t, sizeof worker);
  t.set(t.q.client[slot].worker, ref);
  if (t.q.workers == 0) {
    t.set(t.q.failures, 0);
    t.set(t.q.agent.asked_question, 0);
  }
  t.set(t.q.workers, t.q.workers + 1);
  store_worker(t, t.at<WorkerState>(ref), worker);
}

void join_workers(Txn& t, const WorkerOptions& options) {
  if (is_worker(t)) fail(Code::conflict, "this client is a worker of tab \"{}\" already", t.tab());
  set_aside_stopped_item(t);
  WorkerState worker{.command_hash = hash(options.command), .shell = options.shell};
  assign(worker.name, options.agent);
  add_worker(t, t.slot, idle(worker));
  t.commit();
}

void rejoin_workers(Txn& t, WorkerState worker) {
  set_aside_stopped_item(t);
  Found item = find(t, worker.item).value_or(Found{});
  const bool cut_off = item.is_set_aside() && static_cast<Outcome>(item.outcome) == Outcome::exited;
  // The journal may have the words of an earlier question, so the worker must ask again.
  if (worker.question != 0) end_asking(worker);
  add_worker(t, t.slot, cut_off ? worker : idle(worker));
  if (cut_off) {
    item.state = State::active;
    item.outcome = 0;
    item.claimer = t.slot;
    const std::string tags = with_tag(tags_of(t.segment, item), tag::detail, std::nullopt);
    ring::release_block(t, rewrite(t, item, data_of(t.segment, item), tags));
  }
  t.commit();
}

void end_worker(Txn& t, u32 slot) {
  const Ref ref = t.q.client[slot].worker;
  if (ref == 0) return;
  if (const WorkerState& worker = t.at<WorkerState>(ref); worker.item != 0) {
    set_aside(t, get(t, worker.item), Outcome::exited, stored_text::worker_exited);
    if (is_in_turn(worker.activity)) count_turn(t);
  }
  t.set(t.q.client[slot].worker, 0);
  t.set(t.q.workers, t.q.workers - 1);
  ring::pool::free(t, ref, sizeof(WorkerState));
  t.wake_watchers();
  t.commit();
  update_hold(t);
}

Next take_item(Txn& t, const NextOptions& options) {
  WorkerState& place = own_worker(t);
  const Decision decision = advance(t);
  auto item = first_eligible(t);
  Next next{
      .hold = decision.for_idle_worker, .recheck = recheck(t, decision), .candidate = item ? item->id : 0};
  if (t.q.editors != 0) next.recheck = editor_check_period;
  if (next.hold) return next;
  if (const auto limit = limit_of_command(t, place)) next.recheck = *limit - clock::utc();
  if (!is_free(t, place)) next.hold = Hold::working;
  if (next.hold || options.expect.value_or(next.candidate) != next.candidate) return next;
  if (!item) item = queue_fallback(t);
  if (!item) return next;

  count_fallback(t, *item);
  t.set(t.q.agent.sent_ms, clock::monotonic().count());
  next.candidate = item->id;
  const Block old = begin_attempt(t, *item);
  item = get(t, item->id);
  copy_item(t.segment, *item, next.item.emplace());
  next.text = prompt_prefix(t, *item) + next.item->data;
  next.begins = true;
  ring::release_block(t, old);
  t.commit();
  return next;
}

Item take_over(Txn& t, const Turn& turn) {
  if (own_worker(t).item != 0) fail(Code::conflict, "this worker of tab \"{}\" has an item already", t.tab());
  if (!find(t, turn.id)) insert_turn(t, turn, State::parked);
  const Found item = get(t, turn.id);
  if (!item.is_set_aside())
    fail(Code::conflict, "item {} of tab \"{}\" is {}", item.id, t.tab(), name(item.state));
  const Block old = begin_attempt(t, item);
  Item taken;
  copy_item(t.segment, get(t, item.id), taken);
  ring::release_block(t, old);
  t.commit();
  return taken;
}

void settle_item(Txn& t, Id id, Outcome outcome, std::string_view detail) {
  WorkerState& place = own_worker(t);
  const Found item = own_item(t, id);
  detail = bounded_detail(detail, outcome == Outcome::check_failed);
  sweep_history(t);
  const bool logged = outcome == Outcome::ok || outcome == Outcome::dropped;
  (logged ? log_worked_item : set_aside)(t, item, outcome, detail);
  if (is_in_turn(place.activity)) count_turn(t);
  if (outcome == Outcome::ok && holds_on_question(t) && ends_with_question(detail))
    t.set(t.q.agent.asked_question, 1);
  store_worker(t, place, idle(place));
  t.commit();
  count_failure(t, outcome);
  t.commit();
}

void put_back_item(Txn& t, Id id) {
  Found item = own_item(t, id);
  store_worker(t, own_worker(t), idle(own_worker(t)));
  item.revision = t.next_revision();
  item.state = State::queued;
  item.claimer = 0;
  if (t.q.paused != 0) item.urgent = 0;
  update(t, item);
  t.commit();
}

bool report_activity(Txn& t, Activity activity, std::string_view note, std::optional<Time> until) {
  if (activity == Activity::asking) fail(Code::invalid, "a worker starts asking through ask()");
  WorkerState& place = own_worker(t);
  own_item(t, place.item);
  WorkerState worker = place;
  worker.question = 0;
  if (is_in_turn(activity) && worker.turn_reserved == 0) {
    advance(t);
    const bool paused = t.q.paused != 0 && own_item(t, worker.item).urgent == 0;
    if (paused || !has_turn_left(t) || limit_of_command(t, worker)) return false;
    worker.turn_reserved = 1;
  } else if (is_in_turn(worker.activity) && !is_in_turn(activity)) {
    t.next_revision();
    count_turn(t);
    worker.turn_reserved = 0;
  }
  worker.activity = activity;
  worker.until_utc_ms = due_ms_of(until);
  assign(worker.note, note.substr(0, complete_utf8_size(note.substr(0, worker.note.size()))));
  if (std::memcmp(&worker, &place, sizeof worker) != 0) store_worker(t, place, worker);
  t.commit();
  return true;
}

WorkerOrders orders(Txn& t) {
  const WorkerState& worker = own_worker(t);
  // A rebuilt tab may not have given the item back. Its turn must then end, since another worker could take
  // it.
  return {.cancel = worker.cancel != 0 || worker.item == 0,
          .quit = worker.quit != 0,
          .question = worker.question};
}

void add_usage(Txn& t, const Usage& usage) {
  const Found item = own_item(t, own_worker(t).item);
  const u64 tokens = usage.input_tokens.value_or(0) + usage.output_tokens.value_or(0);
  const u64 cost = to_nanodollars(usage.cost_usd.value_or(0));
  // The sums come first and by themselves, so that a tab with no room for the tags still keeps to its budget.
  t.next_revision();
  if (token_budget(t) != 0) t.set(t.q.counts.tokens, saturated_sum(t.q.counts.tokens, tokens));
  if (cost_budget(t) != 0) t.set(t.q.counts.nanodollars, saturated_sum(t.q.counts.nanodollars, cost));
  t.commit();

  Attributes tags = decode_tags(tags_of(t.segment, item));
  const auto add = [&](std::string_view tag, std::optional<double> amount, int decimals) {
    if (!amount) return;
    std::string& sum = tags[std::string(tag)];
    sum = fmt::format("{:.{}f}", parse_count<double>(sum).value_or(0) + *amount, decimals);
  };
  add(tag::input_tokens, usage.input_tokens, 0);
  add(tag::output_tokens, usage.output_tokens, 0);
  add(tag::cost_usd, usage.cost_usd, 9);
  store_tags(t, item, tags);
  t.commit();
  advance(t);
}

std::optional<FollowUp> plan_follow_up(Txn& t, Outcome outcome, std::string_view detail) {
  WorkerState& worker = own_worker(t);
  const Found item = own_item(t, worker.item);
  const i64 at_ms = follow_up_time(t, item, outcome, {worker.repairs, worker.resumes, worker.shell != 0});
  if (at_ms == 0) return std::nullopt;
  const bool repairs = outcome == Outcome::check_failed;
  FollowUp follow_up{repairs ? repair_text(t, item, detail) : std::string(stored_text::resume),
                     Time(Millis(at_ms))};
  u32& count = repairs ? worker.repairs : worker.resumes;
  t.set(count, count + 1);
  t.commit();
  return follow_up;
}

void cancel(Txn& t, Id id, bool aside) {
  WorkerState* worker = worker_of(t, get(t, id));
  if (worker == nullptr) return take_back(t, id, aside);
  t.set(worker->cancel, 1);
  t.wake_watchers();
  t.commit();
}

std::size_t dismiss_workers(Txn& t) {
  each_worker(t, [&](u32, WorkerState& worker) {
    t.set(worker.quit, 1);
    t.wake_watchers();
    t.commit();
  });
  return t.q.workers;
}

std::size_t free_workers(Txn& t) {
  if (advance(t).for_idle_worker) return 0;
  std::size_t count = 0;
  each_worker(t, [&](u32, const WorkerState& worker) { count += is_free(t, worker) ? 1 : 0; });
  return count;
}

bool has_work(Txn& t) {
  advance(t);
  return first_eligible(t) || fallback_due(t) || next_due(t);
}

}  // namespace tabq::queue
