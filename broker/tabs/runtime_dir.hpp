/// The folder of the tabs' shared-memory files: TABQ_RUNTIME_DIR, or a new one in /dev/shm.
#pragma once

#include <mutex>
#include <vector>

#include "shm/tab/state_dir.hpp"

namespace tabq::broker {

/// The folder's path is recorded in the state directory, so that the next broker finds the segments whatever
/// its environment says.
class RuntimeDir {
 public:
  /// Returns the path without making or recording anything, or "" if there is none yet. For the doctor.
  static std::string expected_path(const StateDir& state);
  static std::string expected_segment(const StateDir& state, const std::string& stem);

  explicit RuntimeDir(const StateDir& state);

  [[nodiscard]] std::string path() const;
  /// Recreates the folder if it was deleted.
  void ensure();
  /// Does nothing to a folder that the user chose.
  void remove_if_empty() const;
  /// Returns the path of a tab's segment. Brokers may share the folder, so each has a prefix for its files.
  [[nodiscard]] std::string segment(const std::string& stem) const;
  /// Returns the paths of the files with this broker's prefix.
  [[nodiscard]] std::vector<std::string> files() const;

 private:
  void choose();

  const StateDir& state_;
  std::string prefix_;
  std::string wanted_;
  mutable std::mutex mutex_;
  std::string path_;
};

}  // namespace tabq::broker
