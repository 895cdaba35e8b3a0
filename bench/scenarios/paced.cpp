/// One-way latency at a steady million messages a second. A message is timed from when it was due to be sent,
/// so a stall counts in every message that it delays.
#include "harness/histogram.hpp"
#include "harness/message.hpp"
#include "harness/scenario.hpp"
#include "harness/workers.hpp"

namespace bench {
namespace {

constexpr std::int64_t interval_ns = 1000;

void produce(Workers& workers, const Channel& channel) {
  const auto sender = channel.sender();
  Message message;
  const Window window = workers.start();
  Header header{.sent_ns = window.start_ns};
  for (std::int64_t time_ns = now_ns(); time_ns < window.end_ns; time_ns = now_ns()) {
    if (time_ns < header.sent_ns) continue;
    sender->send(message.write(header));
    ++header.sequence;
    header.sent_ns += interval_ns;
  }
  header.last = 1;
  sender->send(message.write(header));
  workers.finish();
}

void consume(Workers& workers, const Channel& channel, Histogram& latencies) {
  const auto receiver = channel.receiver();
  const Message message;
  const Window window = workers.start();
  for (std::uint64_t sequence = 0;; ++sequence) {
    const std::string_view received = receiver->receive();
    const std::int64_t received_ns = now_ns();
    const Header header = message.read(received, sequence);
    if (header.last != 0) break;
    if (received_ns >= window.warm_ns) latencies.record(received_ns - header.sent_ns);
  }
  workers.finish();
}

Figures paced(const Peer& peer, Wait wait) {
  const auto channel = peer.open(wait);
  const Shared<Histogram> latencies;
  Workers workers;
  workers.add(cpu(0), [&] { produce(workers, channel); });
  workers.add(cpu(1), [&] { consume(workers, channel, *latencies); });
  workers.run();
  Figures figures = latencies->figures();
  figures["messages_per_s"] = static_cast<double>(latencies->total()) / options().seconds;
  return figures;
}

const AddScenarios added([](std::vector<Benchmark>& into) {
  for (const Peer& peer : peers()) {
    for (const Wait wait : {Wait::poll, Wait::block}) {
      if (!peer.can(wait) || peer.slow) continue;
      into.push_back({(wait == Wait::poll ? "paced/" : "paced_block/") + peer.name,
                      [&peer, wait] { return with_cache_line([&] { return paced(peer, wait); }); }});
    }
  }
});

}  // namespace
}  // namespace bench
