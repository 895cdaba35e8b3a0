/// Zero-copy latency: from before the sender borrows a buffer until the receiver has read one word of it and
/// released it.
#include "harness/options.hpp"
#include "harness/ping_pong.hpp"
#include "harness/scenario.hpp"

namespace bench {
namespace {

/// A message's word is the time of sending, or this for the last message.
constexpr std::int64_t last_word = -1;

void lend_side(Workers& workers, const Channel& in, const Channel& out, bool sends_first,
               Histogram& latencies) {
  const auto receiver = in.receiver();
  const auto sender = out.sender();
  const Window window = workers.start();
  std::int64_t own_ns = now_ns();
  if (sends_first) sender->lend(own_ns);
  for (std::int64_t sent_ns = 0; (sent_ns = receiver->receive_lent()) != last_word;) {
    const std::int64_t received_ns = now_ns();
    if (sent_ns > received_ns || (sends_first && sent_ns < own_ns))
      throw std::runtime_error("a stale message");
    if (window.counts(sent_ns)) latencies.record(received_ns - sent_ns);
    own_ns = now_ns();
    sender->lend(own_ns < window.end_ns ? own_ns : last_word);
    if (own_ns >= window.end_ns) break;
  }
  workers.finish();
}

Figures zero_copy(const Peer& peer, std::size_t bytes) {
  use_message_bytes(bytes);
  return ping_pong(lend_side, peer, Wait::poll, cpu(1));
}

const AddScenarios added([](std::vector<Benchmark>& into) {
  for (const Peer& peer : peers()) {
    for (const std::size_t bytes : {4096, 1 << 20}) {
      if (!peer.lends || !peer.polls) continue;
      into.push_back({"lend_" + std::to_string(bytes) + "/" + peer.name,
                      [&peer, bytes] { return with_cache_line([&] { return zero_copy(peer, bytes); }); }});
    }
  }
});

}  // namespace
}  // namespace bench
