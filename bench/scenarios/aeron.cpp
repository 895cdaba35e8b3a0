/// `poll` and `stream_poll` for Aeron. They are written again in Java (optional_peers/aeron), since calling
/// into a JVM for each message would slow it.
#include <fcntl.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "base/os/environment.hpp"
#include "base/os/process.hpp"
#include "harness/options.hpp"
#include "harness/sandbox.hpp"
#include "harness/scenario.hpp"
#include "harness/system.hpp"

namespace bench {
namespace {

Figures run_in_java(const std::string& scenario) {
  const std::string classes = tabq::environment("TABQ_BENCH_AERON");
  if (classes.empty()) throw std::runtime_error("Aeron is not installed; use bench/run");
  const Directory folder("/dev/shm");
  const std::string figures = folder.path / "figures";
  const Fd output = Fd::open(figures, O_WRONLY | O_CREAT);
  const pid_t java = tabq::spawn(
      {.path = "java",
       .argv = {"java", "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "-Dagrona.disable.bounds.checks=true", "-Daeron.pre.touch.mapped.memory=true",
                "-XX:-UsePerfData", "-cp", fmt::format("{0}:{0}/aeron-all.jar", classes), "AeronPeer",
                scenario, folder.path / "aeron", std::to_string(options().bytes),
                std::to_string(options().seconds), std::to_string(cpu(0)), std::to_string(cpu(1))},
       .output = output.get(),
       .errors = STDERR_FILENO,
       .isolation = tabq::Isolation::signals});
  if (tabq::wait_exit(java) != 0) throw std::runtime_error("AeronPeer failed");
  return nlohmann::json::parse(std::ifstream(figures)).get<Figures>();
}

const AddScenarios added([](std::vector<Benchmark>& into) {
  for (const std::string scenario : {"poll", "stream_poll"})
    into.push_back(
        {scenario + "/aeron", [=] { return with_cache_line([&] { return run_in_java(scenario); }); }});
});

}  // namespace
}  // namespace bench
