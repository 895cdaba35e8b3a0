/// Checks that a process may die before any store to shared memory.
///
/// A killed process leaves the segment as it was at that instant, with the lock marked by the kernel. So the
/// hook copies the segment, marks the copy's lock, and acts as the next client on the copy. One run of a call
/// thus tests a death at each of its stores. One test kills real processes, to show that the result is the
/// same.
#include "death.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <csignal>
#include <set>

#include "rig.hpp"
#include "shm/turns/set_aside.hpp"
#include "shm/workers/questions.hpp"
#include "shm/workers/workers.hpp"

void tabq::ring::store_hook() {
  using test::at_store;
  if (!at_store) return;
  // Stores that the hook itself makes must not call it again.
  auto hook = std::exchange(at_store, nullptr);
  hook();
  at_store = std::move(hook);
}

namespace tabq::test {
namespace {

using ring::Segment;

/// What the next client finds.
struct Recovered {
  /// The futexes' counts as a sleeper reads them, before anyone has taken the lock.
  u32 work_futex;
  u32 change_futex;
  std::string at_once;
  std::string after_reaping;  ///< All clients of a copy count as dead.
};

Recovered look_at(Segment& segment) {
  const ring::Header& h = segment.header();
  Recovered found{ring::count_of(h, h.work), ring::change_count(h)};
  queue::Txn t(segment, ring::broker_slot);
  found.at_once = observe(t);
  queue::reap(t);
  found.after_reaping = observe(t);
  return found;
}

ItemSpec spec(std::size_t size, PushOptions options = {}) {
  static char fill = 0;
  return {std::string(size, ++fill), std::move(options)};
}

Call signal(Signal word) { return {.op = Op::signal, .number = static_cast<std::size_t>(word)}; }

constexpr std::array job_ops{Op::fits,          Op::fail,    Op::extend,     Op::cancel,
                             Op::result,        Op::metrics, Op::prioritise, Op::max_attempts,
                             Op::retry_backoff, Op::lease,   Op::max_items,  Op::max_bytes};

class Death : public testing::Test {
 protected:
  Death() { rig.slot_bytes = ring::line_bytes; }

  void prepare(const Call& call) { ASSERT_FALSE(rig.perform(call).starts_with("refused")) << text(call); }

  void die_throughout(const std::vector<Call>& calls) {
    for (const Call& call : calls) {
      SCOPED_TRACE(text(call));
      // Ending a client takes many commits, and whoever reaps it makes those that remain.
      if (!HasFailure()) die_during([&] { prepare(call); }, call.op == Op::leave || call.op == Op::die);
      tried.insert(call.op);
    }
  }

  /// Runs `work` as the owner.
  void as_owner(const std::function<void(queue::Txn&)>& work) {
    queue::Txn t(*rig.segment, q.agent.owner);
    work(t);
    queue::update_hold(t);
  }

  void die_as_owner(const std::function<void(queue::Txn&)>& work) {
    if (!HasFailure()) die_during([&] { as_owner(work); }, false);
  }

  void die_during(const std::function<void()>& work, bool ends_client) {
    const Recovered before = recovered(*rig.segment);
    std::vector<Recovered> deaths;
    u64 logged = 0;
    const auto hook = [&] {
      if (HasFailure()) return;
      // The death just before a commit leaves the most to roll back.
      const bool committed = std::exchange(logged, h.undo.count) > 0 && logged == 0;
      if (committed) die_recovering(*previous_, deaths.back().at_once);
      copy_as_if_killed(*rig.segment, *previous_);
      auto found = attempt([&] { return recovered(*rig.segment); });
      ASSERT_TRUE(found.ok()) << "dead at store " << deaths.size() << ": " << found.error().message;
      deaths.push_back(std::move(found).value());
    };
    with_hook(hook, work);
    const Recovered after = recovered(*rig.segment);
    ASSERT_FALSE(deaths.empty());

    bool done = false;
    for (std::size_t store = 0; store < deaths.size(); ++store) {
      SCOPED_TRACE(fmt::format("dead at store {} of {}", store, deaths.size()));
      const Recovered& found = deaths[store];
      done = done || (!ends_client && found.at_once != before.at_once);
      ASSERT_EQ(found.after_reaping, (done ? after : before).after_reaping);
      if (!done) continue;
      ASSERT_EQ(found.at_once, after.at_once);
      // Otherwise those who wait would have no reason to take the lock, and would never learn of the change.
      ASSERT_EQ(found.work_futex != before.work_futex, after.work_futex != before.work_futex);
      ASSERT_NE(found.change_futex, before.change_futex);
    }
  }

