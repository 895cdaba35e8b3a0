/// The values of Header::disk_errno, which say why a tab's changes are not reaching its journal.
#pragma once

#include <cerrno>
#include <cstdint>
#include <string>

#include "base/text/fail.hpp"

namespace tabq::ring {

/// A write of the journal has not returned. Any other positive value is the errno of a failed write.
inline constexpr std::int32_t disk_hangs = ETIME;

/// Stored by a client that finds the broker suspended. The broker clears it when it next writes.
constexpr std::int32_t broker_suspended(int pid) { return -pid; }

/// Two phrases for an error message: what is wrong, and what to do.
struct JournalFault {
  std::string cause;
  std::string fix;
};

inline JournalFault describe_journal_fault(std::int32_t value) {
  if (value < 0) {
    const std::int64_t pid = -std::int64_t{value};
    return {fmt::format("the broker (pid {}) is stopped", pid),
            fmt::format("continue it with `kill -CONT {}`", pid)};
  }
  if (value == disk_hangs)
    return {"the disk does not answer", "wait for the disk of the state directory, or mend it"};
  return {errno_text(value), "make room on the disk of the state directory, or mend it"};
}

}  // namespace tabq::ring
