/// Where an instance keeps its segments, and which files it has.
#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <vector>

#include "shm/ring/state_dir.hpp"
#include "tabq/types.hpp"

namespace tabq::broker {

/// The folder is recorded in the state directory, so that the next broker finds the segments whatever its
/// environment says.
class RuntimeDir {
 public:
  /// For a process that is not the broker, and so may choose nothing. Empty if no folder is chosen yet.
  static std::string expected_path(const StateDir& state);
  static std::string expected_segment(const StateDir& state, const std::string& stem);

  explicit RuntimeDir(const StateDir& state);

  [[nodiscard]] std::string path() const;
  /// Makes the folder again if it has gone.
  void ensure();
  /// Only a folder that a broker chose by itself.
  void remove_if_empty() const;
  /// Several instances may share a folder, so the name tells them apart.
  [[nodiscard]] std::string segment(const std::string& stem) const;
  /// The files of this instance.
  [[nodiscard]] std::vector<std::string> files() const;

 private:
  void choose();

  const StateDir& state_;
  std::string prefix_;
  std::string wanted_;
  mutable std::mutex mutex_;
  std::string path_;
};

/// The stems of the tabs that have a journal.
std::vector<std::string> journal_stems(const StateDir& state);
/// A tab whose name cannot be made out, for damage, goes by its stem.
std::string tab_name(const StateDir& state, const std::string& stem);
/// Deletes the half-written files of a broker that was killed.
void remove_drafts(const StateDir& state, const RuntimeDir& runtime);
/// Call it before anything is written to the state directory. Code::refused if that is not yet an instance's,
/// and has a file of a name that the broker would overwrite.
void adopt_directory(const StateDir& state);
/// A runner leaves its agent's output in a file whose time says when it expires. Only a file that is named
/// after one of the tabs' `run_ids` is a runner's: the folder may have the user's own too.
void remove_expired_output(const StateDir& state, const std::function<std::set<std::string>()>& run_ids);
/// Deletes what runners left for the tab that has these attributes.
void remove_run_files(const StateDir& state, const Attributes& attributes);

}  // namespace tabq::broker
