// The real runner, over a real tab, with a scripted AgentSession and no terminal.
#include "tools/runner/runner.hpp"

#include <gtest/gtest.h>

#include <utility>

#include "support/instance.hpp"

namespace tabq::runner {
namespace {

using namespace std::chrono_literals;
using namespace agents;
using Texts = std::vector<std::string>;

/// An agent that finishes each turn at once. A test changes that by replacing the functions.
struct ScriptedSession : AgentSession {
  ScriptedSession() = default;
  ScriptedSession(const ScriptedSession&) = delete;
  ScriptedSession& operator=(const ScriptedSession&) = delete;

  std::function<void()> on_start = [this] { report(Signal::idle); };
  std::function<void()> deliver = [this] { request_check(); };
  std::function<void()> play_turn = [this] { report(Signal::working), report(Signal::done); };
  std::function<bool()> exits;
  std::function<void()> before_first_wait;

  EventHandler emit;
  Item item;
  bool pending = false;
  Texts offered;    ///< What send() was given.
  Texts submitted;  ///< What reached the agent.
  std::vector<Hold> obstacles;
  int cancels = 0;
  int stops = 0;
  Status status;
  Attributes settings;
  const Instant give_up_at = Instant::clock::now() + 60s;

  void report(Signal signal, std::string detail = {}) const {
    emit(StatusReport{signal, {.detail = std::move(detail)}});
  }
  void request_check() const { emit(CheckRequest{item.id, Sent::prompt}); }
  void release() const { emit(ItemReleased{item.id}), emit(DeliveryFinished{}); }

  [[nodiscard]] OwnOptions own_options() const override { return {.defaults = {.settle = 0ms}}; }
  [[nodiscard]] Texts watched_settings() const override { return {"prefix"}; }
  void start(EventHandler handler) override { emit = std::move(handler), on_start(); }
  void stop() override { ++stops; }

  void send(Item next) override {
    item = std::move(next);
    offered.push_back(item.data);
    pending = true;
  }

  void on_check_result(std::optional<Hold> obstacle) override {
    if (obstacle) {
      obstacles.push_back(*obstacle);
      return release();
    }
    submitted.push_back(item.data);
    play_turn();
    emit(DeliveryFinished{});
  }

  void cancel() override {
    ++cancels;
    if (std::exchange(pending, false)) release();
  }

  void on_tab_update(const Status& latest, const Attributes& values) override {
    status = latest;
    settings = values;
  }

  Instant prepare_wait(Poller& /*poller*/) override {
    if (before_first_wait) std::exchange(before_first_wait, {})();
    if (std::exchange(pending, false)) deliver();
    return give_up_at;
  }

  std::optional<SessionExit> handle_ready(const Poller& /*poller*/) override {
    if (Instant::clock::now() >= give_up_at) throw std::runtime_error("the script never reached its end");
    return exits() ? std::optional(SessionExit{7}) : std::nullopt;
  }
};

class ThreadsOfTheRunner : public testing::Test {
 protected:
  void push(const Texts& texts) {
    for (const auto& text : texts) tab.push(text).value();
  }
  void run_until(std::function<bool()> exits) {
    session.exits = std::move(exits);
    auto own_handle = sandbox.open();
    EXPECT_EQ(run(own_handle, session).status, 7);
    EXPECT_EQ(session.stops, 1);
    EXPECT_EQ(tab.status().value().owner_pid, 0);
  }
  void run_until_submitted(std::size_t count) {
    run_until([&] { return session.submitted.size() == count; });
  }
  void run_until_stopped() {
    run_until([&] { return session.status.hold == Hold::stopped; });
  }
  Texts logged_ok() {
    Texts texts;
    for (const Turn& turn : tab.history().value()) {
      EXPECT_EQ(turn.outcome, Outcome::ok);
      texts.push_back(turn.data);
    }
    return texts;
  }

