/// Files that survive a power cut, and locks between processes. Every function may throw a Failure.
#pragma once

#include <string>
#include <string_view>

#include "base/os/fd.hpp"
#include "base/os/poller.hpp"

namespace tabq::runner {

/// Returns once the names in a folder are on disk.
void sync_folder(const std::string& path);

/// Makes a folder and its missing parents, each with mode 0700, and returns once they are on disk.
void make_folders_synced(const std::string& path);

/// Replaces a file in one step, and returns once it is on disk. Makes its folder if need be.
void write_file_synced(const std::string& path, std::string_view bytes);

/// Waits for an exclusive lock on a file, which is made if need be. The lock lasts as long as the Fd, and no
/// program that this process starts has it. Waiters get it in about the order in which they came.
[[nodiscard]] Fd lock_file(const std::string& path, const Wait& wait);

}  // namespace tabq::runner
