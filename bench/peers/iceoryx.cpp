/// iceoryx: an untyped publisher and subscriber, set to lose nothing, and a WaitSet to block on.
/// RouDi, iceoryx's daemon, must be running: bench/run starts it.
#include <unistd.h>

#include <cstring>
#include <iceoryx_hoofs/log/logmanager.hpp>
#include <iceoryx_posh/popo/untyped_publisher.hpp>
#include <iceoryx_posh/popo/untyped_subscriber.hpp>
#include <iceoryx_posh/popo/wait_set.hpp>
#include <iceoryx_posh/runtime/posh_runtime.hpp>
#include <optional>

#include "harness/options.hpp"
#include "harness/peer.hpp"

namespace bench {
namespace {

using iox::capro::ServiceDescription;

class Publisher final : public Sender {
 public:
  explicit Publisher(const ServiceDescription& topic)
      : publisher_(topic, {.subscriberTooSlowPolicy = iox::popo::ConsumerTooSlowPolicy::WAIT_FOR_CONSUMER}) {
    while (!publisher_.hasSubscribers()) usleep(1000);
  }

  void send(std::string_view message) override { publish(message.data(), message.size()); }
  void lend(std::int64_t word) override { publish(&word, sizeof word); }

 private:
  void publish(const void* start, std::size_t size) {
    auto chunk = publisher_.loan(static_cast<std::uint32_t>(options().bytes));
    if (chunk.has_error()) throw std::runtime_error("iceoryx has no free chunk of this size");
    std::memcpy(chunk.value(), start, size);
    publisher_.publish(chunk.value());
  }

  iox::popo::UntypedPublisher publisher_;
};

class Subscriber final : public Receiver {
 public:
  /// The queue's default capacity is also its greatest, 256.
  Subscriber(const ServiceDescription& topic, Wait wait)
      : subscriber_(topic, {.queueFullPolicy = iox::popo::QueueFullPolicy::BLOCK_PRODUCER}) {
    if (wait == Wait::block &&
        wait_set_.emplace().attachState(subscriber_, iox::popo::SubscriberState::HAS_DATA).has_error()) {
      throw std::runtime_error("iceoryx cannot attach a subscriber to a WaitSet");
    }
  }

  std::string_view receive() override {
    take(buffer_.data(), buffer_.size());
    return {buffer_.data(), buffer_.size()};
  }

  std::int64_t receive_lent() override {
    std::int64_t word = 0;
    take(&word, sizeof word);
    return word;
  }

 private:
  void take(void* into, std::size_t size) {
    for (;;) {
      auto chunk = subscriber_.take();
      if (!chunk.has_error()) {
        std::memcpy(into, chunk.value(), size);
        subscriber_.release(chunk.value());
        return;
      }
      if (wait_set_) wait_set_->wait();
    }
  }

  iox::popo::UntypedSubscriber subscriber_;
  std::optional<iox::popo::WaitSet<1>> wait_set_;
  std::vector<char> buffer_ = std::vector<char>(options().bytes);
};

/// Registers this worker with RouDi on the first call. Returns the topic (iceoryx's channel) called `name`.
ServiceDescription join(const std::string& name) {
  static const iox::RuntimeName_t runtime(iox::cxx::TruncateToCapacity, unique_name());
  iox::log::LogManager::GetLogManager().SetDefaultLogLevel(iox::log::LogLevel::kError,
                                                           iox::log::LogLevelOutput::kHideLogLevel);
  iox::runtime::PoshRuntime::initRuntime(runtime);
  return {"tabq", "bench", iox::capro::IdString_t(iox::cxx::TruncateToCapacity, name)};
}

Channel open_channel(Wait wait) {
  // Without its daemon, iceoryx waits for a minute and then aborts.
  if (access("/tmp/roudi", F_OK) != 0) throw std::runtime_error("no RouDi runs; use bench/run");
  const std::string name = unique_name();
  return {[=] { return std::make_unique<Publisher>(join(name)); },
          [=] { return std::make_unique<Subscriber>(join(name), wait); }};
}

const AddPeers added([]() -> std::vector<Peer> {
  return {{.name = "iceoryx", .polls = true, .blocks = true, .lends = true, .open = open_channel}};
});

}  // namespace
}  // namespace bench
