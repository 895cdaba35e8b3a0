/// Sends that return only once the message is on disk, from one writer or sixteen. No consumer runs, so
/// every message must really be written.
#include <array>

#include "harness/histogram.hpp"
#include "harness/message.hpp"
#include "harness/workers.hpp"

namespace bench {
namespace {

constexpr std::size_t max_writers = 16;

struct WriterStats {
  Histogram latencies;
  std::uint64_t sent;
};
using AllStats = std::array<WriterStats, max_writers>;

void write_durably(Workers& workers, const Channel& channel, std::uint32_t self, WriterStats& stats) {
  const auto sender = channel.sender();
  Message message;
  const Window window = workers.start();
  for (std::int64_t began_ns = now_ns(); began_ns < window.end_ns;) {
    sender->send(message.write({.sequence = stats.sent++, .producer = self}));
    const std::int64_t ended_ns = now_ns();
    if (window.counts(ended_ns)) stats.latencies.record(ended_ns - began_ns);
    began_ns = ended_ns;
  }
  workers.finish();
}

/// Checks only the first messages: reading them all would take as long as writing them did.
void read_back(const Channel& channel, const AllStats& all_stats) {
  const auto receiver = channel.receiver();
  const Message message;
  std::array<std::uint64_t, max_writers> next{};
  std::uint64_t sent = 0;
  for (const WriterStats& stats : all_stats) sent += stats.sent;
  for (std::uint64_t count = 0; count < std::min<std::uint64_t>(sent, 64); ++count) {
    const Header header = message.read(receiver->receive());
    if (header.sequence != next.at(header.producer)++) throw std::runtime_error("messages out of order");
  }
}

Figures durable(const Peer& peer, std::uint32_t writers) {
  const auto channel = peer.open_durable();
  const Shared<AllStats> all_stats;
  Workers workers;
  for (std::uint32_t i = 0; i < writers; ++i) {
    workers.add(std::nullopt, [&, i] { write_durably(workers, channel, i, (*all_stats)[i]); });
  }
  workers.run();
  run_supervised([&] { read_back(channel, *all_stats); });
  Histogram& all = (*all_stats)[0].latencies;
  for (std::size_t i = 1; i < writers; ++i) all.merge((*all_stats)[i].latencies);
  Figures figures = all.figures();
  figures["messages_per_s"] = static_cast<double>(all.total()) / options().seconds;
  return figures;
}

const AddScenarios added([](std::vector<Benchmark>& into) {
  for (const Peer& peer : peers()) {
    if (!peer.open_durable) continue;
    into.push_back({"sync/" + peer.name, [&peer] { return durable(peer, 1); }});
    if (peer.mpmc) into.push_back({"sync16/" + peer.name, [&peer] { return durable(peer, max_writers); }});
  }
});

}  // namespace
}  // namespace bench
