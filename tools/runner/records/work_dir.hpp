/// A tab's folder in the state directory, for `tabq work`: its workspaces, transcripts and finished items.
/// Every function may throw a Failure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "files.hpp"
#include "tabq/tabq.hpp"

namespace tabq::runner {

/// Which agent last had an item, and where. `tabq open` executes the command, so this is a file of the user's
/// and not an attribute, which any client can set.
struct AgentRecord {
  std::string driver;
  std::string agent;  ///< OwnOptions::agent.
  bool shell = false;
  std::string workspace;  ///< The lease's folder. Empty with --in-place.
  std::string subfolder;
  std::string directory;  ///< Where the agent ran.
  std::string started;    ///< The item's tag::started.
  std::vector<std::string> command;
};

class WorkDir {
 public:
  /// Makes nothing on disk: each function makes the folders that it writes in.
  explicit WorkDir(const std::string& tab, const Instance& instance = {});

  /// The folder itself, and a file in it. Neither need exist.
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

  /// The folder for all of the tab's workspaces. It may not exist.
  [[nodiscard]] std::string workspaces() const;

  /// The root of the checkout in which the tab's workers last ran, unless they have only run in place.
  [[nodiscard]] std::optional<std::string> repository() const;
  void set_repository(const std::string& root) const;

  /// Saves how an attempt ended, on disk, in place of any earlier record of that item. A record outlives the
  /// tab's bounded history for as long as its item is not accepted.
  void save(const Turn& turn) const;
  /// The same without waiting for the disk, for a copy of what is stored elsewhere.
  void save_unsynced(const Turn& turn) const;
  [[nodiscard]] std::optional<Turn> load(Id id) const;
  /// This does not wait for the disk, so after a power cut load_agent() may return nothing.
  void save_agent(Id id, const AgentRecord& record) const;
  [[nodiscard]] std::optional<AgentRecord> load_agent(Id id) const;
  /// The items that have a record or a transcript, in rising order.
  [[nodiscard]] std::vector<Id> items() const;
  /// Deletes the item's records and transcript.
  void forget(Id id) const;

  /// The file to which the item's transcript is added, and the one with the part before that.
  [[nodiscard]] std::string transcript(Id id) const;
  [[nodiscard]] std::string older_transcript(Id id) const;

  /// The file with the last run of the item's check.
  [[nodiscard]] std::string check(Id id) const;

  /// Waits for the lock that lets one process at a time land, reject or accept. It lasts as long as the Fd.
  [[nodiscard]] Fd lock_branch(const Wait& wait = plain_wait) const;

 private:
  [[nodiscard]] std::string item_file(Id id, std::string_view extension) const;
  void write_item_file(const std::string& path, std::string_view bytes) const;

  std::string path_;
};

}  // namespace tabq::runner