  const test::Sandbox sandbox;
  Tab tab = sandbox.open();
  ScriptedSession session;
};

TEST_F(ThreadsOfTheRunner, PassEachItemOnceAndLeaveNoRequestUndone) {
  Texts texts;
  for (int i = 0; i < 20; ++i) texts.push_back(std::to_string(i));
  push(texts);
  std::size_t suspensions = 0;
  session.play_turn = [&] {
    session.emit(SuspendRequest{[&] { ++suspensions; }});
    session.report(Signal::working);
    session.emit(ScreenReport{Screen::empty});
    session.report(Signal::done);
  };
  // The agent exits before the last turn's events are applied.
  run_until_submitted(texts.size());
  EXPECT_EQ(session.offered, texts);
  EXPECT_EQ(session.obstacles, std::vector<Hold>{});
  EXPECT_EQ(logged_ok(), texts);
  EXPECT_EQ(suspensions, texts.size());
}

TEST_F(ThreadsOfTheRunner, StopAtATurnThatEndsInAnError) {
  push({"good", "bad", "never"});
  session.play_turn = [&] {
    session.report(Signal::working);
    session.report(session.item.data == "bad" ? Signal::error : Signal::done, "HTTP 500");
  };
  run_until_stopped();
  EXPECT_EQ(session.offered, (Texts{"good", "bad"}));
  EXPECT_EQ(logged_ok(), Texts{"good"});
  const auto listing = tab.items().value();
  EXPECT_EQ(listing.status.outcome, Outcome::error);
  EXPECT_EQ(listing.status.detail, "HTTP 500");
  EXPECT_EQ(listing.items.at(1).state, State::queued);
}

TEST_F(ThreadsOfTheRunner, StopAnItemThatTheSessionRefuses) {
  push({"unfit", "never"});
  session.deliver = [&] {
    session.emit(ItemEnded{session.item.id, Outcome::error, "too long"});
    session.emit(DeliveryFinished{});
  };
  run_until_stopped();
  EXPECT_EQ(session.offered, Texts{"unfit"});
  EXPECT_EQ(tab.status().value().outcome, Outcome::error);
  EXPECT_EQ(tab.status().value().detail, "too long");
}

TEST_F(ThreadsOfTheRunner, RefuseADeliveryIntoADialogAndOfferTheItemAgain) {
  push({"first", "second"});
  session.deliver = [&] {
    const bool dialog = session.offered.size() == 1;
    if (dialog) session.report(Signal::blocked);
    session.request_check();
    if (dialog) session.report(Signal::idle);
  };
  run_until_submitted(2);
  EXPECT_EQ(session.obstacles, std::vector{Hold::dialog});
  EXPECT_EQ(session.offered, (Texts{"first", "first", "second"}));
  EXPECT_EQ(logged_ok(), (Texts{"first", "second"}));
}

TEST_F(ThreadsOfTheRunner, CancelAnItemThatWasChosenBeforeTheUserTyped) {
  push({"only"});
  session.exits = [&] { return !session.submitted.empty(); };
  // This runs on the event loop's thread, so the key comes after the claim and before send().
  session.before_first_wait = [&] {
    for (auto status = tab.status().value(); status.current == 0; status = tab.status().value()) {
      ASSERT_TRUE(tab.wait_change(status.changes, 60s).value());
    }
    session.emit(Keys::typed);
  };
  auto own_handle = sandbox.open();
  run(own_handle, session);
  EXPECT_EQ(session.cancels, 1);
  EXPECT_EQ(session.offered, (Texts{"only", "only"}));
  EXPECT_EQ(session.submitted, Texts{"only"});
  EXPECT_EQ(logged_ok(), Texts{"only"});
}

TEST_F(ThreadsOfTheRunner, QueueAnUntouchedItemAgainWhenTheAgentExits) {
  push({"only"});
  run_until([&] { return session.pending; });
  EXPECT_EQ(tab.items().value().items.at(0).state, State::queued);
}

TEST_F(ThreadsOfTheRunner, StopAnItemWhoseAgentExitsInItsTurn) {
  push({"only"});
  session.play_turn = [&] { session.report(Signal::working); };
  run_until_submitted(1);
  EXPECT_EQ(tab.status().value().outcome, Outcome::exited);
}

TEST_F(ThreadsOfTheRunner, PauseOnRequestAndPassOnTheWatchedSettings) {
  push({"never"});
  tab.set("prefix", "please").value();
  session.on_start = [&] { session.emit(PauseRequest{"a reason"}), session.report(Signal::idle); };
  run_until([&] { return session.status.hold == Hold::paused; });
  EXPECT_EQ(session.status.notice, "a reason");
  EXPECT_EQ(session.settings, (Attributes{{"prefix", "please"}}));
  EXPECT_EQ(session.offered, Texts{});
}

TEST_F(ThreadsOfTheRunner, GiveTheTabUpIfTheAgentCannotStart) {
  session.on_start = [] { throw Failure(Code::invalid, "no such program"); };
  EXPECT_THROW(run(tab, session), Failure);
  EXPECT_EQ(session.stops, 1);
  EXPECT_EQ(tab.status().value().owner_pid, 0);
}

TEST_F(ThreadsOfTheRunner, StartNoAgentOnATabThatHasAnOwner) {
  tab.own().value();
  auto second = sandbox.open();
  EXPECT_THROW(run(second, session), Failure);
  EXPECT_FALSE(session.emit);
  EXPECT_NE(tab.status().value().owner_pid, 0);
}

}  // namespace
}  // namespace tabq::runner