  Rig rig;
  const ring::Header& h = rig.segment->header();
  const queue::Root& q = queue::root_of(*rig.segment);
  std::set<Op> tried;
  std::size_t deaths_in_rollback = 0;
  std::size_t deaths_in_bulk_change = 0;

  Recovered recovered(const Segment& of) {
    copy_as_if_killed(of, *scratch_);
    return look_at(*scratch_);
  }

 private:
  /// Kills the next client too, at each store of its rollback and of the BulkChange that it finishes.
  void die_recovering(Segment& left, const std::string& expected) {
    const auto hook = [&] {
      const bool rolling_back = left.header().undo.count != 0 && queue::root_of(left).bulk.steps == 0;
      ++(rolling_back ? deaths_in_rollback : deaths_in_bulk_change);
      auto found = attempt([&] { return recovered(left).at_once; });
      if (HasFailure()) return;
      EXPECT_EQ(found.ok() ? found.value() : found.error().message, expected) << "after a second death";
    };
    with_hook(hook, [&] { const queue::Txn t(left, ring::broker_slot); });
  }

  const std::unique_ptr<Segment> scratch_ = nameless_segment();
  const std::unique_ptr<Segment> previous_ = nameless_segment();
};

TEST_F(Death, AtEveryStoreOfEveryOperation) {
  const Time soon = clock::utc() + Millis(1000);
  // clang-format off
  die_throughout({
      {Op::push, 0, {}, {spec(10)}},
      {Op::push, 0, {}, {spec(40000)}},
      {Op::batch, 1, {}, {spec(10), spec(20), spec(30), spec(9000)}},
      {Op::batch, 1, {}, {spec(10), spec(20), spec(200), spec(8000), spec(30), spec(40)}},
      {Op::add, 1, {}, {spec(10, {.front = true}), spec(10, {.key = "k"}), spec(10, {.key = "k"}),
                          spec(10, {.due_at = soon}), spec(10, {.attributes = {{"a", "b"}}})}},
      {Op::add, 2, {}, {spec(10, {.key = "k"})}},
      {Op::stage, 2, {}, {spec(10, {.park = true}), spec(10)}},
      {Op::borrow, 2, {}, {spec(10)}},
      {Op::publish, 1, {}, {spec(10)}},
      {Op::capture},
      {Op::peek, 1},
      {Op::begin_read, 2},
      {Op::edit, 0, {7}, {spec(20)}},
      {Op::edit, 0, {3}, {spec(20)}},
      {Op::unpin, 1},
      {Op::pop, 0, {}, {}, 1},
      {Op::pop_view, 2},
      {Op::join, 1},
      {Op::claim, 1},
      {Op::release, 1, {2}},
      {Op::claim, 1},
      {Op::ack, 1, {2}},
      {Op::end_read, 2},
      {Op::move, 0, {11}, {}, 2},
      {Op::park, 0, {4}},
      {Op::unpark, 0, {4}},
      {Op::merge, 0, {5, 4, 6}},
      {Op::reschedule, 0, {10}, {}, 500},
      {Op::now, 0, {10}},
      {Op::pause},
      {Op::now, 0, {10}},
      {Op::set, 0, {}, {}, 1},
      {Op::own},
      signal(Signal::idle),
      {Op::next},
      {Op::release, 0, {10}},
      {Op::next},
      {Op::sent, 0, {10}},
      signal(Signal::working),
      signal(Signal::error),
      {Op::retry},
      {Op::resume},
      {Op::next},
      signal(Signal::working),
      signal(Signal::done),
      signal(Signal::error),
      {Op::resume},
      {Op::next},
      {Op::settle, 0, {3}, {}, static_cast<std::size_t>(Outcome::limit)},
      {Op::skip},
      {Op::screen, 0, {}, {}, 1},
      {Op::keys},
      {Op::screen},
      {Op::next},
      {Op::disown},
      {Op::editing, 2, {}, {}, 1},
      {Op::join, 2},
      {Op::claim, 2},
      {Op::claim, 2},
      {Op::die, 2},
      {Op::remove, 0, {11, 8}},
      {Op::remove, 0, {5}},
      {Op::undo},
      {Op::undo},
      {Op::replace, 0, {}, {spec(10), spec(10, {.front = true}), spec(10)}},
      {Op::claim, 1},
      {Op::clear},
      {Op::leave, 1},
      {Op::capture},
      {Op::pop, 0, {}, {}, 1},
      {Op::make_room},
  });
  // clang-format on
  // The next test has these.
  tried.insert(job_ops.begin(), job_ops.end());
  tried.insert(Op::wait);
  EXPECT_EQ(tried.size(), op_names.size());
  EXPECT_GT(deaths_in_rollback, 0U);
  EXPECT_GT(deaths_in_bulk_change, 0U);
}

TEST_F(Death, AtEachStepOfAJob) {
  prepare({Op::batch, 0, {}, std::vector(4, spec(10))});
  prepare({Op::join, 0});
  prepare({Op::join, 1});
  // clang-format off
  die_throughout({
      {Op::max_attempts, 0, {}, {}, 3},
      {Op::retry_backoff, 0, {}, {}, 100},
      {Op::lease, 0, {}, {}, 500},
      {Op::max_items, 0, {}, {}, 9},
      {Op::max_bytes, 0, {}, {}, 9000},
      {Op::fits, 0, {}, {spec(10)}},
      {Op::capture},
      {Op::claim, 0},
      {Op::claim, 1, {}, {}, 9000},
      {Op::extend, 0, {1}, {}, 20000},
      {Op::extend, 1, {2}, {}, no_lease},
      {Op::fail, 0, {1}, {{"once"}}},
      {Op::claim, 0},
      {Op::begin_read, 2},
      {Op::fail, 0, {1}, {{"twice"}}},
      {Op::end_read, 2},
      {Op::release, 1, {2}, {}, 5000},
  });
  // clang-format on
  prepare({Op::wait, 0, {}, {}, 125});
  die_throughout({{Op::claim, 0}});
  prepare({Op::wait, 0, {}, {}, 500});
  die_throughout({{Op::metrics}});
  EXPECT_EQ(q.set_aside_count, 1U) << "the lease lapsed, as the third failure";
  // clang-format off
  die_throughout({
      {Op::remove, 0, {1}},
      {Op::undo},
      {Op::retry, 0, {1}},
      {Op::claim, 1},
      {Op::cancel, 0, {1}},
      {Op::claim, 1},
      {Op::cancel, 0, {1}, {}, 1},
      {Op::unpark, 0, {1}},
      {Op::max_attempts, 0, {}, {}, 1},
      {Op::claim, 1},
      {Op::fail, 1, {1}, {{"for good"}}},
      {Op::skip, 0, {1}},
      {Op::claim, 0},
      {Op::ack, 0, {3}, {spec(10)}},
      {Op::result, 0, {3}},
      {Op::add, 0, {}, {spec(10, {.key = "k", .priority = 2}), spec(10, {.priority = 1})}},
      {Op::prioritise, 0, {4}, {}, 1},
      {Op::move, 0, {6}, {}, 1},
      {Op::now, 0, {2}},
      {Op::claim, 1},
      {Op::claim, 1},
      {Op::die, 1},
  });
  // clang-format on
  EXPECT_EQ(q.set_aside_count, 2U);
  for (const Op op : job_ops) EXPECT_TRUE(tried.contains(op)) << name(op);
}

TEST_F(Death, WhileAnAckJoinsTwoRanges) {
  prepare({Op::batch, 0, {}, std::vector(5, spec(10))});
  for (int i = 0; i < 5; ++i) prepare({Op::claim});
  for (const Id id : {1, 3, 5}) prepare({Op::ack, 0, {id}});
  die_throughout({{Op::ack, 0, {2}}});
  EXPECT_EQ(q.acks.next, 2U);
}

TEST_F(Death, AtEachStepOfAnItemWithAfterFreshAndCheck) {
  using queue::Txn;
  const Attributes plan{{"after", "9"}, {"fresh", ""}, {"check", "make"}, {"repair", "1"}};
  prepare({Op::add, 0, {}, {spec(10, {.attributes = plan})}});
  prepare({Op::own});
  as_owner([](Txn& t) {
    queue::own(t, {.clear_command = "/clear", .runs_checks = true});
    queue::report(t, Signal::idle, {});
    queue::set_setting(t, "on_limit", "wait");
  });
  const auto settle = [](Outcome outcome) {
    return [=](Txn& t) { queue::end_active_step(t, 1, outcome, "why"); };
  };
  const auto next = [](Step step) { return [=](Txn& t) { EXPECT_EQ(queue::next(t, {}).step, step); }; };
  die_as_owner([](Txn& t) { queue::annotate(t, 1, tag::after_met, ""); });
  die_as_owner(next(Step::clear));
  die_as_owner(settle(Outcome::ok));
  die_as_owner(next(Step::prompt));
  as_owner(settle(Outcome::ok));
  die_as_owner(settle(Outcome::check_failed));
  die_as_owner(next(Step::repair));
  die_as_owner([](Txn& t) { queue::release(t, 1); });
  as_owner(next(Step::repair));
  die_as_owner(settle(Outcome::limit));
  die_as_owner([](Txn& t) { queue::report(t, Signal::working, {}); });
  as_owner([](Txn& t) {
    queue::report(t, Signal::idle, {});
    queue::report(t, Signal::working, {});
  });
  die_as_owner([](Txn& t) { queue::report(t, Signal::done, {}); });
  EXPECT_EQ(q.agent.phase, queue::Phase::checking);
  die_as_owner(settle(Outcome::dropped));
  as_owner([](Txn& t) { queue::set_setting(t, "fallback", "go on"); });
  die_as_owner(next(Step::prompt));
  EXPECT_EQ(q.current, 2U);
  die_as_owner([](Txn& t) { queue::release(t, 2); });
  EXPECT_EQ(q.nodes, 0U);
}

TEST_F(Death, AtEachStepOfAWorker) {
  using queue::Txn;
  prepare({Op::batch, 0, {}, std::vector(3, spec(10))});
  prepare({Op::own});
  const u32 slot = q.agent.owner;
  prepare({Op::disown});
  const auto as_worker = [&](const std::function<void(Txn&)>& work) {
    Txn t(*rig.segment, slot);
    work(t);
    queue::update_hold(t);
  };
  const auto die = [&](const std::function<void(Txn&)>& work) {
    if (!HasFailure()) die_during([&] { as_worker(work); }, false);
  };
  const auto take = [](Id id) { return [=](Txn& t) { EXPECT_EQ(queue::take_item(t, {}).item->id, id); }; };
  die([](Txn& t) { queue::join_workers(t, {}); });
  die(take(1));
  die([](Txn& t) { queue::put_back_item(t, 1); });
  as_worker(take(1));
  as_worker([](Txn& t) { queue::report_activity(t, Activity::working, "", {}); });
  die([](Txn& t) { queue::ask(t, {.text = "Which?", .choices = {"A", "B"}}); });
  die([](Txn& t) { queue::answer(t, 1, 0, {Reply::text, "A"}); });
  die([](Txn& t) { EXPECT_TRUE(queue::close_question(t)); });
  die([](Txn& t) { queue::settle_item(t, 1, Outcome::ok, "done"); });
  as_worker(take(2));
  die([](Txn& t) { queue::settle_item(t, 2, Outcome::conflict, "why"); });
  die([](Txn& t) { queue::act(t, {Verb::retry, "", 2}); });
  as_worker(take(2));
  as_worker([](Txn& t) { queue::settle_item(t, 2, Outcome::error, "why"); });
  die([](Txn& t) { queue::clear(t); });
  die([](Txn& t) { queue::act(t, {Verb::skip, "", 2}); });
  die([](Txn& t) { queue::log_turn(t, {1, "text", Outcome::rejected}); });
  die([](Txn& t) { queue::requeue_turn(t, {1, "text"}); });
  as_worker(take(1));
  if (!HasFailure()) die_during([&] { prepare({Op::leave}); }, true);
  EXPECT_EQ(q.set_aside_count, 1U);
  die([](Txn& t) { queue::log_turn(t, {1, "text", Outcome::ok}); });
  EXPECT_EQ(q.nodes, 0U);
}

TEST_F(Death, AtEitherEnd) {
  rig.reserves_for_claims = true;
  for (const Call& call : std::vector<Call>{{Op::join}, {Op::batch, 0, {}, std::vector(2, spec(10))}})
    prepare(call);
  // clang-format off
  die_throughout({
      {Op::push, 0, {}, {spec(10)}},
      {Op::push, 0, {}, {spec(10)}},
      {Op::push, 0, {}, {spec(100)}},
      {Op::batch, 0, {}, {spec(10), spec(100), spec(9000), spec(10)}},
      {Op::pop, 0, {}, {}, 1},
      {Op::pop, 0, {}, {}, 2},
      {Op::claim},
      {Op::claim, 0, {}, {}, 500},
      {Op::claim},
      {Op::claim},
      {Op::ack, 0, {6}},
  });
  // clang-format on
  EXPECT_EQ(rig.made_alone, (std::map<Op, std::size_t>{
                                {Op::push, 3}, {Op::batch, 1}, {Op::pop, 3}, {Op::claim, 4}, {Op::ack, 1}}));
  // This begins with a fold, which has acks to record and claims to give nodes.
  ASSERT_NE(q.end_claims.in_use, 0U);
  die_throughout({{Op::pause}});
  EXPECT_EQ(q.claimed, 3U);
}

TEST_F(Death, WhileTheProducersSweepAndAddAPageAlone) {
  rig.slot_bytes = 0;
  for (int page = 0; page < 3; ++page) {
    while (h.tail + h.producers.progress.load().items < (page + 1U) * ring::fifo_page_entries) {
      prepare({Op::push, 0, {}, {spec(10)}});
      prepare({Op::pop, 0, {}, {}, 1});
    }
    const Revision folded = h.revision;
    die_throughout({{Op::push, 0, {}, {spec(10)}}});
    EXPECT_EQ(h.revision, folded);
    prepare({Op::pop, 0, {}, {}, 1});
  }
}

/// A producer dies at each of its stores. A consumer then goes on, and dies at each of its own.
TEST_F(Death, AtBothEndsAtOnce) {
  using Work = std::function<void(Segment&)>;
  prepare({Op::join});
  prepare({Op::batch, 0, {}, {spec(10)}});
  const u32 slot = [&] {
    queue::Txn t = rig.lock();
    queue::add_claim_reserve(t);
    return t.slot;
  }();
  prepare({Op::push, 0, {}, {spec(10)}});
  const std::string large(100, 'l');
  const std::vector<Work> pushes{
      [](Segment& on) { EXPECT_NE(push_alone(on, "in its slot"), 0U); },
      [&](Segment& on) { EXPECT_NE(push_alone(on, std::vector<std::string_view>{large, "b"}), 0U); }};
  // Each makes a number of calls, and the third and later ones reach what is being pushed.
  Item item;
  const std::vector<std::function<void(Segment&, int)>> takes{
      [&](Segment& on, int calls) {
        while (calls-- > 0) pop_alone(on, {&item, 1});
      },
      [&](Segment& on, int calls) {
        for (int call = 0; call < calls; ++call)
          (void)(call % 3 == 2 ? ack_alone(on, slot, item.id) : claim_alone(on, slot, item));
      }};
  constexpr int calls = 6;

  const auto live = nameless_segment();
  const auto producer_dead = nameless_segment();
  for (const Work& push : pushes) {
    for (const auto& take : takes) {
      std::set<std::string> possible;
      for (int state = 0; state < 2 * (calls + 1); ++state) {
        copy_as_if_killed(*rig.segment, *live);
        if (state % 2 != 0) push(*live);
        take(*live, state / 2);
        possible.insert(recovered(*live).at_once);
      }
      std::set<std::string> found;
      const auto consumer_dies = [&] { found.insert(recovered(*producer_dead).at_once); };
      const auto producer_dies = [&] {
        copy_as_if_killed(*live, *producer_dead);
        with_hook(consumer_dies, [&] { take(*producer_dead, calls); });
      };
      copy_as_if_killed(*rig.segment, *live);
      with_hook(producer_dies, [&] { push(*live); });
      EXPECT_EQ(found, possible);
    }
  }
}

TEST_F(Death, WhileDueItemsBecomeReady) {
  const PushOptions later{.due_at = clock::utc() + Millis(1000)};
  prepare({Op::add, 0, {}, {spec(10, later), spec(10, later)}});
  prepare({Op::wait, 0, {}, {}, 1000});
  die_throughout({{Op::pop, 0, {}, {}, 1}});
  EXPECT_EQ(q.nodes, 1U);
}

TEST_F(Death, WhileTheFifoAddsAndDropsAPage) {
  prepare({Op::batch, 0, {}, std::vector(ring::fifo_page_entries - 2, spec(10))});
  prepare({Op::pop, 0, {}, {}, ring::fifo_page_entries - 3});
  die_throughout({{Op::batch, 0, {}, {spec(10), spec(10), spec(10)}}});
  prepare({Op::pop, 0, {}, {}, 2});
  die_throughout({{Op::pop, 0, {}, {}, 1}, {Op::make_room}});
  EXPECT_EQ(h.fifo[0], 0U);
}

TEST_F(Death, WhileAnOldEntryIsEvicted) {
  constexpr Id count = 9 * ring::fifo_page_entries - 1;
  prepare({Op::batch, 0, {}, std::vector(count, spec(10))});
  Call removal{Op::remove};
  for (Id id = 2; id <= count; ++id) removal.ids.push_back(id);
  prepare(removal);
  die_throughout({{Op::push, 0, {}, {spec(10)}}});
  EXPECT_EQ(q.nodes, 1U);
}

TEST_F(Death, WhileRanksAreSpread) {
  prepare({Op::batch, 0, {}, std::vector(4, spec(10))});
  for (Id i = 0; i < 41; ++i) prepare({Op::move, 0, {2 + i % 3}, {}, 2});
  const Revision before = h.revision;
  die_throughout({{Op::move, 0, {4}, {}, 2}});
  EXPECT_GT(h.revision, before + 1);
}

TEST_F(Death, WhileOldTurnsExpire) {
  prepare({Op::batch, 0, {}, std::vector(limits::history_turns + 2, spec(10))});
  prepare({Op::own});
  prepare(signal(Signal::idle));
  const auto ok = static_cast<std::size_t>(Outcome::ok);
  for (Id id = 1; id <= limits::history_turns + 1; ++id) {
    prepare({Op::next});
    prepare({Op::settle, 0, {id}, {}, ok});
  }
  prepare({Op::next});
  die_throughout({{Op::settle, 0, {q.current}, {}, ok}});
  EXPECT_EQ(q.swept_turn, 1U);
}

TEST(RealDeath, AtEveryStoreOfAReplace) {
  const Call replace{Op::replace, 0, {}, {spec(10, {.key = "k"}), spec(10)}};
  const Call fill{Op::batch, 1, {}, {spec(10), spec(20)}};
  std::vector<std::string> states;
  for (int fatal = 0, status = 1; status != 0; ++fatal) {
    Rig rig;
    rig.perform(fill);
    if (states.empty()) states.push_back(rig.observe());
    const pid_t child = ::fork();
    if (child == 0) {
      at_store = [&] {
        if (fatal-- == 0) ::raise(SIGKILL);
      };
      ::_exit(attempt([&] { rig.perform(replace); }).ok() ? 0 : 1);
    }
    ASSERT_EQ(::waitpid(child, &status, 0), child);
    ASSERT_TRUE(status == 0 || WIFSIGNALED(status));
    if (const std::string found = rig.observe(); found != states.back()) states.push_back(found);
  }
  EXPECT_EQ(states.size(), 2U) << "the old state, then the new, and no other";
}

}  // namespace
}  // namespace tabq::test
