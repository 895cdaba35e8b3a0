/// tabq-bench: every scenario as a Google Benchmark of one iteration, with its figures as counters.
#include <benchmark/benchmark.h>

#include <iostream>

#include "harness/options.hpp"
#include "harness/scenario.hpp"
#include "harness/workers.hpp"

namespace bench {
namespace {

/// Returns false if the measurement failed.
bool measure(const Benchmark& what, benchmark::State& state) {
  try {
    while (state.KeepRunning()) {
      for (const auto& [name, value] : what.measure()) state.counters[name] = value;
    }
    return true;
  } catch (const std::exception& error) {
    state.SkipWithError(error.what());
    return false;
  }
}

int run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv, print_options_help);
  parse_options(std::span(argv, static_cast<std::size_t>(argc)).subspan(1));
  catch_interrupts();

  std::vector<Benchmark> all;
  for (const Scenarios add : scenarios()) add(all);
  bool failed = false;
  for (const Benchmark& one : all) {
    const auto body = [&](benchmark::State& state) { failed |= !measure(one, state); };
    benchmark::RegisterBenchmark(one.name.c_str(), body)->Iterations(1)->Unit(benchmark::kMillisecond);
  }
  const std::size_t matched = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return failed || matched == 0 ? 1 : 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "tabq-bench: " << error.what() << '\n';
    return 2;
  }
}
