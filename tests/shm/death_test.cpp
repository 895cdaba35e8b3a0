/// Death before every store to shared memory.
///
/// A killed process leaves the segment as it was at that instant, with the lock marked by the kernel. So the
/// hook copies the segment, marks the copy's lock and plays the next client there, and one run of a call
/// tries all its deaths. One test kills real processes, to show that the two are the same.
#include <gtest/gtest.h>
#include <linux/futex.h>
#include <sys/wait.h>

#include <csignal>
#include <set>

#include "rig.hpp"

namespace {
std::function<void()> at_store;
}

void tabq::ring::store_hook() {
  if (!at_store) return;
  // The hook's own stores are not the victim's.
  auto hook = std::exchange(at_store, nullptr);
  hook();
  at_store = std::move(hook);
}

namespace tabq::test {
namespace {

using ring::Segment;

template <class Work>
void with_hook(std::function<void()> hook, const Work& work) {
  at_store = std::move(hook);
  const Result<> done = attempt(work);
  at_store = nullptr;
  done.value();
}

void copy_as_if_killed(const Segment& from, Segment& to) {
  const auto size = static_cast<std::size_t>(from.file().stat().st_size);
  if (to.file().stat().st_size < static_cast<off_t>(size) && to.back(0, size) != 0)
    fail_errno("grow", "a copy");
  constexpr std::size_t start = sizeof(ring::Identity);
  std::memcpy(to.base() + start, from.base() + start, size - start);
  if (ring::lock_owner(to) != 0) to.header().mutex.__data.__lock = FUTEX_OWNER_DIED;
}

/// What the next client finds.
struct Aftermath {
  /// The bells as a sleeper reads them, before anyone has taken the lock.
  u32 work_bell;
  u32 change_bell;
  std::string at_once;
  std::string after_reaping;  ///< No client of a copy is alive.
};

Aftermath look_at(Segment& segment) {
  Aftermath found{segment.header().work.value, segment.header().change.value};
  queue::Txn t(segment, ring::broker_slot);
  found.at_once = observe(t);
  queue::reap(t);
  found.after_reaping = observe(t);
  return found;
}

Wish wish(std::size_t size, PushOptions options = {}) {
  static char fill = 0;
  return {std::string(size, ++fill), std::move(options)};
}

Call signal(Signal word) { return {.verb = Verb::signal, .number = static_cast<std::size_t>(word)}; }

class Death : public testing::Test {
 protected:
  void prepare(const Call& call) { ASSERT_FALSE(rig.perform(call).starts_with("refused")) << text(call); }

