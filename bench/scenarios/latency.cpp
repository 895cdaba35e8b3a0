/// One-way latency with one message in flight. Two workers alternate over two channels, and each message is
/// timed from just before its send to just after its receive.
#include "harness/message.hpp"
#include "harness/ping_pong.hpp"
#include "harness/scenario.hpp"

namespace bench {
namespace {

void copy_side(Workers& workers, const Channel& in, const Channel& out, bool sends_first,
               Histogram& latencies) {
  const auto receiver = in.receiver();
  const auto sender = out.sender();
  Message message;
  const Window window = workers.start();
  if (sends_first) sender->send(message.write({.sent_ns = now_ns()}));
  for (std::uint64_t sequence = sends_first ? 1 : 0;; sequence += 2) {
    const std::string_view received = receiver->receive();
    const std::int64_t received_ns = now_ns();
    const Header header = message.read(received, sequence);
    if (header.last != 0) break;
    if (window.counts(header.sent_ns)) latencies.record(received_ns - header.sent_ns);
    const bool last = received_ns >= window.end_ns;
    sender->send(message.write({.sequence = sequence + 1, .sent_ns = now_ns(), .last = last ? 1U : 0U}));
    if (last) break;
  }
  workers.finish();
}

const AddScenarios added([](std::vector<Benchmark>& into) {
  for (const Peer& peer : peers()) {
    const auto across = [&peer](Wait wait) {
      return
          [&peer, wait] { return with_cache_line([&] { return ping_pong(copy_side, peer, wait, cpu(1)); }); };
    };
    if (peer.polls) into.push_back({"poll/" + peer.name, across(Wait::poll)});
    for (const std::size_t bytes : {32, 4096, 65536, 1 << 20}) {
      if (!peer.polls || peer.slow || bytes > peer.max_bytes) continue;
      into.push_back(
          {"size_" + std::to_string(bytes) + "/" + peer.name, [bytes, measure = across(Wait::poll)] {
             use_message_bytes(bytes);
             return measure();
           }});
    }
    if (!peer.blocks) continue;
    into.push_back({"block/" + peer.name, across(Wait::block)});
    into.push_back(
        {"one_core/" + peer.name, [&peer] { return ping_pong(copy_side, peer, Wait::block, cpu(0)); }});
  }
});

}  // namespace
}  // namespace bench
