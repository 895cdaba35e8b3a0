/// Sends that return only once the message is on disk, from one writer or sixteen. No consumer runs, so
/// every message must really be written.
#include <array>

#include "harness/crew.hpp"
#include "harness/histogram.hpp"
#include "harness/message.hpp"

namespace bench {
namespace {

constexpr std::size_t most_writers = 16;

struct Account {
  Histogram latencies;
  std::uint64_t sent;
};
using Accounts = std::array<Account, most_writers>;

void write_durably(Crew& crew, Channel& channel, std::uint32_t self, Account& account) {
  const auto sender = channel.sender();
  Message message;
  const Window window = crew.start();
  for (std::int64_t began_ns = now_ns(); began_ns < window.end_ns;) {
    sender->send(message.write({.sequence = account.sent++, .producer = self}));
    const std::int64_t ended_ns = now_ns();
    if (window.counts(ended_ns)) account.latencies.record(ended_ns - began_ns);
    began_ns = ended_ns;
  }
  crew.finish();
}

/// Only the first few: taking them all out again would take as long as writing them did.
void read_back(Channel& channel, const Accounts& accounts) {
  const auto receiver = channel.receiver();
  const Message message;
  std::array<std::uint64_t, most_writers> next{};
  std::uint64_t sent = 0;
  for (const Account& account : accounts) sent += account.sent;
  for (std::uint64_t count = 0; count < std::min<std::uint64_t>(sent, 64); ++count) {
    const Header header = message.read(receiver->receive());
    if (header.sequence != next.at(header.producer)++) throw std::runtime_error("messages out of order");
  }
}

Figures durable(const Peer& peer, std::uint32_t writers) {
  const auto channel = peer.open_durable();
  const Shared<Accounts> accounts;
  Crew crew;
  for (std::uint32_t i = 0; i < writers; ++i) {
    crew.add(std::nullopt, [&, i] { write_durably(crew, *channel, i, (*accounts)[i]); });
  }
  crew.run();
  run_supervised([&] { read_back(*channel, *accounts); });
  Histogram& all = (*accounts)[0].latencies;
  for (std::size_t i = 1; i < writers; ++i) all.merge((*accounts)[i].latencies);
  Figures figures = all.figures();
  figures["messages_per_s"] = static_cast<double>(all.total()) / options().seconds;
  return figures;
}

const AddScenarios added([](std::vector<Benchmark>& into) {
  for (const Peer& peer : peers()) {
    if (!peer.open_durable) continue;
    into.push_back({"sync/" + peer.name, [&peer] { return durable(peer, 1); }});
    if (peer.shares) into.push_back({"sync16/" + peer.name, [&peer] { return durable(peer, most_writers); }});
  }
});

}  // namespace
}  // namespace bench