  void die_throughout(const std::vector<Call>& calls) {
    for (const Call& call : calls) {
      SCOPED_TRACE(text(call));
      // A client's end takes many commits, and whoever reaps it makes the rest.
      if (!HasFailure())
        die_during([&] { prepare(call); }, call.verb == Verb::leave || call.verb == Verb::die);
      tried.insert(call.verb);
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

  Rig rig;
  const ring::Header& h = rig.segment->header();
  const queue::Root& q = queue::root_of(*rig.segment);
  std::set<Verb> tried;
  std::size_t deaths_in_rollback = 0;
  std::size_t deaths_in_job = 0;

 private:
  Aftermath aftermath(const Segment& of) {
    copy_as_if_killed(of, *scratch_);
    return look_at(*scratch_);
  }

  /// Kills the next client too, at each store of its rollback and of the job that it finishes.
  void die_recovering(Segment& left, const std::string& expected) {
    const auto hook = [&] {
      const bool rolling_back = left.header().mutex.__data.__owner == INT_MAX;
      ++(rolling_back ? deaths_in_rollback : deaths_in_job);
      auto found = attempt([&] { return aftermath(left).at_once; });
      if (HasFailure()) return;
      EXPECT_EQ(found.ok() ? found.value() : found.error().message, expected) << "after a second death";
    };
    with_hook(hook, [&] { const queue::Txn t(left, ring::broker_slot); });
  }

  void die_during(const std::function<void()>& work, bool ends_client) {
    const Aftermath before = aftermath(*rig.segment);
    std::vector<Aftermath> deaths;
    u64 logged = 0;
    const auto hook = [&] {
      if (HasFailure()) return;
      // The death just before a commit leaves the most to roll back.
      const bool committed = std::exchange(logged, h.undo[0].count + h.undo[1].count) > 0 && logged == 0;
      if (committed) die_recovering(*previous_, deaths.back().at_once);
      copy_as_if_killed(*rig.segment, *previous_);
      auto found = attempt([&] { return aftermath(*rig.segment); });
      ASSERT_TRUE(found.ok()) << "dead at store " << deaths.size() << ": " << found.error().message;
      deaths.push_back(std::move(found).value());
    };
    with_hook(hook, work);
    const Aftermath after = aftermath(*rig.segment);
    ASSERT_FALSE(deaths.empty());

    bool done = false;
    for (std::size_t store = 0; store < deaths.size(); ++store) {
      SCOPED_TRACE(fmt::format("dead at store {} of {}", store, deaths.size()));
      const Aftermath& found = deaths[store];
      done = done || (!ends_client && found.at_once != before.at_once);
      ASSERT_EQ(found.after_reaping, (done ? after : before).after_reaping);
      if (!done) continue;
      ASSERT_EQ(found.at_once, after.at_once);
      // Otherwise those who wait would have no reason to take the lock, and would never learn of the change.
      ASSERT_EQ(found.work_bell != before.work_bell, after.work_bell != before.work_bell);
      ASSERT_NE(found.change_bell, before.change_bell);
    }
  }

  const std::unique_ptr<Segment> scratch_ = nameless_segment();
  const std::unique_ptr<Segment> previous_ = nameless_segment();
};

TEST_F(Death, AtEveryStoreOfEveryOperation) {
  const Time soon = clock::utc() + Millis(1000);
  // clang-format off
  die_throughout({
      {Verb::push, 0, {}, {wish(10)}},
      {Verb::push, 0, {}, {wish(40000)}},
      {Verb::batch, 1, {}, {wish(10), wish(20), wish(30), wish(9000)}},
      {Verb::batch, 1, {}, {wish(10), wish(20), wish(200), wish(8000), wish(30), wish(40)}},
      {Verb::add, 1, {}, {wish(10, {.front = true}), wish(10, {.key = "k"}), wish(10, {.key = "k"}),
                          wish(10, {.due_at = soon}), wish(10, {.attributes = {{"a", "b"}}})}},
      {Verb::add, 2, {}, {wish(10, {.key = "k"})}},
      {Verb::stage, 2, {}, {wish(10, {.park = true}), wish(10)}},
      {Verb::borrow, 2, {}, {wish(10)}},
      {Verb::publish, 1, {}, {wish(10)}},
      {Verb::capture},
      {Verb::peek, 1},
      {Verb::begin_read, 2},
      {Verb::edit, 0, {7}, {wish(20)}},
      {Verb::edit, 0, {3}, {wish(20)}},
      {Verb::unpin, 1},
      {Verb::pop, 0, {}, {}, 1},
      {Verb::pop_view, 2},
      {Verb::claim, 1},
      {Verb::release, 1, {2}},
      {Verb::claim, 1},
      {Verb::ack, 1, {2}},
      {Verb::end_read, 2},
      {Verb::move, 0, {11}, {}, 2},
      {Verb::park, 0, {4}},
      {Verb::unpark, 0, {4}},
      {Verb::merge, 0, {5, 4, 6}},
      {Verb::reschedule, 0, {10}, {}, 500},
      {Verb::now, 0, {10}},
      {Verb::pause},
      {Verb::now, 0, {10}},
      {Verb::set, 0, {}, {}, 1},
      {Verb::own},
      signal(Signal::idle),
      {Verb::next},
      {Verb::release, 0, {10}},
      {Verb::next},
      {Verb::sent, 0, {10}},
      signal(Signal::working),
      signal(Signal::error),
      {Verb::retry},
      {Verb::resume},
      {Verb::next},
      signal(Signal::working),
      signal(Signal::done),
      signal(Signal::error),
      {Verb::resume},
      {Verb::next},
      {Verb::settle, 0, {3}, {}, static_cast<std::size_t>(Outcome::limit)},
      {Verb::skip},
      {Verb::screen, 0, {}, {}, 1},
      {Verb::keys},
      {Verb::screen},
      {Verb::next},
      {Verb::disown},
      {Verb::editing, 2, {}, {}, 1},
      {Verb::claim, 2},
      {Verb::claim, 2},
      {Verb::die, 2},
      {Verb::remove, 0, {11, 8}},
      {Verb::remove, 0, {5}},
      {Verb::undo},
      {Verb::undo},
      {Verb::replace, 0, {}, {wish(10), wish(10, {.front = true}), wish(10)}},
      {Verb::claim, 1},
      {Verb::clear},
      {Verb::leave, 1},
      {Verb::capture},
      {Verb::pop, 0, {}, {}, 1},
      {Verb::tidy},
  });
  // clang-format on
  tried.insert(Verb::wait);
  EXPECT_EQ(tried.size(), verb_names.size());
  EXPECT_GT(deaths_in_rollback, 0U);
  EXPECT_GT(deaths_in_job, 0U);
}

TEST_F(Death, AtEachStepOfAnItemWithAPlan) {
  using queue::Txn;
  const Attributes plan{{"after", "9"}, {"fresh", ""}, {"check", "make"}, {"repair", "1"}};
  prepare({Verb::add, 0, {}, {wish(10, {.attributes = plan})}});
  prepare({Verb::own});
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

TEST_F(Death, OnTheExpressPath) {
  prepare({Verb::push, 0, {}, {wish(10)}});
  die_throughout({{Verb::push, 0, {}, {wish(10)}}, {Verb::pop, 0, {}, {}, 2}});
}

TEST_F(Death, WhileDueItemsAreOffered) {
  const PushOptions later{.due_at = clock::utc() + Millis(1000)};
  prepare({Verb::add, 0, {}, {wish(10, later), wish(10, later)}});
  prepare({Verb::wait, 0, {}, {}, 1000});
  die_throughout({{Verb::pop, 0, {}, {}, 1}});
  EXPECT_EQ(q.nodes, 1U);
}

TEST_F(Death, WhileTheLaneTakesAndDropsAPage) {
  prepare({Verb::batch, 0, {}, std::vector(ring::fifo_page_entries - 2, wish(10))});
  prepare({Verb::pop, 0, {}, {}, ring::fifo_page_entries - 3});
  die_throughout({{Verb::batch, 0, {}, {wish(10), wish(10), wish(10)}}});
  prepare({Verb::pop, 0, {}, {}, 2});
  die_throughout({{Verb::pop, 0, {}, {}, 1}, {Verb::tidy}});
  EXPECT_EQ(h.fifo[0], 0U);
}

TEST_F(Death, WhileAStragglerIsEvicted) {
  constexpr Id count = 9 * ring::fifo_page_entries - 1;
  prepare({Verb::batch, 0, {}, std::vector(count, wish(10))});
  Call removal{Verb::remove};
  for (Id id = 2; id <= count; ++id) removal.ids.push_back(id);
  prepare(removal);
  die_throughout({{Verb::push, 0, {}, {wish(10)}}});
  EXPECT_EQ(q.nodes, 1U);
}

TEST_F(Death, WhileRanksAreSpread) {
  prepare({Verb::batch, 0, {}, std::vector(4, wish(10))});
  for (Id i = 0; i < 41; ++i) prepare({Verb::move, 0, {2 + i % 3}, {}, 2});
  const Revision before = h.revision;
  die_throughout({{Verb::move, 0, {4}, {}, 2}});
  EXPECT_GT(h.revision, before + 1);
}

TEST_F(Death, WhileTheHistoryMakesWay) {
  prepare({Verb::batch, 0, {}, std::vector(limits::history_turns + 2, wish(10))});
  prepare({Verb::own});
  prepare(signal(Signal::idle));
  const auto ok = static_cast<std::size_t>(Outcome::ok);
  for (Id id = 1; id <= limits::history_turns + 1; ++id) {
    prepare({Verb::next});
    prepare({Verb::settle, 0, {id}, {}, ok});
  }
  prepare({Verb::next});
  die_throughout({{Verb::settle, 0, {q.current}, {}, ok}});
  EXPECT_EQ(q.swept_turn, 1U);
}

TEST(RealDeath, AtEveryStoreOfAReplace) {
  const Call replace{Verb::replace, 0, {}, {wish(10, {.key = "k"}), wish(10)}};
  const Call fill{Verb::batch, 1, {}, {wish(10), wish(20)}};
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
