/// A tab's folder in the state directory, for `tabq work`: its workspaces, transcripts and finished items.
/// Every function may throw a Failure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/os/fd.hpp"
#include "base/os/poller.hpp"
#include "tabq/types.hpp"

namespace tabq::runner {

/// Replaces a file in one step, and returns once it is on disk.
void write_file_synced(const std::string& path, std::string_view bytes);

class WorkDir {
 public:
  /// Makes nothing on disk: each function makes the folders that it writes in.
  explicit WorkDir(const std::string& tab);

  /// The folder for all of the tab's workspaces. It may not exist.
  [[nodiscard]] std::string workspaces() const;

  /// The root of the checkout in which the tab's workers last ran, unless they have only run in place.
  [[nodiscard]] std::optional<std::string> repository() const;
  void set_repository(const std::string& root) const;

  /// Saves how an attempt ended, on disk, in place of any earlier record of that item. A record outlives the
  /// tab's bounded history for as long as its item is not accepted.
  void save(const Turn& turn) const;
  [[nodiscard]] std::optional<Turn> load(Id id) const;

  /// Waits for the lock that lets one process at a time land, reject or accept. It lasts as long as the Fd.
  [[nodiscard]] Fd lock_branch(const Wait& wait = plain_wait) const;

 private:
  std::string path_;
};

}  // namespace tabq::runner
