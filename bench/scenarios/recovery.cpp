/// How long a full tab takes to come back from its journal alone, as after a reboot.
#include <fcntl.h>

#include "harness/message.hpp"
#include "harness/sandbox.hpp"
#include "harness/scenario.hpp"
#include "harness/workers.hpp"
#include "tabq/tabq.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view tab_name = "recovery";
constexpr std::size_t item_bytes = 32;

void fill() {
  auto tab = tabq::Tab::open(tab_name).value();
  Message message(item_bytes);
  for (std::uint64_t i = 0; i < options().items; ++i) tab.push(message.write({.sequence = i})).value();
  tab.sync().value();
}

void drop_from_page_cache(const fs::path& directory) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
    if (!entry.is_regular_file()) continue;
    posix_fadvise(Fd::open(entry.path(), O_RDONLY).get(), 0, 0, POSIX_FADV_DONTNEED);
  }
}

/// Times the broker's start and the tab's recovery up to the first item, and then checks every item.
double recover_ms() {
  const Message message(item_bytes);
  tabq::Item item;
  double first_ms = 0;
  std::uint64_t count = 0;
  const std::int64_t began_ns = now_ns();
  auto tab = tabq::Tab::open(tab_name, {.create = false}).value();
  while (tab.pop(item).value()) {
    if (message.read(item.data, count++).sequence == 0) first_ms = elapsed_ms(began_ns);
  }
  if (count != options().items) throw std::runtime_error(std::to_string(count) + " items came back");
  return first_ms;
}

Figures recovery() {
  const Sandbox sandbox;
  run_supervised(fill);
  tabq::stop_broker().value();
  for (const fs::directory_entry& entry : fs::directory_iterator(sandbox.runtime_dir()))
    fs::remove_all(entry);
  drop_from_page_cache(sandbox.state_dir());
  const Shared<double> time_ms;
  run_supervised([&] { *time_ms = recover_ms(); });
  return {{"time_ms", *time_ms}, {"items", static_cast<double>(options().items)}};
}

const AddScenarios added([](std::vector<Benchmark>& into) { into.push_back({"recovery/tabq", recovery}); });

}  // namespace
}  // namespace bench
