/// From a topic to a tab. While the tab is full, samples wait in iceoryx's queue. When that is full too, the
/// publisher waits, or else iceoryx discards the oldest, which shows here as a gap in the sequence numbers.
#include <fmt/format.h>

#include <iceoryx_posh/popo/untyped_subscriber.hpp>
#include <map>
#include <set>
#include <utility>

#include "topic.hpp"

namespace tabq::bridge {
namespace {

using iox::mepoo::ChunkHeader;
using iox::popo::QueueFullPolicy;
using iox::popo::UniquePortId;
using Steady = std::chrono::steady_clock;

constexpr std::chrono::seconds report_period{1};

class Inward {
 public:
  Inward(const Route& route, Tab& tab, const Daemon& daemon)
      : route_(route),
        tab_(tab),
        daemon_(daemon),
        subscriber_(topic_of(route),
                    {.queueFullPolicy = route.push_back ? QueueFullPolicy::BLOCK_PRODUCER
                                                        : QueueFullPolicy::DISCARD_OLDEST_DATA}) {
    if (route.push_back) witness_.emplace(topic_of(route), iox::popo::SubscriberOptions{.queueCapacity = 1});
    if (waiter_.attachState(subscriber_, iox::popo::SubscriberState::HAS_DATA).has_error()) {
      throw Failure(Code::system, "iceoryx cannot wait on the topic");
    }
  }

  void run() {
    while (!daemon_.stopping()) {
      if (!carry_one()) waiter_.timedWait(iox::units::Duration::fromMilliseconds(tick.count()));
      if (Steady::now() >= next_report_) report();
    }
    // Samples keep coming until RouDi has ended the subscription.
    subscriber_.unsubscribe();
    for (bool subscribed = true; subscribed; std::this_thread::sleep_for(Millis(1))) {
      subscribed =
          subscriber_.getSubscriptionState() != iox::SubscribeState::NOT_SUBSCRIBED && !daemon_.gone();
      while (carry_one()) continue;
    }
    say(fmt::format("queued {} samples, and lost {}", queued_, losses()));
  }

 private:
  bool carry_one() {
    auto sample = subscriber_.take();
    if (sample.has_error()) return false;
    const ChunkHeader& header = *ChunkHeader::fromUserPayload(sample.value());
    count_gap(header);
    ++(queue({static_cast<const char*>(sample.value()), header.userPayloadSize()}) ? queued_ : lost_);
    subscriber_.release(sample.value());
    return true;
  }

  void count_gap(const ChunkHeader& header) {
    const auto [expected, is_new] = next_sequence_.try_emplace(header.originId(), header.sequenceNumber());
    const std::uint64_t gap =
        header.sequenceNumber() - std::exchange(expected->second, header.sequenceNumber() + 1);
    lost_ += gap;
    // No gap shows the loss of a publisher's first or last samples.
    if (subscriber_.hasMissedData()) {
      overflowed_ = true;
      inexact_ |= is_new || next_sequence_.size() > 1;
    }
  }

  /// False if the tab will not take the sample.
  bool queue(std::string_view data) {
    for (;;) {
      if (route_.max_items) wait_for_room(*route_.max_items);
      const auto pushed = tab_.push(data);
      if (pushed.ok()) return true;
      const Error& error = pushed.error();
      const bool may_pass =
          error.code == Code::full || error.code == Code::no_space || error.code == Code::busy;
      if (!may_pass && error.code != Code::invalid) throw Failure(error);
      say_once(error.message);
      if (!may_pass || daemon_.stopping()) return false;
      std::this_thread::sleep_for(retry_period);
    }
  }

  /// At a stop, what iceoryx still holds may pass `max_items`, as it would be lost.
  void wait_for_room(std::size_t max_items) {
    while (!daemon_.stopping()) {
      auto status = tab_.status();
      if (!status.ok() || status.value().items < max_items) return;
      say_once(fmt::format("the tab is full at {} items; samples wait for room", max_items));
      (void)tab_.wait_change(status.value().changes, tick);
    }
  }

  void say_once(const std::string& message) {
    if (std::exchange(last_said_, message) != message) say(message);
  }

  [[nodiscard]] std::string losses() const {
    return inexact_ ? fmt::format("at least {}", std::max<std::uint64_t>(lost_, 1)) : std::to_string(lost_);
  }

  void report() {
    next_report_ = Steady::now() + report_period;
    if (std::exchange(overflowed_, false) || lost_ != reported_) say("samples lost so far: " + losses());
    reported_ = lost_;
    if (!witness_) return;
    // iceoryx connects a subscriber that pushes back only to publishers that will wait, and says nothing.
    if (witnessed_ && !subscriber_.hasData() && !next_sequence_.contains(*witnessed_) &&
        unheard_.insert(*witnessed_).second) {
      say("a publisher's samples do not arrive, as it does not wait for consumers. Give it "
          "WAIT_FOR_CONSUMER, "
          "or leave out --push-back");
    }
    witness_->take().and_then([&](const void* sample) {
      witnessed_ = ChunkHeader::fromUserPayload(sample)->originId();
      witness_->release(sample);
    });
  }

  const Route& route_;
  Tab& tab_;
  const Daemon& daemon_;
  iox::popo::UntypedSubscriber subscriber_;
  iox::popo::WaitSet<1> waiter_;
  std::map<UniquePortId, std::uint64_t> next_sequence_;

  std::optional<iox::popo::UntypedSubscriber> witness_;  ///< Hears every publisher.
  std::optional<UniquePortId> witnessed_;
  std::set<UniquePortId> unheard_;

  std::uint64_t queued_ = 0;
  std::uint64_t lost_ = 0;
  std::uint64_t reported_ = 0;
  bool overflowed_ = false;
  bool inexact_ = false;
  std::string last_said_;
  Steady::time_point next_report_;
};

}  // namespace

void carry_inward(const Route& route, Tab& tab, const Daemon& daemon) {
  Inward inward(route, tab, daemon);
  say(fmt::format("carrying {} into tab \"{}\"", printable(route.name), printable(tab.name())));
  inward.run();
}

}  // namespace tabq::bridge
