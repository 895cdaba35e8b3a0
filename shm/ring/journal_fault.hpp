/// Why a tab's changes do not reach its journal: the values of Header::disk_errno.
#pragma once

#include <cerrno>
#include <cstdint>
#include <string>

#include "base/text/fail.hpp"

namespace tabq::ring {

/// A write has neither failed nor returned. Any other positive value is the errno of one that failed.
inline constexpr std::int32_t disk_hangs = ETIME;

/// A client that has found the broker stopped stores this. The broker clears it like any other.
constexpr std::int32_t broker_is_stopped(int pid) { return -pid; }

/// Both are parts of a sentence.
struct JournalFault {
  std::string cause;
  std::string way_out;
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
