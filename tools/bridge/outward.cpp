/// From a tab to a topic. An item leaves the tab only once a subscriber's queue has it.
#include <fmt/format.h>

#include <cstring>
#include <iceoryx_posh/popo/untyped_publisher.hpp>

#include "topic.hpp"

namespace tabq::bridge {
namespace {

using iox::popo::AllocationError;

/// A stopped lock holder delays the bridge, and does not end it.
template <class Call>
auto patiently(const Daemon& daemon, Call call) {
  for (;;) {
    auto result = call();
    if (result.ok() || result.error().code != Code::busy || daemon.stopping())
      return std::move(result).value();
  }
}

class Outward {
 public:
  Outward(const Route& route, Tab& tab, const Daemon& daemon)
      : tab_(tab),
        daemon_(daemon),
        publisher_(topic_of(route),
                   {.subscriberTooSlowPolicy = iox::popo::ConsumerTooSlowPolicy::WAIT_FOR_CONSUMER}) {}

  void run() {
    while (!daemon_.stopping()) {
      if (!publisher_.hasSubscribers()) {
        std::this_thread::sleep_for(retry_period);
      } else if (patiently(daemon_, [&] { return tab_.claim(item_, tick); })) {
        send();
      }
    }
    say(fmt::format("published {} items, and parked {}", published_, parked_));
  }

 private:
  void send() {
    auto chunk = publisher_.loan(static_cast<std::uint32_t>(item_.data.size()));
    while (chunk.has_error() && chunk.get_error() == AllocationError::RUNNING_OUT_OF_CHUNKS) {
      if (daemon_.stopping()) return give_back();
      std::this_thread::sleep_for(retry_period);
      chunk = publisher_.loan(static_cast<std::uint32_t>(item_.data.size()));
    }
    if (chunk.has_error()) return park();
    std::memcpy(chunk.value(), item_.data.data(), item_.data.size());
    publisher_.publish(chunk.value());
    if (daemon_.cut_short() || daemon_.gone() || !publisher_.hasSubscribers()) return give_back();
    patiently(daemon_, [&] { return tab_.ack(item_.id); });
    ++published_;
  }

  void give_back() {
    patiently(daemon_, [&] { return tab_.release(item_.id); });
  }

  void park() {
    give_back();
    // Another consumer may have taken it meanwhile.
    if (!tab_.park(item_.id).ok()) return;
    ++parked_;
    say(fmt::format(
        "parked item {}: RouDi has no chunk for its {} bytes. Give RouDi a larger pool, then unpark it",
        item_.id, item_.data.size()));
  }

  Tab& tab_;
  const Daemon& daemon_;
  iox::popo::UntypedPublisher publisher_;
  Item item_;
  std::uint64_t published_ = 0;
  std::uint64_t parked_ = 0;
};

}  // namespace

void carry_outward(const Route& route, Tab& tab, const Daemon& daemon) {
  Outward outward(route, tab, daemon);
  say(fmt::format("carrying tab \"{}\" to {}", printable(tab.name()), printable(route.name)));
  outward.run();
}

}  // namespace tabq::bridge
