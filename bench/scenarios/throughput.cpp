/// Messages a second, from producers to as many consumers.
///
/// tabq never blocks a producer, so the scenario itself keeps at most options().bound messages in flight,
/// in the same way for every peer: a producer may send `stride` more each time that as many have arrived.
#include <sched.h>

#include <array>
#include <atomic>

#include "harness/message.hpp"
#include "harness/scenario.hpp"
#include "harness/workers.hpp"

namespace bench {
namespace {

/// The size of a batch, and the number of messages between checks of the clock and the credit.
constexpr std::size_t stride = 64;
constexpr std::size_t max_pairs = 8;

struct Setup {
  const char* name = "";
  Wait wait = Wait::block;
  bool batched = false;
  std::size_t pairs = 1;  ///< How many producers, and how many consumers.
};

/// One producer's messages, as one consumer or all of them saw them.
template <class Number>
struct Tally {
  Number count{};
  Number sequence_sum{};
};

struct SharedCounts {
  struct alignas(cache_line_pair) Producer {
    std::atomic<std::uint64_t> credited;
    std::uint64_t sent;
    Tally<std::atomic<std::uint64_t>> received;
  };
  std::array<Producer, max_pairs> producers;
  std::atomic<std::size_t> producers_done;
  std::atomic<std::uint64_t> counted;  ///< Received within the window.
};

void produce(Workers& workers, const Channel& channel, const Setup& setup, SharedCounts& counts,
             std::uint32_t self) {
  const auto sender = channel.sender();
  std::vector<Message> messages(setup.batched ? stride : 1);
  std::array<std::string_view, stride> batch;
  SharedCounts::Producer& stats = counts.producers.at(self);
  const std::uint64_t share = options().bound / setup.pairs;
  std::uint64_t allowed = share;
  Header header{.producer = self};

  const Window window = workers.start();
  while (now_ns() < window.end_ns) {
    if (header.sequence + stride > allowed) allowed = stats.credited + share;
    if (header.sequence + stride > allowed) {
      sched_yield();
    } else if (setup.batched) {
      for (std::size_t i = 0; i < stride; ++i, ++header.sequence) batch[i] = messages[i].write(header);
      sender->send_batch(batch);
    } else {
      for (std::size_t i = 0; i < stride; ++i, ++header.sequence) sender->send(messages[0].write(header));
    }
  }
  stats.sent = header.sequence;
  if (++counts.producers_done == setup.pairs) {
    for (std::size_t i = 0; i < setup.pairs; ++i) sender->send(messages[0].write({.last = 1}));
  }
  workers.finish();
}

void consume(Workers& workers, const Channel& channel, const Setup& setup, SharedCounts& counts) {
  const auto receiver = channel.receiver();
  const Message message;
  std::array<std::string_view, stride> batch;
  std::array<Tally<std::uint64_t>, max_pairs> tallies{};
  std::array<std::uint64_t, max_pairs> min_next{};
  std::uint64_t counted = 0;

  const Window window = workers.start();
  const auto take = [&](std::string_view received) {
    const Header header = message.read(received);
    if (header.last != 0) return false;
    if (header.sequence < min_next.at(header.producer)) throw std::runtime_error("messages out of order");
    min_next[header.producer] = header.sequence + 1;
    Tally<std::uint64_t>& tally = tallies[header.producer];
    tally.sequence_sum += header.sequence;
    if (++tally.count % stride == 0) {
      counts.producers[header.producer].credited += stride;
      if (window.counts(now_ns())) counted += stride;
    }
    return true;
  };
  for (bool more = true; more;) {
    const std::size_t count = setup.batched ? receiver->receive_batch(batch) : 1;
    for (std::size_t i = 0; i < count; ++i) more = take(setup.batched ? batch[i] : receiver->receive());
  }

  counts.counted += counted;
  for (std::size_t i = 0; i < max_pairs; ++i) {
    counts.producers[i].received.count += tallies[i].count;
    counts.producers[i].received.sequence_sum += tallies[i].sequence_sum;
  }
  workers.finish();
}

/// The sum of 0 to count - 1, modulo 2^64 as the tallies are. The count is even.
std::uint64_t sequence_sum(std::uint64_t count) { return count / 2 * (count - 1); }

Figures throughput(const Peer& peer, const Setup& setup) {
  const auto channel = peer.open(setup.wait);
  const Shared<SharedCounts> counts;
  Workers workers;
  for (std::uint32_t i = 0; i < setup.pairs; ++i) {
    workers.add(cpu(i % 2), [&, i] { produce(workers, channel, setup, *counts, i); });
    workers.add(cpu((i + 1) % 2), [&] { consume(workers, channel, setup, *counts); });
  }
  workers.run();
  for (const SharedCounts::Producer& producer : counts->producers) {
    if (producer.received.count != producer.sent ||
        producer.received.sequence_sum != sequence_sum(producer.sent)) {
      throw std::runtime_error("messages were lost or repeated");
    }
  }
  if (counts->counted == 0) throw std::runtime_error("too little came in the measured time; raise --seconds");
  return {{"messages_per_s", static_cast<double>(counts->counted) / options().seconds}};
}

const AddScenarios added([](std::vector<Benchmark>& into) {
  for (const Setup setup :
       {Setup{.name = "stream"}, Setup{.name = "stream_poll", .wait = Wait::poll},
        Setup{.name = "batch", .batched = true}, Setup{.name = "mpmc", .pairs = 4},
        Setup{.name = "clients_4", .pairs = 2}, Setup{.name = "clients_16", .pairs = 8}}) {
    for (const Peer& peer : peers()) {
      if (!peer.can(setup.wait) || (setup.batched && !peer.batches) || (setup.pairs > 1 && !peer.mpmc) ||
          (peer.slow && setup.wait == Wait::poll))
        continue;
      into.push_back({setup.name + ("/" + peer.name),
                      [&peer, setup] { return with_cache_line([&] { return throughput(peer, setup); }); }});
    }
  }
});

}  // namespace
}  // namespace bench
