#include "harness/system.hpp"

#include <sched.h>
#include <sys/mman.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace bench {
namespace {

std::string siblings(int number) {
  const auto list =
      tabq::first_line(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", number));
  return list.empty() ? std::to_string(number) : list;
}

std::vector<int> choose_cpus() {
  cpu_set_t allowed;
  checked(sched_getaffinity(0, sizeof allowed, &allowed), "read the allowed CPUs");
  std::vector<int> chosen;
  int last = 0;
  for (int number = 0; number < CPU_SETSIZE && chosen.size() < 2; ++number) {
    if (!CPU_ISSET(number, &allowed)) continue;
    last = number;
    if (chosen.empty() || siblings(number) != siblings(chosen.front())) chosen.push_back(number);
  }
  // A small virtual machine may have only the two threads of one core.
  if (chosen.size() == 1 && last != chosen.front()) chosen.push_back(last);
  return chosen;
}

}  // namespace

int cpu(std::size_t side) {
  static const std::vector<int> chosen = choose_cpus();
  if (side >= chosen.size()) throw std::runtime_error("needs two CPUs, and may use only one");
  return chosen[side];
}

void pin(int cpu_number) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(cpu_number, &set);
  checked(sched_setaffinity(0, sizeof set, &set), "pin a worker");
}

Mapping::Mapping(std::size_t size)
    : data_(static_cast<char*>(
          mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0))),
      size_(size) {
  if (data_ == MAP_FAILED) tabq::fail_errno("map shared memory");
}

Mapping::~Mapping() { munmap(data_, size_); }

}  // namespace bench
