/// How long the next caller waits after a client is killed while it has a tab locked.
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "harness/child.hpp"
#include "harness/histogram.hpp"
#include "harness/message.hpp"
#include "harness/sandbox.hpp"
#include "harness/workers.hpp"
#include "tabq/tabq.hpp"

namespace bench {
namespace {

constexpr std::string_view tab_name = "lock-death";
constexpr int max_stops = 2000;

[[noreturn]] void keep_busy(std::atomic<bool>& running) {
  auto tab = tabq::Tab::open(tab_name).value();
  Message message;
  tabq::Item item;
  for (;;) {
    tab.push(message.write({})).value();
    tab.pop(item).value();
    running.store(true, std::memory_order_relaxed);
  }
}

/// Suspends and continues `holder` until it is caught with the tab locked, and leaves it suspended.
void stop_inside_lock(Child& holder, tabq::Tab& probe) {
  for (int stops = 0; stops < max_stops; ++stops) {
    holder.stop();
    const auto pushed = probe.push("probe");
    if (!pushed.ok()) {
      const tabq::Error& error = pushed.error();
      if (error.code != tabq::Code::busy) throw tabq::Failure(error);
      // The broker takes the lock too, so check which process the error names.
      if (error.message.find(std::to_string(holder.pid())) != std::string::npos) return;
    }
    holder.signal(SIGCONT);
    usleep(200);
  }
  throw std::runtime_error("the busy client was never caught inside the lock");
}

void kill_holders(Histogram& waits) {
  auto probe = tabq::Tab::open(tab_name, {.lock_timeout = tabq::Millis(5)}).value();
  auto caller = tabq::Tab::open(tab_name).value();
  while (waits.total() < options().kills) {
    const Shared<std::atomic<bool>> running;
    Child holder([&] { keep_busy(*running); });
    for (; !*running; usleep(200)) holder.expect_alive();
    stop_inside_lock(holder, probe);

    const std::int64_t killed_ns = now_ns();
    holder.signal(SIGKILL);
    caller.push("next").value();
    waits.record(now_ns() - killed_ns);
  }
}

Figures lock_death() {
  const Sandbox sandbox;
  const Shared<Histogram> waits;
  run_supervised([&] { kill_holders(*waits); });
  return {{"p50_ms", waits->quantile_ns(0.5) / 1e6},
          {"max_ms", waits->quantile_ns(1) / 1e6},
          {"kills", static_cast<double>(waits->total())}};
}

const AddScenarios added([](std::vector<Benchmark>& into) {
  into.push_back({"lock_death/tabq", lock_death});
});

}  // namespace
}  // namespace bench
