/// A program on the other side of the bridge: iceoryx_peer publish|subscribe EVENT wait|discard
///
/// Each line of input is a count. It publishes that many samples, which are numbers from 0, and prints
/// "sent"; or it takes that many and prints each in hexadecimal.
#include <unistd.h>

#include <cstring>
#include <iceoryx_hoofs/log/logmanager.hpp>
#include <iceoryx_posh/popo/untyped_publisher.hpp>
#include <iceoryx_posh/popo/untyped_subscriber.hpp>
#include <iostream>

namespace {

using namespace iox::popo;

void publish(const iox::capro::ServiceDescription& topic, bool wait) {
  UntypedPublisher publisher(topic,
                             {.subscriberTooSlowPolicy = wait ? ConsumerTooSlowPolicy::WAIT_FOR_CONSUMER
                                                              : ConsumerTooSlowPolicy::DISCARD_OLDEST_DATA});
  while (!publisher.hasSubscribers()) usleep(1000);
  for (int count = 0, number = 0; std::cin >> count; std::cout << "sent" << std::endl) {
    while (count-- > 0) {
      const std::string text = std::to_string(number++);
      void* chunk = publisher.loan(text.size()).value();
      std::memcpy(chunk, text.data(), text.size());
      publisher.publish(chunk);
    }
  }
}

void subscribe(const iox::capro::ServiceDescription& topic, bool wait) {
  UntypedSubscriber subscriber(topic, {.queueCapacity = 16,
                                       .queueFullPolicy = wait ? QueueFullPolicy::BLOCK_PRODUCER
                                                               : QueueFullPolicy::DISCARD_OLDEST_DATA});
  for (int count = 0; std::cin >> count; std::fflush(stdout)) {
    while (count-- > 0) {
      while (!subscriber.hasData()) usleep(1000);
      const void* sample = subscriber.take().value();
      const auto size = iox::mepoo::ChunkHeader::fromUserPayload(sample)->userPayloadSize();
      for (std::uint32_t i = 0; i < size; ++i)
        std::printf("%02x", static_cast<const unsigned char*>(sample)[i]);
      std::printf("\n");
      subscriber.release(sample);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const auto cut = iox::cxx::TruncateToCapacity;
  iox::log::LogManager::GetLogManager().SetDefaultLogLevel(iox::log::LogLevel::kError,
                                                           iox::log::LogLevelOutput::kHideLogLevel);
  iox::runtime::PoshRuntime::initRuntime(iox::RuntimeName_t(cut, "tabq-peer-" + std::to_string(getpid())));
  const iox::capro::ServiceDescription topic("tabq", "test", iox::capro::IdString_t(cut, argv[2]));
  (std::string_view(argv[1]) == "publish" ? publish : subscribe)(topic, std::string_view(argv[3]) == "wait");
}
