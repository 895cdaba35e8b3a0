/// Memory and CPU use when idle: a broker with one tab or a thousand, and a tab that is empty, full or
/// drained.
#include <sys/stat.h>
#include <unistd.h>

#include <ctime>

#include "base/os/proc.hpp"
#include "harness/message.hpp"
#include "harness/sandbox.hpp"
#include "harness/scenario.hpp"
#include "harness/workers.hpp"
#include "tabq/tabq.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* tab_name = "memory";
/// Long enough for the broker to have written the last change to disk.
constexpr useconds_t idle_us = 300'000;

double resident_bytes(int pid, std::string_view kind = "VmRSS") {
  const std::string kib = tabq::process_status(pid, kind);
  if (kib.empty())
    throw std::runtime_error("cannot read the resident size of process " + std::to_string(pid));
  return std::stod(kib) * 1024;
}

double allocated_bytes(const fs::path& directory) {
  double total = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
    struct stat info{};
    checked(lstat(entry.path().c_str(), &info), "examine", entry.path().c_str());
    total += static_cast<double>(info.st_blocks) * S_BLKSIZE;
  }
  return total;
}

/// Calls `measure` while one empty tab is open and idle.
double with_empty_tab(const std::function<double(const Sandbox&, tabq::Tab&)>& measure) {
  const Sandbox sandbox;
  const Shared<double> result;
  run_supervised([&] {
    auto tab = tabq::Tab::open(tab_name).value();
    tab.sync().value();
    usleep(idle_us);
    *result = measure(sandbox, tab);
  });
  return *result;
}

double broker_bytes(const Sandbox& /*sandbox*/, tabq::Tab& /*tab*/) {
  return resident_bytes(tabq::broker_status().value().pid);
}

double tab_bytes(const Sandbox& sandbox, tabq::Tab& /*tab*/) {
  return allocated_bytes(sandbox.runtime_dir());
}

double cpu_seconds(int pid) {
  clockid_t clock = 0;
  timespec used{};
  checked(-clock_getcpuclockid(pid, &clock), "find the broker's clock");
  checked(clock_gettime(clock, &used), "read the broker's clock");
  return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
}

Figures idle_broker() {
  constexpr unsigned watched_s = 5;
  const Sandbox sandbox;
  run_supervised([] {
    for (int i = 0; i < 1000; ++i) tabq::Tab::open(std::to_string(i)).value().push("an item").value();
  });
  sleep(3);
  const int pid = tabq::broker_status().value().pid;
  const double before_s = cpu_seconds(pid);
  sleep(watched_s);
  return {{"cpu_percent", 100 * (cpu_seconds(pid) - before_s) / watched_s},
          {"resident_bytes", resident_bytes(pid, "RssAnon")}};
}

Figures full_tab() {
  constexpr std::size_t count = 100'000;
  const Sandbox sandbox;
  const Shared<std::pair<double, double>> bytes;
  run_supervised([&] {
    auto tab = tabq::Tab::open(tab_name).value();
    Message message;
    for (std::size_t i = 0; i < count; ++i) tab.push(message.write({})).value();
    tab.sync().value();
    bytes->first = allocated_bytes(sandbox.runtime_dir());
    for (tabq::Item item; tab.pop(item).value();) {
    }
    sleep(2);
    bytes->second = allocated_bytes(sandbox.runtime_dir());
  });
  return {{"bytes_per_item", bytes->first / count}, {"tmpfs_bytes", bytes->second}};
}

const AddScenarios added([](std::vector<Benchmark>& into) {
  into.push_back({"memory/broker", [] { return Figures{{"resident_bytes", with_empty_tab(broker_bytes)}}; }});
  into.push_back({"memory/drained-tab", full_tab});
  into.push_back({"idle/broker-1000-tabs", idle_broker});
  into.push_back({"memory/empty-tab", [] { return Figures{{"tmpfs_bytes", with_empty_tab(tab_bytes)}}; }});
});

}  // namespace
}  // namespace bench
