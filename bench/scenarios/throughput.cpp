/// Messages a second, from producers to as many consumers.
///
/// tabq never blocks a producer, so the scenario itself keeps at most options().bound messages in flight,
/// in the same way for every peer: consumers give credit back a stride at a time.
#include <sched.h>

#include <array>
#include <atomic>

#include "harness/cache_line.hpp"
#include "harness/crew.hpp"
#include "harness/message.hpp"

namespace bench {
namespace {

/// The size of a batch, and how many messages pass between looks at the clock and the credit.
constexpr std::size_t stride = 64;
constexpr std::size_t most_pairs = 8;

struct Shape {
  const char* name = "";
  Wait wait = Wait::block;
  bool batched = false;
  std::size_t pairs = 1;  ///< Of a producer and a consumer.
};

/// One producer's messages, as one consumer or all of them saw them.
template <class Number>
struct Tally {
  Number count{};
  Number sequence_sum{};
};

struct Ledger {
  struct alignas(apart) Producer {
    std::atomic<std::uint64_t> credited;
    std::uint64_t sent;
    Tally<std::atomic<std::uint64_t>> received;
  };
  std::array<Producer, most_pairs> producers;
  std::atomic<std::size_t> producers_done;
  std::atomic<std::uint64_t> counted;  ///< Received within the window.
};

void produce(Crew& crew, Channel& channel, const Shape& shape, Ledger& ledger, std::uint32_t self) {
  const auto sender = channel.sender();
  std::vector<Message> messages(shape.batched ? stride : 1);
  std::array<std::string_view, stride> batch;
  Ledger::Producer& account = ledger.producers.at(self);
  const std::uint64_t share = options().bound / shape.pairs;
  std::uint64_t allowed = share;
  Header header{.producer = self};

  const Window window = crew.start();
  while (now_ns() < window.end_ns) {
    if (header.sequence + stride > allowed) allowed = account.credited + share;
    if (header.sequence + stride > allowed) {
      sched_yield();
    } else if (shape.batched) {
      for (std::size_t i = 0; i < stride; ++i, ++header.sequence) batch[i] = messages[i].write(header);
      sender->send_batch(batch);
    } else {
      for (std::size_t i = 0; i < stride; ++i, ++header.sequence) sender->send(messages[0].write(header));
    }
  }
  account.sent = header.sequence;
  if (++ledger.producers_done == shape.pairs) {
    for (std::size_t i = 0; i < shape.pairs; ++i) sender->send(messages[0].write({.last = 1}));
  }
  crew.finish();
}

void consume(Crew& crew, Channel& channel, const Shape& shape, Ledger& ledger) {
  const auto receiver = channel.receiver();
  const Message message;
  std::array<std::string_view, stride> batch;
  std::array<Tally<std::uint64_t>, most_pairs> tallies{};
  std::array<std::uint64_t, most_pairs> least_next{};
  std::uint64_t counted = 0;

  const Window window = crew.start();
  const auto take = [&](std::string_view received) {
    const Header header = message.read(received);
    if (header.last != 0) return false;
    if (header.sequence < least_next.at(header.producer)) throw std::runtime_error("messages out of order");
    least_next[header.producer] = header.sequence + 1;
    Tally<std::uint64_t>& tally = tallies[header.producer];
    tally.sequence_sum += header.sequence;
    if (++tally.count % stride == 0) {
      ledger.producers[header.producer].credited += stride;
      if (window.counts(now_ns())) counted += stride;
    }
    return true;
  };
  for (bool more = true; more;) {
    const std::size_t count = shape.batched ? receiver->receive_batch(batch) : 1;
    for (std::size_t i = 0; i < count; ++i) more = take(shape.batched ? batch[i] : receiver->receive());
  }

  ledger.counted += counted;
  for (std::size_t i = 0; i < most_pairs; ++i) {
    ledger.producers[i].received.count += tallies[i].count;
    ledger.producers[i].received.sequence_sum += tallies[i].sequence_sum;
  }
  crew.finish();
}

/// The sum of 0 to count - 1, modulo 2^64 as the tallies are. The count is even.
std::uint64_t sequence_sum(std::uint64_t count) { return count / 2 * (count - 1); }

Figures throughput(const Peer& peer, const Shape& shape) {
  const auto channel = peer.open(shape.wait);
  const Shared<Ledger> ledger;
  Crew crew;
  for (std::uint32_t i = 0; i < shape.pairs; ++i) {
    crew.add(cpu(i % 2), [&, i] { produce(crew, *channel, shape, *ledger, i); });
    crew.add(cpu((i + 1) % 2), [&] { consume(crew, *channel, shape, *ledger); });
  }
  crew.run();
  for (const Ledger::Producer& producer : ledger->producers) {
    if (producer.received.count != producer.sent ||
        producer.received.sequence_sum != sequence_sum(producer.sent)) {
      throw std::runtime_error("messages were lost or repeated");
    }
  }
  if (ledger->counted == 0) throw std::runtime_error("too little came in the measured time; raise --seconds");
  return {{"messages_per_s", static_cast<double>(ledger->counted) / options().seconds}};
}

const AddScenarios added([](std::vector<Benchmark>& into) {
  for (const Shape shape :
       {Shape{.name = "stream"}, Shape{.name = "stream_poll", .wait = Wait::poll},
        Shape{.name = "batch", .batched = true}, Shape{.name = "mpmc", .pairs = 4},
        Shape{.name = "clients_4", .pairs = 2}, Shape{.name = "clients_16", .pairs = 8}}) {
    for (const Peer& peer : peers()) {
      if (!peer.can(shape.wait) || (shape.batched && !peer.batches) || (shape.pairs > 1 && !peer.shares) ||
          (peer.slow && shape.wait == Wait::poll))
        continue;
      into.push_back({shape.name + ("/" + peer.name),
                      [&peer, shape] { return with_cache_line([&] { return throughput(peer, shape); }); }});
    }
  }
});

}  // namespace
}  // namespace bench
