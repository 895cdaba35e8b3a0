/// The cost of a call when the tab has many items: a push and a pop at a constant depth, and next() when no
/// item is due yet. The broker journals meanwhile. `sustained` is the rate of those pushes and pops through
/// the C ABI, over a time in which the journal writes the whole tab several times.
#include <algorithm>

#include "harness/histogram.hpp"
#include "harness/message.hpp"
#include "harness/sandbox.hpp"
#include "harness/workers.hpp"
#include "tabq/tabq.hpp"

namespace bench {
namespace {

/// Calls are timed in groups, so that reading the clock adds little.
constexpr int calls_per_sample = 64;

/// `prepare` fills the tab, and returns the call to time.
template <class Prepare>
Figures time_calls(Prepare prepare) {
  const Sandbox sandbox;
  const Shared<Histogram> samples;
  Workers workers;
  workers.add(cpu(0), [&] {
    auto tab = tabq::Tab::open("depth").value();
    auto call = prepare(tab);
    tab.sync().value();
    const Window window = workers.start();
    for (std::int64_t began_ns = now_ns(); began_ns < window.end_ns;) {
      for (int i = 0; i < calls_per_sample; ++i) call();
      const std::int64_t ended_ns = now_ns();
      if (window.counts(ended_ns)) samples->record(ended_ns - began_ns);
      began_ns = ended_ns;
    }
    tab.clear().value();
  });
  workers.run();
  Figures figures = samples->figures();
  for (auto& [name, value] : figures) value /= name.ends_with("_ns") ? calls_per_sample : 1;
  figures["messages_per_s"] = static_cast<double>(samples->total()) * calls_per_sample / options().seconds;
  return figures;
}

Figures at_depth(std::uint64_t depth) {
  return time_calls([depth](tabq::Tab& tab) {
    Message message;
    for (std::uint64_t i = 0; i + 1 < depth; ++i) tab.push(message.write({.sequence = i})).value();
    return [&tab, depth, message, item = tabq::Item(), oldest = std::uint64_t{0}]() mutable {
      tab.push(message.write({.sequence = oldest + depth - 1})).value();
      tab.pop(item).value();
      (void)message.read(item.data, oldest++);
    };
  });
}

Figures sustained(std::uint64_t depth) {
  lengthen_measurement(16);
  const Channel channel = std::ranges::find(peers(), "tabq-c", &Peer::name)->open(Wait::poll);
  const Shared<std::uint64_t> counted;
  Workers workers;
  workers.add(cpu(0), [&] {
    const auto receiver = channel.receiver();
    const auto sender = channel.sender();
    Message message;
    std::uint64_t sent = 0;
    while (sent + 1 < depth) sender->send(message.write({.sequence = sent++}));
    const Window window = workers.start();
    for (std::int64_t time_ns = now_ns(); time_ns < window.end_ns; time_ns = now_ns()) {
      for (int i = 0; i < calls_per_sample; ++i) {
        sender->send(message.write({.sequence = sent++}));
        (void)message.read(receiver->receive(), sent - depth);
      }
      if (window.counts(time_ns)) *counted += calls_per_sample;
    }
  });
  workers.run();
  return {{"messages_per_s", static_cast<double>(*counted) / options().seconds}};
}

Figures with_waiting(std::size_t count) {
  return time_calls([count](tabq::Tab& tab) {
    std::vector<tabq::NewItem> items(count, {"later"});
    tabq::Time due = tabq::clock::utc() + std::chrono::hours(1);
    for (tabq::NewItem& item : items) item.options.due_at = due += std::chrono::seconds(1);
    tab.push_all(items).value();
    tab.own().value();
    tab.report(tabq::Signal::idle).value();
    return [&tab] {
      if (tab.next().value().hold != tabq::Hold::scheduled) throw std::runtime_error("an item was not held");
    };
  });
}

const AddScenarios added([](std::vector<Benchmark>& into) {
  for (const std::uint64_t depth : {10, 1000, 100'000, 900'000, 1'000'000}) {
    into.push_back({"depth/" + std::to_string(depth), [depth] { return at_depth(depth); }});
  }
  for (const std::uint64_t depth : {10, 900'000})
    into.push_back({"sustained/" + std::to_string(depth), [depth] { return sustained(depth); }});
  for (const std::size_t count : {10, 100'000}) {
    into.push_back({"next/" + std::to_string(count), [count] { return with_waiting(count); }});
  }
});

}  // namespace
}  // namespace bench
