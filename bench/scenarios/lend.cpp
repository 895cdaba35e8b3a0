/// Hand-over with no copy: from before the loan to after the receiver has read one word and let go.
#include "harness/cache_line.hpp"
#include "harness/options.hpp"
#include "harness/rally.hpp"

namespace bench {
namespace {

/// The word is the time of sending, or this.
constexpr std::int64_t last_word = -1;

void lend_in_turns(Crew& crew, Channel& in, Channel& out, bool serves, Histogram& latencies) {
  const auto receiver = in.receiver();
  const auto sender = out.sender();
  const Window window = crew.start();
  std::int64_t own_ns = now_ns();
  if (serves) sender->lend(own_ns);
  for (std::int64_t sent_ns = 0; (sent_ns = receiver->glance()) != last_word;) {
    const std::int64_t received_ns = now_ns();
    if (sent_ns > received_ns || (serves && sent_ns < own_ns)) throw std::runtime_error("a stale message");
    if (window.counts(sent_ns)) latencies.record(received_ns - sent_ns);
    own_ns = now_ns();
    sender->lend(own_ns < window.end_ns ? own_ns : last_word);
    if (own_ns >= window.end_ns) break;
  }
  crew.finish();
}

Figures lending(const Peer& peer, std::size_t bytes) {
  use_message_bytes(bytes);
  return rally(lend_in_turns, peer, Wait::poll, cpu(1));
}

const AddScenarios added([](std::vector<Benchmark>& into) {
  for (const Peer& peer : peers()) {
    for (const std::size_t bytes : {4096, 1 << 20}) {
      if (!peer.lends || !peer.polls) continue;
      into.push_back({"lend_" + std::to_string(bytes) + "/" + peer.name,
                      [&peer, bytes] { return with_cache_line([&] { return lending(peer, bytes); }); }});
    }
  }
});

}  // namespace
}  // namespace bench
