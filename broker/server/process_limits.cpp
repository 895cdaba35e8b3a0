#include "process_limits.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/os/fd.hpp"
#include "base/os/proc.hpp"

namespace tabq::broker {
namespace {

struct NeededLimit {
  decltype(RLIMIT_AS) resource;
  rlim_t enough;
};
constexpr std::array<NeededLimit, 6> needed_limits{{{RLIMIT_AS, RLIM_INFINITY},
                                                    {RLIMIT_DATA, RLIM_INFINITY},
                                                    {RLIMIT_FSIZE, RLIM_INFINITY},
                                                    {RLIMIT_CPU, RLIM_INFINITY},
                                                    {RLIMIT_NOFILE, 4096},
                                                    {RLIMIT_NPROC, 1024}}};

}  // namespace

void raise_soft_limits() {
  for (const NeededLimit& needed : needed_limits) {
    rlimit limit{};
    ::getrlimit(needed.resource, &limit);
    limit.rlim_cur = limit.rlim_max;
    ::setrlimit(needed.resource, &limit);
  }
}

void reset_scheduling() {
  cpu_set_t all;
  std::memset(&all, 0xFF, sizeof all);
  ::sched_setaffinity(0, sizeof all, &all);
  const sched_param none{};
  ::sched_setscheduler(0, SCHED_OTHER, &none);
}

ProcessLimits ProcessLimits::of(pid_t pid) {
  ProcessLimits result;
  for (std::size_t i = 0; i < needed_limits.size(); ++i) {
    rlimit limit{};
    if (pid <= 0 || ::prlimit(pid, needed_limits[i].resource, nullptr, &limit) != 0) return {};
    result.limits[i] = std::min(limit.rlim_max, needed_limits[i].enough);
  }
  const std::string no_new_privs = process_status(pid, "NoNewPrivs");
  result.may_gain_privileges = no_new_privs == "0";
  errno = 0;
  result.priority = -std::max(::getpriority(PRIO_PROCESS, pid), 0);
  return errno == 0 ? result : ProcessLimits{};
}

bool ProcessLimits::unrestricted() const {
  return std::ranges::equal(limits, needed_limits, {}, {}, &NeededLimit::enough) && may_gain_privileges &&
         priority == 0;
}

}  // namespace tabq::broker
